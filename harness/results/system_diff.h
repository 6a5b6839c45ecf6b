/* Whether two systems differ as meant. A system record is flattened into facts, one table says what
 * each fact means for an experiment, and one function finds the differences. */
#ifndef HARNESS_RESULTS_SYSTEM_DIFF_H
#define HARNESS_RESULTS_SYSTEM_DIFF_H

#include "harness/results/result.h"

#define SYSTEM_BOOT_FLAGS "kernel.boot_flags"

/* Between which boots of one experiment a fact must stay the same. Each includes those above it. */
enum system_fixed {
    SYSTEM_FREE,
    SYSTEM_FIXED_IN_SIDE,   /* boots of one side */
    SYSTEM_FIXED_IN_KERNEL, /* boots of any sides that have the same kernel image */
    SYSTEM_FIXED_ALWAYS,
};

struct system_meaning {
    const char *key;        /* one that ends in a dot stands for all that start with it */
    const char *confounder; /* its name, if it moves scores and is seldom the subject; or NULL */
    enum system_fixed fixed;
    bool mitigation; /* it shows which mitigations are in effect */
    bool transient;  /* it changes from run to run without meaning anything, so it is no fact */
    bool folded;     /* one of hundreds that are not known to matter */
};

/* What a key that the table lacks means: nothing special. */
extern const struct system_meaning system_ordinary;
const struct system_meaning *system_meaning(const char *key);

struct system_fact {
    char *key;                /* "cpu.governor", "build.libc", "changes" */
    struct kt_strings values; /* distinct and sorted; only the first few are kept */
};

/* What one or more runs record. Start from {0}. What is unknown (null) is passed over. */
struct system_facts {
    struct system_fact *items;
    size_t count;
    struct name_index index;
    struct kt_strings configs; /* of kernels: the first few distinct ones */
};

/* Its system record, and also its changes, its build, and the state of its processes. */
void system_facts_add_run(struct system_facts *facts, const struct result_run *run);
/* NULL if nothing records it. */
const struct system_fact *system_facts_find(const struct system_facts *facts, const char *key);
void system_facts_free(struct system_facts *facts);

/* Start from {0}. */
struct system_diff {
    struct system_difference {
        char *key;
        char *before, *after; /* of boot flags, only those that the other lacks, or "-" */
        const struct system_meaning *meaning;
    } * items;
    size_t count;
};

/* Adds the facts that both know, and that differ; then the kernels' options, as "CONFIG_HZ", with
 * the folded ones last. */
void system_diff_add(struct system_diff *diff, const struct system_facts *before,
                     const struct system_facts *after);
/* The same for two system records. */
void system_diff_add_records(struct system_diff *diff, const struct kt_json *before,
                             const struct kt_json *after);
void system_diff_free(struct system_diff *diff);

/* The parts of system_diff_add. The first takes over the two values, and adds them if they differ.
 */
void system_diff_add_values(struct system_diff *diff, const char *key, char *before, char *after,
                            const struct system_meaning *(*meaning_of)(const char *key));
void system_diff_add_configs(struct system_diff *diff, const struct kt_strings *before,
                             const struct kt_strings *after);

#endif
