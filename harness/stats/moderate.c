#include "harness/stats/moderate.h"

#include "harness/stats/robust.h"

#include <ktoll/memory.h>
#include <math.h>
#include <stdlib.h>

/* A few dozen variances cannot show that they are more alike than this. */
static const double most_prior_freedom = 8;

/* The variance of the logarithm of a sample variance: trigamma(freedom / 2), within 1%. */
static double log_variance(double freedom)
{
    double x = freedom / 2;
    return 1 / (x * x) + 1 / ((x + 1) * (x + 1)) + 1 / (x + 1.5);
}

bool stats_moderate(struct stats_estimate *estimates, const double *scales, size_t count,
                    double freedom, double correlation)
{
    /* A scale is itself an estimate, and may be zero. */
    double floor = stats_median(scales, count) / 4 + 1e-12;
    double *logs = kt_allocate(count, sizeof(*logs));
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (estimates[i].variance > 0)
            logs[known++] = log(estimates[i].variance / (scales[i] + floor));
    /* What the variances differ by beyond chance gives the prior's degrees of freedom, and Wilson
     * and Hilferty's median of chi-square its size. */
    double excess = stats_mean(logs, known).variance * (double)known - log_variance(freedom);
    double prior_freedom = excess > 0 ? fmin(2 / excess, most_prior_freedom) : most_prior_freedom;
    double prior = exp(stats_median(logs, known)) / pow(1 - 2 / (9 * freedom), 3);
    free(logs);
    if (2 * known <= count)
        return false;
    for (size_t i = 0; i < count; i++) {
        double own = estimates[i].variance, both = freedom + prior_freedom;
        estimates[i].variance =
            fmax(own, (freedom * own + prior_freedom * prior * (scales[i] + floor)) / both);
        estimates[i].freedom = 1 / (correlation / freedom + (1 - correlation) / both);
    }
    return true;
}
