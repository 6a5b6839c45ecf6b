/* The pgbench-class server: durability, group commit, locks and its protocol. */
#include "tests/support/test.h"

#include "disk.h"
#include "workloads/db/bank/backend.h"
#include "workloads/lib/socket/socket.h"
#include <fcntl.h>
#include <ktoll/clock.h>
#include <ktoll/file.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { CLIENTS = 8, LOG_RECORDS = 64 };
static const struct bank_shape shape = {CLIENTS, 100, CLIENTS, 64 << 10, 16 << 10};
static struct bank bank;
static struct kt_error error;

static void open_new_bank(void)
{
    assert_ok(kt_make_directories(test_path("live"), &error), error);
    assert_ok(kt_make_directories(test_path("disk"), &error), error);
    assert_ok(bank_create(test_path("live"), &shape, &error), error);
    assert_ok(bank_open(&bank, test_path("live"), &shape, &error), error);
}

static struct bank_entry entry_for(unsigned number)
{
    return (struct bank_entry){{1 + number * 131 % 800, 1 + number % 80, 1 + number % CLIENTS},
                               (int32_t)number * 7 - 300};
}

static int transfer(unsigned client, struct bank_entry entry, struct kt_error *failure)
{
    struct bank_transaction transaction = {&bank, client, {.entry = entry}};
    int64_t balance;
    for (enum bank_table table = 0; table < BANK_TABLES; table++)
        if (bank_update(&transaction, table, entry.ids[table], entry.amount, &balance, failure) < 0)
            return -1;
    return bank_commit(&transaction, failure);
}

/* "disk" holds each file as it was when it was last synced. */
static void copy_to_disk(const char *name)
{
    char *from = kt_format("%s/live/%s", test_directory(), name);
    char *to = kt_format("%s/disk/%s", test_directory(), name);
    struct kt_text contents = {0};
    assert_ok(kt_read_file(from, 1 << 20, &contents, &error), error);
    int file = open(to, O_WRONLY | O_CREAT, 0600);
    ck_assert_int_eq(kt_write_all(file, contents.data, contents.length), 0);
    close(file);
    kt_text_free(&contents);
    free(from);
    free(to);
}

static int audit_disk(const struct bank_totals *committed)
{
    struct bank recovered = {0};
    struct bank_shape roomy = shape; /* so that recovery writes nothing to the copy */
    roomy.pool_bytes = 4 << 20;
    int result = bank_open(&recovered, test_path("disk"), &roomy, &error) < 0
                     ? -1
                     : bank_audit(&recovered, committed, &error);
    bank_close(&recovered);
    return result;
}

static struct bank_totals commit_some(unsigned count, bool audit_each)
{
    struct bank_totals committed = {0};
    for (unsigned number = 0, since_checkpoint = 0; number < count; number++) {
        struct bank_entry entry = entry_for(number);
        assert_ok(transfer(0, entry, &error), error);
        bank_totals_add(&committed, &entry);
        if (++since_checkpoint == LOG_RECORDS - 7) {
            assert_ok(bank_checkpoint(&bank, &error), error);
            since_checkpoint = 0;
        }
        if (audit_each)
            assert_ok(audit_disk(&committed), error);
    }
    return committed;
}

TEST(a_power_cut_after_any_commit_loses_nothing)
{
    disk_on_sync = copy_to_disk;
    open_new_bank();
    commit_some(3 * LOG_RECORDS, true);
    ck_assert_uint_eq(bank_log_counts(bank.log).checkpoints, 3);
    bank_close(&bank);
}

static void damage(const char *name, off_t offset)
{
    int file = open(test_path(name), O_WRONLY);
    ck_assert_int_eq(pwrite(file, "junk", 4, offset), 4);
    close(file);
}

TEST(recovery_stops_at_a_torn_record_and_refuses_damage)
{
    disk_on_sync = copy_to_disk;
    open_new_bank();
    struct bank_totals first_five = commit_some(5, false);
    assert_ok(transfer(0, entry_for(5), &error), error);
    bank_close(&bank);
    damage("disk/log", 8192 + 5 * sizeof(struct bank_record) + 20);
    assert_ok(audit_disk(&first_five), error);

    damage("disk/accounts", 3 * sizeof(struct bank_row));
    ck_assert_int_eq(audit_disk(&first_five), -1);
    assert_contains(error.message, "row 4 of accounts is damaged");
    damage("disk/log", 0);
    ck_assert_int_eq(audit_disk(&first_five), -1);
    assert_contains(error.message, "header is damaged");
}

struct teller {
    pthread_t thread;
    unsigned client;
    struct bank_entry entry;
    int result;
};

static atomic_uint finished;

static void *transfer_once(void *argument)
{
    struct teller *teller = argument;
    struct kt_error failure;
    teller->result = transfer(teller->client, teller->entry, &failure);
    finished++;
    return NULL;
}

static void run_tellers(bool same_rows)
{
    struct teller tellers[CLIENTS];
    struct bank_totals committed = {0};
    for (unsigned i = 0; i < CLIENTS; i++) {
        tellers[i] = (struct teller){.client = i, .entry = entry_for(same_rows ? 0 : i)};
        bank_totals_add(&committed, &tellers[i].entry);
        ck_assert_int_eq(pthread_create(&tellers[i].thread, NULL, transfer_once, &tellers[i]), 0);
    }
    for (unsigned i = 0; i < CLIENTS; i++) {
        pthread_join(tellers[i].thread, NULL);
        ck_assert_int_eq(tellers[i].result, 0);
    }
    assert_ok(bank_audit(&bank, &committed, &error), error);
}

static atomic_uint syncs, finished_before_first_sync;

static void sync_once_all_have_queued(const char *name)
{
    (void)name;
    while (bank_log_counts(bank.log).commits + bank_lock_waits(bank.locks) < CLIENTS)
        kt_sleep_ns(KT_MILLISECOND);
    if (syncs++ == 0)
        finished_before_first_sync = finished;
}

TEST(commits_that_arrive_during_a_sync_share_the_next)
{
    open_new_bank();
    disk_on_sync = sync_once_all_have_queued;
    run_tellers(false);
    ck_assert_uint_eq(finished_before_first_sync, 0);
    ck_assert_uint_eq(syncs, 2);
    ck_assert_uint_eq(bank_lock_waits(bank.locks), 0);
    bank_close(&bank);
}

TEST(a_row_stays_locked_until_its_commit_is_durable)
{
    open_new_bank();
    disk_on_sync = sync_once_all_have_queued;
    run_tellers(true);
    ck_assert_uint_eq(syncs, CLIENTS);
    ck_assert_uint_ge(bank_lock_waits(bank.locks), CLIENTS - 1);
    bank_close(&bank);
}

TEST(others_see_a_change_only_after_its_commit)
{
    open_new_bank();
    struct bank_transaction writer = {&bank, 0}, reader = {&bank, 1};
    int64_t balance;
    assert_ok(bank_update(&writer, BANK_TELLERS, 3, 50, &balance, &error), error);
    assert_ok(bank_select(&writer, BANK_TELLERS, 3, &balance, &error), error);
    ck_assert_int_eq(balance, 50);
    assert_ok(bank_select(&reader, BANK_TELLERS, 3, &balance, &error), error);
    ck_assert_int_eq(balance, 0);
    assert_ok(bank_commit(&writer, &error), error);
    assert_ok(bank_select(&reader, BANK_TELLERS, 3, &balance, &error), error);
    ck_assert_int_eq(balance, 50);
    bank_close(&bank);
}

static const uint32_t index_sizes[] = {1, 1023, 1024, 1023 * 1023 + 1};

TEST_EACH(an_index_of_any_height_finds_its_rows, KT_LENGTH(index_sizes))
{
    uint32_t count = index_sizes[row], place;
    struct bank_file files[BANK_FILES];
    int nowhere = open("/dev/null", O_RDWR);
    for (unsigned i = 0; i < BANK_FILES; i++)
        files[i] = (struct bank_file){nowhere, bank_file_names[i]};
    files[BANK_FIRST_INDEX].descriptor = open(test_path("index"), O_RDWR | O_CREAT, 0600);
    assert_ok(bank_tables_load(files, &(struct bank_shape){1, count}, &error), error);
    struct bank_pool *pool = bank_pool_create(files, BANK_FILES, 64 << 10, &error);
    for (int64_t id = count; id > 0; id -= count > 2000 ? 511 : 1) {
        assert_ok(bank_find_row(pool, BANK_ACCOUNTS, (uint32_t)id, &place, &error), error);
        ck_assert_uint_eq(place, id - 1);
    }
    ck_assert_int_eq(bank_find_row(pool, BANK_ACCOUNTS, 0, &place, &error), -1);
    ck_assert_int_eq(bank_find_row(pool, BANK_ACCOUNTS, count + 1, &place, &error), -1);
    bank_pool_free(pool);
}

static const struct {
    struct bank_message messages[3];
    const char *reason;
} bad_talks[] = {
    {{{99}}, "unknown statement"},
    {{{BANK_SELECT, 3}}, "unknown statement"},
    {{{BANK_COMMIT}}, "outside a transaction"},
    {{{BANK_BEGIN}, {BANK_BEGIN}}, "inside a transaction"},
    {{{BANK_SELECT, BANK_BRANCHES, {{1, 1, 9}}}}, "branches has no row 9"},
    {{{BANK_BEGIN}, {BANK_UPDATE, BANK_TELLERS, {{1, 1}}}, {BANK_UPDATE, BANK_ACCOUNTS, {{1, 1}}}},
     "cannot update accounts after tellers"},
};

TEST_EACH(the_server_refuses_a_bad_statement, KT_LENGTH(bad_talks))
{
    int ends[2];
    disk_on_sync = copy_to_disk;
    open_new_bank();
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    assert_ok(kt_send_all(ends[0], bad_talks[row].messages, sizeof bad_talks[row].messages, &error),
              error);
    shutdown(ends[0], SHUT_WR);
    ck_assert_int_eq(bank_serve(&bank, 0, ends[1], &error), -1);
    assert_contains(error.message, bad_talks[row].reason);
    bank_close(&bank);
}
