/* Whether a boot is what the plan asked for, and like the boots before it in all else. */
#ifndef HARNESS_BOOTS_CHECK_H
#define HARNESS_BOOTS_CHECK_H

#include "ledger.h"

/* Fails if this record of a baseline boot shows that some side would not differ from it. The
 * plan must be fitted to that machine. The warnings may be NULL. */
int boots_check_baseline(const struct plan *plan, const struct kt_json *record,
                         struct kt_warnings *warnings, struct kt_error *error);
/* The same from a boot with no side's flags. */
int boots_check_usual(const struct plan *plan, const struct kt_json *record,
                      struct kt_warnings *warnings, struct kt_error *error);

/* Checks from a system record that the position's flags took effect, and that nothing else has
 * changed since the boots already counted. Warns of what could not be settled. */
int boots_check_boot(const struct ledger *ledger, size_t position, const struct kt_json *record,
                     struct kt_warnings *warnings, struct kt_error *error);

/* Warns that a side also turns off these parts of other sides' mitigations. */
void boots_warn_of_overlaps(const struct plan_side *side, const struct kt_strings *overlaps,
                            struct kt_warnings *warnings);

#endif
