/* What two sides share: hosts, and on each host the blocks that a side_run names. */
#ifndef HARNESS_COMPARE_BLOCKS_H
#define HARNESS_COMPARE_BLOCKS_H

#include "harness/compare/units.h"

/* Both sides' readings on one host; or on any, when the sides share none. Neither is empty. */
struct stratum {
    struct readings sides[BOTH_SIDES];
    size_t host;
    double direction;     /* 1 where the metric is a cost, -1 where it is a rate */
    double core_variance; /* see units_core_variance */
};

/* Cuts the next host, or block, that both lists have from their fronts. False at the end. */
bool blocks_take_shared(struct readings rest[BOTH_SIDES], struct readings taken[BOTH_SIDES],
                        bool by_host);
/* Takes the sides' differences within the blocks that they share, one for each replicate, and fills
 * in the design. False, with nothing touched, if they share too few blocks to be paired. */
bool blocks_pair(const struct stratum *stratum, struct units *units,
                 struct measurement *measurement);

#endif
