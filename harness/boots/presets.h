/* The ready-made plans, and fitting a plan to the machine that will run it. */
#ifndef HARNESS_BOOTS_PRESETS_H
#define HARNESS_BOOTS_PRESETS_H

#include "plan.h"

/* Adds the sides that the plan's preset has on every machine of the architecture. */
int boots_add_preset_sides(struct plan *plan, const char *architecture, struct kt_error *error);

/* Takes from a system record what depends on the machine: its identity, its usual flags, and for
 * `attribute` its active mitigations. Then arranges the order. No boot may have been counted. */
int boots_plan_fit(struct plan *plan, const struct kt_json *record, struct kt_error *error);

/* Whether an `attribute` plan has yet to see a machine with active mitigations. */
bool boots_plan_awaits_probe(const struct plan *plan);

#endif
