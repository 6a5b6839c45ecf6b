/* Each mitigation's share of the total cost. */
#include "harness/report/report.h"
#include "simulation.h"

/* Log times below the default's, for off, pti and ibrs. */
static const struct {
    const char *id;
    double gains[3];
} costs[] = {
    {"kernel.syscall", {1.0, 0.8, 0.1}},
    {"net.odd", {0.2, 0.3, -0.05}},
    {"app.idle", {0, 0, 0}},
    {"kernel.control", {0.1, 0, 0.1}},
};

static void load_boots(unsigned side_count)
{
    static const char *const labels[] = {"default", "off", "pti", "ibrs"};
    fixture_load_plan(6);
    for (unsigned boot = 0; boot < 6 * side_count; boot++) {
        unsigned side = boot % side_count, block = boot / side_count;
        struct kt_json *run = fixture_run(labels[side], 1, boot + 1);
        for (size_t t = 0; t < KT_LENGTH(costs); t++)
            fixture_steady(run, costs[t].id,
                           1000 * exp(0.01 * (block % 3) - (side ? costs[t].gains[side - 1] : 0)));
        fixture_load(run);
    }
}

TEST(shares_are_ratios_of_log_speedups)
{
    load_boots(4);
    const struct comparison *comparison = fixture_compare(NULL);
    const struct comparison_attribution *attribution = comparison->attribution;
    const struct comparison_split *tests = attribution->tests;
    ck_assert_uint_eq(comparison->warnings.count, 0);
    ck_assert_int_eq(comparison->sides->tests->effect.design.replicate, COMPARISON_BOOT);
    assert_near(tests[0].shares[0].share, 0.8, 1e-9);
    assert_near(tests[0].shares[2].share, 0.1, 1e-9);
    assert_near(tests[1].shares[0].share, 1.5, 1e-9);
    assert_near(tests[1].shares[1].share, -0.25, 1e-9);
    ck_assert_ptr_null(tests[2].shares);
    /* Without the control. */
    assert_near(attribution->overall.total.speedup, exp(1.2 / 3), 1e-9);
    assert_near(attribution->overall.shares[0].share, 1.1 / 1.2, 1e-9);
    assert_near(attribution->overall.shares[2].share, 0.05 / 1.2, 1e-9);
    ck_assert_ptr_null(fixture_compare("baseline=off")->attribution);
}

TEST(the_total_is_what_all_off_reports)
{
    load_boots(4);
    /* One slow round in every other boot of all-off leaves its gain in net.odd in doubt. */
    struct result_set *set = fixture_results();
    for (size_t r = 1; r < set->run_count; r += 8)
        set->runs[r].tests[1].metrics->samples[2] *= 5;
    const struct comparison *comparison = fixture_compare(NULL);
    const struct comparison_side *off = comparison->sides;
    const struct comparison_split *odd = &comparison->attribution->tests[1];
    ck_assert_double_lt(off->tests[1].effect.ratio.low, 1);
    assert_near(odd->total.low, off->tests[1].effect.ratio.low, 1e-12);
    ck_assert_ptr_null(odd->shares);
    assert_near(comparison->attribution->overall.total.low, off->geomean.effect.ratio.low, 1e-12);
}

TEST(an_unfinished_plan_says_what_is_missing)
{
    load_boots(3);
    const struct comparison *comparison = fixture_compare(NULL);
    assert_contains(fixture_sentences(&comparison->warnings), "18 of the plan's 24 boots");
    assert_contains(fixture_sentences(&comparison->warnings), "ibrs has no result");
    assert_near(comparison->attribution->tests->shares[1].share, 0.2, 1e-9);
}

TEST(intervals_of_shares_cover_the_truth)
{
    enum { TRIALS = TEST_SANITIZED ? 200 : 2000 };
    struct kt_random random = kt_random_seeded(4, 0);
    struct result_set *set = fixture_results();
    double covered[2] = {0};
    load_boots(4);
    for (int trial = 0; trial < TRIALS; trial++) {
        for (size_t r = 0; r < set->run_count; r++) {
            double level = 0.03 * simulation_normal(&random);
            for (size_t t = 0; t < KT_LENGTH(costs); t++) {
                double time = exp(level + 0.02 * simulation_normal(&random) -
                                  (r % 4 ? costs[t].gains[r % 4 - 1] : 0));
                for (size_t i = 0; i < 5; i++)
                    set->runs[r].tests[t].metrics->samples[i] = time;
            }
        }
        const struct comparison_split *overall = &fixture_compare(NULL)->attribution->overall;
        covered[0] += overall->shares->low < 1.1 / 1.2 && 1.1 / 1.2 < overall->shares->high;
        covered[1] += overall->shares[2].low < 0.05 / 1.2 && 0.05 / 1.2 < overall->shares[2].high;
    }
    assert_near(100 * covered[0] / TRIALS, 95.5, TEST_SANITIZED ? 5 : 2.5);
    assert_near(100 * covered[1] / TRIALS, 95.5, TEST_SANITIZED ? 5 : 2.5);
}

static const char *printed(enum report_format format)
{
    struct report_settings settings = {
        .comparison.margin = 0.02, .format = format, .details = true};
    struct kt_error error;
    FILE *file = fopen(test_path("report"), "w");
    assert_ok(report_compare(file, fixture_results(), &settings, &error), error);
    fclose(file);
    return test_read(test_path("report"));
}

TEST(every_format_shows_the_shares)
{
    load_boots(4);
    const char *text = printed(REPORT_TEXT);
    assert_contains(text, "page-table isolation     92%");
    assert_contains(text, " AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABBBB....\n");
    assert_contains(text, " BBBBBBBBBB..........  AAAA");
    assert_contains(printed(REPORT_MARKDOWN), "| net.odd | +22.1% | 150% (");
    assert_contains(printed(REPORT_CSV), "\ndefault,pti,share,kernel.syscall,time,,,,,,0.8,0.7");
    const struct kt_json *json = kt_json_get(test_json(printed(REPORT_JSON)), "attribution");
    const struct kt_json *share =
        kt_json_first(kt_json_get(kt_json_get(json, "overall"), "shares"));
    ck_assert_str_eq(kt_json_string(share, "label", ""), "pti");
    assert_near(kt_json_number(share, "share", 0), 1.1 / 1.2, 1e-9);
    const struct kt_json *idle = kt_json_get(json, "tests")->first->next->next;
    ck_assert_int_eq(kt_json_get(idle, "shares")->type, KT_JSON_NULL);
}
