/* One test with the arguments that a run gives it, checked before anything is measured. */
#ifndef HARNESS_DRIVER_JOB_H
#define HARNESS_DRIVER_JOB_H

#include "catalogue.h"
#include "change.h"

struct job {
    const struct catalogue_test *test;
    const struct changes *changes;
    struct kt_strings options; /* for the workload's command line */
    struct kt_json *resolved;  /* "options" and "defining", as the workload understands them */
    char *loader_complaint;    /* why LD_PRELOAD was ignored, or NULL */
    bool resized;              /* a user changed the amount or kind of work */
};

/* Makes a job for each of the catalogue's tests, into a zeroed array. `common` options go to all.
 * `settings`, and then those among the changes, are [TEST:]OPTION=VALUE: each goes to the tests
 * that it names and that have the option. Anything that a workload would refuse is KT_USAGE. */
int jobs_prepare(struct job *jobs, const struct catalogue *catalogue,
                 const struct kt_strings *common, const struct kt_strings *settings,
                 const struct changes *changes, struct kt_error *error);
/* Frees the array too. */
void jobs_free(struct job *jobs, size_t count);

/* Whether a setting is for that option. */
bool job_setting_is(const char *setting, const char *option);
/* The resolved value, or NULL. */
const struct kt_json *job_option(const struct job *job, const char *name);

#endif
