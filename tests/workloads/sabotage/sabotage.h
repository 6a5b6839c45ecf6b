/* Shows that a workload's checks can fail, by running it with a fault planted. */
#ifndef TESTS_WORKLOADS_SABOTAGE_H
#define TESTS_WORKLOADS_SABOTAGE_H

#include "tests/support/test.h"

#include <ktoll/runner.h>

struct sabotage {
    const char *test, *options;
    const char *reason;                           /* part of the failure that must follow */
    void (*before_run)(struct kt_worker *worker); /* once, after prepare; optional */
    void (*before_verify)(struct kt_run *run);    /* optional */
};

/* The name of the test that is being sabotaged, from its first operation on; otherwise "". */
extern const char *_Atomic sabotaged_test;

/* Asserts that the test gives a score when it is left alone, and that reason when it is not. */
void assert_sabotage_fails(const struct sabotage *sabotage);

#endif
