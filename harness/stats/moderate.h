/* Smyth's moderated t: estimates with few degrees of freedom borrow variance from each other. */
#ifndef HARNESS_STATS_MODERATE_H
#define HARNESS_STATS_MODERATE_H

#include "harness/stats/estimate.h"

/* Each variance has `freedom`, and is expected to grow with its scale. Errors that are correlated
 * (from 0 to 1) repeat one draw, and so lend each other less. No variance is ever lowered: the gain
 * is in degrees of freedom. False, with nothing changed, if most estimates have no variance. */
bool stats_moderate(struct stats_estimate *estimates, const double *scales, size_t count,
                    double freedom, double correlation);

#endif
