/* One test from set-up to teardown, in the calling process. */
#ifndef HARNESS_RUNNER_MEASURE_H
#define HARNESS_RUNNER_MEASURE_H

#include "pool.h"
#include "settings.h"

int runner_measure(const struct runner_settings *settings, const char *directory,
                   struct kt_outcome *outcome, struct kt_error *error);

/* A metric in its unit, from some work and its time; NaN for KT_REPORTED. */
double runner_metric_value(const struct kt_run *run, const struct kt_metric *metric,
                           const struct runner_window *work, const struct kt_histogram *latency);

/* Runs windows on request until told to finish. Fails as the pool's functions do. */
int runner_serve_slices(struct runner_pool *pool);

#endif
