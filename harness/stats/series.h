/* Estimates that remember where their error came from, so that sums of them (a difference of two
 * sides, a mean over tests) get an honest error without assuming independence. */
#ifndef HARNESS_STATS_SERIES_H
#define HARNESS_STATS_SERIES_H

#include "harness/stats/estimate.h"

#include <stdint.h>

/* A mean over replicates. Series of different groups are independent. Within a group, so are
 * different replicates, but two series' values for the same replicate may be related in any way. */
struct stats_series {
    uint64_t group;
    struct stats_estimate estimate;
    struct stats_term {
        uint64_t replicate;
        double residual; /* the squares of these sum to the variance */
    } * terms;           /* owned: release with free */
    size_t term_count;
};

/* Each value belongs to the replicate beside it. The plain mean passes over NaN. */
struct stats_series stats_series_mean(uint64_t group, const uint64_t *replicates,
                                      const double *values, size_t count);
struct stats_series stats_series_trimmed(uint64_t group, const uint64_t *replicates,
                                         const double *values, size_t count);
/* An estimate as one indivisible error: in a sum, those of one group simply add. */
struct stats_series stats_series_whole(uint64_t group, struct stats_estimate estimate);
/* Multiplies the value and its error; or the error alone. */
void stats_series_scale(struct stats_series *series, double factor);
void stats_series_widen(struct stats_series *series, double factor);

struct stats_addend {
    const struct stats_series *series;
    double weight;
};

/* The weighted sum. It reorders the addends. */
struct stats_estimate stats_series_sum(struct stats_addend *addends, size_t count);

#endif
