/* Decides which tests can be compared, and records why the others cannot. */
#include "harness/compare/analysis.h"

#include <math.h>
#include <string.h>

/* Of a test that has a score in the baseline. Always false. */
#define LEAVE_OUT(analysis, ...)                                                                   \
    (COMPARISON_WARN(&(analysis)->result->left_out, __VA_ARGS__, .blinds_gate = true), false)

static bool is_scored(const struct analysis *analysis, const struct side_entry *entry)
{
    return entry->test->status == RESULT_OK && analysis_uses(analysis, entry->source);
}

/* How a test fared on one side. */
struct outcome {
    struct side_entry *first_scored;
    const struct side_entry *unscored; /* a failure if there is one, else any run without a score */
    size_t scored, failed;
};

static struct outcome outcome_of(const struct analysis *analysis, const struct side_test *test)
{
    struct outcome outcome = {0};
    for (size_t i = 0; test && i < test->entry_count; i++) {
        struct side_entry *entry = &test->entries[i];
        if (is_scored(analysis, entry)) {
            if (!outcome.scored++)
                outcome.first_scored = entry;
        } else if (analysis_uses(analysis, entry->source)) {
            bool failed = entry->test->status == RESULT_FAILED;
            if (!outcome.unscored || (failed && !outcome.failed))
                outcome.unscored = entry;
            outcome.failed += failed;
        }
    }
    return outcome;
}

static void leave_out_unscored(struct analysis *analysis, const char *id,
                               const struct outcome outcomes[BOTH_SIDES])
{
    const struct side_entry *left = outcomes[BASELINE_SIDE].unscored,
                            *right = outcomes[OTHER_SIDE].unscored;
    bool neither = !outcomes[BASELINE_SIDE].scored && !outcomes[OTHER_SIDE].scored;
    bool alike = neither && left && right && left->test->status == right->test->status &&
                 strcmp(left->test->reason, right->test->reason) == 0;
    bool in_baseline = outcomes[OTHER_SIDE].scored ||
                       (neither && left && (!right || right->test->status == RESULT_NOT_RUN));
    const struct side_entry *cause = in_baseline ? left : right;
    COMPARISON_WARN(
        &analysis->result->left_out, cause ? WARNING_NO_SCORE : WARNING_MISSING, .test = id,
        .label = alike         ? NULL
                 : in_baseline ? analysis->result->baseline
                               : analysis->result->label,
        .count = cause ? cause->test->status : 0, .subject = cause ? cause->test->reason : NULL,
        /* Where sides take turns, the failure of one ends the test for the baseline too. */
        .blinds_gate = outcomes[BASELINE_SIDE].scored ||
                       (right && outcomes[OTHER_SIDE].failed && right->source->run->experiment));
}

static bool lists_option(const struct kt_strings *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (kt_option_names_match(list->items[i], name))
            return true;
    return false;
}

static char *option_text(const struct kt_json *value)
{
    if (!value || value->type == KT_JSON_STRING)
        return kt_copy(value ? value->string : "unset");
    struct kt_text text = {0};
    kt_json_write(&text, value, KT_JSON_ONE_LINE);
    return kt_text_take(&text);
}

/* A result from before an option existed did the work that it does with the option off. */
static bool is_off(const struct kt_json *value)
{
    return value->type == KT_JSON_NULL || !kt_json_boolean(value, NULL, true) ||
           kt_json_number(value, NULL, 1) == 0;
}

/* Two runs of one test: of one side, or of the baseline and the other side. */
struct run_pair {
    const struct side_entry *left, *right;
    int left_side, right_side;
};

/* Where they disagree about the option, the test is left out unless the experiment varies it. */
static bool accepts_option(struct match *match, struct run_pair pair, const char *name)
{
    struct analysis *analysis = match->analysis;
    const struct kt_json *old = kt_json_get(pair.left->test->defining, name);
    const struct kt_json *new = kt_json_get(pair.right->test->defining, name);
    if (old && new ? kt_json_equal(old, new) : is_off(old ? old : new))
        return true;
    KT_SCOPED_MEMORY char *before = option_text(old);
    KT_SCOPED_MEMORY char *after = option_text(new);
    bool one_side = pair.left_side == pair.right_side;
    bool varied = lists_option(&pair.left->source->run->varied, name) ||
                  lists_option(&pair.right->source->run->varied, name) ||
                  lists_option(&analysis->settings->vary, name);
    if (one_side || !varied)
        return LEAVE_OUT(
            analysis, one_side ? WARNING_OPTION_DIFFERS_IN_SIDE : WARNING_OPTION_DIFFERS,
            .test = pair.left->test->id, .label = analysis->result->runs[pair.left_side]->label,
            .other_label = analysis->result->runs[pair.right_side]->label, .subject = name,
            .before = before, .after = after);
    KT_SCOPED_MEMORY char *key = kt_format("%s option %s", pair.left->test->id, name);
    analysis_add_difference(
        analysis, (struct system_difference){
                      .key = key, .before = before, .after = after, .meaning = &system_ordinary});
    match->varied = true;
    return true;
}

static bool is_same_work(struct match *match, struct run_pair pair)
{
    const struct result_test *old = pair.left->test, *new = pair.right->test;
    const struct comparison_side *result = match->analysis->result;
    if (old->revision && new->revision && old->revision != new->revision)
        return LEAVE_OUT(match->analysis, WARNING_REVISIONS_DIFFER, .test = old->id,
                         .label = result->runs[pair.left_side]->label,
                         .other_label = result->runs[pair.right_side]->label,
                         .count = old->revision, .total = new->revision);
    if (!old->defining || !new->defining || kt_json_equal(old->defining, new->defining))
        return true;
    KT_JSON_EACH (option, old->defining)
        if (!accepts_option(match, pair, option->key))
            return false;
    KT_JSON_EACH (option, new->defining)
        if (!accepts_option(match, pair, option->key))
            return false;
    return true;
}

bool match_test(struct match *match)
{
    struct analysis *analysis = match->analysis;
    const struct side_test **tests = match->tests;
    struct side_entry **models = match->models;
    const struct outcome outcomes[BOTH_SIDES] = {outcome_of(analysis, tests[BASELINE_SIDE]),
                                                 outcome_of(analysis, tests[OTHER_SIDE])};
    if (!outcomes[BASELINE_SIDE].first_scored || !outcomes[OTHER_SIDE].first_scored) {
        const char *id = tests[tests[BASELINE_SIDE] ? BASELINE_SIDE : OTHER_SIDE]->id;
        leave_out_unscored(analysis, id, outcomes);
        return false;
    }
    /* Each side must agree with itself, and then with the other. */
    for (int side = 0; side < BOTH_SIDES; side++) {
        models[side] = outcomes[side].first_scored;
        for (size_t i = 0; i < tests[side]->entry_count; i++) {
            struct side_entry *entry = &tests[side]->entries[i];
            if (!is_scored(analysis, entry))
                continue;
            struct run_pair own = {
                .left = models[side], .right = entry, .left_side = side, .right_side = side};
            if (!is_same_work(match, own))
                return false;
            if (!models[side]->test->defining && (entry->test->defining || entry->test->revision))
                models[side] = entry;
        }
    }
    struct run_pair across = {.left = models[BASELINE_SIDE],
                              .right = models[OTHER_SIDE],
                              .left_side = BASELINE_SIDE,
                              .right_side = OTHER_SIDE};
    if (!is_same_work(match, across))
        return false;
    for (int side = 0; side < BOTH_SIDES; side++)
        if (outcomes[side].failed)
            COMPARISON_WARN(&analysis->result->warnings, WARNING_SOME_RUNS_FAILED,
                            .test = tests[side]->id, .label = analysis->result->runs[side]->label,
                            .count = outcomes[side].failed,
                            .total = outcomes[side].failed + outcomes[side].scored,
                            .subject = outcomes[side].unscored->test->reason,
                            .blinds_gate = side == OTHER_SIDE);
    return true;
}

static bool collect(const struct match *match, int side, const struct result_metric *model,
                    struct readings *readings)
{
    struct analysis *analysis = match->analysis;
    const struct side_test *test = match->tests[side];
    bool is_total_rate = model == &match->models[BASELINE_SIDE]->total_rate;
    readings->side = analysis->result->runs[side];
    const char *label = readings->side->label;
    for (size_t i = 0; i < test->entry_count; i++) {
        struct side_entry *entry = &test->entries[i];
        if (!is_scored(analysis, entry))
            continue;
        const struct result_metric *metric =
            is_total_rate ? side_total_rate(entry) : result_find_metric(entry->test, model->name);
        if (!metric || metric->sample_count == 0)
            continue;
        if (strcmp(metric->unit, model->unit) != 0)
            return LEAVE_OUT(analysis, WARNING_UNITS_DIFFER, .test = test->id,
                             .subject = model->name, .before = model->unit, .after = metric->unit);
        if (metric->better != model->better)
            return LEAVE_OUT(analysis, WARNING_DIRECTIONS_DIFFER, .test = test->id,
                             .subject = model->name);
        struct reading reading = {.source = entry->source,
                                  .test = entry->test,
                                  .metric = metric,
                                  .log_mean = side_log_mean(entry, metric),
                                  .has_slices = entry->test->round_count &&
                                                (is_total_rate || metric == entry->test->metrics)};
        if (isnan(reading.log_mean.value))
            return LEAVE_OUT(analysis, WARNING_NOT_POSITIVE, .test = test->id, .label = label,
                             .subject = model->name);
        *KT_APPEND(readings->items, readings->count) = reading;
    }
    return readings->count || LEAVE_OUT(analysis, WARNING_NO_METRIC, .test = test->id,
                                        .label = label, .subject = model->name);
}

bool match_metric(const struct match *match, const struct result_metric *metric,
                  struct readings readings[BOTH_SIDES])
{
    if (metric->better != KT_NEITHER)
        return collect(match, BASELINE_SIDE, metric, &readings[BASELINE_SIDE]) &&
               collect(match, OTHER_SIDE, metric, &readings[OTHER_SIDE]);
    COMPARISON_WARN(&match->analysis->result->left_out, WARNING_NO_DIRECTION,
                    .test = match->tests[BASELINE_SIDE]->id, .subject = metric->name);
    return false;
}
