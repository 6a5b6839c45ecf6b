/* The runs of each side, gathered by test, and their plain scores. All of it borrows from the set.
 */
#ifndef HARNESS_COMPARE_SIDE_RUNS_H
#define HARNESS_COMPARE_SIDE_RUNS_H

#include "harness/results/result.h"
#include "harness/stats/robust.h"

struct side_run {
    const struct result_run *run;
    size_t index;      /* in the set */
    size_t host, boot; /* equal ids have equal numbers; 0 where the id is unknown */
    /* What it may share with a run of another side: its plan's block, or else its experiment, or
     * else its boot. 0 for none. */
    uint64_t block;
};

/* One test in one run. */
struct side_entry {
    const struct side_run *source;
    const struct result_test *test;
    /* Made on first use. */
    struct stats_estimate *log_means;
    struct result_metric total_rate;
};

struct side_test {
    const char *id;
    size_t position;            /* in the set's test_ids */
    struct side_entry *entries; /* in the order of the side's runs */
    size_t entry_count;
    /* The first with a score, or else the first. Runs of other work are not in the scores below. */
    const struct result_test *model;
};

struct side_runs {
    const char *label;
    size_t number;         /* no other side has it */
    struct side_run *runs; /* by host, then block, then experiment */
    size_t run_count;
    struct side_test *tests; /* by position */
    size_t test_count;
};

/* Makes `count` sides, without labels. Run r goes to side owners[r], and only the tests whose
 * position is `chosen` take part. */
struct side_runs *side_runs_gather(const struct result_set *set, const size_t *owners, size_t count,
                                   const bool *chosen);
void side_runs_free(struct side_runs *sides, size_t count);
/* NULL if the side lacks it. */
const struct side_test *side_find_test(const struct side_runs *side, size_t position);

/* The mean of the logarithms of a metric's samples; its value is NaN unless there are some and all
 * are above zero. */
struct stats_estimate side_metric_log_mean(const struct result_metric *metric);
/* The same, which is kept, since a baseline meets every other side. */
struct stats_estimate side_log_mean(struct side_entry *entry, const struct result_metric *metric);
/* The operations of all threads in a second, round by round; NULL if the file does not tell. */
const struct result_metric *side_total_rate(struct side_entry *entry);
/* 1 if the test has no such option. */
double side_threads(const struct result_test *test);
/* The nanoseconds in one unit such as "us/op"; NaN for a unit that is no time per operation. */
double side_ns_per_op(const char *unit);

struct side_score {
    double *samples; /* in the order measured; the caller frees them */
    struct stats_summary summary;
    bool published;       /* the only sample is a mean of samples that are not known */
    size_t left_out_runs; /* that give no samples here */
};

/* Of the metric with that name and unit. */
struct side_score side_score(const struct side_test *test, const struct result_metric *metric);
/* Per operation: the mean over runs of each run's median round. NaN if it is not recorded. */
double side_usage(const struct side_test *test, enum result_usage usage);

#endif
