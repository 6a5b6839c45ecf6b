/* Building runs while they are measured, and writing them as run_file.c reads them. */
#ifndef HARNESS_RESULTS_RUN_WRITE_H
#define HARNESS_RESULTS_RUN_WRITE_H

#include "result.h"

/* Gives the value to the run, which frees it with itself. Takes NULL. */
struct kt_json *result_keep(struct result_run *run, struct kt_json *value);
/* Appends a test that has not run, from what `ktoll-FAMILY TEST --describe` prints. Earlier
 * pointers to tests go stale. */
struct result_test *result_describe_test(struct result_run *run, const char *id,
                                         const struct kt_json *description);
/* Takes over the options, which are a workload's; `names` lists those that define the work. */
void result_set_options(struct result_run *run, struct result_test *test, struct kt_json *options,
                        const struct kt_json *names);
/* Appends a round from the output of a workload that scored, for the caller to number. */
struct result_round *result_add_round(struct result_run *run, struct result_test *test,
                                      const struct kt_json *output);

/* The caller frees the documents. */
KT_ALLOCATES struct kt_json *result_write_run(const struct result_run *run);
KT_ALLOCATES struct kt_json *result_write_ab(const struct result_run *sides, size_t count);

#endif
