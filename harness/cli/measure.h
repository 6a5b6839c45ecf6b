/* What the commands that measure share: their common options, and running an experiment with
 * progress on standard error and its result saved as it grows. */
#ifndef HARNESS_CLI_MEASURE_H
#define HARNESS_CLI_MEASURE_H

#include "harness/experiment/experiment.h"
#include "output.h"

#include <ktoll/command.h>

struct measure_settings {
    struct experiment_design design;
    char *output;
    bool force, resume;
    struct result_set earlier; /* with --resume; free it after the experiment */
};

/* Over a struct measure_settings, for KT_INCLUDE. */
extern const struct kt_option measure_options[];
/* The part of those that is over a struct experiment_design. */
extern const struct kt_option design_options[];

/* Over a struct guest_settings, and over a struct experiment_design, which includes those. */
extern const struct kt_option guest_options[], design_guest_options[];

/* Completes the design from the rest of the command line, and loads what is to be resumed. */
int measure_complete_design(struct measure_settings *settings, const struct kt_invocation *call);
/* The same for a command with design_guest_options. It refuses them if there will be no guests. */
int measure_complete_guests(struct experiment_design *design, const struct side *sides,
                            size_t side_count, const struct kt_invocation *call);
/* Opens --output, if it was given, and resumes it if that was asked for. */
int measure_open_output(struct output *output, struct experiment *experiment,
                        struct measure_settings *settings, struct kt_error *error);
/* progress.c. Signals must be held. The output may be NULL; the caller finishes it. */
int measure_run(struct experiment *experiment, const struct output *output, struct kt_error *error);

#endif
