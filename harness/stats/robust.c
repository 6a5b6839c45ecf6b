#include "harness/stats/robust.h"

#include <ktoll/memory.h>
#include <math.h>
#include <stdlib.h>

/* In deviations of a core, which are about 0.7 of the true one for normal noise. */
static const double outlier_deviations = 4.5;
/* However steady the others are, a value within 3% of them is ordinary. */
static const double outlier_least_distance = 0.03;

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void stats_sort(double *values, size_t count)
{
    qsort(values, count, sizeof(*values), ascending);
}

static double *sorted_copy(const double *values, size_t count)
{
    double *sorted = kt_allocate(count + 1, sizeof(*sorted));
    for (size_t i = 0; i < count; i++)
        sorted[i] = values[i];
    stats_sort(sorted, count);
    return sorted;
}

static double middle(const double *sorted, size_t count)
{
    return count ? sorted[(count - 1) / 2] / 2 + sorted[count / 2] / 2 : NAN;
}

double stats_median(const double *values, size_t count)
{
    return stats_summarize(values, count).median;
}

struct stats_summary stats_summarize(const double *values, size_t count)
{
    double *sorted = kt_allocate(count + 1, sizeof(*sorted));
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            sorted[known++] = values[i];
    stats_sort(sorted, known);
    struct stats_estimate mean = stats_mean(sorted, known);
    struct stats_summary summary = {
        .count = known,
        .least = known ? sorted[0] : NAN,
        .median = middle(sorted, known),
        .most = known ? sorted[known - 1] : NAN,
        .spread = sqrt(mean.variance * (double)known) / mean.value,
    };
    free(sorted);
    return summary;
}

struct stats_estimate stats_trimmed_mean(const double *values, size_t count, double *residuals)
{
    if (count == 0)
        return stats_mean(values, 0);
    size_t cut = count / 5, kept = count - 2 * cut;
    double *work = sorted_copy(values, count);
    double least = work[cut], most = work[count - 1 - cut];
    struct stats_estimate estimate = stats_mean(work + cut, kept);

    /* The error comes from all the values, with the trimmed ones moved in to the last kept. */
    for (size_t i = 0; i < count; i++)
        work[i] = fmin(fmax(values[i], least), most);
    double centre = stats_mean(work, count).value;
    double scale = kept > 1 ? 1 / sqrt((double)kept * (double)(kept - 1)) : 0, variance = 0;
    for (size_t i = 0; i < count; i++) {
        double residual = (work[i] - centre) * scale;
        variance += residual * residual;
        if (residuals)
            residuals[i] = residual;
    }
    if (kept > 1)
        estimate.variance = variance;
    free(work);
    return estimate;
}

struct stats_core stats_core(const double *values, size_t count)
{
    if (count == 0)
        return (struct stats_core){0};
    double *sorted = sorted_copy(values, count);
    struct stats_core core = {.median = middle(sorted, count)};
    size_t first = 0, last = count - 1;
    for (size_t dropped = 0; dropped < (count + 1) / 5; dropped++) {
        if (core.median - sorted[first] > sorted[last] - core.median)
            first++;
        else
            last--;
    }
    core.reach = fmax(core.median - sorted[first], sorted[last] - core.median);
    struct stats_estimate mean = stats_mean(sorted + first, last - first + 1);
    core.mean = mean.value;
    core.freedom = mean.freedom;
    core.squares = last > first ? mean.variance * mean.freedom * (mean.freedom + 1) : 0;
    free(sorted);
    return core;
}

bool stats_is_outlier(const struct stats_core *core, double pooled_variance, double value)
{
    if (core->freedom < 1 || fabs(value - core->median) <= core->reach)
        return false;
    /* The pool keeps a core that is tight by chance from condemning an ordinary value. */
    double deviation = sqrt(fmax(core->squares / core->freedom, pooled_variance));
    return fabs(value - core->mean) > fmax(outlier_deviations * deviation, outlier_least_distance);
}
