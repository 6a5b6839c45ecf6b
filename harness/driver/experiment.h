/* The schedule of `ktoll ab`: pair by pair over all tests, in a new order each time. */
#ifndef HARNESS_DRIVER_EXPERIMENT_H
#define HARNESS_DRIVER_EXPERIMENT_H

#include "contrast.h"
#include "destination.h"
#include "record.h"

enum { EXPERIMENT_FEWEST_PAIRS = 6 };

/* Fill in the first group of members. */
struct experiment {
    struct session *session;
    const struct job *jobs[SIDES];         /* one for each test */
    const struct kt_strings *words[SIDES]; /* the changes as typed */
    uint64_t budget_ns;
    unsigned pair_count; /* 0 to follow the budget */
    uint64_t slice_ns;   /* 0 to choose for each test */
    bool whole_runs;

    struct kt_json *document;
    struct record records[SIDES];
    struct experiment_test *tests;
    unsigned finished_pairs;
};

/* Makes the document, and plans every test. */
void experiment_start(struct experiment *experiment);
/* Saves after each round of pairs. Returns early on an interruption. */
void experiment_run(struct experiment *experiment, const struct destination *destination);
void experiment_free(struct experiment *experiment);

#endif
