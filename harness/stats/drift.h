/* The allowance for drift between two runs, for when each side has too few runs to measure it. */
#ifndef HARNESS_STATS_DRIFT_H
#define HARNESS_STATS_DRIFT_H

#include <stddef.h>

/* The standard deviation that drift adds to a log ratio is the root of the summed squares of: */
struct stats_drift {
    double fixed;    /* a part that all tests share */
    double relative; /* this multiple of the test's own deviation from round to round */
};

extern const struct stats_drift stats_default_drift;

/* One side's half of the fixed part, as a variance. */
double stats_drift_variance(struct stats_drift drift);
/* What adds one side's half of the relative part to the error of its mean of that many rounds. */
double stats_drift_factor(struct stats_drift drift, size_t rounds);

#endif
