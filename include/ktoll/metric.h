/* Metrics and their units. The runner converts, so a test never multiplies by 1000. */
#ifndef KTOLL_METRIC_H
#define KTOLL_METRIC_H

enum kt_unit {
    /* Base: nanoseconds. */
    KT_NS_PER_OP,
    KT_US_PER_OP,
    KT_MS_PER_OP,
    KT_NS,
    KT_US,
    KT_MS,
    KT_S,
    /* Base: operations per second. */
    KT_OPS_PER_S,
    /* Base: bytes per second. */
    KT_MIB_PER_S,
    KT_MB_PER_S,
    KT_MBIT_PER_S,
    KT_GBIT_PER_S,
    /* Base: bytes. */
    KT_MIB,
    /* Base: a fraction of 1. */
    KT_PERCENTAGE,
    /* As they are. */
    KT_TIMES,
    KT_EVENTS,
    KT_PER_OP,
    KT_TICKS_PER_OP,
};

enum kt_source {
    /* From the windows' work and time. */
    KT_TIME_PER_OP, /* as one worker sees it: elapsed time * workers / operations */
    KT_ELAPSED,     /* for fixed work */
    KT_OWN_SCORE,   /* from worker->cost: its mean, or the inverse of that if higher is better */
    KT_OPS_RATE,
    KT_OPS_RATE_PER_WORKER,
    KT_BYTES_RATE,
    /* From the workers' latency histograms. */
    KT_LATENCY_MEAN,
    KT_LATENCY_P50,
    KT_LATENCY_P99,
    KT_LATENCY_P999,
    KT_LATENCY_MAX,
    /* From kt_report. */
    KT_REPORTED,
};

/* KT_NEITHER marks a diagnostic, such as a hit rate, which never votes in a mean. */
enum kt_better { KT_LOWER, KT_HIGHER, KT_NEITHER };

enum { KT_MAX_METRICS = 32 };

struct kt_metric {
    const char *name;
    enum kt_source source;
    enum kt_unit unit;
    enum kt_better better;
    const char *unit_name; /* optional: what a user calls a unit that is taken as it is */
};

/* Rows for a table of metrics. */
/* clang-format off */
#define KT_LATENCY_PERCENTILES                                                                     \
    {"p50", KT_LATENCY_P50, KT_US, KT_LOWER},                                                      \
    {"p99", KT_LATENCY_P99, KT_US, KT_LOWER},                                                      \
    {"p99.9", KT_LATENCY_P999, KT_US, KT_LOWER},                                                   \
    {"max", KT_LATENCY_MAX, KT_US, KT_LOWER}
/* clang-format on */

const char *kt_unit_name(enum kt_unit unit);
const char *kt_metric_unit_name(const struct kt_metric *metric);
double kt_unit_from_base(enum kt_unit unit, double base_value);
/* "lower", "higher" or "neither". */
const char *kt_better_name(enum kt_better better);

#endif
