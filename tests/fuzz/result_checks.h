/* What the targets for result files share. */
#ifndef TESTS_FUZZ_RESULT_CHECKS_H
#define TESTS_FUZZ_RESULT_CHECKS_H

#include "fuzz.h"

/* Loads the bytes as a result file. They must be refused with a message, or give a set that keeps
 * the promises of harness/results/result.h and can be compared and printed. */
void fuzz_result_file(const uint8_t *data, size_t size);

#endif
