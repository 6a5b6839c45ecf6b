#include "harness/stats/series.h"

#include "harness/stats/robust.h"

#include <ktoll/memory.h>
#include <math.h>
#include <stdlib.h>

static struct stats_series blank(uint64_t group, size_t count)
{
    return (struct stats_series){
        .group = group,
        .terms = kt_allocate(count ? count : 1, sizeof(struct stats_term)),
        .term_count = count,
    };
}

struct stats_series stats_series_mean(uint64_t group, const uint64_t *replicates,
                                      const double *values, size_t count)
{
    struct stats_series series = blank(group, count);
    double *present = kt_allocate(count + 1, sizeof(*present));
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            present[kept++] = values[i];
    series.estimate = stats_mean(present, kept);
    free(present);

    double scale = kept > 1 ? 1 / sqrt((double)kept * (double)(kept - 1)) : 0;
    for (size_t i = 0; i < count; i++) {
        double distance = isnan(values[i]) ? 0 : values[i] - series.estimate.value;
        series.terms[i] =
            (struct stats_term){.replicate = replicates[i], .residual = distance * scale};
    }
    return series;
}

struct stats_series stats_series_trimmed(uint64_t group, const uint64_t *replicates,
                                         const double *values, size_t count)
{
    struct stats_series series = blank(group, count);
    double *residuals = kt_allocate(count + 1, sizeof(*residuals));
    series.estimate = stats_trimmed_mean(values, count, residuals);
    for (size_t i = 0; i < count; i++)
        series.terms[i] = (struct stats_term){.replicate = replicates[i], .residual = residuals[i]};
    free(residuals);
    return series;
}

struct stats_series stats_series_whole(uint64_t group, struct stats_estimate estimate)
{
    struct stats_series series = blank(group, 1);
    series.estimate = estimate;
    series.terms[0].residual = sqrt(estimate.variance);
    return series;
}

void stats_series_widen(struct stats_series *series, double factor)
{
    series->estimate.variance *= factor * factor;
    for (size_t i = 0; i < series->term_count; i++)
        series->terms[i].residual *= factor;
}

void stats_series_scale(struct stats_series *series, double factor)
{
    series->estimate.value *= factor;
    stats_series_widen(series, factor);
}

static int by_group(const void *left, const void *right)
{
    uint64_t a = ((const struct stats_addend *)left)->series->group;
    uint64_t b = ((const struct stats_addend *)right)->series->group;
    return (a > b) - (a < b);
}

static int by_replicate(const void *left, const void *right)
{
    uint64_t a = ((const struct stats_term *)left)->replicate;
    uint64_t b = ((const struct stats_term *)right)->replicate;
    return (a > b) - (a < b);
}

/* Residuals are summed within each replicate before they are squared, which keeps whatever the
 * series have in common there. */
static double group_variance(const struct stats_addend *addends, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += addends[i].series->term_count;
    struct stats_term *terms = kt_allocate(total + 1, sizeof(*terms)), *next = terms;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < addends[i].series->term_count; k++, next++) {
            *next = addends[i].series->terms[k];
            next->residual *= addends[i].weight;
        }
    qsort(terms, total, sizeof(*terms), by_replicate);
    double variance = 0, sum = 0;
    for (size_t i = 0; i < total; i++) {
        sum += terms[i].residual;
        if (i + 1 == total || terms[i + 1].replicate != terms[i].replicate) {
            variance += sum * sum;
            sum = 0;
        }
    }
    free(terms);
    return variance;
}

static struct stats_estimate group_sum(const struct stats_addend *addends, size_t count)
{
    /* More series over the same replicates add no degrees of freedom. */
    struct stats_estimate sum = {.freedom = INFINITY};
    for (size_t i = 0; i < count; i++)
        sum =
            stats_dependent_sum(sum, stats_scaled(addends[i].series->estimate, addends[i].weight));
    if (count > 1 && stats_has_error(sum))
        sum.variance = group_variance(addends, count);
    return sum;
}

struct stats_estimate stats_series_sum(struct stats_addend *addends, size_t count)
{
    struct stats_estimate sum = {.freedom = INFINITY};
    if (count > 1)
        qsort(addends, count, sizeof(*addends), by_group);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && addends[end].series->group == addends[first].series->group)
            end++;
        sum = stats_sum(sum, group_sum(addends + first, end - first));
    }
    return sum;
}
