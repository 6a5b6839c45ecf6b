/* One metric of one test, under the baseline and a label, reduced to its replicates. */
#ifndef HARNESS_COMPARE_MEASUREMENT_H
#define HARNESS_COMPARE_MEASUREMENT_H

#include "harness/compare/comparison.h"
#include "harness/compare/pool.h"
#include "harness/stats/drift.h"
#include "harness/stats/series.h"

/* Indexes of the arrays of two below. */
enum { BASELINE_SIDE, LABEL_SIDE, SIDE_COUNT };
/* The gap is the total less the robust estimate. */
enum measurement_kind { MEASUREMENT_ROBUST, MEASUREMENT_TOTAL, MEASUREMENT_GAP, MEASUREMENT_KINDS };

/* A run's samples of the metric, all above zero or NaN. */
struct reading {
    struct pool_entry *entry;
    const struct result_metric *metric;
};

/* In the order of the side's runs. */
struct readings {
    const struct pool_side *side;
    struct reading *items;
    size_t count;
};

/* Both sides' readings on one host; or on any, when the sides share none. Neither is empty. */
struct stratum {
    struct readings sides[SIDE_COUNT];
    size_t host;
};

struct measurement_rules {
    bool within_hosts;
    struct stats_drift drift;        /* between two runs of ktoll */
    struct stats_drift import_drift; /* between two imported results */
};

/* Start from {0}. */
struct measurement {
    /* The series of one kind add up to the log speed-up. */
    struct measurement_part {
        struct stats_series series[MEASUREMENT_KINDS];
    } * parts;
    size_t part_count;
    double log_centre[MEASUREMENT_GAP]; /* midway between the two sides' values */
    enum comparison_replicate replicate;
    size_t counts[SIDE_COUNT];
    size_t stratum_count, set_aside;
    struct stats_pulls pulls; /* on the log speed-up */
    double drift_together;    /* a variance, which counts only in a mean of several tests */
    bool widened;
    enum stats_lead lead;
};

/* False, with nothing to free, if no host has readings of both sides. */
bool measurement_make(struct measurement *measurement, const struct readings sides[SIDE_COUNT],
                      const struct measurement_rules *rules);
void measurement_free(struct measurement *measurement);
struct stats_estimate measurement_estimate(const struct measurement *measurement,
                                           enum measurement_kind kind);
/* The kind that is reported. */
enum measurement_kind measurement_leading(const struct measurement *measurement);

/* For paired.c and unpaired.c, each of which adds a stratum to a measurement. */

/* Names a set of replicates. `side` is NULL where both sides are in each; the allowance for drift
 * has no replicate. */
uint64_t measurement_group(enum comparison_replicate replicate, const struct pool_side *side,
                           size_t host);
/* Takes over the two series, and multiplies them by the factor. */
void measurement_add(struct measurement *measurement, struct stats_series robust,
                     struct stats_series total, double factor);
/* Names one round of one run. */
uint64_t measurement_round(const struct reading *reading, size_t sample);
/* 1 where the metric is a cost, -1 where it is a rate. */
double measurement_direction(const struct stratum *stratum);

/* How many pairs of processes ab made; 0 if the label has other runs too. */
size_t paired_count(const struct stratum *stratum);
void paired_measure(struct measurement *measurement, const struct stratum *stratum);

/* The largest unit that each side has two of. */
enum comparison_replicate unpaired_replicate(const struct stratum *stratum);
/* Over the measurement's replicate, which may be a smaller one. */
void unpaired_measure(struct measurement *measurement, const struct stratum *stratum,
                      const struct measurement_rules *rules);

#endif
