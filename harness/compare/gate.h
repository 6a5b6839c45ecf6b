/* The gate of --fail-slower. */
#ifndef HARNESS_COMPARE_GATE_H
#define HARNESS_COMPARE_GATE_H

#include "harness/compare/comparison.h"

/* Marks the tests and geometric means that have surely lost more than comparison->fail_slower. */
void gate_apply(struct comparison *comparison);

#endif
