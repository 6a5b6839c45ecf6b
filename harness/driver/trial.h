/* One process of one job, under the watchdog: a whole run, or a series of slices.
 *
 * Each step returns 0, or -1 with the error filled: KT_SKIPPED or KT_FAILED with the test's reason.
 * An interruption is a failure too, so look at interrupt_signal() before recording one. */
#ifndef HARNESS_DRIVER_TRIAL_H
#define HARNESS_DRIVER_TRIAL_H

#include "child.h"
#include "job.h"

#include <ktoll/clock.h>

struct trial_plan {
    uint64_t seed;
    uint64_t time_ns;     /* 0 for the job's own */
    uint64_t patience_ns; /* for each step */
    bool sliced;
};

/* Start from {0}. */
struct trial {
    const struct job *job;
    struct trial_plan plan;
    struct child child;
    struct kt_timestamp started;
    struct kt_json *slices; /* an array for the caller to fill; NULL for a whole run */
    struct kt_json *result; /* the workload's, once it has finished */
    double measured_seconds;
};

/* A sliced trial is warm and idle when this returns. */
int trial_start(struct trial *trial, const struct job *job, const struct trial_plan *plan,
                struct kt_error *error);
/* The value is the headline's in that slice, or 0 if no operation completed in it. */
int trial_slice(struct trial *trial, uint64_t duration_ns, double *value, struct kt_error *error);
int trial_finish(struct trial *trial, struct kt_error *error);
/* Ends the process if it still runs, and removes what a killed one left. */
void trial_free(struct trial *trial);

#endif
