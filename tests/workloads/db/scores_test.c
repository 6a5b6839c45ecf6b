/* The program as a user runs it. */
#include "tests/support/test.h"

#include <math.h>
#include <stdlib.h>

#define SMALL_BANK "--scale 2 --accounts 2000 --buffers 64K --log 64K --time 30ms --cpu-count 2"
#define SMALL_ROWS "--rows 20 --time 30ms"

static const struct kt_json *score(const char *arguments)
{
    const struct kt_json *result = test_shell_json("ktoll-db %s --json", arguments);
    ck_assert_str_eq(kt_json_string(result, "status", ""), "ok");
    ck_assert_double_gt(kt_json_number(result, "ops", 0), 0);
    ck_assert_str_eq(test_shell("ls -A \"$T\" | grep ktoll").out, "");
    return result;
}

TEST(select_reads_pages_only_when_the_pool_is_too_small)
{
    ck_assert_double_gt(test_metric(score("select " SMALL_BANK " --warmup 0"), "page-reads"), 0);
    const struct kt_json *cached = score("select " SMALL_BANK " --accounts 1 --clients 1");
    ck_assert_double_eq(test_metric(cached, "page-reads"), 0);
}

TEST(a_lone_client_syncs_every_commit_and_never_waits)
{
    const struct kt_json *result = score("tpcb " SMALL_BANK " --clients 1 --threads 3");
    ck_assert_double_eq(test_metric(result, "log-syncs"), 1);
    ck_assert_double_eq(test_metric(result, "lock-waits"), 0);
}

TEST(five_hundred_and_twelve_clients_commit_through_a_log_too_small_for_them)
{
    int clients = TEST_SANITIZED ? 100 : 512;
    char arguments[200];
    snprintf(arguments, sizeof arguments,
             "tpcb-contended " SMALL_BANK " --scale 100 --accounts 50 --log 16K --warmup 0 "
             "--clients %d",
             clients);
    const struct kt_json *result = score(arguments);
    ck_assert_double_ge(kt_json_number(result, "ops", 0), clients);
    ck_assert_double_gt(test_metric(result, "checkpoints"), 0);
}

TEST(slices_that_wait_for_checkpoints_all_end)
{
    const struct kt_json *result =
        test_shell_json("yes slice 1000000 | head -300 | ktoll-db tpcb " SMALL_BANK
                        " --log 16K --slices | tail -1");
    ck_assert_str_eq(kt_json_string(result, "status", ""), "ok");
    ck_assert_double_gt(test_metric(result, "checkpoints"), 0);
}

TEST(clients_of_one_account_lose_no_update)
{
    score("tpcb-contended " SMALL_BANK " --scale 1 --accounts 1");
}

static const struct {
    const char *command;
    int status;
    const char *reason;
} refusals[] = {
    {"ulimit -n 200; ktoll-db tpcb --clients 512", 77, "ulimit -n"},
    {"ulimit -n 60; ktoll-db row-randread", 77, "ulimit -n"},
    {"ulimit -f 100; ktoll-db select", 77, "ulimit -f"},
    {"ulimit -f 100; ktoll-db speedtest", 77, "ulimit -f"},
    {"ulimit -f 100; ktoll-db row-seqread", 77, "ulimit -f"},
    {"ulimit -f 20; ktoll-db row-increment --threads 4", 1, "ulimit -f"},
    {"ktoll-db tpcb --scale 1M --accounts 1M", 2, "--scale times --accounts"},
    {"ktoll-db tpcb --clients 0", 2, "clients"},
    {"ktoll-db speedtest --threads 2", 2, "one worker"},
};

TEST_EACH(a_refusal_names_its_cause, KT_LENGTH(refusals))
{
    struct test_output output = test_shell("%s", refusals[row].command);
    assert_status(output, refusals[row].status);
    char *reason = kt_copy(output.err);
    for (char *end = reason; (end = strchr(end, '\n'));)
        *end = ' ';
    assert_contains(reason, refusals[row].reason);
    free(reason);
    ck_assert_str_eq(test_shell("ls -A \"$T\" | grep ktoll").out, "");
}

static const char *const row_runs[] = {
    "row-randread " SMALL_ROWS, "row-seqread " SMALL_ROWS " --cache 0",
    "row-randread " SMALL_ROWS " --threads 3 --readers 1 --handlers 1"};

TEST_EACH(row_reads_report_rate_and_latency, KT_LENGTH(row_runs))
{
    const struct kt_json *result = score(row_runs[row]);
    double clients = kt_json_number(kt_json_get(result, "options"), "threads", 0);
    /* Little's law: no more calls can be under way than there are clients. */
    double under_way = test_metric(result, "rate") * test_metric(result, "latency") / 1e6;
    ck_assert_double_gt(under_way, 0);
    ck_assert_double_le(under_way, clients * 1.001);
}

TEST(every_client_increments_every_row)
{
    ck_assert_double_eq(kt_json_number(score("row-increment --rows 20"), "ops", 0), 32 * 20);
    ck_assert_double_eq(
        kt_json_number(score("row-increment --rows 3 --threads 5 --sync"), "ops", 0), 15);
}

TEST(trade_does_the_same_work_under_any_seed_and_thread_count)
{
    const struct kt_json *alone = score("trade --visits 1024 --threads 1 --seed 1");
    const struct kt_json *crowd = score("trade --visits 1024 --threads 8 --accounts 2 --quotes 2");
    ck_assert_double_eq(kt_json_number(crowd, "ops", 0), 1024);
    ck_assert_double_eq(test_metric(alone, "transactions"), test_metric(crowd, "transactions"));
    ck_assert_double_eq_tol(test_metric(alone, "transactions"), 2 + 16 * 0.94, 0.5);
    ck_assert_double_eq(test_metric(alone, "retries"), 0);
    ck_assert_double_gt(test_metric(alone, "allocations"), 100);
}

#if !TEST_SANITIZED /* a sanitizer needs terabytes of address space */
TEST(trade_gives_no_score_for_mapping_every_allocation)
{
    struct test_output output = test_shell("ulimit -v 50000; ktoll-db trade --threads 2");
    assert_status(output, 77);
    assert_contains(output.err, "a heap for each thread");
    assert_status(test_shell("ulimit -v 50000; ktoll-db trade --threads 1 --visits 100"), 0);
}
#endif

/* The digests are those of SQLite 3.40, from tests/peers/drivers/sqlite-speedtest.c. */
static const struct {
    const char *arguments, *answers;
} speed_runs[] = {
    {"speedtest --size 1 --seed 1 --sync", "28786f9d97740083"},
    {"speedtest --size 6 --seed 2 --cache 128K", "7db1612e526b7a93"},
};

TEST_EACH_ON_ONE_THREAD(speedtest_gives_the_answers_of_sqlite, KT_LENGTH(speed_runs))
{
    const struct kt_json *result = score(speed_runs[row].arguments);
    ck_assert_str_eq(kt_json_string(kt_json_get(result, "notes"), "answers", ""),
                     speed_runs[row].answers);
    double phases_ms = 0;
    KT_JSON_EACH (metric, kt_json_get(result, "metrics"))
        if (strcmp(kt_json_string(metric, "unit", ""), "ms") == 0)
            phases_ms += kt_json_number(metric, "value", NAN);
    ck_assert_double_gt(phases_ms, 0);
    ck_assert_double_le(phases_ms, test_metric(result, "time") * 1000 * 1.001);
}
