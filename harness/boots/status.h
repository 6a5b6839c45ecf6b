/* Telling people and scripts where an experiment stands. */
#ifndef HARNESS_BOOTS_STATUS_H
#define HARNESS_BOOTS_STATUS_H

#include "experiment.h"

#define BOOTS_EXPLORATORY_NOTE "The plan was extended after it began, so it is exploratory."

/* A guess at how long the tests of one boot take on hardware. */
double boots_estimate_seconds(const struct boots_plan *plan);

/* The caller frees it. README.md lists its keys. */
KT_ALLOCATES struct kt_json *boots_status_document(const struct boots_experiment *experiment);

void boots_print_variants(FILE *stream, const struct boots_experiment *experiment);
/* How long the plan will take, and what it can detect if boots deviate by that fraction. */
void boots_print_outlook(FILE *stream, const struct boots_experiment *experiment, double noise);
/* The variants, the count of boots, the time left, and the guests' logs that need reading. */
void boots_print_progress(FILE *stream, const struct boots_experiment *experiment);
/* What to boot next and how, or how to see the result. `directory` is as the user typed it. */
void boots_print_next_step(FILE *stream, const struct boots_experiment *experiment,
                           const char *directory);
/* The same for a plan that was just written. */
void boots_print_first_step(FILE *stream, const struct boots_experiment *experiment,
                            const char *directory);
/* Prints "LEAD ktoll COMMAND DIRECTORY REST" as a line that can be pasted. */
void boots_print_command(FILE *stream, const char *lead, const char *command, const char *directory,
                         const char *rest);
void boots_print_notes(FILE *stream, const struct kt_strings *notes);

#endif
