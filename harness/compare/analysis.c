/* Goes through the tests of one side and the baseline. */
#include "harness/compare/analysis.h"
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
    analysis->shared_hosts = shared;
}

bool analysis_uses(const struct analysis *analysis, const struct side_run *run)
{
    return !analysis->rules.within_hosts || analysis->shared_hosts[run->host];
}

bool analysis_add_difference(struct analysis *analysis, struct system_difference difference)
{
    struct system_diff *diff = &analysis->result->differences;
    if (name_index_add(&analysis->differences, difference.key, diff->count) != diff->count)
        return false;
    difference.key = kt_copy(difference.key);
    difference.before = kt_copy(difference.before);
    difference.after = kt_copy(difference.after);
    *KT_APPEND(diff->items, diff->count) = difference;
    return true;
}

const struct comparison_test *analysis_find_row(const struct comparison_side *side,
                                                const struct comparison_test *like)
{
    size_t position = like->runs[OTHER_SIDE]->position, first = 0, end = side->test_count;
    while (first < end) {
        size_t middle = (first + end) / 2;
        if (side->tests[middle].runs[OTHER_SIDE]->position < position)
            first = middle + 1;
        else
            end = middle;
    }
    for (; first < side->test_count && side->tests[first].runs[OTHER_SIDE]->position == position;
         first++)
        if (strcmp(side->tests[first].metric->name, like->metric->name) == 0)
            return &side->tests[first];
    return NULL;
}

/* The allowance would hide the very drift that the control is there to show, so it is left off. */
static void check_control(struct analysis *analysis, const struct readings readings[BOTH_SIDES])
{
    struct reducer_rules rules = {.within_hosts = analysis->rules.within_hosts};
    struct measurement *bare = reduce(readings, &rules);
    struct stats_estimate moved = bare->estimates[effect_kind(bare)];
    bool took_turns = bare->design.paired && readings->items->source->run->experiment;
    measurement_free(bare);
    if (fabs(moved.value) >= control_tolerance && stats_p_nonzero(moved) < STATS_ALPHA)
        COMPARISON_WARN(&analysis->result->warnings,
                        took_turns ? WARNING_CONTROL_MOVED : WARNING_CONTROL_DRIFTED,
                        .subject = COMPARISON_CONTROL, .figure = exp(moved.value));
}

static void compare_metric(const struct match *match, const struct result_metric *metric)
{
    struct comparison_side *result = match->analysis->result;
    const struct result_test *test = match->models[BASELINE_SIDE]->test;
    bool is_control = strcmp(test->id, COMPARISON_CONTROL) == 0;
    struct readings readings[BOTH_SIDES] = {0};
    bool matched = match_metric(match, metric, readings);
    struct measurement *measurement = matched ? reduce(readings, &match->analysis->rules) : NULL;
    if (measurement) {
        *KT_APPEND(result->tests, result->test_count) = (struct comparison_test){
            .test = test,
            .metric = metric,
            .runs = {match->tests[BASELINE_SIDE], match->tests[OTHER_SIDE]},
            .added_ns = metric == &match->models[BASELINE_SIDE]->total_rate ? NAN : 0,
            .in_mean = !is_control,
            .measurement = measurement,
        };
        /* A control whose own work was varied is an experiment, and no check. */
        if (is_control && !match->varied && metric == test->metrics)
            check_control(match->analysis, readings);
    } else if (matched) {
        COMPARISON_WARN(&result->left_out, WARNING_NO_HOST, .test = test->id, .blinds_gate = true);
    }
    free(readings[BASELINE_SIDE].items);
    free(readings[OTHER_SIDE].items);
}

static void compare_test(struct analysis *analysis, const struct side_test *baseline,
                         const struct side_test *other)
{
    struct match match = {.analysis = analysis, .tests = {baseline, other}};
    if (!match_test(&match))
        return;
    const struct result_test *test = match.models[BASELINE_SIDE]->test;
    const char *name = analysis->settings->metric;
    /* More threads can each be slower, and yet do more together. */
    if (match.varied && !name &&
        side_threads(test) != side_threads(match.models[OTHER_SIDE]->test) &&
        side_total_rate(match.models[BASELINE_SIDE])) {
        compare_metric(&match, side_total_rate(match.models[BASELINE_SIDE]));
    } else if (!name && analysis->settings->weights == COMPARISON_BY_METRIC) {
        for (size_t m = 0; m < test->metric_count; m++)
            if (m == 0 || test->metrics[m].better != KT_NEITHER)
                compare_metric(&match, &test->metrics[m]);
    } else if (result_find_metric(test, name)) {
        compare_metric(&match, result_find_metric(test, name));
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
        const struct side_test *in_baseline = side_find_test(baseline, other->tests[i].position);
        missing -= in_baseline != NULL;
        compare_test(analysis, in_baseline, &other->tests[i]);
    }
    for (size_t i = 0; named < missing && named < MAX_NAMED_MISSING; i++)
        if (!side_find_test(other, baseline->tests[i].position)) {
            compare_test(analysis, &baseline->tests[i], NULL);
            named++;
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

static void fill_row(struct comparison_test *row)
{
    const struct measurement *measurement = row->measurement;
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

static void compare_side(const struct comparison *comparison, struct comparison_side *result)
{
    struct analysis analysis = {
        .settings = comparison->settings, .rules.drift = comparison->drift, .result = result};
    result->baseline = result->runs[BASELINE_SIDE]->label;
    result->label = result->runs[OTHER_SIDE]->label;
    find_shared_hosts(&analysis);
    check_systems(&analysis);
    compare_tests(&analysis);
    effect_share_evidence(result->tests, result->test_count);
    for (size_t i = 0; i < result->test_count; i++)
        fill_row(&result->tests[i]);
    check_runs(&analysis);
    free(analysis.shared_hosts);
    name_index_free(&analysis.differences);
}

void analysis_run(const struct comparison *comparison, struct comparison_side *sides, size_t count)
{
    for (size_t i = 0; i < count; i++)
        compare_side(comparison, &sides[i]);
    verdicts_give(sides, count, comparison->settings->margin);
}

static void free_side(struct comparison_side *side)
{
    for (size_t i = 0; i < side->test_count; i++) {
        explanation_free(side->tests[i].explanation);
        measurement_free(side->tests[i].measurement);
    }
    system_diff_free(&side->differences);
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
