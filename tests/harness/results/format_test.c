/* Files of format 1 as the commands wrote them, which every later ktoll must read. Never rewrite
 * them. Their kernel's name, boot flags and mount options were shortened. */
#include "loading.h"

#define FORMAT_1 "tests/harness/results/format-1/"

TEST(a_run)
{
    const struct result_set *set = load_operands(FORMAT_1 "run.json");
    const struct result_run *run = set->runs;
    const struct result_test *test = result_find_test(run, "kernel.control");

    ck_assert_str_eq(warnings(set), "");
    assert_contains(figures(set), "before/kernel.control/time ns/op lower: 2459.73918521 "
                                  "2607.8519337 2091.2953718\n");
    ck_assert_uint_eq(run->test_count, 3);
    ck_assert(run->origin == RESULT_FROM_RUN && run->complete && !run->emulated);
    ck_assert_str_eq(run->profile, "quick");
    ck_assert_uint_eq(strlen(run->host_id), 16);
    ck_assert_str_eq(kt_json_string(run->build, "libc", ""), "glibc 2.36");
    ck_assert_uint_eq(run->warnings.count, 2);
    ck_assert_uint_eq(test->revision, 1);
    ck_assert(kt_json_equal(
        test->defining, test_json("{\"work\": 1000, \"threads\": 1, \"placement\": \"spread\"}")));
    ck_assert_uint_eq(test->round_count, 3);
    ck_assert_double_eq(test->rounds[1].ops, 57920);
    ck_assert_double_eq_tol(test->rounds[2].usage[RESULT_SYSTEM_NS], 20.9896, 1e-4);
    ck_assert_uint_eq(
        result_find_metric(result_find_test(run, "os.create-files"), "best")->sample_count, 3);
}

TEST(an_ab_experiment)
{
    const struct result_set *set = load_operands(FORMAT_1 "ab.json");
    const struct result_run *a = &set->runs[0], *b = &set->runs[1];

    ck_assert_str_eq(warnings(set), "");
    ck_assert_uint_eq(set->run_count, 2);
    ck_assert(a->origin == RESULT_FROM_AB && a->experiment && a->experiment == b->experiment);
    ck_assert_double_eq(a->budget_seconds, 0.2);
    ck_assert_str_eq(b->label, "B");
    ck_assert_str_eq(b->changes.items[0], "set:work=2000");
    ck_assert_str_eq(b->varied.items[0], "work");
    ck_assert(b->tests[0].sliced);
    ck_assert_uint_eq(b->tests[0].round_count, 8);
    ck_assert_uint_eq(b->tests[0].rounds[0].slice_count, 2);
    ck_assert_double_eq(b->tests[0].rounds[0].slices[0], 4604.569852941177);
}

TEST(appended_outputs_of_a_workload)
{
    const struct result_set *set = load_operands(FORMAT_1 "workload.json");

    ck_assert_str_eq(warnings(set), "");
    assert_contains(figures(set),
                    "workload/kernel.syscall/time ns/op lower: 615.866599726 655.768548133\n");
    ck_assert_double_eq(set->runs[0].tests[0].rounds[1].ops, 76288);
    ck_assert_str_eq(kt_json_string(set->runs[0].tests[0].rounds[1].state, "ssbd", ""), "off");
}

TEST(a_plan_with_its_first_boots)
{
    const struct result_set *set = load_operands("tests/harness/boots/version-1");
    const struct plan_side *off = result_find_side(set, "off");

    ck_assert_str_eq(warnings(set), "");
    ck_assert_int_eq(set->plan->preset, PLAN_MITIGATIONS);
    ck_assert_str_eq(set->plan->baseline, "default");
    ck_assert_uint_eq(set->plan->boots, 2);
    ck_assert_int_eq(off->role, PLAN_ALL_OFF);
    ck_assert_str_eq(off->flags.items[0], "mitigations=off");
    ck_assert_uint_eq(set->run_count, 2);
    ck_assert_str_eq(set->labels.items[0], "default");
    ck_assert_uint_eq(set->runs[1].plan_block, 1);
    ck_assert_str_ne(set->runs[0].boot_id, set->runs[1].boot_id);
}
