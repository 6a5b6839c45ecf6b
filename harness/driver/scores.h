/* The table that ends `ktoll run`. */
#ifndef HARNESS_DRIVER_SCORES_H
#define HARNESS_DRIVER_SCORES_H

#include <ktoll/json.h>

/* Each test's median and spread, the tests without a score, and what made the run noisy. */
void scores_print(FILE *stream, const struct kt_json *run);

#endif
