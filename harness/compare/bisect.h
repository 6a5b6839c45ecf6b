/* The search for the candidates at which a test's speed steps. It measures only through a callback.
 *
 * Positions are 0 for the good end, 1 and up for the candidates, and the last for the bad end. A
 * verdict gets up to `looks` fresh experiments, each twice the size of the one before and each with
 * an equal part of `risk`, so that looking again does not raise the chance of error. */
#ifndef HARNESS_COMPARE_BISECT_H
#define HARNESS_COMPARE_BISECT_H

#include "harness/compare/comparison.h"

enum { BISECT_MOST_SIDES = 4 };

/* One experiment. The search fills in the first group of members, and the callback the rest. */
struct bisect_look {
    size_t positions[BISECT_MOST_SIDES], count; /* in rising order */
    unsigned size;                              /* 1, 2, 4... */

    /* The log speed-up of the second index over the first. */
    struct stats_finding speedups[BISECT_MOST_SIDES][BISECT_MOST_SIDES];
    size_t failed_side; /* after a failure that was one side's own; else left as it is */
};

enum bisect_verdict {
    BISECT_GOOD,
    BISECT_BAD,
    BISECT_BETWEEN, /* it differs from both ends; for git, only if neither is the nearer */
    BISECT_UNDECIDED,
    BISECT_UNUSABLE, /* it did not boot, or the test failed on it */
};

struct bisect_candidate {
    size_t position, good, bad; /* its own, and the ends' that it took turns with */
    enum bisect_verdict verdict;
    bool differs_from_both;
    struct comparison_ratio over_good, over_bad;
    char *reason; /* if it is unusable */
};

/* All candidates between the two were undecided or unusable. */
struct bisect_step {
    size_t before, after;
    struct comparison_ratio ratio;
    bool confirmed;
    bool rest_is_open; /* the experiments could neither find nor rule out a further step */
};

/* Fill in the first group of members. */
struct bisect {
    const char *const *changes; /* one for each position */
    size_t count;
    double risk; /* that a verdict is wrong */
    unsigned looks;
    int (*measure)(void *context, struct bisect_look *look, struct kt_error *error);
    void (*judged)(void *context, const struct bisect_candidate *candidate); /* optional */
    void *context;

    struct comparison_ratio ends; /* the bad one over the good one */
    bool ends_differ;
    struct bisect_candidate *candidates; /* in the order in which they were judged */
    size_t candidate_count;
    struct bisect_step *steps; /* by position; none if there is only one candidate */
    size_t step_count;
    unsigned experiment_count;
};

/* Fails where the callback does, unless a candidate was to blame. Free it either way. */
int bisect_run(struct bisect *bisect, struct kt_error *error);
void bisect_free(struct bisect *bisect);
/* The position after the first confirmed step, or 0 if that is not known. */
size_t bisect_first_bad(const struct bisect *bisect);

/* bisect_look.c. Fills in the speed-ups from an experiment of one test, whose sides are the look's.
 * The metric may be NULL. */
int bisect_read_look(struct bisect_look *look, const struct kt_json *document, char *metric,
                     struct kt_error *error);

#endif
