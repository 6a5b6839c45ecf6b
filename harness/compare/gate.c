/* The gate of --fail-slower. It passes only what it could look at. */
#include "harness/compare/analysis.h"

#include <math.h>
#include <stdlib.h>

bool comparison_is_less_certain(struct comparison_ratio ratio, struct comparison_ratio other)
{
    return !isnan(other.low) && !(ratio.low >= other.low);
}

/* Without an interval, the estimate decides. */
static bool is_below(struct comparison_ratio ratio, double bound)
{
    return (isnan(ratio.high) ? ratio.speedup : ratio.high) < bound;
}

/* Neither counting an outlier nor setting it aside may hide a loss. */
static bool is_in_doubt(const struct comparison_effect *effect, double bound)
{
    return is_below(effect->ratio, bound) || is_below(effect->robust, bound) ||
           is_below(effect->total, bound) ||
           (effect->robust.low > 1 && effect->total.speedup < bound);
}

static bool blinds_gate(const struct comparison_warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        if (warnings->items[i].blinds_gate)
            return true;
    return false;
}

static bool may_be_reversed(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->warnings.count; i++)
        if (comparison->warnings.items[i].kind == WARNING_BASELINE_RAN_LATER)
            return true;
    return false;
}

/* Lists what is to be judged. Any one of them fails a build, so the correction spans every test and
 * mean of every side. Returns whether something was left out that should have been looked at. */
static bool survey_sides(struct comparison *comparison, struct effects *effects)
{
    bool blind = !comparison->leading_count || blinds_gate(&comparison->warnings);
    for (size_t s = 0; s < comparison->leading_count; s++) {
        struct comparison_side *side = &comparison->leading[s];
        blind |= !side->test_count || side->left_out_unnamed || blinds_gate(&side->left_out) ||
                 blinds_gate(&side->warnings);
        for (size_t t = 0; t < side->test_count; t++) {
            const struct comparison_test *least = comparison->gate.least_certain;
            struct comparison_test *test = &side->tests[t];
            if (!least || comparison_is_less_certain(test->effect.ratio, least->effect.ratio))
                comparison->gate.least_certain = test;
            *KT_APPEND(effects->items, effects->count) = &test->effect;
        }
        if (side->geomean.test_count > 1)
            *KT_APPEND(effects->items, effects->count) = &side->geomean.effect;
    }
    return blind;
}

void gate_apply(struct comparison *comparison)
{
    struct effects effects = {0};
    bool failed = false, undecided = survey_sides(comparison, &effects), gained = false;
    KT_SCOPED_MEMORY double *p_values = kt_allocate(effects.count, sizeof(*p_values));
    double bound = 1 - comparison->gate.limit;
    for (size_t i = 0; i < effects.count; i++)
        p_values[i] = stats_p_below(effects.items[i]->finding.upper, log(bound));
    stats_holm(p_values, effects.count);
    for (size_t i = 0; i < effects.count; i++) {
        struct comparison_effect *effect = effects.items[i];
        if (p_values[i] < STATS_ALPHA)
            effect->gate = COMPARISON_FAILED;
        else if (is_in_doubt(effect, bound))
            effect->gate = COMPARISON_UNDECIDED;
        failed |= effect->gate == COMPARISON_FAILED;
        undecided |= effect->gate == COMPARISON_UNDECIDED;
        gained |=
            (isnan(effect->ratio.low) ? effect->ratio.speedup : effect->ratio.low) > 1 / bound;
    }
    comparison->gate.reversed = gained && may_be_reversed(comparison);
    if (failed || undecided || comparison->gate.reversed)
        comparison->gate.status = failed ? COMPARISON_FAILED : COMPARISON_UNDECIDED;
    free(effects.items);
}
