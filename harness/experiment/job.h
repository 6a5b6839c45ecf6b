/* One test with the arguments that a run gives it, checked before anything is measured. */
#ifndef HARNESS_EXPERIMENT_JOB_H
#define HARNESS_EXPERIMENT_JOB_H

#include "catalogue.h"
#include "harness/machine/change.h"

struct job {
    const struct catalogue_test *test;
    const struct changes *changes;
    struct kt_strings options;   /* for the workload's command line */
    char *server;                /* its shell command, or NULL */
    struct kt_json *description; /* what the workload makes of the options */
    struct kt_json *resolved;    /* within that: "options" and "defining" */
    struct kt_json *values;      /* those "options" */
    bool resized;                /* a user changed the amount or kind of work */
};

/* Makes a job for each of the catalogue's tests, into a zeroed array. `common` options go to all.
 * `settings`, and then those among the changes, are [TEST:]OPTION=VALUE: each goes to the tests
 * that it names and that have the option. */
int jobs_prepare(struct job *jobs, const struct catalogue *catalogue,
                 const struct kt_strings *common, const struct kt_strings *settings,
                 const struct changes *changes, struct kt_error *error);
/* Asks the workload what it makes of the options; what it refuses is KT_USAGE. If the job is to run
 * on this machine, that also shows whether its changes can be applied. */
int job_resolve(struct job *job, bool runs_here, struct kt_error *error);
/* Frees the array too. */
void jobs_free(struct job *jobs, size_t count);

/* The start of a command line that puts what follows it behind the job's wrappers. */
void job_add_wrappers(const struct job *job, struct kt_strings *arguments);
/* Whether any of the settings is for that option. */
bool job_settings_have(const struct kt_strings *settings, const char *option);

#endif
