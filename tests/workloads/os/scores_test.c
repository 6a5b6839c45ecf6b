#include "tests/support/test.h"

#include <math.h>
#include <sys/prctl.h>
#include <unistd.h>

static const char *const passes_of_seven[] = {
    "create-files --files 7", "create-threads --children 7", "create-processes --children 7",
    "launch-programs --children 7", "mem-alloc --blocks 7"};

TEST_EACH(the_mean_leads_and_the_best_pass_follows, KT_LENGTH(passes_of_seven))
{
    const struct kt_json *result =
        test_shell_json("ktoll-os %s --time 20ms --json", passes_of_seven[row]);
    ck_assert_str_eq(kt_json_string(kt_json_first(kt_json_get(result, "metrics")), "name", ""),
                     "time");
    ck_assert_double_gt(test_metric(result, "best"), 0);
    ck_assert_double_le(test_metric(result, "best"), test_metric(result, "time"));
    ck_assert_double_eq(fmod(kt_json_number(result, "ops", 1), 7), 0);
}

TEST_EACH(workers_keep_out_of_each_others_way, KT_LENGTH(passes_of_seven))
{
    const struct kt_json *result = test_shell_json(
        "mkdir \"$T/d\" && ktoll-os %s --threads 3 --dir \"$T/d\" --time 10ms --json && "
        "rmdir \"$T/d\"",
        passes_of_seven[row]);
    ck_assert_double_ge(kt_json_number(result, "ops", 0), 3 * 7);
}

/* A block takes 80 bytes on average, so a pass that starts from a shrunken heap must fault. */
#if !TEST_SANITIZED /* a sanitizer replaces malloc */
TEST_EACH(every_pass_of_mem_alloc_takes_its_pages_from_the_kernel, 3)
{
    static const char *const sizes[] = {"", "--blocks 32768", "--blocks 100k --threads 2"};
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* inherited; one huge page would stand for many */
    const struct kt_json *result =
        test_shell_json("ktoll-os mem-alloc %s --time 20ms --json", sizes[row]);
    ck_assert_double_gt(kt_json_number(kt_json_get(result, "usage"), "minor_faults", 0),
                        40.0 / getpagesize());
}
#endif

#if !TEST_SANITIZED /* a sanitizer needs terabytes of address space */
TEST(mem_alloc_gives_no_score_for_mapping_every_block)
{
    struct test_output output = test_shell("ulimit -v 50000; ktoll-os mem-alloc --threads 2");
    assert_status(output, 77);
    assert_contains(output.err, "a heap for each thread");
}
#endif

TEST(a_missing_program_is_named)
{
    struct test_output output = test_shell("mkdir \"$T/bin\" && cp \"$(command -v ktoll-os)\" "
                                           "\"$T/bin\" && \"$T/bin/ktoll-os\" launch-programs");
    assert_status(output, 1);
    assert_contains(output.err, "libexec/ktoll/empty");
}
