/* A plan: which variants to boot, in what order, and what to run in each. results/README.md
 * describes its file. The plan owns everything that it points to. */
#ifndef HARNESS_BOOTS_PLAN_H
#define HARNESS_BOOTS_PLAN_H

#include <ktoll/json.h>

enum {
    BOOTS_FORMAT = 1,
    BOOTS_MAX_VARIANTS = 32,
    BOOTS_MAX_BOOTS = 300, /* of each variant */
    BOOTS_MAX_ROUNDS = 1000,
    BOOTS_MAX_CPUS = 16384,
    BOOTS_MAX_LABEL_BYTES = 64,
    BOOTS_MAX_FLAGS_BYTES = 1024, /* half of the kernel's command line */
};

#define BOOTS_PROFILES "quick|standard|full"
extern const char *const boots_profile_names[];

#define BOOTS_PRESETS "custom|mitigations|fsgsbase|attribute"
enum boots_preset { BOOTS_CUSTOM, BOOTS_MITIGATIONS, BOOTS_FSGSBASE, BOOTS_ATTRIBUTE };
enum boots_role { BOOTS_BASELINE, BOOTS_ALL_OFF, BOOTS_MITIGATION, BOOTS_OTHER };

struct boots_variant {
    char *label;
    char *title; /* may be NULL */
    enum boots_role role;
    struct kt_strings flags;
    struct kt_strings covers; /* the vulnerabilities that it leaves open */
    /* NULL for the usual kernel. The other two are NULL where the image does not tell. */
    char *kernel, *kernel_release, *kernel_version;
};

struct boots_plan {
    char *directory; /* absolute; not stored */
    char *id, *created;
    enum boots_preset preset;
    bool exploratory;
    unsigned boots; /* of each variant */

    /* The first is the baseline. */
    struct boots_variant *variants;
    size_t variant_count;
    /* Indexes of variants. Positions count from 0 here, and from 1 in files and messages. */
    size_t *order;
    size_t position_count;

    struct kt_strings tests, settings;
    char *profile;
    unsigned rounds, cpu_count;
    bool cpu_count_chosen; /* by the user, and not from the machine */
    bool anonymous;
    uint32_t seed;

    /* The machine that the plan is fitted to. It may change until a boot is counted. */
    char *host_id;
    struct kt_strings base_flags; /* those that affect speed and belong to no variant */
    struct kt_json *guest;        /* QEMU's settings; NULL for real boots */
};

/* Both leave a plan to free, even after an error. */
int boots_plan_read(struct boots_plan *plan, const struct kt_json *document,
                    struct kt_error *error);
int boots_plan_load(struct boots_plan *plan, const char *directory, struct kt_error *error);
KT_ALLOCATES struct kt_json *boots_plan_document(const struct boots_plan *plan);
int boots_plan_save(const struct boots_plan *plan, bool replace, struct kt_error *error);
void boots_plan_free(struct boots_plan *plan);

/* Appends a variant, checking its label and flags. Earlier pointers to variants go stale. */
struct boots_variant *boots_variant_add(struct boots_plan *plan, const char *label,
                                        const char *flags, enum boots_role role,
                                        struct kt_error *error);
struct boots_variant *boots_variant_find(const struct boots_plan *plan, const char *label);
void boots_variant_free(struct boots_variant *variant);
/* Refuses two variants that would boot alike. */
int boots_variants_distinct(const struct boots_plan *plan, struct kt_error *error);
/* Whether the flags are one word such as "off", which is a value and no flag. */
bool boots_is_bare_value(const char *flags);
/* Whether the list has the flag, however it is spelled. */
bool boots_flags_contain(const struct kt_strings *flags, const char *flag);

/* Fills the order from the variants and the number of boots. More boots only add to its end. */
void boots_plan_arrange(struct boots_plan *plan);

static inline const struct boots_variant *boots_variant_at(const struct boots_plan *plan,
                                                           size_t position)
{
    return &plan->variants[plan->order[position]];
}

/* Adds what follows the program's name in the `ktoll run` of a position, but for --output and
 * --dir. */
void boots_run_arguments(const struct boots_plan *plan, size_t position,
                         struct kt_strings *arguments);

#endif
