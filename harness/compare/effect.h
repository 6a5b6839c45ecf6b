/* From measurements to the effects that are reported: of one test, and of the mean of several. */
#ifndef HARNESS_COMPARE_EFFECT_H
#define HARNESS_COMPARE_EFFECT_H

#include "harness/compare/reducer.h"

struct effect_term {
    const struct measurement *measurement;
    enum estimate_kind kind;
    double weight;
};

/* The weighted sum of log speed-ups, of any tests and sides, allowing for what they share. */
struct stats_estimate effect_sum(const struct effect_term *terms, size_t count);
/* The kind that is reported. */
enum estimate_kind effect_kind(const struct measurement *measurement);

/* Lets the tests of one side learn from each other: how many outliers are usual, and where
 * replicates are few, how large their variance is. */
void effect_share_evidence(struct measurement *measurements, size_t count);
/* The geometric mean of the measurements, without a verdict yet. Of none, all is NaN. */
struct comparison_effect effect_of(const struct measurement *const *measurements, size_t count);
/* Gives the verdict from the corrected p-value, which was one of `test_count`. */
void effect_judge(struct comparison_effect *effect, double margin, size_t test_count,
                  size_t host_count);

#endif
