/* How large an experiment has to be. `deviation` is the standard deviation of one replicate's
 * logarithm: of one side's when unpaired, and of a pair's log ratio when paired. Effects are log
 * ratios, and counts are replicates a side. The test is two-sided at `alpha`, with 80% power. */
#ifndef HARNESS_STATS_POWER_H
#define HARNESS_STATS_POWER_H

#include <stdbool.h>

#define STATS_MAX_REPLICATES 1000000u

/* The smallest effect that `count` replicates find; INFINITY for fewer than two. */
double stats_detectable_effect(double deviation, unsigned count, bool paired, double alpha);
/* The fewest that find the effect: from 2 to STATS_MAX_REPLICATES. */
unsigned stats_replicates_needed(double deviation, double effect, bool paired, double alpha);

#endif
