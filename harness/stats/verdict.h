/* From estimates of a log speed-up to a verdict. */
#ifndef HARNESS_STATS_VERDICT_H
#define HARNESS_STATS_VERDICT_H

#include "harness/stats/estimate.h"

enum stats_verdict {
    STATS_UNKNOWN,
    STATS_FASTER,
    STATS_SLOWER,
    STATS_EQUIVALENT,
    STATS_INCONCLUSIVE,
    STATS_VERDICT_COUNT
};

/* Which of a robust estimate and one from total time is reported. */
enum stats_choice {
    STATS_ROBUST,
    STATS_ROBUST_EXTENDED, /* its interval reaches out to the end of the other's */
    STATS_TOTAL,
};

/* `gap` estimates the total less the robust one. */
enum stats_choice stats_choose(struct stats_estimate gap);

/* A stall is a slow part of a process, and an outlier a whole unit that lies far from the others.
 * They have different causes, so that many of one kind must not hide a few of the other. */
enum { STATS_STALLS, STATS_OUTLIERS, STATS_OUTLIER_KINDS };

/* How many units hold one that would move an estimate down, and up. */
struct stats_outliers {
    double down[STATS_OUTLIER_KINDS], up[STATS_OUTLIER_KINDS];
};

/* Adds the second, which belongs to an estimate that is multiplied by the factor. */
void stats_outliers_add(struct stats_outliers *sum, struct stats_outliers more, double factor);

/* A value, and the estimates that bound it from each side. Unless extended they are one. */
struct stats_finding {
    double value;
    struct stats_estimate lower, upper;
};

struct stats_finding stats_finding(struct stats_estimate estimate);
/* The finding that the choice stands for. A few stalls are too few for stats_choose, so it also
 * extends the interval, and says so in the choice, where far more of them fall one way than
 * fall, or `usual`ly fall, the other; and wherever counting them turns the answer round. */
struct stats_finding stats_reconcile(enum stats_choice *choice, struct stats_estimate robust,
                                     struct stats_estimate total, struct stats_outliers outliers,
                                     struct stats_outliers usual);
struct stats_interval stats_finding_interval(const struct stats_finding *finding);
/* Two-sided, against no change; NaN without an error. */
double stats_finding_p(const struct stats_finding *finding);

/* Replaces p-values by Holm's corrected ones. NaN stays, and does not count as a test. */
void stats_holm(double *p_values, size_t count);

/* `interval` is of the log speed-up, and `margin` is a fraction: 0.02. */
enum stats_verdict stats_verdict(struct stats_interval interval, double p_value, double margin);
const char *stats_verdict_name(enum stats_verdict verdict);

#endif
