/* A result set's runs and tests, gathered by label. It borrows from the set. */
#ifndef HARNESS_COMPARE_POOL_H
#define HARNESS_COMPARE_POOL_H

#include "harness/results/result.h"
#include "harness/stats/estimate.h"

struct pool_run {
    const struct result_run *run;
    size_t index;      /* in the set */
    size_t host, boot; /* equal ids have equal numbers; 0 where the id is unknown */
};

/* One test in one run. */
struct pool_entry {
    const struct pool_run *source;
    const struct result_test *test;
    struct stats_estimate *log_means; /* one for each metric, made on first use */
};

/* Entries keep the order of their side's runs. */
struct pool_test {
    const char *id;
    size_t position; /* in the set's test_ids */
    struct pool_entry *entries;
    size_t entry_count;
};

struct pool_side {
    const char *label;
    size_t index;
    struct pool_run *runs; /* by host, then boot, then ab experiment */
    size_t run_count;
    struct pool_test *tests; /* by position */
    size_t test_count;
};

struct pool {
    struct pool_side *sides; /* one for each of the set's labels; a plan's may have no runs */
    size_t side_count;
    size_t host_limit; /* above every host's number */
};

void pool_build(struct pool *pool, const struct result_set *set);
void pool_free(struct pool *pool);

/* Each gives NULL if there is none. */
const struct pool_side *pool_find_side(const struct pool *pool, const char *label);
const struct pool_test *pool_find_test(const struct pool_side *side, size_t position);

/* The mean of the logarithms of a metric's samples; its value is NaN unless there are some and all
 * are above zero. It is kept, since a baseline meets every other label. */
struct stats_estimate pool_log_mean(struct pool_entry *entry, const struct result_metric *metric);
/* Over the run's rounds, per operation; NaN if none records it. */
double pool_median_usage(const struct pool_entry *entry, enum result_usage usage);

#endif
