/* Goes through the tests of one label and the baseline. */
#include "harness/compare/contest.h"

#include "harness/compare/effect.h"
#include "harness/compare/wording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Naming every test that a label lacks would cost labels times tests for a small, sparse file. */
enum { MAX_NAMED_MISSING = 200 };
/* A control that moves less than this is not worth a warning, however surely it moved. */
static const double control_tolerance = 0.01;

static void find_shared_hosts(struct contest *contest, size_t host_limit)
{
    const struct pool_side *baseline = contest->sides[BASELINE_SIDE];
    const struct pool_side *label = contest->sides[LABEL_SIDE];
    bool *shared = kt_allocate(host_limit, sizeof(*shared));
    for (size_t a = 0, b = 0; a < baseline->run_count && b < label->run_count;) {
        size_t left = baseline->runs[a].host, right = label->runs[b].host;
        if (left == right && !shared[left]) {
            shared[left] = true;
            contest->result->host_count++;
        }
        a += left <= right;
        b += right <= left;
    }
    contest->rules.within_hosts = contest->result->host_count > 0;
    if (contest->rules.within_hosts)
        contest->shared_hosts = shared;
    else
        free(shared);
}

/* The mean over runs of each run's median round. */
static double typical_usage(const struct readings *readings, enum result_usage usage)
{
    double sum = 0, runs = 0;
    for (size_t i = 0; i < readings->count; i++) {
        double median = pool_median_usage(readings->items[i].entry, usage);
        if (!isnan(median)) {
            sum += median;
            runs++;
        }
    }
    return runs > 0 ? sum / runs : NAN;
}

/* The allowance would hide the very drift that the control is there to show, so it is left off. */
static void check_control(struct contest *contest, const struct readings readings[SIDE_COUNT])
{
    struct measurement_rules rules = {.within_hosts = contest->rules.within_hosts};
    struct measurement bare;
    if (!measurement_make(&bare, readings, &rules))
        return;
    struct stats_estimate moved = measurement_estimate(&bare, measurement_leading(&bare));
    bool paired = bare.replicate == COMPARISON_PAIR;
    measurement_free(&bare);
    if (fabs(moved.value) < control_tolerance || stats_p_nonzero(moved) >= STATS_ALPHA)
        return;
    kt_strings_printf(&contest->result->warnings,
                      "The control test, %s, moved by %s although it never enters the kernel: %s.",
                      COMPARISON_CONTROL, wording_change(exp(moved.value)).text,
                      paired ? "the change alters plain computation too, or the sides are unequal"
                             : "the machine drifted or its CPU ran at another speed, and changes "
                               "of that size elsewhere may be no more than that");
}

static void add_row(struct contest *contest, const struct result_test *test,
                    const struct result_metric *metric, const struct measurement *measurement,
                    const struct readings readings[SIDE_COUNT])
{
    struct comparison_label *result = contest->result;
    struct comparison_test *row = KT_APPEND(result->tests, result->test_count);
    *KT_APPEND(contest->measurements, contest->measurement_count) = *measurement;
    row->test = test;
    row->metric = metric;
    row->effect = effect_of(&measurement, 1);
    row->votes = strcmp(test->id, COMPARISON_CONTROL) != 0;
    row->set_aside = measurement->set_aside;
    double centre = measurement->log_centre[measurement_leading(measurement)];
    double half = row->effect.finding.value / (metric->better == KT_HIGHER ? -2 : 2);
    row->baseline_value = exp(centre + half);
    row->value = exp(centre - half);
    for (unsigned usage = 0; usage < RESULT_USAGE_COUNT; usage++) {
        row->baseline_usage[usage] = typical_usage(&readings[BASELINE_SIDE], usage);
        row->usage[usage] = typical_usage(&readings[LABEL_SIDE], usage);
    }
}

static void compare_metric(struct contest *contest, const struct pool_test *tests[SIDE_COUNT],
                           const struct result_test *test, const struct result_metric *metric,
                           bool is_check)
{
    struct readings readings[SIDE_COUNT];
    struct measurement measurement;
    if (contest_admit_metric(contest, tests, metric, readings)) {
        if (measurement_make(&measurement, readings, &contest->rules))
            add_row(contest, test, metric, &measurement, readings);
        else
            contest_leave_out(contest, test->id, kt_copy("no host has a score under both labels"));
        if (is_check && metric == test->metrics)
            check_control(contest, readings);
    }
    free(readings[BASELINE_SIDE].items);
    free(readings[LABEL_SIDE].items);
}

static void compare_test(struct contest *contest, const struct pool_test *tests[SIDE_COUNT])
{
    size_t varied_before = contest->varied_options.count;
    const struct result_test *test = contest_admit_test(contest, tests);
    if (!test)
        return;
    /* A control whose own work was varied is an experiment, and no check. */
    bool is_check =
        strcmp(test->id, COMPARISON_CONTROL) == 0 && contest->varied_options.count == varied_before;
    const char *name = contest->settings->metric;
    if (!name && contest->settings->weights == COMPARISON_BY_METRIC) {
        for (size_t m = 0; m < test->metric_count; m++)
            if (m == 0 || test->metrics[m].better != KT_NEITHER)
                compare_metric(contest, tests, test, &test->metrics[m], is_check);
        return;
    }
    const struct result_metric *metric = result_find_metric(test, name);
    if (metric)
        compare_metric(contest, tests, test, metric, is_check);
    else
        contest_leave_out(contest, test->id, kt_format("it has no metric %s", name));
}

static void compare_tests(struct contest *contest)
{
    const struct pool_side *baseline = contest->sides[BASELINE_SIDE];
    const struct pool_side *label = contest->sides[LABEL_SIDE];
    size_t missing = baseline->test_count, named = 0;
    for (size_t i = 0; i < label->test_count; i++) {
        const struct pool_test *tests[SIDE_COUNT] = {
            pool_find_test(baseline, label->tests[i].position), &label->tests[i]};
        missing -= tests[BASELINE_SIDE] != NULL;
        compare_test(contest, tests);
    }
    for (size_t i = 0; named < missing && named < MAX_NAMED_MISSING; i++) {
        const struct pool_test *tests[SIDE_COUNT] = {&baseline->tests[i], NULL};
        if (!pool_find_test(label, baseline->tests[i].position)) {
            compare_test(contest, tests);
            named++;
        }
    }
    contest->result->left_out_unnamed = missing - named;
}

void contest_run(struct contest *contest, size_t host_limit)
{
    contest->result->label = contest->sides[LABEL_SIDE]->label;
    find_shared_hosts(contest, host_limit);
    contest_compare_systems(contest);
    compare_tests(contest);
    contest_judge(contest);
    contest_add_cautions(contest);
    contest_summarize(contest);
}

void contest_free(struct contest *contest)
{
    for (size_t i = 0; i < contest->measurement_count; i++)
        measurement_free(&contest->measurements[i]);
    free(contest->measurements);
    free(contest->shared_hosts);
    name_index_free(&contest->varied_options);
    *contest = (struct contest){0};
}
