/* One replicate of an experiment: a fresh process for each side, with the same seed. */
#ifndef HARNESS_DRIVER_PAIR_H
#define HARNESS_DRIVER_PAIR_H

#include "contrast.h"
#include "trial.h"

#include <ktoll/random.h>

/* Fill in all but the trials and the culprit. */
struct pair {
    const struct job *jobs[SIDES];
    struct trial_plan plan; /* its time is one side's share */
    uint64_t slice_ns;
    int first;                /* the side that starts first */
    struct kt_random *random; /* for the order of the slices */
    struct trial trials[SIDES];
    int culprit; /* the side that a failure came from */
};

/* Leaves two finished trials, or fails as a trial does. */
int pair_run(struct pair *pair, struct kt_error *error);
void pair_free(struct pair *pair);

#endif
