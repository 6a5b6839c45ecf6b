#include "harness/stats/power.h"

#include "harness/stats/distribution.h"

#include <math.h>

static const double miss_probability = 0.2;

static double detectable(double deviation, double count, double freedom, bool paired, double alpha)
{
    return (stats_t_critical(alpha / 2, freedom) + stats_t_critical(miss_probability, freedom)) *
           deviation * sqrt((paired ? 1 : 2) / count);
}

double stats_detectable_effect(double deviation, unsigned count, bool paired, double alpha)
{
    if (count < 2)
        return INFINITY;
    return detectable(deviation, count, (paired ? 1.0 : 2.0) * (count - 1), paired, alpha);
}

unsigned stats_replicates_needed(double deviation, double effect, bool paired, double alpha)
{
    /* With a known deviation fewer would do, and only a few fewer: count up from there. */
    double least = pow(detectable(deviation, 1, INFINITY, paired, alpha) / effect, 2);
    if (!(least < STATS_MAX_REPLICATES))
        return STATS_MAX_REPLICATES;
    unsigned count = (unsigned)fmax(2, ceil(least));
    while (count < STATS_MAX_REPLICATES &&
           stats_detectable_effect(deviation, count, paired, alpha) > fabs(effect))
        count++;
    return count;
}
