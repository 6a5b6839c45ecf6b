/* The words for what --fail-slower found. */
#include "harness/report/sentences.h"
#include "harness/report/wording.h"

#include <math.h>

static void add_loss(struct kt_strings *causes, enum comparison_gate status, const char *name,
                     const struct comparison_side *side, const struct comparison_effect *effect)
{
    if (effect->gate != status)
        return;
    if (isnan(effect->ratio.low))
        kt_strings_printf(causes, "%s in %s: %s, without an interval", name, side->label,
                          wording_change(effect->ratio.speedup).text);
    else if (status == COMPARISON_UNDECIDED && effect->choice != STATS_ROBUST)
        kt_strings_printf(causes, "%s in %s: %s without outliers, %s with them", name, side->label,
                          wording_change(effect->robust.speedup).text,
                          wording_change(effect->total.speedup).text);
    else
        kt_strings_printf(
            causes, "%s in %s: %s%s", name, side->label, wording_ratio(effect->ratio).text,
            status == COMPARISON_FAILED ? "" : ", which may be chance among so many tests");
}

static void add_unseen(struct kt_strings *causes, const struct comparison_warnings *warnings,
                       char *(*sentence)(const struct comparison_warning *))
{
    for (size_t i = 0; i < warnings->count; i++)
        if (warnings->items[i].blinds_gate)
            wording_list(causes, sentence(&warnings->items[i]));
}

static char *passed(const struct comparison *comparison)
{
    const struct comparison_test *test = comparison->gate.least_certain;
    double limit = 100 * comparison->gate.limit, loss = 100 * (1 - test->effect.ratio.low);
    if (isnan(loss))
        return kt_format("Passed: nothing scores more than %g%% slower. %s has no interval, so a "
                         "loss of any size could have gone unseen.",
                         limit, test->test->id);
    if (loss <= limit)
        return kt_format("Passed: nothing is more than %g%% slower. No loss above %.1f%% could "
                         "have gone unseen.",
                         limit, fmax(loss, 0.1));
    return kt_format("Passed: nothing is shown to be more than %g%% slower. A loss of up to %.1f%% "
                     "could have gone unseen, in %s.",
                     limit, loss, test->test->id);
}

char *sentence_gate(const struct comparison *comparison, struct kt_strings *causes)
{
    enum comparison_gate status = comparison->gate.status;
    if (status == COMPARISON_PASSED)
        return passed(comparison);
    for (size_t s = 0; s < comparison->leading_count; s++) {
        const struct comparison_side *side = &comparison->leading[s];
        for (size_t t = 0; t < side->test_count; t++)
            add_loss(causes, status, side->tests[t].test->id, side, &side->tests[t].effect);
        add_loss(causes, status, "the geometric mean", side, &side->geomean.effect);
        if (status == COMPARISON_FAILED)
            continue;
        add_unseen(causes, &side->left_out, sentence_left_out);
        add_unseen(causes, &side->warnings, sentence_warning);
        if (side->left_out_unnamed)
            kt_strings_printf(causes, "%zu more tests are missing from %s", side->left_out_unnamed,
                              side->label);
        if (!side->test_count)
            kt_strings_printf(causes, "no test of %s can be compared", side->label);
    }
    if (status == COMPARISON_FAILED)
        return kt_format("Failed: more than %g%% slower, with 95%% confidence.",
                         100 * comparison->gate.limit);
    add_unseen(causes, &comparison->warnings, sentence_warning);
    if (!comparison->leading_count)
        kt_strings_add(causes, "there is only one side");
    if (comparison->gate.reversed)
        kt_strings_add(causes, "a gain is a loss past the limit if the baseline is the wrong one: "
                               "name it with --baseline");
    return kt_format("Cannot tell whether anything is more than %g%% slower. To drop a test "
                     "knowingly, use --exclude.",
                     100 * comparison->gate.limit);
}
