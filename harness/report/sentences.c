#include "harness/report/sentences.h"

#include "harness/report/wording.h"

#include <math.h>
#include <string.h>

enum { MOST_TESTS_NAMED = 5 };

/* A side of ab is better known by what was done to it: "B (seccomp)". */
static void add_name(struct kt_text *text, const struct side_runs *side)
{
    const struct kt_strings *changes = &side->runs[0].run->changes;
    bool named = false;
    kt_text_add(text, side->label);
    for (size_t i = 0; i < changes->count && side->run_count == 1; i++) {
        if (strcmp(changes->items[i], "none") == 0 || strstr(side->label, changes->items[i]))
            continue;
        kt_text_printf(text, "%s%s", named ? ", " : " (", changes->items[i]);
        named = true;
    }
    kt_text_add(text, named ? ")" : "");
}

static void add_claim(struct kt_text *text, const struct comparison_effect *effect, double margin)
{
    double speedup = effect->ratio.speedup, percent = 100 * fabs(speedup - 1);
    const char *verb = effect->verdict == STATS_UNKNOWN ? "scores" : "is";
    const char *way = speedup < 1 ? "slower" : "faster";
    if (effect->verdict == STATS_EQUIVALENT)
        kt_text_printf(text, " is within %g%% of ", 100 * margin);
    else if (effect->verdict == STATS_INCONCLUSIVE)
        kt_text_add(text, " cannot be told apart from ");
    else if (percent < 0.005)
        kt_text_add(text, " scores the same as ");
    else if (speedup >= 10)
        kt_text_printf(text, " %s %.3g times as fast as ", verb, speedup);
    else
        kt_text_printf(text, " %s %.*f%% %s than ", verb, percent < 0.05 ? 2 : 1, percent, way);
}

static void add_certainty(struct kt_text *text, const struct comparison_side *side,
                          const struct comparison_effect *effect)
{
    enum comparison_replicate replicate = effect->design.replicate;
    /* The samples of a table may come from several runs; all others are known to come from one. */
    bool unrepeated = replicate == COMPARISON_PROCESS ||
                      (replicate == COMPARISON_SAMPLE &&
                       side->runs[OTHER_SIDE]->runs->run->origin != RESULT_FROM_CSV);
    if (effect->verdict == STATS_UNKNOWN) {
        kt_text_add(text, replicate == COMPARISON_BOOT
                              ? "; one pair of boots gives no verdict"
                              : "; without raw samples, nothing shows how sure that is");
        return;
    }
    kt_text_add(text, " (");
    if (effect->verdict == STATS_EQUIVALENT || effect->verdict == STATS_INCONCLUSIVE)
        kt_text_printf(text, "%s, ", wording_change(effect->ratio.speedup).text);
    kt_text_printf(text, "95%% interval %s%s)", wording_interval(effect->ratio).text,
                   unrepeated ? ", from unrepeated runs" : "");
}

/* A mean that shows nothing must not be quoted as if no test had changed. */
static void add_exceptions(struct kt_text *text, const struct comparison_side *side)
{
    size_t slower = side->verdict_counts[STATS_SLOWER], faster = side->verdict_counts[STATS_FASTER];
    if (slower)
        kt_text_printf(text, ", but %zu %s slower", slower, slower == 1 ? "is" : "are");
    if (faster)
        kt_text_printf(text, "%s %zu %s faster", slower ? " and" : ", but", faster,
                       faster == 1 ? "is" : "are");
}

char *sentence_result(const struct comparison *comparison, const struct comparison_side *side)
{
    struct kt_text text = {0};
    size_t count = side->geomean.test_count;
    if (side->test_count == 0)
        return kt_format("No test of %s can be compared with %s.", side->label, side->baseline);
    const struct comparison_test *only = wording_only_test(side);
    const struct comparison_effect *effect = count > 1 ? &side->geomean.effect : &only->effect;

    if (side->emulated)
        kt_text_add(&text, "Under emulation, which says nothing about hardware, ");
    add_name(&text, side->runs[OTHER_SIDE]);
    add_claim(&text, effect, comparison->settings->margin);
    add_name(&text, side->runs[BASELINE_SIDE]);
    if (count > 1)
        kt_text_printf(&text, " by the geometric mean of %zu %ss", count,
                       wording_counted(comparison));
    else
        kt_text_printf(&text, " on %s", only->test->id);
    if (comparison->settings->metric)
        kt_text_printf(&text, ", going by %s", comparison->settings->metric);
    add_certainty(&text, side, effect);
    if (count > 1 && (effect->verdict == STATS_EQUIVALENT || effect->verdict == STATS_INCONCLUSIVE))
        add_exceptions(&text, side);
    kt_text_add(&text, side->exploratory ? "; the result is exploratory." : ".");
    return kt_text_take(&text);
}

static char *attribution_answer(const struct comparison *comparison,
                                const struct comparison_side *all_off)
{
    const struct comparison_attribution *attribution = comparison->attribution;
    const struct comparison_share *shares = attribution->overall.shares;
    struct kt_text text = {0};
    size_t largest = 0;
    wording_take(&text, sentence_result(comparison, all_off));
    for (size_t i = 0; shares && i < attribution->mitigation_count; i++)
        largest = shares[i].share > shares[largest].share ? i : largest;
    if (shares)
        kt_text_printf(&text, " The largest share of that is estimated for %s: %s.",
                       attribution->mitigations[largest]->title,
                       wording_whole_share(shares[largest]).text);
    return kt_text_take(&text);
}

char *sentence_answer(const struct comparison *comparison)
{
    const struct comparison_side *lowest = NULL, *highest = NULL;
    if (comparison->side_count == 1)
        return sentence_result(comparison, comparison->sides);
    for (const struct comparison_side *side = comparison->sides;
         side < comparison->sides + comparison->side_count; side++) {
        const struct plan_side *planned = result_find_side(comparison->set, side->label);
        double speedup = side->common.effect.ratio.speedup;
        if (comparison->attribution && planned && planned->role == PLAN_ALL_OFF)
            return attribution_answer(comparison, side);
        if (side->common.test_count && (!lowest || speedup < lowest->common.effect.ratio.speedup))
            lowest = side;
        if (side->common.test_count &&
            (!highest || speedup >= highest->common.effect.ratio.speedup))
            highest = side;
    }
    if (!lowest || !highest)
        return kt_format("The sides have no test in common with each other and with %s, so they "
                         "cannot be ranked.",
                         comparison->baseline);
    if (lowest == highest)
        return sentence_result(comparison, lowest);
    return kt_format("Against %s, the change in speed runs from %s for %s to %s for %s.",
                     comparison->baseline, wording_change(lowest->common.effect.ratio.speedup).text,
                     lowest->label, wording_change(highest->common.effect.ratio.speedup).text,
                     highest->label);
}

char *sentence_headline(const struct comparison *comparison)
{
    return comparison->grid ? sentence_machines(comparison) : sentence_answer(comparison);
}

char *sentence_ranking(const struct comparison_side *sides, size_t count)
{
    bool reduced = false, stalled = false;
    for (size_t i = 0; i < count; i++) {
        reduced |= sides[i].common.test_count != sides[i].geomean.test_count;
        stalled |= sides[i].common.effect.choice != STATS_ROBUST;
    }
    return kt_format("%s%s",
                     reduced ? "Each figure is the geometric mean of only those tests that every "
                               "side has, so that none gains by lacking one."
                             : "Each figure is the geometric mean of the tests.",
                     stalled ? " " WORDING_DAGGER : "");
}

static void add_design(struct kt_text *text, const struct comparison_design *design, bool uneven,
                       size_t host_count)
{
    const char *name = wording_replicate(design->replicate, 2);
    size_t count = design->counts[OTHER_SIDE];
    kt_text_printf(text, "Intervals rest on %s", uneven ? "at least " : "");
    if (design->replicate == COMPARISON_HOST)
        kt_text_printf(text, "%zu hosts, each compared with itself", count);
    else if (design->paired)
        kt_text_printf(text, "%zu pairs of %s", count,
                       design->replicate == COMPARISON_PAIR ? "processes" : name);
    else if (count == design->counts[BASELINE_SIDE])
        kt_text_printf(text, "%zu %s a side", count, name);
    else
        kt_text_printf(text, "%zu and %zu %s", design->counts[BASELINE_SIDE], count, name);
    if (host_count > 1 && design->replicate != COMPARISON_HOST)
        kt_text_printf(text, ", compared within each of %zu hosts", host_count);
    if (design->widened)
        kt_text_add(text, ", widened by an allowance for drift between runs, which two runs a side "
                          "would measure");
    else if (design->replicate <= COMPARISON_PROCESS)
        kt_text_add(text, ", with no allowance for drift between the runs");
    kt_text_add(text, design->moderated ? ", and on how much the other tests vary." : ".");
}

static void add_set_aside(struct kt_text *text, const struct comparison_side *side)
{
    size_t tests = 0;
    bool trimmed = false;
    for (const struct comparison_test *row = side->tests; row < side->tests + side->test_count;
         row++) {
        bool robust = row->effect.choice != STATS_TOTAL;
        trimmed |= robust && row->effect.design.paired &&
                   row->runs[OTHER_SIDE]->entries->source->run->experiment;
        if (robust && row->set_aside && tests++ < MOST_TESTS_NAMED)
            kt_text_printf(text, "%s%zu in %s (%s if counted)",
                           tests == 1 ? " Outliers set aside: " : ", ", row->set_aside,
                           row->test->id, wording_change(row->effect.total.speedup).text);
    }
    if (tests > MOST_TESTS_NAMED)
        kt_text_printf(text, ", and some in %zu more (see --details)", tests - MOST_TESTS_NAMED);
    kt_text_add(text, tests ? "." : "");
    if (trimmed)
        kt_text_add(text,
                    " Of five or more pairs or slices, the highest and lowest fifth are trimmed.");
}

/* A grid's machines are corrected together, apart from the labels' own comparison. */
static size_t corrected_sides(const struct comparison *comparison,
                              const struct comparison_side *side)
{
    for (size_t i = 0; comparison->grid && i < comparison->grid->machines.side_count; i++)
        if (side == &comparison->grid->machines.sides[i])
            return comparison->grid->machines.side_count;
    return comparison->side_count;
}

char *sentence_method(const struct comparison *comparison, const struct comparison_side *side)
{
    const struct comparison_design *weakest = NULL;
    struct kt_text text = {0};
    bool uneven = false;
    size_t tested = 0;
    for (size_t i = 0; i < side->test_count; i++) {
        const struct comparison_design *design = &side->tests[i].effect.design;
        if (side->tests[i].effect.verdict == STATS_UNKNOWN)
            continue;
        tested++;
        uneven |= weakest && (design->replicate != weakest->replicate ||
                              memcmp(design->counts, weakest->counts, sizeof design->counts) != 0);
        if (!weakest || design->replicate < weakest->replicate ||
            (design->replicate == weakest->replicate &&
             design->counts[OTHER_SIDE] < weakest->counts[OTHER_SIDE]))
            weakest = design;
    }
    if (!side->test_count)
        return kt_copy("");
    if (weakest)
        add_design(&text, weakest, uneven, side->host_count);
    else
        kt_text_printf(&text, "An interval needs two %s.",
                       side->tests->effect.design.replicate == COMPARISON_BOOT
                           ? "pairs of boots"
                           : "samples on each side");
    if (tested && corrected_sides(comparison, side) > 1)
        kt_text_add(&text,
                    " Verdicts are corrected for all tests of all sides; intervals are not.");
    else if (tested > 1)
        kt_text_printf(&text, " Verdicts are corrected for testing %zu at once; intervals are not.",
                       tested);
    add_set_aside(&text, side);
    return kt_text_take(&text);
}
