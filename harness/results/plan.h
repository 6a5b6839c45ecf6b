/* A plan of `ktoll boots`, and its plan.json: which sides to boot, in what order, and what to run
 * in each. results/README.md describes the file. The plan owns everything that it points to. */
#ifndef HARNESS_RESULTS_PLAN_H
#define HARNESS_RESULTS_PLAN_H

#include "harness/base/profile.h"

#include <ktoll/json.h>

enum {
    PLAN_MAX_SIDES = 32,
    PLAN_MAX_BOOTS = 300, /* of each side */
    PLAN_MAX_ROUNDS = 1000,
    PLAN_MAX_CPUS = 16384,
};

#define PLAN_PRESETS "custom|mitigations|fsgsbase|attribute"
enum plan_preset { PLAN_CUSTOM, PLAN_MITIGATIONS, PLAN_FSGSBASE, PLAN_ATTRIBUTE };
enum plan_role { PLAN_BASELINE, PLAN_ALL_OFF, PLAN_MITIGATION, PLAN_OTHER };

struct plan_side {
    char *label;
    char *title; /* "page-table isolation"; the label if the plan gives none */
    enum plan_role role;
    struct kt_strings flags;
    struct kt_strings covers;   /* the vulnerabilities that it leaves open */
    struct kt_strings overlaps; /* what it is known to turn off of other sides' mitigations */
    /* NULL for the usual kernel. The other two are NULL where the image does not tell. */
    char *kernel, *kernel_release, *kernel_version;
};

struct plan {
    enum plan_preset preset;
    bool exploratory;
    unsigned boots; /* of each side */
    char *baseline; /* the first side's label; "" if the file does not say */
    struct plan_side *sides;
    size_t side_count;

    /* The rest is for carrying it out. */
    char *directory; /* absolute; not stored */
    char *id, *created;
    /* Indexes of sides. Positions count from 0 here, and from 1 in files and messages. */
    size_t *order;
    size_t position_count;
    struct kt_strings tests, settings;
    enum kt_profile profile;
    unsigned rounds, cpu_count;
    bool cpu_count_chosen; /* by the user, and not from the machine */
    bool anonymous;
    uint32_t seed;
    /* The machine that the plan is fitted to. It may change until a boot is counted. */
    char *host_id;
    struct kt_strings base_flags; /* those that affect speed and belong to no side */
    struct kt_json *guest;        /* QEMU's settings; NULL for real boots */
};

/* Leaves a plan to free, even after an error. */
int plan_read(struct plan *plan, const struct kt_json *document, struct kt_error *error);
KT_ALLOCATES struct kt_json *plan_document(const struct plan *plan);
void plan_free(struct plan *plan);

/* The title may be NULL. Earlier pointers to sides go stale. */
struct plan_side *plan_add_side(struct plan *plan, const char *label, const char *title,
                                enum plan_role role);
struct plan_side *plan_find_side(const struct plan *plan, const char *label);
/* Adds the side's changes as `ktoll ab` takes them: "kernel:IMAGE", "boot:FLAGS". */
void plan_side_changes(const struct plan_side *side, struct kt_strings *changes);
void plan_side_free(struct plan_side *side);

static inline const struct plan_side *plan_side_at(const struct plan *plan, size_t position)
{
    return &plan->sides[plan->order[position]];
}

#endif
