/* Where a test's change in time per operation lies, from what `ab --explain` sampled. */
#ifndef HARNESS_COMPARE_EXPLANATION_H
#define HARNESS_COMPARE_EXPLANATION_H

#include "harness/compare/comparison.h"

/* Per operation: nanoseconds of CPU time, or a counter's events. NaN where it is not known. */
struct explanation_row {
    const char *name; /* of a function or a counter */
    double values[BOTH_SIDES];
    struct stats_interval interval; /* of the other side's less the baseline's */
    bool absent[BOTH_SIDES];        /* that side's kernel has no such function */
};

struct explanation {
    struct explanation_row *functions; /* that changed beyond chance; the largest growth first */
    size_t function_count;
    struct explanation_row rest, user; /* all other time in the kernel, and all outside it */
    double gap_ns;                     /* the test's added_ns less all of those differences */
    struct explanation_row counters[RESULT_COUNTERS];
    bool sampled; /* else `rest` and `user` are the kernel's own accounts of the scored rounds */
    struct result_names names; /* that the rows point into */
};

/* Explains each headline of the sides that was measured with --explain. They have their verdicts.
 */
void explanations_give(struct comparison_side *sides, size_t count);
/* Takes NULL. */
void explanation_free(struct explanation *explanation);

double explanation_difference(const struct explanation_row *row);
/* Whether it has an explanation, and a change or a function to tell of. */
bool explanation_is_due(const struct comparison_test *test);

#endif
