/* One process of one job, under the watchdog: a whole run, or a series of slices.
 *
 * Each step returns 0, or -1 with the error filled: KT_SKIPPED or KT_FAILED with the test's reason.
 * An interruption is a failure too, so look at signals_interruption() before recording one. */
#ifndef HARNESS_EXPERIMENT_TRIAL_H
#define HARNESS_EXPERIMENT_TRIAL_H

#include "harness/machine/machine.h"
#include "job.h"
#include "server.h"

#include <ktoll/clock.h>

struct trial_plan {
    uint64_t seed;
    uint64_t time_ns;    /* 0 for the job's own */
    uint64_t timeout_ns; /* for each step */
    uint64_t listen_ns;  /* for the job's server to be ready */
    bool sliced, sampled;
    bool already_warm; /* so it needs no warm-up of its own */
};

/* Start from {0}. */
struct trial {
    struct machine *machine;
    int task;
    const struct job *job;
    struct trial_plan plan;
    struct server server;
    struct kt_timestamp started;
    /* Of the last slice. The value is the headline's, or 0 if no operation completed in it. */
    double last_value, last_seconds;
    double *slices; /* a KT_APPEND array for the caller to fill */
    size_t slice_count;
    double measured_seconds; /* for a command, with what prepares it */
    /* Once it has ended. */
    struct kt_json *result;
    char *messages;
    struct kt_json *windows; /* of timed work, if the plan is sampled */
    struct kt_json *sampled; /* the sampler's answer for a repetition of it, or NULL */
};

/* A sliced trial is warm and idle when this returns. */
int trial_start(struct trial *trial, struct machine *machine, const struct job *job,
                const struct trial_plan *plan, struct kt_error *error);
int trial_slice(struct trial *trial, uint64_t duration_ns, struct kt_error *error);
int trial_finish(struct trial *trial, struct kt_error *error);
/* Ends the process if it still runs, and removes what a killed one left. */
void trial_free(struct trial *trial);

#endif
