/* A plan's directory, with the boots counted so far. A boot counts exactly when its result file
 * exists, and that appears atomically: there is no other state for a kill to leave wrong. */
#ifndef HARNESS_BOOTS_EXPERIMENT_H
#define HARNESS_BOOTS_EXPERIMENT_H

#include "plan.h"

#define BOOTS_NONE SIZE_MAX /* in place of a position */

struct boots_counted {
    struct kt_json *system; /* NULL while the position is open */
    size_t failed_tests;
    double seconds; /* that its run took; NaN if unknown */
};

struct boots_experiment {
    struct boots_plan plan;
    struct boots_counted *counted; /* by position; use boots_counted_at */
    size_t counted_length, counted_count;
    char *work; /* an empty directory, for a writer only */
    int lock;
};

/* A writer locks the directory, counts a run that finished just before its command was killed, and
 * clears away the rest. Close the experiment even after an error. */
int boots_open(struct boots_experiment *experiment, const char *directory, bool as_writer,
               struct kt_error *error);
void boots_close(struct boots_experiment *experiment);

/* NULL for an open position. */
const struct boots_counted *boots_counted_at(const struct boots_experiment *experiment,
                                             size_t position);
/* The first open position of a variant, or of any for NULL. */
size_t boots_open_position(const struct boots_experiment *experiment,
                           const struct boots_variant *variant);
/* Where the boot of this system record was counted. */
size_t boots_position_of(const struct boots_experiment *experiment, const struct kt_json *record);

/* A fresh path for a run to write to, and from which a later writer can count it. */
KT_ALLOCATES char *boots_pending_path(const struct boots_experiment *experiment, size_t position);

/* Checks a run's result (see boots_check_boot), marks it as the plan's and stores it. It refuses a
 * run that is unfinished or gave no score, and a boot that has been counted. */
int boots_count(struct boots_experiment *experiment, size_t position, struct kt_json *result,
                struct kt_error *error);

#endif
