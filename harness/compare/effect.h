/* From measurements to the effects that are reported: of one test, and of the mean of several. */
#ifndef HARNESS_COMPARE_EFFECT_H
#define HARNESS_COMPARE_EFFECT_H

#include "harness/compare/measurement.h"

struct effect_term {
    const struct measurement *measurement;
    enum measurement_kind kind;
    double weight;
};

/* The weighted sum of log speed-ups, of any tests and labels, allowing for what they share. */
struct stats_estimate effect_sum(const struct effect_term *terms, size_t count);

/* The geometric mean of at least one measurement, without a verdict yet. */
struct comparison_effect effect_of(const struct measurement *const *measurements, size_t count);
/* What a mean of no tests has. */
struct comparison_effect effect_none(void);
/* Gives the verdict from the corrected p-value, which was one of `test_count`. */
void effect_judge(struct comparison_effect *effect, double margin, size_t test_count,
                  size_t host_count);

#endif
