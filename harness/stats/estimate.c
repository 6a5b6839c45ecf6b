#include "harness/stats/estimate.h"

#include "harness/stats/distribution.h"

#include <math.h>

struct stats_estimate stats_mean(const double *values, size_t count)
{
    if (count == 0)
        return (struct stats_estimate){.value = NAN, .variance = NAN};
    /* Measured from the first value, equal values give a variance of exactly zero. */
    double n = (double)count, offset = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        offset += values[i] - values[0];
    double mean = values[0] + offset / n;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return (struct stats_estimate){
        .value = mean, .variance = count > 1 ? squares / (n * (n - 1)) : NAN, .freedom = n - 1};
}

struct stats_estimate stats_sum(struct stats_estimate left, struct stats_estimate right)
{
    struct stats_estimate sum = {.value = left.value + right.value,
                                 .variance = left.variance + right.variance,
                                 .freedom = fmin(left.freedom, right.freedom)};
    if (sum.variance > 0) {
        double share = left.variance / sum.variance;
        sum.freedom =
            1 / (share * share / left.freedom + (1 - share) * (1 - share) / right.freedom);
    }
    return sum;
}

struct stats_estimate stats_dependent_sum(struct stats_estimate left, struct stats_estimate right)
{
    double left_error = sqrt(left.variance), error = left_error + sqrt(right.variance);
    struct stats_estimate sum = {.value = left.value + right.value,
                                 .variance = error * error,
                                 .freedom = fmin(left.freedom, right.freedom)};
    if (error > 0) {
        double share = left_error / error;
        sum.freedom = 1 / (share / left.freedom + (1 - share) / right.freedom);
    }
    return sum;
}

struct stats_estimate stats_scaled(struct stats_estimate estimate, double factor)
{
    estimate.value *= factor;
    estimate.variance *= factor * factor;
    return estimate;
}

bool stats_has_error(struct stats_estimate estimate)
{
    return estimate.variance >= 0 && estimate.freedom > 0;
}

struct stats_interval stats_interval(struct stats_estimate estimate)
{
    double reach = stats_t_critical(STATS_ALPHA / 2, estimate.freedom) * sqrt(estimate.variance);
    return (struct stats_interval){.low = estimate.value - reach, .high = estimate.value + reach};
}

double stats_p_above(struct stats_estimate estimate, double limit)
{
    if (!stats_has_error(estimate))
        return NAN;
    /* Without any scatter, a difference of mere rounding would be infinitely significant. */
    double distance = estimate.value - limit;
    if (fabs(distance) < 1e-12)
        return 0.5;
    return stats_t_tail(distance / sqrt(estimate.variance), estimate.freedom);
}

double stats_p_below(struct stats_estimate estimate, double limit)
{
    return stats_p_above(stats_scaled(estimate, -1), -limit);
}

double stats_p_nonzero(struct stats_estimate estimate)
{
    return 2 * (estimate.value > 0 ? stats_p_above(estimate, 0) : stats_p_below(estimate, 0));
}

struct stats_interval stats_ratio_interval(struct stats_estimate numerator,
                                           struct stats_estimate denominator, double covariance)
{
    if (!stats_has_error(numerator) || !(stats_p_nonzero(denominator) < STATS_ALPHA))
        return (struct stats_interval){.low = NAN, .high = NAN};
    /* The ratios r for which numerator - r * denominator does not differ significantly from zero
     * lie between the roots of a r^2 - 2 b r + c. The denominator's degrees of freedom make them
     * finite exactly when its own interval excludes zero. */
    double t = stats_t_critical(STATS_ALPHA / 2, denominator.freedom);
    double a = denominator.value * denominator.value - t * t * denominator.variance;
    double b = numerator.value * denominator.value - t * t * covariance;
    double c = numerator.value * numerator.value - t * t * numerator.variance;
    double root = sqrt(fmax(b * b - a * c, 0));
    return (struct stats_interval){.low = (b - root) / a, .high = (b + root) / a};
}
