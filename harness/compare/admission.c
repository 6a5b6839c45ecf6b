/* Decides which tests can be compared, and says why the others cannot. */
#include "harness/compare/contest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool contest_uses(const struct contest *contest, const struct pool_run *run)
{
    return !contest->shared_hosts || contest->shared_hosts[run->host];
}

void contest_leave_out(struct contest *contest, const char *id, char *reason)
{
    struct comparison_label *result = contest->result;
    *KT_APPEND(result->left_out, result->left_out_count) = (struct comparison_omission){id, reason};
}

void contest_add_difference(struct contest *contest, const char *key, const char *baseline_value,
                            const char *value, bool confounder)
{
    struct comparison_label *result = contest->result;
    *KT_APPEND(result->differences, result->difference_count) = (struct comparison_difference){
        kt_copy(key), kt_copy(baseline_value), kt_copy(value), confounder};
}

static bool is_scored(const struct contest *contest, const struct pool_entry *entry)
{
    return entry->test->status == RESULT_OK && contest_uses(contest, entry->source);
}

/* How a test fared on one side. */
struct outcome {
    const struct pool_entry *first_scored;
    const struct result_test *trouble; /* a failure if there is one, else any run without a score */
    size_t scored, failed;
};

static struct outcome outcome_of(const struct contest *contest, const struct pool_test *test)
{
    struct outcome outcome = {0};
    for (size_t i = 0; test && i < test->entry_count; i++) {
        const struct pool_entry *entry = &test->entries[i];
        if (is_scored(contest, entry)) {
            if (!outcome.scored++)
                outcome.first_scored = entry;
        } else if (contest_uses(contest, entry->source)) {
            bool failed = entry->test->status == RESULT_FAILED;
            if (!outcome.trouble || (failed && !outcome.failed))
                outcome.trouble = entry->test;
            outcome.failed += failed;
        }
    }
    return outcome;
}

static char *describe_trouble(const struct result_test *test, const char *where)
{
    static const char *const phrases[] = {
        [RESULT_SKIPPED] = "skipped in",
        [RESULT_FAILED] = "failed in",
        [RESULT_NOT_RUN] = "not run in",
    };
    if (!test)
        return kt_format("missing from %s", where);
    if (test->status == RESULT_NO_EFFECT)
        return kt_format("no effect%s%s", *test->reason ? ": " : "", test->reason);
    return kt_format("%s %s%s%s", phrases[test->status], where, *test->reason ? ": " : "",
                     test->reason);
}

static char *why_unscored(const struct contest *contest, const struct outcome outcomes[SIDE_COUNT])
{
    const struct result_test *left = outcomes[BASELINE_SIDE].trouble;
    const struct result_test *right = outcomes[LABEL_SIDE].trouble;
    int side = outcomes[LABEL_SIDE].scored ? BASELINE_SIDE : LABEL_SIDE;
    if (!outcomes[BASELINE_SIDE].scored && !outcomes[LABEL_SIDE].scored) {
        if (left && right && left->status == right->status && !strcmp(left->reason, right->reason))
            return describe_trouble(left, "both");
        if (left && (!right || right->status == RESULT_NOT_RUN))
            side = BASELINE_SIDE;
    }
    return describe_trouble(outcomes[side].trouble, contest->sides[side]->label);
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

/* Two runs that disagree about an option, and their values; NULL where one lacks it. */
struct mismatch {
    const struct pool_entry *entries[2];
    const struct kt_json *values[2];
};

/* NULL if the experiment varies that option. */
static char *judge_mismatch(struct contest *contest, const char *name,
                            const struct mismatch *mismatch)
{
    const struct result_run *left = mismatch->entries[0]->source->run;
    const struct result_run *right = mismatch->entries[1]->source->run;
    char *before = option_text(mismatch->values[0]), *after = option_text(mismatch->values[1]);
    char *reason = NULL;
    if (strcmp(left->label, right->label) == 0) {
        reason = kt_format("the runs of %s differ in option %s (%s and %s)", left->label, name,
                           before, after);
    } else if (!lists_option(&left->varied, name) && !lists_option(&right->varied, name) &&
               !lists_option(&contest->settings->vary, name)) {
        reason = kt_format("option %s is %s in %s and %s in %s (if that is the experiment, pass "
                           "--vary %s)",
                           name, before, left->label, after, right->label, name);
    } else {
        char *key = kt_format("%s option %s", mismatch->entries[0]->test->id, name);
        if (name_index_find(&contest->varied_options, key) == NAME_INDEX_ABSENT)
            contest_add_difference(contest, key, before, after, false);
        name_index_add(&contest->varied_options, key, 0);
        free(key);
    }
    free(before);
    free(after);
    return reason;
}

/* Options mostly stand in the same order, which `guess` uses to save a search. */
static const struct kt_json *find_option(const struct kt_json *options, const struct kt_json *guess,
                                         const char *name)
{
    return guess && strcmp(guess->key, name) == 0 ? guess : kt_json_get(options, name);
}

static char *why_unlike(struct contest *contest, const struct pool_entry *left,
                        const struct pool_entry *right)
{
    const struct pool_entry *entries[2] = {left, right};
    if (left->test->revision && right->test->revision &&
        left->test->revision != right->test->revision)
        return kt_format("revision %u in %s and %u in %s do different work", left->test->revision,
                         left->source->run->label, right->test->revision,
                         right->source->run->label);
    if (left == right || !left->test->defining || !right->test->defining)
        return NULL;
    for (int own = 0; own < 2; own++) {
        const struct kt_json *others = entries[!own]->test->defining;
        const struct kt_json *guess = kt_json_first(others);
        KT_JSON_EACH (option, entries[own]->test->defining) {
            const struct kt_json *other = find_option(others, guess, option->key);
            guess = other ? other->next : guess;
            if (other && (own == 1 || kt_json_equal(option, other)))
                continue;
            struct mismatch mismatch = {{left, right}};
            mismatch.values[own] = option;
            mismatch.values[!own] = other;
            char *reason = judge_mismatch(contest, option->key, &mismatch);
            if (reason)
                return reason;
        }
    }
    return NULL;
}

/* Each side must agree with itself, and then with the other. */
static char *why_different_work(struct contest *contest, const struct pool_test *tests[SIDE_COUNT],
                                const struct outcome outcomes[SIDE_COUNT])
{
    const struct pool_entry *models[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        models[side] = outcomes[side].first_scored;
        for (size_t i = 0; i < tests[side]->entry_count; i++) {
            const struct pool_entry *entry = &tests[side]->entries[i];
            if (!is_scored(contest, entry))
                continue;
            char *reason = why_unlike(contest, models[side], entry);
            if (reason)
                return reason;
            if (!models[side]->test->defining && (entry->test->defining || entry->test->revision))
                models[side] = entry;
        }
    }
    return why_unlike(contest, models[BASELINE_SIDE], models[LABEL_SIDE]);
}

const struct result_test *contest_admit_test(struct contest *contest,
                                             const struct pool_test *tests[SIDE_COUNT])
{
    const struct outcome outcomes[SIDE_COUNT] = {outcome_of(contest, tests[BASELINE_SIDE]),
                                                 outcome_of(contest, tests[LABEL_SIDE])};
    const char *id = tests[tests[BASELINE_SIDE] ? BASELINE_SIDE : LABEL_SIDE]->id;
    if (!outcomes[BASELINE_SIDE].first_scored || !outcomes[LABEL_SIDE].first_scored) {
        contest_leave_out(contest, id, why_unscored(contest, outcomes));
        return NULL;
    }
    char *reason = why_different_work(contest, tests, outcomes);
    if (reason) {
        contest_leave_out(contest, id, reason);
        return NULL;
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        if (outcomes[side].failed)
            kt_strings_printf(
                &contest->result->warnings,
                "%s failed in %zu of the %zu runs of %s, and only the others count: %s", id,
                outcomes[side].failed, outcomes[side].failed + outcomes[side].scored,
                contest->sides[side]->label, outcomes[side].trouble->reason);
    return outcomes[BASELINE_SIDE].first_scored->test;
}

static char *collect(const struct contest *contest, const struct pool_test *test,
                     const struct result_metric *model, struct readings *readings)
{
    const char *label = readings->side->label;
    for (size_t i = 0; i < test->entry_count; i++) {
        struct pool_entry *entry = &test->entries[i];
        if (!is_scored(contest, entry))
            continue;
        const struct result_metric *metric = result_find_metric(entry->test, model->name);
        if (!metric || metric->sample_count == 0)
            continue;
        if (strcmp(metric->unit, model->unit) != 0)
            return kt_format("%s is in both %s and %s", model->name, model->unit, metric->unit);
        if (metric->better != model->better)
            return kt_format("the results disagree on which way %s is better", model->name);
        if (isnan(pool_log_mean(entry, metric).value))
            return kt_format("%s is not above zero in %s, so it has no ratio", model->name, label);
        *KT_APPEND(readings->items, readings->count) = (struct reading){entry, metric};
    }
    return readings->count ? NULL : kt_format("%s does not report %s", label, model->name);
}

bool contest_admit_metric(struct contest *contest, const struct pool_test *tests[SIDE_COUNT],
                          const struct result_metric *metric, struct readings readings[SIDE_COUNT])
{
    char *reason = NULL;
    if (metric->better == KT_NEITHER)
        reason = kt_format("neither more nor less of %s is better", metric->name);
    for (int side = 0; side < SIDE_COUNT; side++) {
        readings[side] = (struct readings){.side = contest->sides[side]};
        if (!reason)
            reason = collect(contest, tests[side], metric, &readings[side]);
    }
    if (reason)
        contest_leave_out(contest, tests[BASELINE_SIDE]->id, reason);
    return !reason;
}
