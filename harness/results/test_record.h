/* One test's record, in the parts that a run file and a workload's own output share. */
#ifndef HARNESS_RESULTS_TEST_RECORD_H
#define HARNESS_RESULTS_TEST_RECORD_H

#include "fields.h"

/* Reads the status, the descriptions, the options and the list of metrics. */
int test_record_describe(struct loader *loader, const struct kt_json *record,
                         struct result_test *test);
/* The options that define the work, kept by the set; NULL in *defining if there are no options. */
int test_record_defining(struct loader *loader, const struct kt_json *record,
                         const struct kt_json **defining);
/* Appends the metric that a record describes, unchecked. */
void test_record_add_metric(const struct kt_json *record, struct result_test *test);
/* Appends a round, and to each metric a sample of NaN for the caller to replace. The first checks
 * nothing, and reads only the usage. */
struct result_round *test_record_new_round(const struct kt_json *record, struct result_test *test);
int test_record_add_round(struct loader *loader, const struct kt_json *record,
                          struct result_test *test);
/* Reads an array of numbers above zero into an empty KT_APPEND array. */
int test_record_scores(struct loader *loader, const struct kt_json *array, double **scores,
                       size_t *count);
/* Refuses a test that is ok and lacks a usable headline. */
int test_record_check(struct loader *loader, const struct result_test *test);

#endif
