/* From measurements to the effects that are reported: of one test, and of the mean of several. */
#ifndef HARNESS_COMPARE_EFFECT_H
#define HARNESS_COMPARE_EFFECT_H

#include "harness/compare/reducer.h"

/* Effects that are tested together. Start from {0}, and free the items. */
struct effects {
    struct comparison_effect **items;
    size_t count;
};

/* The weighted sum of log speed-ups, of any tests and sides, allowing for what they share. */
struct stats_estimate effect_sum(const struct measurement_term *terms, size_t count);
/* The kind that is reported. */
enum estimate_kind effect_kind(const struct measurement *measurement);

/* Lets the tests of one side learn from each other: how many outliers are usual, and where
 * replicates are few, how large their variance is. */
void effect_share_evidence(const struct comparison_test *tests, size_t count);
/* The geometric mean of the measurements, without a verdict yet. Of none, all is NaN. */
struct comparison_effect effect_of(const struct measurement *const *measurements, size_t count);
/* Corrects their p-values by Holm's method, gives the verdicts, and frees the list. */
void effect_judge(struct effects *effects, double margin);

#endif
