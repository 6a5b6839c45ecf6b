/* Which of a plan's boots a running kernel is, and whether it may count. */
#ifndef HARNESS_BOOTS_RECOGNISE_H
#define HARNESS_BOOTS_RECOGNISE_H

#include "experiment.h"
#include "harness/host/host.h"

struct boots_recognition {
    size_t position;
    bool already_counted;
    bool plan_changed; /* it was fitted to this machine, and is to be saved */
    struct kt_strings notes;
};

/* Judges the machine under the request's root ("" for this one). An error says why the boot is
 * refused. The caller frees the notes either way. */
int boots_recognise(struct boots_experiment *experiment, const struct host_request *machine,
                    struct boots_recognition *recognition, struct kt_error *error);

/* Checks from a system record that the position's flags took effect, and that nothing else has
 * changed since the boots already counted. Adds notes on what could not be settled. */
int boots_check_boot(const struct boots_experiment *experiment, size_t position,
                     const struct kt_json *record, struct kt_strings *notes,
                     struct kt_error *error);

#endif
