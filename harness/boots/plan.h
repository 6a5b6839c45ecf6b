/* Making a plan, keeping it in its directory, and the run that each of its boots makes. */
#ifndef HARNESS_BOOTS_PLAN_H
#define HARNESS_BOOTS_PLAN_H

#include "harness/experiment/experiment.h"
#include "harness/results/plan.h"

/* Leaves a plan to free, even after an error. */
int boots_plan_load(struct plan *plan, const char *directory, struct kt_error *error);
int boots_plan_save(const struct plan *plan, bool replace, struct kt_error *error);

/* plan_add_side, with the flags of a command line, after checking those and the label. */
int boots_add_side(struct plan *plan, const char *label, const char *title, const char *flags,
                   enum plan_role role, struct kt_error *error);
bool boots_same_kernel(const struct plan_side *one, const struct plan_side *two);
/* Refuses two sides that would boot alike. */
int boots_sides_distinct(const struct plan *plan, struct kt_error *error);
/* Whether the flags are one word such as "off", which is a value and no flag. */
bool boots_is_bare_value(const char *flags);

/* Fills the order from the sides and the number of boots. More boots only add to its end. */
void boots_plan_arrange(struct plan *plan);

/* A guess at how long the tests of one boot take on hardware. */
double boots_estimate_seconds(const struct plan *plan);

/* What the boot at that position measures. It borrows from the plan. */
struct experiment_design boots_design(const struct plan *plan, size_t position);
/* Fills the plan's tests from the patterns, and checks its settings against them: a mistake must
 * show now, and not after a reboot. */
int boots_select_tests(struct plan *plan, const struct kt_strings *patterns,
                       struct kt_error *error);

#endif
