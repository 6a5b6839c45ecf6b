/* Estimates with a standard error, and what follows from them. */
#ifndef HARNESS_STATS_ESTIMATE_H
#define HARNESS_STATS_ESTIMATE_H

#include <stdbool.h>
#include <stddef.h>

/* Intervals are 95% ones, and tests are made at 5%. */
#define STATS_ALPHA 0.05

struct stats_estimate {
    double value;
    double variance; /* the square of the standard error; NaN if nothing measures it */
    double freedom;  /* of that variance; INFINITY if it is taken as known */
};

struct stats_interval {
    double low, high; /* NaN if there is none */
};

/* The mean of independent values. One value gives no variance, and none gives no value. */
struct stats_estimate stats_mean(const double *values, size_t count);
/* Of independent estimates, with Satterthwaite's degrees of freedom. The difference of two means
 * is Welch's. */
struct stats_estimate stats_sum(struct stats_estimate left, struct stats_estimate right);
/* Of estimates whose dependence is unknown: the errors add, which is the worst case. */
struct stats_estimate stats_dependent_sum(struct stats_estimate left, struct stats_estimate right);
struct stats_estimate stats_scaled(struct stats_estimate estimate, double factor);

bool stats_has_error(struct stats_estimate estimate);
struct stats_interval stats_interval(struct stats_estimate estimate);
/* One-sided p-values for the claim that the truth lies below, or above, the limit. */
double stats_p_below(struct stats_estimate estimate, double limit);
double stats_p_above(struct stats_estimate estimate, double limit);
/* The two-sided p-value for the claim that it is not zero. */
double stats_p_nonzero(struct stats_estimate estimate);

/* Fieller's interval for the ratio of two correlated estimates. There is none when the
 * denominator's own interval includes zero. */
struct stats_interval stats_ratio_interval(struct stats_estimate numerator,
                                           struct stats_estimate denominator, double covariance);

#endif
