/* Loading text or files, for the tests here. A set lasts until the next of these calls. */
#ifndef TESTS_HARNESS_RESULTS_LOADING_H
#define TESTS_HARNESS_RESULTS_LOADING_H

#include "harness/results/result.h"
#include "tests/support/test.h"

#define SEEDS "tests/fuzz/seeds/"
#define CSV_HEADER "label,test,unit,better,value\n"

/* These assert that it loads, or that it is refused, and then give the message. */
const struct result_set *load_text(const char *text);
const char *refusal_of_text(const char *text);
/* The operands are separated by |. */
const struct result_set *load_operands(const char *operands);
const char *refusal_of_operands(const char *operands);

/* Every figure, a line for each metric: "LABEL/TEST/METRIC UNIT BETTER: 1 2 3". A test without a
 * score has "LABEL/TEST STATUS: REASON". */
const char *figures(const struct result_set *loaded);
/* "before|after". */
const char *labels(const struct result_set *loaded);
/* A line each. */
const char *warnings(const struct result_set *loaded);

#endif
