#include "harness/compare/gate.h"

#include <math.h>
#include <stdlib.h>

/* Any one of them fails a build, so the correction spans every test and mean of every label. */
static size_t gather(struct comparison *comparison, struct comparison_effect ***effects)
{
    size_t count = 0;
    for (size_t l = 0; l < comparison->label_count; l++) {
        struct comparison_label *label = &comparison->labels[l];
        for (size_t t = 0; t < label->test_count; t++)
            *KT_APPEND(*effects, count) = &label->tests[t].effect;
        if (label->geomean.votes > 1)
            *KT_APPEND(*effects, count) = &label->geomean.effect;
    }
    return count;
}

void gate_apply(struct comparison *comparison)
{
    struct comparison_effect **effects = NULL;
    size_t count = gather(comparison, &effects), untested = 0;
    double *p_values = kt_allocate(count + 1, sizeof(*p_values));
    for (size_t i = 0; i < count; i++)
        p_values[i] = stats_p_below(effects[i]->finding.upper, log1p(-comparison->fail_slower));
    stats_holm(p_values, count);
    for (size_t i = 0; i < count; i++) {
        effects[i]->fails_gate = p_values[i] < STATS_ALPHA;
        comparison->fails_gate |= effects[i]->fails_gate;
        untested += isnan(p_values[i]) != 0;
    }
    if (untested == count)
        kt_strings_add(&comparison->warnings,
                       "--fail-slower cannot fire: no test has two samples on each side.");
    else if (untested)
        kt_strings_add(&comparison->warnings,
                       "--fail-slower passes over the tests that have no interval.");
    free(p_values);
    free(effects);
}
