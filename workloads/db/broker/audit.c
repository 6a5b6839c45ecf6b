#include "market.h"

struct books {
    struct broker_tally found;
    uint64_t logouts, listed_holdings, holdings;
    int64_t money, fees, shares;
};

static void add_row(void *context, uint64_t key, const void *row)
{
    struct books *books = context;
    if (broker_kind_of(key) == BROKER_ACCOUNT) {
        const struct broker_account *account = row;
        books->found.accounts++;
        books->found.logins += account->logins;
        books->found.orders += account->order_count;
        books->logouts += account->logouts;
        books->listed_holdings += account->holding_count;
        books->money += account->cash;
    } else if (broker_kind_of(key) == BROKER_QUOTE) {
        const struct broker_quote *quote = row;
        books->found.quotes++;
        books->money += quote->takings + quote->fees;
        books->fees += quote->fees;
        books->shares += quote->unsold_shares;
    } else if (broker_kind_of(key) == BROKER_HOLDING) {
        books->holdings++;
        books->shares += ((const struct broker_holding *)row)->shares;
    }
}

int broker_audit(const struct broker_store *store, const struct broker_tally *done,
                 struct kt_error *error)
{
    struct books books = {0};
    broker_store_each(store, add_row, &books);
    const struct {
        const char *what;
        uint64_t found, expected;
    } lines[] = {
        {"accounts", books.found.accounts, done->accounts},
        {"companies", books.found.quotes, done->quotes},
        {"cents", (uint64_t)books.money, done->accounts * BROKER_DEPOSIT},
        {"shares", (uint64_t)books.shares, done->quotes * BROKER_ISSUED_SHARES},
        {"orders", books.found.orders, done->orders},
        {"cents of fees", (uint64_t)books.fees, done->orders * BROKER_FEE},
        {"holdings", books.holdings, books.listed_holdings},
        {"logins", books.found.logins, done->logins},
        {"logouts", books.logouts, done->logins},
    };
    for (size_t i = 0; i < KT_LENGTH(lines); i++)
        if (lines[i].found != lines[i].expected)
            return kt_fail(error, "the books show %jd %s, not %jd", (intmax_t)lines[i].found,
                           lines[i].what, (intmax_t)lines[i].expected);
    return 0;
}
