/* Goes through the tests of one side and the baseline. */
#include "harness/compare/analysis.h"

#include "harness/compare/effect.h"
#include "harness/compare/explanation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Naming every test that a side lacks would cost sides times tests for a small, sparse file. */
enum { MAX_NAMED_MISSING = 200 };
/* A control that moves less than this is not worth a warning, however significant that is. */
static const double control_tolerance = 0.01;

static void find_shared_hosts(struct analysis *analysis)
{
    const struct side_runs *baseline = analysis->result->runs[BASELINE_SIDE];
    const struct side_runs *other = analysis->result->runs[OTHER_SIDE];
    bool *shared = kt_allocate(baseline->runs[baseline->run_count - 1].host +
                                   other->runs[other->run_count - 1].host + 1,
                               sizeof(*shared));
    for (size_t a = 0, b = 0; a < baseline->run_count && b < other->run_count;) {
        size_t left = baseline->runs[a].host, right = other->runs[b].host;
        if (left == right && !shared[left]) {
            shared[left] = true;
            analysis->result->host_count++;
        }
        a += left <= right;
        b += right <= left;
    }
    analysis->rules.within_hosts = analysis->result->host_count > 0;
    if (analysis->rules.within_hosts)
        analysis->shared_hosts = shared;
    else
        free(shared);
}

bool analysis_uses(const struct analysis *analysis, const struct side_run *run)
{
    return !analysis->shared_hosts || analysis->shared_hosts[run->host];
}

bool analysis_add_difference(struct analysis *analysis, const char *key, const char *baseline_value,
                             const char *value, bool confounder)
{
    struct comparison_side *result = analysis->result;
    if (name_index_add(&analysis->differences, key, result->difference_count) !=
        result->difference_count)
        return false;
    *KT_APPEND(result->differences, result->difference_count) =
        (struct comparison_difference){.key = kt_copy(key),
                                       .baseline_value = kt_copy(baseline_value),
                                       .value = kt_copy(value),
                                       .confounder = confounder};
    return true;
}

/* The allowance would hide the very drift that the control is there to show, so it is left off. */
static void check_control(struct analysis *analysis, const struct readings readings[BOTH_SIDES])
{
    struct reducer_rules rules = {.within_hosts = analysis->rules.within_hosts};
    struct measurement bare;
    if (!reduce(&bare, readings, &rules))
        return;
    struct stats_estimate moved = bare.estimates[effect_kind(&bare)];
    bool took_turns = bare.design.paired && readings->items->entry->source->run->experiment;
    measurement_free(&bare);
    if (fabs(moved.value) >= control_tolerance && stats_p_nonzero(moved) < STATS_ALPHA)
        COMPARISON_WARN(&analysis->result->warnings,
                        took_turns ? WARNING_CONTROL_MOVED : WARNING_CONTROL_DRIFTED,
                        .subject = COMPARISON_CONTROL, .figure = exp(moved.value));
}

/* What is being compared of one test. */
struct subject {
    const struct side_test **tests;
    const struct result_test *test; /* the baseline's */
    bool is_check, is_total_rate;
};

static void compare_metric(struct analysis *analysis, const struct subject *subject,
                           const struct result_metric *metric)
{
    struct comparison_side *result = analysis->result;
    struct readings readings[BOTH_SIDES];
    struct measurement measurement;
    bool matched = match_metric(analysis, subject->tests, metric, subject->is_total_rate, readings);
    if (matched && reduce(&measurement, readings, &analysis->rules)) {
        *KT_APPEND(analysis->measurements, analysis->measurement_count) = measurement;
        *KT_APPEND(result->tests, result->test_count) = (struct comparison_test){
            .test = subject->test,
            .metric = metric,
            .runs = {subject->tests[BASELINE_SIDE], subject->tests[OTHER_SIDE]},
            .added_ns = subject->is_total_rate ? NAN : 0,
            .in_mean = strcmp(subject->test->id, COMPARISON_CONTROL) != 0,
        };
        if (subject->is_check && metric == subject->test->metrics)
            check_control(analysis, readings);
    } else if (matched) {
        COMPARISON_WARN(&result->left_out, WARNING_NO_HOST, .test = subject->test->id,
                        .blinds_gate = true);
    }
    free(readings[BASELINE_SIDE].items);
    free(readings[OTHER_SIDE].items);
}

static void compare_test(struct analysis *analysis, const struct side_test *tests[BOTH_SIDES])
{
    struct side_entry *models[BOTH_SIDES];
    size_t varied_before = analysis->varied_count;
    if (!match_test(analysis, tests, models))
        return;
    const struct result_test *test = models[BASELINE_SIDE]->test;
    const char *name = analysis->settings->metric;
    bool varied = analysis->varied_count > varied_before;
    struct subject subject = {
        .tests = tests,
        .test = test,
        /* A control whose own work was varied is an experiment, and no check. */
        .is_check = !varied && strcmp(test->id, COMPARISON_CONTROL) == 0,
        /* More threads can each be slower, and yet do more together. */
        .is_total_rate = varied && !name &&
                         side_threads(test) != side_threads(models[OTHER_SIDE]->test) &&
                         side_total_rate(models[BASELINE_SIDE]),
    };
    if (subject.is_total_rate) {
        compare_metric(analysis, &subject, side_total_rate(models[BASELINE_SIDE]));
    } else if (!name && analysis->settings->weights == COMPARISON_BY_METRIC) {
        for (size_t m = 0; m < test->metric_count; m++)
            if (m == 0 || test->metrics[m].better != KT_NEITHER)
                compare_metric(analysis, &subject, &test->metrics[m]);
    } else if (result_find_metric(test, name)) {
        compare_metric(analysis, &subject, result_find_metric(test, name));
    } else {
        COMPARISON_WARN(&analysis->result->left_out, WARNING_NO_METRIC, .test = test->id,
                        .label = analysis->result->baseline, .subject = name);
    }
}

static void compare_tests(struct analysis *analysis)
{
    const struct side_runs *baseline = analysis->result->runs[BASELINE_SIDE];
    const struct side_runs *other = analysis->result->runs[OTHER_SIDE];
    size_t missing = baseline->test_count, named = 0;
    for (size_t i = 0; i < other->test_count; i++) {
        const struct side_test *tests[BOTH_SIDES] = {
            side_find_test(baseline, other->tests[i].position), &other->tests[i]};
        missing -= tests[BASELINE_SIDE] != NULL;
        compare_test(analysis, tests);
    }
    for (size_t i = 0; named < missing && named < MAX_NAMED_MISSING; i++) {
        const struct side_test *tests[BOTH_SIDES] = {&baseline->tests[i], NULL};
        if (!side_find_test(other, baseline->tests[i].position)) {
            compare_test(analysis, tests);
            named++;
        }
    }
    analysis->result->left_out_unnamed = missing - named;
}

/* The baseline's time for one operation, where the metric is that or a rate. */
static double operation_ns(const struct comparison_test *row)
{
    const struct result_test *test = row->test;
    const char *per = strrchr(row->metric->unit, '/');
    /* What a command's own score counts is not its executions. */
    if (strcmp(test->family, "command") == 0 && strcmp(row->metric->name, "score") == 0)
        return NAN;
    if (row->metric->better == KT_LOWER)
        return row->baseline_value * side_ns_per_op(row->metric->unit);
    if (!per || strcmp(per, "/s") != 0 || !test->round_count || row->metric != test->metrics)
        return NAN;
    /* The rate times the time per operation is the same in every round. */
    return 1e9 * test->rounds->seconds * side_threads(test) / test->rounds->ops *
           row->metric->samples[0] / row->baseline_value;
}

static void fill_row(struct comparison_test *row, const struct measurement *measurement)
{
    row->effect = effect_of(&measurement, 1);
    for (int kind = 0; kind < STATS_OUTLIER_KINDS; kind++)
        row->set_aside +=
            (size_t)(measurement->outliers.down[kind] + measurement->outliers.up[kind]);
    double centre = measurement->log_centre[effect_kind(measurement)];
    double half = row->effect.finding.value / (row->metric->better == KT_HIGHER ? -2 : 2);
    row->baseline_value = exp(centre + half);
    row->value = exp(centre - half);
    row->added_ns += operation_ns(row) * (1 / row->effect.ratio.speedup - 1);
    if (!isfinite(row->added_ns))
        row->added_ns = NAN;
}

struct analysis analysis_run(struct comparison_side *result,
                             const struct comparison_settings *settings, struct stats_drift drift)
{
    struct analysis analysis = {.settings = settings, .rules.drift = drift, .result = result};
    result->baseline = result->runs[BASELINE_SIDE]->label;
    result->label = result->runs[OTHER_SIDE]->label;
    find_shared_hosts(&analysis);
    check_systems(&analysis);
    compare_tests(&analysis);
    effect_share_evidence(analysis.measurements, analysis.measurement_count);
    for (size_t i = 0; i < result->test_count; i++)
        fill_row(&result->tests[i], &analysis.measurements[i]);
    check_runs(&analysis);
    return analysis;
}

void analysis_free(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->measurement_count; i++)
        measurement_free(&analysis->measurements[i]);
    free(analysis->measurements);
    free(analysis->shared_hosts);
    name_index_free(&analysis->differences);
}

static void free_side(struct comparison_side *side)
{
    for (size_t i = 0; i < side->difference_count; i++) {
        free(side->differences[i].key);
        free(side->differences[i].baseline_value);
        free(side->differences[i].value);
    }
    for (size_t i = 0; i < side->test_count; i++)
        explanation_free(side->tests[i].explanation);
    free(side->differences);
    free(side->families);
    free(side->tests);
    comparison_warnings_free(&side->left_out);
    comparison_warnings_free(&side->warnings);
    kt_warnings_free(&side->run_warnings);
}

void analysis_free_sides(struct comparison_side *sides, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free_side(&sides[i]);
    free(sides);
}
