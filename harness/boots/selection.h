/* Choosing a plan's tests. */
#ifndef HARNESS_BOOTS_SELECTION_H
#define HARNESS_BOOTS_SELECTION_H

#include "plan.h"

/* Fills the plan's tests from the patterns, and checks its settings against them: a mistake must
 * show now, and not after a reboot. */
int boots_select_tests(struct plan *plan, const struct kt_strings *patterns,
                       struct kt_error *error);

#endif
