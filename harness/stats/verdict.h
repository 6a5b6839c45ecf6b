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
enum stats_lead {
    STATS_ROBUST_LEADS,
    STATS_ROBUST_STRETCHED, /* its interval reaches out to the end of the other's */
    STATS_TOTAL_LEADS,
};

/* `gap` estimates the total less the robust one. */
enum stats_lead stats_choose_lead(struct stats_estimate gap);

/* How many replicates hold a stall or an outlier that would pull an estimate down, and up. */
struct stats_pulls {
    size_t down, up;
};

/* Adds the second, which belongs to an estimate that is multiplied by the factor. */
void stats_pulls_add(struct stats_pulls *sum, struct stats_pulls more, double factor);

/* A value, and the estimates that bound it from each side. Unless stretched they are one. */
struct stats_finding {
    double value;
    struct stats_estimate lower, upper;
};

struct stats_finding stats_finding(struct stats_estimate estimate);
/* Moves the bound on the side where `other` lies out to the end of its interval. */
void stats_stretch(struct stats_finding *finding, struct stats_estimate other);
/* A few stalls are too few for stats_choose_lead. Where nearly all pull one way, this moves that
 * bound out to the end of the total's interval, and says whether it did. */
bool stats_heed_pulls(struct stats_finding *finding, struct stats_estimate total,
                      struct stats_pulls pulls);
struct stats_interval stats_finding_interval(const struct stats_finding *finding);
/* Two-sided, against no change; NaN without an error. */
double stats_finding_p(const struct stats_finding *finding);

/* Replaces p-values by Holm's corrected ones. NaN stays, and does not count as a test. */
void stats_holm(double *p_values, size_t count);

/* `interval` is of the log speed-up, and `margin` is a fraction: 0.02. */
enum stats_verdict stats_verdict(struct stats_interval interval, double p_value, double margin);
const char *stats_verdict_name(enum stats_verdict verdict);

#endif
