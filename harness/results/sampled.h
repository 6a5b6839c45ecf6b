/* What `ab --explain` stores: where the timer found a test at work. It is part of the model in
 * result.h; sampled.c builds, reads and writes it. */
#ifndef HARNESS_RESULTS_SAMPLED_H
#define HARNESS_RESULTS_SAMPLED_H

#include "harness/results/name_index.h"

#include <ktoll/json.h>

#define RESULT_MAX_FUNCTIONS 100000 /* of one test */

enum result_counter { RESULT_CYCLES, RESULT_INSTRUCTIONS, RESULT_BRANCH_MISSES, RESULT_COUNTERS };

/* Start from {0}. */
struct result_names {
    struct kt_strings list;
    struct name_index index;
};

/* One side's kernel functions in one test. */
struct result_functions {
    struct result_names hit;
    struct result_names absent; /* that another side hit, and this side's kernel does not have */
};

/* A round's repetition by a fresh process, which gave no score. */
struct result_sampled {
    double ops, seconds;
    double period_ns; /* that one hit stands for */
    double user_hits, kernel_hits;
    double counters[RESULT_COUNTERS]; /* totals; NaN if there was no such counter */
    double *hits;                     /* by the test's functions; later ones had none */
    size_t hit_count;
};

struct result_round;
struct result_test;
struct loader;

/* Returns the name's position, whether or not it is new. */
size_t result_names_add(struct result_names *names, const char *name);
bool result_names_have(const struct result_names *names, const char *name);
void result_names_free(struct result_names *names);

/* Marks the test as explained, even if none of its rounds could be sampled. */
struct result_functions *result_test_functions(struct result_test *test);
/* From a sampler's answer, to which "ops" and "seconds" were added. */
void result_add_sampled(struct result_test *test, struct result_round *round,
                        const struct kt_json *answer);
/* The key in a result file: "cycles", "branch_misses". */
const char *result_counter_name(enum result_counter counter);

/* Each takes the entry of its test or round. Read a test's functions before its rounds. */
int result_read_functions(struct loader *loader, const struct kt_json *entry,
                          struct result_test *test);
int result_read_sampled(struct loader *loader, const struct kt_json *entry,
                        const struct result_test *test, struct result_round *round);
/* These four take NULL. */
void result_write_functions(struct kt_json *entry, const struct result_functions *functions);
void result_write_sampled(struct kt_json *entry, const struct result_sampled *sampled);
void result_functions_free(struct result_functions *functions);
void result_sampled_free(struct result_sampled *sampled);

#endif
