#include "harness/stats/drift.h"

#include <math.h>

const struct stats_drift stats_default_drift = {.fixed = 0.02, .relative = 0.8};

double stats_drift_variance(struct stats_drift drift)
{
    return drift.fixed * drift.fixed / 2;
}

double stats_drift_factor(struct stats_drift drift, size_t rounds)
{
    return sqrt(1 + drift.relative * drift.relative * (double)rounds / 2);
}
