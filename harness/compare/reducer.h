/* The one reducer: from one metric's samples on two sides to a log speed-up and its error.
 *
 * Slices lie in processes, processes in runs, runs in boots, and boots on hosts. Where the sides
 * share blocks, it takes their difference within each. The replicate is the highest level that has
 * two units, and lower levels are averaged into it. */
#ifndef HARNESS_COMPARE_REDUCER_H
#define HARNESS_COMPARE_REDUCER_H

#include "harness/compare/comparison.h"
#include "harness/stats/series.h"

/* Every figure is estimated twice: without and with stalls and outliers. */
enum estimate_kind { ESTIMATE_ROBUST, ESTIMATE_TOTAL, ESTIMATE_KINDS };

/* One side's runs of the metric, in the side's order. Samples are above zero, or NaN. */
struct readings {
    const struct side_runs *side;
    struct reading {
        const struct side_run *source;
        const struct result_test *test;
        const struct result_metric *metric;
        struct stats_estimate log_mean;
        bool has_slices; /* only the headline has them, and the total rate moves with it */
    } * items;
    size_t count;
};

struct reducer_rules {
    bool within_hosts;
    struct stats_drift drift;
};

struct measurement {
    /* The series of one kind add up to the log speed-up. */
    struct measurement_part {
        struct stats_series series[ESTIMATE_KINDS];
    } * parts;
    size_t part_count;
    struct stats_estimate estimates[ESTIMATE_KINDS]; /* those sums, unless moderated */
    enum stats_choice choice;
    double log_centre[ESTIMATE_KINDS]; /* midway between the two sides' values */
    struct comparison_design design;
    struct stats_outliers outliers; /* by their effect on the log speed-up */
    struct stats_outliers usual;    /* how many the comparison's average test has */
    size_t unpaired_runs[BOTH_SIDES];
    bool boots_unmeasured; /* the sides took turns in one pair of boots, so there is no error */
    double round_variance; /* in the calmer run, where the allowance for drift applies */
    double run_variance[ESTIMATE_KINDS]; /* of a run's mean, as its own rounds give it */
};

struct measurement_term {
    const struct measurement *measurement;
    enum estimate_kind kind;
    double weight;
};

/* NULL if no host has readings of both sides. */
struct measurement *reduce(const struct readings sides[BOTH_SIDES],
                           const struct reducer_rules *rules);
void measurement_free(struct measurement *measurement);
/* The weighted sum of log speed-ups that have the same kind of replicate. */
struct stats_estimate measurement_sum(const struct measurement_term *terms, size_t count);

#endif
