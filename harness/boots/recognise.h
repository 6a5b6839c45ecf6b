/* Which of a plan's boots a running kernel is, and whether it may count. */
#ifndef HARNESS_BOOTS_RECOGNISE_H
#define HARNESS_BOOTS_RECOGNISE_H

#include "harness/host/host.h"
#include "ledger.h"

struct boots_recognition {
    size_t position;
    bool already_counted;
    bool plan_changed; /* it was fitted to this machine, and is to be saved */
    struct kt_warnings warnings;
};

/* Judges the machine under the request's root ("" for this one). An error says why the boot is
 * refused. The caller frees the warnings either way. */
int boots_recognise(struct ledger *ledger, const struct host_request *machine,
                    struct boots_recognition *recognition, struct kt_error *error);

#endif
