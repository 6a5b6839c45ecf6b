/* The sentence that leads a comparison, and the one on its method. */
#include "harness/compare/contest.h"
#include "harness/compare/wording.h"

#include <math.h>
#include <string.h>

/* "3.1% faster", "12.0 times as fast". */
static void add_size(struct kt_text *text, double speedup)
{
    if (speedup >= 10)
        kt_text_printf(text, "%.3g times as fast", speedup);
    else
        kt_text_printf(text, "%.*f%% %s", fabs(speedup - 1) < 0.0005 ? 2 : 1,
                       100 * fabs(speedup - 1), speedup < 1 ? "slower" : "faster");
}

/* A side of ab is better known by what was done to it: "B (seccomp)". */
static void add_name(struct kt_text *text, const struct pool_side *side)
{
    const struct kt_strings *changes = &side->runs[0].run->changes;
    bool named = false;
    kt_text_add(text, side->label);
    for (size_t i = 0; i < changes->count && side->run_count == 1; i++) {
        if (strcmp(changes->items[i], "none") == 0)
            continue;
        kt_text_printf(text, "%s%s", named ? ", " : " (", changes->items[i]);
        named = true;
    }
    kt_text_add(text, named ? ")" : "");
}

static void add_claim(struct kt_text *text, const struct contest *contest,
                      const struct comparison_effect *effect)
{
    double speedup = effect->ratio.speedup;
    add_name(text, contest->sides[LABEL_SIDE]);
    if (effect->verdict == STATS_EQUIVALENT) {
        kt_text_printf(text, " is within %g%% of ", 100 * contest->settings->margin);
    } else if (effect->verdict == STATS_INCONCLUSIVE) {
        kt_text_add(text, " cannot be told apart from ");
    } else if (speedup == 1) {
        kt_text_add(text, " scores the same as ");
    } else {
        kt_text_add(text, effect->verdict == STATS_UNKNOWN ? " scores " : " is ");
        add_size(text, speedup);
        kt_text_add(text, speedup >= 10 ? " as " : " than ");
    }
    add_name(text, contest->sides[BASELINE_SIDE]);
}

/* The samples of a Phoronix result are known to come from one run; those of a table are not. */
static bool is_unrepeated(const struct contest *contest, const struct comparison_effect *effect)
{
    bool phoronix = false;
    for (int side = 0; side < SIDE_COUNT; side++)
        phoronix |= contest->sides[side]->runs[0].run->origin == RESULT_FROM_PHORONIX;
    return effect->replicate == COMPARISON_PROCESS ||
           (effect->replicate == COMPARISON_SAMPLE && phoronix);
}

static void add_certainty(struct kt_text *text, const struct contest *contest,
                          const struct comparison_effect *effect)
{
    if (effect->verdict == STATS_UNKNOWN) {
        kt_text_add(text, "; without raw samples, nothing shows how sure that is");
        return;
    }
    kt_text_add(text, " (");
    if (effect->verdict == STATS_EQUIVALENT || effect->verdict == STATS_INCONCLUSIVE)
        kt_text_printf(text, "%s, ", wording_change(effect->ratio.speedup).text);
    kt_text_printf(text, "95%% interval %s%s)", wording_interval(effect->ratio).text,
                   is_unrepeated(contest, effect) ? ", from unrepeated runs" : "");
}

static char *sentence(const struct contest *contest)
{
    const struct comparison_label *result = contest->result;
    const char *metric = contest->settings->metric;
    struct kt_text text = {0};
    if (result->test_count == 0)
        return kt_format("No test of %s can be compared with %s.", result->label,
                         contest->sides[BASELINE_SIDE]->label);
    /* With one voter the mean is that test, and with none there is only the control. */
    const struct comparison_test *only = result->tests;
    while (result->geomean.votes && !only->votes)
        only++;
    const struct comparison_effect *effect =
        result->geomean.votes ? &result->geomean.effect : &only->effect;

    if (result->emulated)
        kt_text_add(&text, "Under emulation, which says nothing about hardware, ");
    add_claim(&text, contest, effect);
    if (result->geomean.votes > 1)
        kt_text_printf(&text, " by the geometric mean of %zu %s", result->geomean.votes,
                       contest->settings->weights == COMPARISON_BY_METRIC && !metric ? "metrics"
                                                                                     : "tests");
    else
        kt_text_printf(&text, " on %s", only->test->id);
    if (metric)
        kt_text_printf(&text, ", going by %s", metric);
    add_certainty(&text, contest, effect);
    /* A mean that shows nothing must not be quoted as if no test had changed. */
    size_t slower = result->verdict_counts[STATS_SLOWER];
    size_t faster = result->verdict_counts[STATS_FASTER];
    bool plain = effect->verdict == STATS_EQUIVALENT || effect->verdict == STATS_INCONCLUSIVE;
    if (plain && result->geomean.votes > 1 && slower + faster) {
        kt_text_add(&text, ", but ");
        if (slower)
            kt_text_printf(&text, "%zu %s slower%s", slower, slower == 1 ? "is" : "are",
                           faster ? " and " : "");
        if (faster)
            kt_text_printf(&text, "%zu %s faster", faster, faster == 1 ? "is" : "are");
    }
    kt_text_add(&text, result->exploratory ? "; the result is exploratory." : ".");
    return kt_text_take(&text);
}

static void add_counts(struct kt_text *text, const struct comparison_effect *effect, bool uneven)
{
    const char *name = wording_replicate(effect->replicate, 2);
    kt_text_printf(text, "Intervals rest on %s", uneven ? "at least " : "");
    if (effect->replicate == COMPARISON_PAIR)
        kt_text_printf(text, "%zu pairs of processes", effect->count);
    else if (effect->replicate == COMPARISON_HOST)
        kt_text_printf(text, "%zu hosts, each compared with itself", effect->count);
    else if (effect->count == effect->baseline_count)
        kt_text_printf(text, "%zu %s a side", effect->count, name);
    else
        kt_text_printf(text, "%zu and %zu %s", effect->baseline_count, effect->count, name);
}

static char *method(const struct contest *contest)
{
    const struct comparison_label *result = contest->result;
    const struct comparison_effect *weakest = NULL;
    bool uneven = false;
    size_t tested = 0;
    for (size_t i = 0; i < result->test_count; i++) {
        const struct comparison_effect *effect = &result->tests[i].effect;
        if (effect->verdict == STATS_UNKNOWN)
            continue;
        tested++;
        uneven |= weakest &&
                  (effect->replicate != weakest->replicate || effect->count != weakest->count ||
                   effect->baseline_count != weakest->baseline_count);
        if (!weakest || effect->replicate < weakest->replicate ||
            (effect->replicate == weakest->replicate && effect->count < weakest->count))
            weakest = effect;
    }
    if (!weakest)
        return kt_copy(result->test_count ? "An interval needs two samples on each side." : "");

    struct kt_text text = {0};
    add_counts(&text, weakest, uneven);
    if (result->host_count > 1 && weakest->replicate != COMPARISON_HOST)
        kt_text_printf(&text, ", compared within each of %zu hosts", result->host_count);
    if (weakest->widened)
        kt_text_add(&text, ", widened by an allowance for drift between runs, which two runs a "
                           "side would measure");
    else if (weakest->replicate <= COMPARISON_PROCESS)
        kt_text_add(&text, ", with no allowance for drift between the runs (see --drift)");
    kt_text_add(&text, ".");
    if (tested > 1)
        kt_text_printf(&text, " Verdicts are corrected for testing %zu at once; intervals are not.",
                       tested);
    return kt_text_take(&text);
}

void contest_summarize(struct contest *contest)
{
    contest->result->sentence = sentence(contest);
    contest->result->method = method(contest);
}
