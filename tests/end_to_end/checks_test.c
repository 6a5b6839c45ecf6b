/* The checks themselves can fail. */
#include "tests/support/test.h"

static struct test_output total(const char *allowed_skips, const char *output)
{
    test_write("output", output);
    return test_shell("KTOLL_ALLOWED_SKIPS=%s tests/total.sh cat \"$T/output\"", allowed_skips);
}

TEST(the_total_counts_failed_tests_and_broken_suites)
{
    struct test_output output = total("", "100%: Checks: 5, Failures: 0, Errors: 0\n"
                                          "50%: Checks: 4, Failures: 1, Errors: 1\n"
                                          "make: *** [a] Error 1\nmake: *** [b] Error 139\n");
    assert_status(output, 1);
    assert_contains(output.out, "7 passed, 3 failed, 0 skipped\n");
    assert_status(total("", "100%: Checks: 5, Failures: 0, Errors: 0\n"), 0);
    assert_status(total("", ""), 1);
}

static const struct {
    const char *list, *total;
    int status;
} lists[] = {
    {NULL, "3 passed, 0 failed, 2 skipped\n", 0},
    {"# why\nfirst: no tool\nsecond: device\n", "3 passed, 0 failed, 2 skipped\n", 0},
    {"first: no tool\n# second: device\n", "3 passed, 1 failed, 1 skipped\n", 1},
    {"first: no device\nsecond: no tool\n", "3 passed, 2 failed, 0 skipped\n", 1},
};

TEST_EACH(a_skip_is_no_pass_and_fails_unless_it_is_listed, KT_LENGTH(lists))
{
    struct test_output output =
        total(lists[row].list ? test_write("list", lists[row].list) : "",
              "skipped first[0]: no tool\nskipped first[0]: no tool\n"
              "skipped second[3]: no device here\n100%: Checks: 5, Failures: 0, Errors: 0\n");
    assert_status(output, lists[row].status);
    assert_contains(output.out, lists[row].total);
}

static const struct {
    const char *file, *header;
    bool allowed;
} includes[] = {
    {"harness/cli/a.c", "\"harness/stats/x.h\"", true},
    {"harness/boots/a.c", "\"harness/results/x.h\"", true},
    {"harness/results/import/a.c", "\"../x.h\"", true},
    {"workloads/kv/a.c", "\"workloads/lib/x.h\"", true},
    {"workloads/kv/a.c", "<ktoll/x.h>", true},
    {"harness/compare/a.c", "\"harness/report/x.h\"", false},
    {"harness/results/import/a.c", "\"../../report/x.h\"", false},
    {"harness/experiment/a.c", "<harness/compare/x.h>", false},
    {"harness/machine/a.c", "\"harness/results/x.h\"", false},
    {"harness/runner/a.c", "\"harness/host/x.h\"", false},
    {"harness/cli/a.c", "\"workloads/lib/x.h\"", false},
    {"harness/novel/a.c", "<stdio.h>", false},
    {"workloads/kv/a.c", "\"workloads/net/x.h\"", false},
    {"workloads/lib/a.c", "\"../net/x.h\"", false},
    {"workloads/kv/a.c", "\"harness/host/x.h\"", false},
    {"include/ktoll/a.h", "\"harness/host/x.h\"", false},
};

TEST_EACH(an_include_against_the_arrows_fails, KT_LENGTH(includes))
{
    struct test_output output = test_shell(
        "tree=$PWD; cd \"$T\"; for part in include/ktoll workloads/lib workloads/net harness/stats "
        "harness/results harness/report harness/compare harness/host; do mkdir -p $part; "
        "echo >$part/x.h; done; file=%s; mkdir -p ${file%%/*}; echo '#include %s' >$file; "
        "\"$tree/tests/layers.sh\"",
        includes[row].file, includes[row].header);
    ck_assert_msg(!output.status == includes[row].allowed, "%s", output.err);
    assert_contains(output.err, includes[row].allowed ? "" : includes[row].file);
}
