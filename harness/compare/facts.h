/* What the runs of one side record about their system and build, as a flat list. */
#ifndef HARNESS_COMPARE_FACTS_H
#define HARNESS_COMPARE_FACTS_H

#include "harness/results/result.h"

#define FACTS_BOOT_FLAGS "kernel.boot_flags"

struct fact {
    char *key;                /* "cpu.governor", "build.libc", "changes" */
    struct kt_strings values; /* distinct and sorted; only the first few are kept */
};

/* Start from {0}. */
struct facts {
    struct fact *items;
    size_t count;
    struct name_index index;
};

/* Passes over what is unknown, and what changes from run to run without meaning anything. */
void facts_add_run(struct facts *facts, const struct result_run *run);
/* NULL if no run records it. */
const struct fact *facts_find(const struct facts *facts, const char *key);
void facts_free(struct facts *facts);

#endif
