/* The brokerage: its rows, and what a visitor can do. Money is in cents. */
#ifndef DB_BROKER_MARKET_H
#define DB_BROKER_MARKET_H

#include "store.h"
#include <ktoll/error.h>

enum {
    BROKER_MAX_HOLDINGS = 16,
    BROKER_KEPT_ORDERS = 5,
    BROKER_DEPOSIT = 100000000,
    BROKER_FEE = 2495,
    BROKER_ISSUED_SHARES = 1000000000,
};

enum broker_kind { BROKER_ACCOUNT, BROKER_PROFILE, BROKER_QUOTE, BROKER_HOLDING, BROKER_ORDER };

/* Holdings and orders have a number within their account; for the rest it is 0. */
static inline uint64_t broker_key(enum broker_kind kind, uint32_t id, uint32_t number)
{
    return (uint64_t)kind << 60 | (uint64_t)id << 32 | number;
}

static inline enum broker_kind broker_kind_of(uint64_t key)
{
    return (enum broker_kind)(key >> 60);
}

struct broker_account {
    int64_t cash;
    uint32_t logins, logouts, order_count, holding_count;
    uint32_t holdings[BROKER_MAX_HOLDINGS]; /* the numbers of the orders that bought them */
};

struct broker_profile {
    uint64_t password;
    char details[]; /* name, address and so on */
};

/* Also the other side of every trade in its shares. */
struct broker_quote {
    uint32_t id;
    int64_t price, volume, unsold_shares, takings, fees;
    char company[64];
};

struct broker_holding {
    uint32_t quote, shares;
    int64_t price;
};

struct broker_order {
    uint32_t number;
    bool sold;
    struct broker_holding lot;
};

enum broker_verb {
    BROKER_LIST_COMPANY,
    BROKER_REGISTER,
    BROKER_LOG_IN,
    BROKER_LOG_OUT,
    BROKER_GET_QUOTE,
    BROKER_HOME,
    BROKER_PORTFOLIO,
    BROKER_BUY,
    BROKER_SELL,
    BROKER_UPDATE_PROFILE,
};

struct broker_action {
    enum broker_verb verb;
    uint32_t quote, choice; /* the choice is random: a quantity, a price move, a holding */
};

struct broker_tally {
    uint64_t accounts, quotes, logins, orders;
};

/* One thread's connection to the market. Start with the transaction's store and zeros. */
struct broker_session {
    struct broker_transaction transaction;
    struct broker_tally done;
    uint64_t commits, retries;
};

/* One transaction, tried until it commits. It fails if the rows contradict each other. */
int broker_act(struct broker_session *session, uint32_t account, struct broker_action action,
               struct kt_error *error);

/* Fails unless money and shares are conserved, and the rows agree with the sessions' tallies. */
int broker_audit(const struct broker_store *store, const struct broker_tally *done,
                 struct kt_error *error);

#endif
