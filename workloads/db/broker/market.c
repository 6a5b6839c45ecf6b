/* Each action returns false if a row is missing or wrong. That is an error only when its reads turn
 * out to have been consistent. */
#include "market.h"

#include <ktoll/random.h>
#include <stdio.h>
#include <string.h>

enum { MIN_PRICE = 100, MAX_PRICE = 40000, MAX_LOT = 200 };

struct request {
    struct broker_transaction *transaction;
    uint32_t account, quote, choice;
};

static uint64_t own_key(const struct request *request, enum broker_kind kind, uint32_t number)
{
    return broker_key(kind, request->account, number);
}

static bool list_company(const struct request *request)
{
    struct broker_quote *quote = broker_put(
        request->transaction, broker_key(BROKER_QUOTE, request->quote, 0), sizeof *quote);
    quote->id = request->quote;
    quote->price = MIN_PRICE + request->choice % (MAX_PRICE - MIN_PRICE);
    quote->unsold_shares = BROKER_ISSUED_SHARES;
    snprintf(quote->company, sizeof quote->company, "S%u Incorporated", request->quote);
    return true;
}

static void write_profile(const struct request *request)
{
    char details[200];
    size_t size_bytes =
        1 + (size_t)snprintf(details, sizeof details,
                             "Customer %u\n%u Market Street\nuser%u@example.com", request->account,
                             request->choice % 10000, request->account);
    struct broker_profile *profile = broker_put(
        request->transaction, own_key(request, BROKER_PROFILE, 0), sizeof *profile + size_bytes);
    profile->password = kt_mix(request->account);
    memcpy(profile->details, details, size_bytes);
}

static bool register_account(const struct request *request)
{
    uint64_t key = own_key(request, BROKER_ACCOUNT, 0);
    if (broker_read(request->transaction, key))
        return false;
    struct broker_account *account = broker_put(request->transaction, key, sizeof *account);
    account->cash = BROKER_DEPOSIT;
    write_profile(request);
    return true;
}

static bool knows_password(const struct request *request)
{
    const struct broker_profile *profile =
        broker_read(request->transaction, own_key(request, BROKER_PROFILE, 0));
    return profile && profile->password == kt_mix(request->account);
}

static bool update_profile(const struct request *request)
{
    if (!knows_password(request))
        return false;
    write_profile(request);
    return true;
}

static struct broker_account *edit_account(const struct request *request)
{
    return broker_edit(request->transaction, own_key(request, BROKER_ACCOUNT, 0));
}

static bool log_in(const struct request *request)
{
    struct broker_account *account = edit_account(request);
    if (account)
        account->logins++;
    return account && knows_password(request);
}

static bool log_out(const struct request *request)
{
    struct broker_account *account = edit_account(request);
    return account && account->logouts++ < account->logins;
}

static bool read_quote(const struct request *request, uint32_t id)
{
    const struct broker_quote *quote =
        broker_read(request->transaction, broker_key(BROKER_QUOTE, id, 0));
    return quote && quote->id == id && quote->price >= MIN_PRICE;
}

static bool get_quote(const struct request *request)
{
    return read_quote(request, request->quote);
}

/* The account with its holdings, or NULL. */
static const struct broker_account *read_holdings(const struct request *request, bool with_quotes)
{
    const struct broker_account *account =
        broker_read(request->transaction, own_key(request, BROKER_ACCOUNT, 0));
    for (uint32_t i = 0; account && i < account->holding_count; i++) {
        const struct broker_holding *holding = broker_read(
            request->transaction, own_key(request, BROKER_HOLDING, account->holdings[i]));
        if (!holding || (with_quotes && !read_quote(request, holding->quote)))
            return NULL;
    }
    return account;
}

static bool show_home(const struct request *request)
{
    const struct broker_account *account = read_holdings(request, false);
    for (uint32_t age = 1; account && age <= BROKER_KEPT_ORDERS && age <= account->order_count;
         age++) {
        uint32_t number = account->order_count - age;
        const struct broker_order *order =
            broker_read(request->transaction, own_key(request, BROKER_ORDER, number));
        if (!order || order->number != number)
            return false;
    }
    return account;
}

static bool show_portfolio(const struct request *request)
{
    return read_holdings(request, true);
}

/* Trades the lot at the quote's price, which it stores in the lot, and moves that price. */
static bool fill_order(const struct request *request, struct broker_account *account,
                       struct broker_holding *lot, bool sold)
{
    struct broker_transaction *transaction = request->transaction;
    struct broker_quote *quote = broker_edit(transaction, broker_key(BROKER_QUOTE, lot->quote, 0));
    if (!quote)
        return false;
    int64_t bought = sold ? -(int64_t)lot->shares : lot->shares;
    lot->price = quote->price;
    account->cash -= bought * lot->price + BROKER_FEE;
    quote->takings += bought * lot->price;
    quote->fees += BROKER_FEE;
    quote->unsold_shares -= bought;
    quote->volume += lot->shares;
    int64_t price = quote->price * (90 + request->choice % 21) / 100;
    quote->price = price < MIN_PRICE ? MIN_PRICE : price > MAX_PRICE ? MAX_PRICE : price;

    uint32_t number = account->order_count++;
    struct broker_order *order =
        broker_put(transaction, own_key(request, BROKER_ORDER, number), sizeof *order);
    *order = (struct broker_order){number, sold, *lot};
    if (number >= BROKER_KEPT_ORDERS)
        broker_delete(transaction, own_key(request, BROKER_ORDER, number - BROKER_KEPT_ORDERS));
    return true;
}

static bool buy_lot(const struct request *request, struct broker_account *account)
{
    struct broker_holding *holding =
        broker_put(request->transaction, own_key(request, BROKER_HOLDING, account->order_count),
                   sizeof *holding);
    *holding = (struct broker_holding){request->quote, 1 + request->choice % MAX_LOT};
    account->holdings[account->holding_count++] = account->order_count;
    return fill_order(request, account, holding, false);
}

static bool sell_lot(const struct request *request, struct broker_account *account)
{
    uint32_t *slot = &account->holdings[request->choice % account->holding_count];
    uint64_t key = own_key(request, BROKER_HOLDING, *slot);
    const struct broker_holding *holding = broker_read(request->transaction, key);
    if (!holding)
        return false;
    struct broker_holding lot = *holding;
    broker_delete(request->transaction, key);
    *slot = account->holdings[--account->holding_count];
    return fill_order(request, account, &lot, true);
}

/* An empty account buys and a full one sells, whatever was asked: there is always an order. */
static bool trade(const struct request *request, bool wants_to_sell)
{
    struct broker_account *account = edit_account(request);
    if (!account)
        return false;
    if (account->holding_count == BROKER_MAX_HOLDINGS || (wants_to_sell && account->holding_count))
        return sell_lot(request, account);
    return buy_lot(request, account);
}

static bool buy(const struct request *request)
{
    return trade(request, false);
}

static bool sell(const struct request *request)
{
    return trade(request, true);
}

static const struct {
    const char *name;
    bool (*perform)(const struct request *request);
} verbs[] = {
    [BROKER_LIST_COMPANY] = {"list a company", list_company},
    [BROKER_REGISTER] = {"register", register_account},
    [BROKER_LOG_IN] = {"log in", log_in},
    [BROKER_LOG_OUT] = {"log out", log_out},
    [BROKER_GET_QUOTE] = {"get a quote", get_quote},
    [BROKER_HOME] = {"see its home page", show_home},
    [BROKER_PORTFOLIO] = {"see its portfolio", show_portfolio},
    [BROKER_BUY] = {"buy", buy},
    [BROKER_SELL] = {"sell", sell},
    [BROKER_UPDATE_PROFILE] = {"update its profile", update_profile},
};

int broker_act(struct broker_session *session, uint32_t account, struct broker_action action,
               struct kt_error *error)
{
    struct request request = {&session->transaction, account, action.quote, action.choice};
    for (;; session->retries++) {
        if (verbs[action.verb].perform(&request)) {
            if (broker_commit(&session->transaction))
                break;
        } else if (broker_roll_back(&session->transaction)) {
            return kt_fail(error, "account %u cannot %s: a row is missing or wrong", account,
                           verbs[action.verb].name);
        }
    }
    session->commits++;
    session->done.accounts += action.verb == BROKER_REGISTER;
    session->done.quotes += action.verb == BROKER_LIST_COMPANY;
    session->done.logins += action.verb == BROKER_LOG_IN;
    session->done.orders += action.verb == BROKER_BUY || action.verb == BROKER_SELL;
    return 0;
}
