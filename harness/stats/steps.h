/* Lasting changes of level in a series of logarithms. harness/docs/history.md gives the method. */
#ifndef HARNESS_STATS_STEPS_H
#define HARNESS_STATS_STEPS_H

#include "harness/stats/estimate.h"

enum { STATS_MIN_STRETCH = 3 }; /* fewer values at another level are noise */

/* The values from one step to the next. */
struct stats_stretch {
    size_t first, end;
    double level;
    /* Of all but the first stretch: the step that leads to it, and the 95% range of `first`. */
    struct stats_estimate step;
    size_t earliest, latest;
};

struct stats_steps {
    struct stats_stretch *stretches; /* at least one */
    size_t stretch_count;
    bool *set_aside;    /* for each value: it lies too far from its neighbours to count */
    double correlation; /* of neighbours' distances from their level; NaN without noise */
};

/* Takes at least one value, all finite. A series without a step shows one with a probability of at
 * most `alpha`. One series measures the correlation of neighbours poorly, so `least_correlation`
 * gives what others like it have shown. */
struct stats_steps stats_find_steps(const double *values, size_t count, double alpha,
                                    double least_correlation);
/* The last value less the level of the others in its stretch, with the error of one value. Its
 * variance is at least `own_variance`. Takes at least two values. */
struct stats_estimate stats_last_against_stretch(const struct stats_steps *steps,
                                                 const double *values, double own_variance);
void stats_steps_free(struct stats_steps *steps);

#endif
