/* A machine that runs nothing and takes no time. Its workloads answer from a model: an operation
 * takes the job's --cost, times noise. */
#ifndef TESTS_HARNESS_EXPERIMENT_FAKE_H
#define TESTS_HARNESS_EXPERIMENT_FAKE_H

#include "harness/experiment/experiment.h"

extern struct fake {
    const char *system, *state;        /* JSON that machines and processes report */
    double slice_noise, process_noise; /* standard deviations of logarithms */
    struct kt_random random;
    /* A letter for the side of each process that started, and of each slice. */
    struct kt_text starts, slices;
} fake;

/* Prepares an experiment over the mock family's tests, with sides A, B... that each have the
 * changes in one of the strings, which NULL ends. It lasts until the next, or the end of the test.
 */
struct experiment *fake_prepare(struct experiment_design chosen, const char *patterns,
                                const char *const *changes);

#endif
