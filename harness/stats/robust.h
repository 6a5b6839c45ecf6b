/* Summaries that a few wild values cannot move. No function reorders its input, and all need
 * finite values. */
#ifndef HARNESS_STATS_ROBUST_H
#define HARNESS_STATS_ROBUST_H

#include "harness/stats/estimate.h"

/* In rising order. None may be NaN. */
void stats_sort(double *values, size_t count);
/* NaN for no values. */
double stats_median(const double *values, size_t count);

/* The figures are NaN without values, and the spread with only one. */
struct stats_summary {
    size_t count;
    double least, median, most;
    double spread; /* the standard deviation over the mean */
};

/* It passes over NaN. */
struct stats_summary stats_summarize(const double *values, size_t count);

/* The mean without the lowest and the highest fifth, with Tukey and McLaughlin's error. Unless it
 * is NULL, `residuals` gets each value's part in that error: their squares sum to the variance. */
struct stats_estimate stats_trimmed_mean(const double *values, size_t count, double *residuals);

/* What is left of some values without those farthest from their median: one of four to eight, two
 * of nine to thirteen, and so on. */
struct stats_core {
    double median, reach; /* its values lie within `reach` of the median */
    double mean, squares; /* their mean, and the sum of their squared distances from it */
    double freedom;
};

struct stats_core stats_core(const double *values, size_t count);
/* Whether one of those values, which are logarithms, lies too far from the core to be ordinary
 * noise. `pooled_variance` is that of the cores of all comparable sets together. */
bool stats_is_outlier(const struct stats_core *core, double pooled_variance, double value);

#endif
