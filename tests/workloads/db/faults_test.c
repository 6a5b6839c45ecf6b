/* Each test's checks can fail. */
#include "tests/workloads/sabotage/sabotage.h"

#include "disk.h"
#include "workloads/db/bank/bench.h"
#include "workloads/db/broker/market.h"
#include "workloads/db/embedded/table.h"
#include "workloads/lib/lsm/lsm.h"
#include <stdatomic.h>

__typeof__(bank_write_balance) __real_bank_write_balance, __wrap_bank_write_balance;
__typeof__(bank_write_entry) __real_bank_write_entry, __wrap_bank_write_entry;
__typeof__(kt_lsm_get) __real_kt_lsm_get, __wrap_kt_lsm_get;
__typeof__(kt_lsm_write) __real_kt_lsm_write, __wrap_kt_lsm_write;
__typeof__(embedded_add_column) __real_embedded_add_column, __wrap_embedded_add_column;

enum fault {
    NONE,
    WRONG_ACCOUNT,
    WRONG_TELLER,
    WRONG_BRANCH,
    LOST_HISTORY,
    MISBOOKED_HISTORY,
    LOST_LOG,
    FULL_LOG,
    MISSING_ROW,
    WRONG_VALUE,
    LOST_INCREMENT,
    WRONG_DEFAULT,
    LOST_JOURNAL,
};

/* Shared, because the servers are forked before the sabotage begins. */
static atomic_bool *begun;
static enum fault planned;

static bool is_planted(enum fault fault)
{
    return planned == fault && *begun;
}

static void begin(struct kt_worker *worker)
{
    (void)worker;
    *begun = true;
}

int __wrap_bank_write_balance(struct bank_pool *pool, enum bank_table table, uint32_t id,
                              uint32_t place, int64_t balance, struct kt_error *error)
{
    balance += is_planted((enum fault)(WRONG_ACCOUNT + table));
    return __real_bank_write_balance(pool, table, id, place, balance, error);
}

int __wrap_bank_write_entry(struct bank_pool *pool, uint64_t place, const struct bank_entry *entry,
                            struct kt_error *error)
{
    struct bank_entry written = *entry;
    written.ids[BANK_TELLERS] += is_planted(MISBOOKED_HISTORY);
    return is_planted(LOST_HISTORY) ? 0 : __real_bank_write_entry(pool, place, &written, error);
}

int __wrap_kt_lsm_get(struct kt_lsm_session *session, struct kt_bytes key, struct kt_bytes *value,
                      struct kt_error *error)
{
    static const char blank[1000];
    int found = __real_kt_lsm_get(session, key, value, error);
    if (is_planted(WRONG_VALUE))
        value->data = blank;
    return is_planted(MISSING_ROW) ? 0 : found;
}

int __wrap_kt_lsm_write(struct kt_lsm_session *session, const struct kt_lsm_change *changes,
                        size_t count, bool sync, struct kt_error *error)
{
    return is_planted(LOST_INCREMENT) ? 0
                                      : __real_kt_lsm_write(session, changes, count, sync, error);
}

void __wrap_embedded_add_column(struct embedded_db *db, const struct embedded_table *table,
                                uint32_t preset)
{
    __real_embedded_add_column(db, table, preset + is_planted(WRONG_DEFAULT));
}

static enum disk_verdict judge_write(const char *name)
{
    if (strcmp(name, "log") == 0)
        return is_planted(LOST_LOG) ? DISK_LOSES : is_planted(FULL_LOG) ? DISK_FAILS : DISK_WRITES;
    return is_planted(LOST_JOURNAL) && strstr(name, "journal") ? DISK_LOSES : DISK_WRITES;
}

static void change_an_account(struct kt_worker *worker)
{
    struct bank_bench *bench = worker->state;
    bank_write_balance(bench->bank.pool, BANK_ACCOUNTS, 1, 0, -1, worker->error);
}

static struct broker_transaction *transaction_of(struct kt_run *run)
{
    return &((struct broker_session *)run->workers[0].local)->transaction;
}

static void mint_a_cent(struct kt_run *run)
{
    struct broker_account *account =
        broker_edit(transaction_of(run), broker_key(BROKER_ACCOUNT, 0, 0));
    account->cash++;
    broker_commit(transaction_of(run));
}

static void lose_a_share(struct kt_run *run)
{
    struct broker_quote *quote = broker_edit(transaction_of(run), broker_key(BROKER_QUOTE, 0, 0));
    quote->unsold_shares--;
    broker_commit(transaction_of(run));
}

static void lose_a_profile(struct kt_worker *worker)
{
    broker_delete(transaction_of(worker->run), broker_key(BROKER_PROFILE, 0, 0));
    broker_commit(transaction_of(worker->run));
}

#define BANK "--scale 1 --accounts 100 --clients 1 --warmup 0 --log 1M --buffers 1M --seed 1"
#define ROWS "--rows 5 --handlers 2"
#define TRADE "--visits 20 --accounts 1"

static const struct {
    enum fault fault;
    struct sabotage sabotage;
} cases[] = {
    {NONE, {"select", BANK " --accounts 1", "account 1 has a balance of -1", change_an_account}},
    {WRONG_ACCOUNT, {"tpcb", BANK, "the sum of accounts changed", begin}},
    {WRONG_TELLER, {"tpcb", BANK, "the sum of tellers changed", begin}},
    {WRONG_BRANCH, {"tpcb-contended", BANK, "the sum of branches changed", begin}},
    {LOST_HISTORY, {"tpcb", BANK, "the history has 0 entries", begin}},
    {MISBOOKED_HISTORY, {"tpcb", BANK, "wrong rows in history", begin}},
    {LOST_LOG, {"tpcb", BANK, "after recovery from the log", begin}},
    {FULL_LOG, {"tpcb", BANK, "write the log: No space left", begin}},
    {MISSING_ROW, {"row-randread", ROWS, "has 0 bytes", begin}},
    {WRONG_VALUE, {"row-seqread", ROWS, "row 0 has the wrong value", begin}},
    {LOST_INCREMENT, {"row-increment", ROWS, "there are 0 counters, not 5", begin}},
    {MISSING_ROW, {"row-increment", ROWS " --threads 2", "replies add up to 10, not 15", begin}},
#if !TEST_THREAD_SANITIZED /* slow, and on one thread */
    {WRONG_DEFAULT, {"speedtest", "--size 1", "phase 210 gave", begin}},
    {LOST_JOURNAL,
     {"speedtest", "--size 5 --cache 128K --seed 1", "t2 holds the wrong rows", begin}},
#endif
    {NONE, {"trade", TRADE, "cents, not", NULL, mint_a_cent}},
    {NONE, {"trade", TRADE, "shares, not", NULL, lose_a_share}},
    {NONE, {"trade", TRADE, "account 0 cannot log in", lose_a_profile}},
};

static void skip_sync(const char *name)
{
    (void)name;
}

TEST_EACH(a_planted_fault_gives_no_score, KT_LENGTH(cases))
{
    struct kt_error error;
    begun = kt_shared_map(sizeof *begun, &error);
    planned = cases[row].fault;
    disk_on_write = judge_write;
    disk_on_sync = skip_sync;
    assert_sabotage_fails(&cases[row].sabotage);
}
