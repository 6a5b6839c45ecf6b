/* Which mitigations a system record shows at work, and the boot flags that turn them off. */
#ifndef HARNESS_BOOTS_MITIGATIONS_H
#define HARNESS_BOOTS_MITIGATIONS_H

#include "plan.h"

/* Adds a variant for each mechanism that is active in the record, with only that one off. */
int boots_add_mitigation_variants(struct boots_plan *plan, const struct kt_json *record,
                                  struct kt_error *error);

/* Whether a boot flag could turn anything off. */
bool boots_any_mitigation_active(const struct kt_json *record);

/* Fails if the record contradicts one of the variant's flags. Adds a note for flags whose effect
 * the kernel does not report. */
int boots_check_flags(const struct boots_variant *variant, const struct kt_json *record,
                      struct kt_strings *notes, struct kt_error *error);

/* Adds the vulnerabilities that a mitigation's variant covers and the record shows unmitigated. */
void boots_inactive_covers(const struct boots_variant *variant, const struct kt_json *record,
                           struct kt_strings *vulnerabilities);

/* Whether a vulnerability's entry changes within a boot, as it does when KVM is loaded. */
bool boots_state_is_volatile(const char *vulnerability);

#endif
