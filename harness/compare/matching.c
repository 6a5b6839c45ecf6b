/* Decides which tests can be compared, and records why the others cannot. */
#include "harness/compare/analysis.h"

#include <math.h>
#include <stdlib.h>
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

/* Users may write an option's name with - or _. */
static bool lists_option(const struct kt_strings *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++) {
        const char *a = list->items[i], *b = name;
        while (*a && (*a == '_' ? '-' : *a) == (*b == '_' ? '-' : *b)) {
            a++;
            b++;
        }
        if (!*a && !*b)
            return true;
    }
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

/* For two runs that disagree about an option, whose value is NULL where one lacks it. Unless the
 * experiment varies that option, the test is left out. */
static bool may_differ(struct analysis *analysis, const char *name,
                       const struct side_entry *const entries[2],
                       const struct kt_json *const values[2])
{
    const struct result_run *left = entries[0]->source->run, *right = entries[1]->source->run;
    char *before = option_text(values[0]), *after = option_text(values[1]);
    bool one_side = strcmp(left->label, right->label) == 0;
    bool varied =
        !one_side && (lists_option(&left->varied, name) || lists_option(&right->varied, name) ||
                      lists_option(&analysis->settings->vary, name));
    if (varied) {
        char *key = kt_format("%s option %s", entries[0]->test->id, name);
        analysis_add_difference(analysis, key, before, after, false);
        analysis->varied_count++;
        free(key);
    } else {
        (void)LEAVE_OUT(
            analysis, one_side ? WARNING_OPTION_DIFFERS_IN_SIDE : WARNING_OPTION_DIFFERS,
            .test = entries[0]->test->id, .label = left->label, .other_label = right->label,
            .subject = name, .before = before, .after = after);
    }
    free(before);
    free(after);
    return varied;
}

/* A result from before an option existed did the work that it does with the option off. */
static bool is_off(const struct kt_json *value)
{
    return value->type == KT_JSON_NULL || !kt_json_boolean(value, NULL, true) ||
           kt_json_number(value, NULL, 1) == 0;
}

static bool is_same_work(struct analysis *analysis, const struct side_entry *left,
                         const struct side_entry *right)
{
    const struct side_entry *const entries[2] = {left, right};
    if (left->test->revision && right->test->revision &&
        left->test->revision != right->test->revision)
        return LEAVE_OUT(analysis, WARNING_REVISIONS_DIFFER, .test = left->test->id,
                         .label = left->source->run->label,
                         .other_label = right->source->run->label, .count = left->test->revision,
                         .total = right->test->revision);
    if (left == right || !left->test->defining || !right->test->defining)
        return true;
    for (int own = 0; own < 2; own++) {
        /* Options mostly stand in the same order, which saves a search. */
        const struct kt_json *others = entries[!own]->test->defining,
                             *guess = kt_json_first(others);
        KT_JSON_EACH (option, entries[own]->test->defining) {
            const struct kt_json *other = guess && strcmp(guess->key, option->key) == 0
                                              ? guess
                                              : kt_json_get(others, option->key);
            const struct kt_json *const values[2] = {own ? other : option, own ? option : other};
            guess = other ? other->next : guess;
            if (other ? own == 1 || kt_json_equal(option, other) : is_off(option))
                continue;
            if (!may_differ(analysis, option->key, entries, values))
                return false;
        }
    }
    return true;
}

bool match_test(struct analysis *analysis, const struct side_test *tests[BOTH_SIDES],
                struct side_entry *models[BOTH_SIDES])
{
    const struct outcome outcomes[BOTH_SIDES] = {outcome_of(analysis, tests[BASELINE_SIDE]),
                                                 outcome_of(analysis, tests[OTHER_SIDE])};
    const char *id = tests[tests[BASELINE_SIDE] ? BASELINE_SIDE : OTHER_SIDE]->id;
    if (!outcomes[BASELINE_SIDE].first_scored || !outcomes[OTHER_SIDE].first_scored) {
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
            if (!is_same_work(analysis, models[side], entry))
                return false;
            if (!models[side]->test->defining && (entry->test->defining || entry->test->revision))
                models[side] = entry;
        }
    }
    if (!is_same_work(analysis, models[BASELINE_SIDE], models[OTHER_SIDE]))
        return false;
    for (int side = 0; side < BOTH_SIDES; side++)
        if (outcomes[side].failed)
            COMPARISON_WARN(&analysis->result->warnings, WARNING_SOME_RUNS_FAILED, .test = id,
                            .label = analysis->result->runs[side]->label,
                            .count = outcomes[side].failed,
                            .total = outcomes[side].failed + outcomes[side].scored,
                            .subject = outcomes[side].unscored->test->reason,
                            .blinds_gate = side == OTHER_SIDE);
    return true;
}

static bool collect(struct analysis *analysis, const struct side_test *test,
                    const struct result_metric *model, bool is_total_rate,
                    struct readings *readings)
{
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
        if (isnan(side_log_mean(entry, metric).value))
            return LEAVE_OUT(analysis, WARNING_NOT_POSITIVE, .test = test->id, .label = label,
                             .subject = model->name);
        *KT_APPEND(readings->items, readings->count) =
            (struct reading){.entry = entry, .metric = metric};
    }
    return readings->count || LEAVE_OUT(analysis, WARNING_NO_METRIC, .test = test->id,
                                        .label = label, .subject = model->name);
}

bool match_metric(struct analysis *analysis, const struct side_test *tests[BOTH_SIDES],
                  const struct result_metric *metric, bool is_total_rate,
                  struct readings readings[BOTH_SIDES])
{
    bool matched = metric->better != KT_NEITHER;
    if (!matched)
        COMPARISON_WARN(&analysis->result->left_out, WARNING_NO_DIRECTION,
                        .test = tests[BASELINE_SIDE]->id, .subject = metric->name);
    for (int side = 0; side < BOTH_SIDES; side++) {
        readings[side] = (struct readings){.side = analysis->result->runs[side]};
        matched = matched && collect(analysis, tests[side], metric, is_total_rate, &readings[side]);
    }
    return matched;
}
