/* TPC-B's tables, as the client, the server and the files all see them. */
#ifndef DB_BANK_SCHEMA_H
#define DB_BANK_SCHEMA_H

#include <ktoll/random.h>

/* The tables with balances, in the order in which a transaction must lock their rows. */
enum bank_table { BANK_ACCOUNTS, BANK_TELLERS, BANK_BRANCHES, BANK_TABLES };

enum { BANK_TELLERS_PER_BRANCH = 10, BANK_MAX_CLIENTS = 8192, BANK_MAX_ACCOUNTS = 2000000000 };

struct bank_shape {
    uint64_t branches, accounts_per_branch, clients, pool_bytes, log_bytes;
};

struct bank_row {
    uint32_t id, branch; /* ids count from 1 */
    int64_t balance;
    char filler[88];
};

/* A row of the history. One whose ids are 0 is absent. */
struct bank_entry {
    uint32_t ids[BANK_TABLES];
    int32_t amount;
    uint64_t time_ns;
    char filler[24];
};

/* What a set of entries adds up to. The weighted sums tell which rows the money went to. */
struct bank_totals {
    uint64_t entries;
    int64_t amount;
    uint64_t weighted[BANK_TABLES];
};

static inline uint64_t bank_row_count(const struct bank_shape *shape, enum bank_table table)
{
    const uint64_t per_branch[] = {shape->accounts_per_branch, BANK_TELLERS_PER_BRANCH, 1};
    return shape->branches * per_branch[table];
}

/* Accounts open with different balances, so that reading the wrong one shows. */
static inline int64_t bank_opening_balance(enum bank_table table, uint32_t id)
{
    return table == BANK_ACCOUNTS ? (int64_t)(kt_mix(id) >> 44) : 0;
}

static inline uint64_t bank_weigh(uint32_t id, int64_t amount)
{
    return (kt_mix(id) | 1) * (uint64_t)amount;
}

static inline void bank_totals_add(struct bank_totals *totals, const struct bank_entry *entry)
{
    totals->entries++;
    totals->amount += entry->amount;
    for (unsigned table = 0; table < BANK_TABLES; table++)
        totals->weighted[table] += bank_weigh(entry->ids[table], entry->amount);
}

#endif
