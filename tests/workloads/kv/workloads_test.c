/* The fourteen tests, as their users run them. */
#include "tests/support/test.h"

static const char *const writers[] = {"fillseq",      "fillrandom",    "overwrite",
                                      "deleterandom", "rocks-fillseq", "rocks-fillrandom"};
static const char *const readers[] = {"readrandom",       "readhot",          "readseq",
                                      "readwhilewriting", "rocks-readrandom", "readmissing"};
#define SMALL "--num 5000 --write-buffer-size 128K --json"

static bool has_metric(const struct kt_json *result, const char *name)
{
    KT_JSON_EACH (metric, kt_json_get(result, "metrics"))
        if (strcmp(kt_json_string(metric, "name", ""), name) == 0)
            return true;
    return false;
}

static void assert_nothing_is_left(void)
{
    ck_assert_str_eq(test_shell("ls -A \"$T\"").out, "");
}

TEST(lists_fourteen_tests)
{
    unsigned count = 0;
    KT_JSON_EACH (test, kt_json_get(test_shell_json("ktoll-kv --json"), "tests"))
        count++;
    ck_assert_uint_eq(count, 14);
}

TEST_EACH(a_write_test_does_its_count_and_reports_its_costs, KT_LENGTH(writers))
{
    const struct kt_json *result =
        test_shell_json("ktoll-kv %s --writes 10001 --threads 3 " SMALL, writers[row]);
    ck_assert_double_eq(kt_json_number(result, "ops", 0), 10001);
    ck_assert_double_gt(test_metric(result, "write-amplification"), 1.2);
    ck_assert_double_ge(test_metric(result, "stall"), 0);
    ck_assert_double_ge(test_metric(result, "compaction-owed"), 0);
    ck_assert_double_gt(test_metric(result, "log-writes"), 0.33);
    ck_assert_double_le(test_metric(result, "log-writes"), 1);
    ck_assert_double_eq(test_metric(result, "log-syncs"), 0);
    ck_assert(!has_metric(result, "p99"));
    assert_nothing_is_left();
}

TEST_EACH(a_lone_writer_syncs_each_put, 2)
{
    const struct kt_json *result =
        test_shell_json("ktoll-kv %sfillsync --writes 20 --threads 1 --json", row ? "rocks-" : "");
    ck_assert_double_eq(test_metric(result, "log-writes"), 1);
    ck_assert_double_eq(test_metric(result, "log-syncs"), 1);
    /* With no flush, it is a log record's 150 bytes for 116 of key and value. */
    ck_assert_double_eq_tol(test_metric(result, "write-amplification"), 150.0 / 116, 1e-3);
}

TEST_EACH(a_read_test_finds_what_was_preloaded, KT_LENGTH(readers))
{
    const struct kt_json *result =
        test_shell_json("ktoll-kv %s --time 30ms --threads 2 " SMALL, readers[row]);
    ck_assert_double_eq(test_metric(result, "hit-rate"),
                        strcmp(readers[row], "readmissing") ? 100 : 0);
    ck_assert(strcmp(readers[row], "readwhilewriting") == 0 || !has_metric(result, "writer-rate"));
    assert_nothing_is_left();
}

TEST(the_writer_beside_the_readers_writes)
{
    const struct kt_json *result =
        test_shell_json("ktoll-kv readwhilewriting --time 20ms --warmup 0 " SMALL);
    ck_assert_double_gt(test_metric(result, "writer-rate"), 0);
}

TEST_EACH(percentiles_come_on_request, 2)
{
    const struct kt_json *result =
        test_shell_json("ktoll-kv fillrandom --%s " SMALL, row ? "histogram" : "latency");
    ck_assert(kt_json_boolean(kt_json_get(result, "options"), "histogram", false));
    ck_assert_double_gt(test_metric(result, "p50"), 0);
    ck_assert_double_le(test_metric(result, "p50"), test_metric(result, "p99"));
    ck_assert_double_le(test_metric(result, "p99.9"), test_metric(result, "max"));
}

TEST_EACH(odd_sizes_work, 4)
{
    static const char *const sizes[] = {"--num 1", "--num 300 --value-size 0",
                                        "--num 5 --value-size 1M --compression-ratio 0",
                                        "--num 99 --value-size 4099 --cache-size 0 --bloom-bits 0"};
    test_shell_json("ktoll-kv overwrite %s --json", sizes[row]);
    test_shell_json("ktoll-kv readseq %s --time 5ms --json", sizes[row]);
    test_shell_json("ktoll-kv readhot %s --time 5ms --json", sizes[row]);
}

TEST(a_low_file_size_limit_is_a_skip)
{
    struct test_output output = test_shell("ulimit -f 64; ktoll-kv fillrandom");
    assert_status(output, 77);
    assert_contains(output.err, "ulimit -f");
    assert_nothing_is_left();
}

/* The memtable fills in each slice, so the writer is often waiting for the paused background. */
TEST(slices_of_readwhilewriting_end_though_the_background_is_paused)
{
    const struct kt_json *result =
        test_shell_json("yes slice 2000000 | head -50 | ktoll-kv readwhilewriting --slices " SMALL
                        " --value-size 16K --num 200 --write-buffer-size 64K | tail -1");
    ck_assert_str_eq(kt_json_string(result, "status", ""), "ok");
    ck_assert_double_gt(test_metric(result, "writer-rate"), 0);
}
