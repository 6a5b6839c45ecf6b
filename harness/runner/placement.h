/* Which CPU each worker and helper runs on. */
#ifndef HARNESS_RUNNER_PLACEMENT_H
#define HARNESS_RUNNER_PLACEMENT_H

#include <ktoll/cpus.h>
#include <ktoll/workload.h>

/* Gives the allowed CPUs in the order in which they are handed out. */
int runner_order_cpus(struct kt_cpus *order, struct kt_error *error);

/* Places the calling thread. Workers have the first positions; KT_UNPINNED is none. */
int runner_place(const struct kt_cpus *order, enum kt_placement placement, int position,
                 struct kt_error *error);

#endif
