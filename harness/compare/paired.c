/* The replicates of ktoll ab: pairs of processes. */
#include "harness/compare/measurement.h"
#include "harness/stats/robust.h"

#include <math.h>
#include <stdlib.h>

/* A slice that lost less than about a quarter of its time did not stall. */
static const double least_stall = 0.25;

/* Where a pair's two samples are. */
struct pair {
    const struct reading *readings[SIDE_COUNT];
    size_t samples[SIDE_COUNT];
};

struct pairs {
    struct pair *items;
    size_t count;
};

static void match_rounds(struct pairs *pairs, const struct reading *baseline,
                         const struct reading *label)
{
    size_t a = 0, b = 0;
    while (a < baseline->metric->sample_count && b < label->metric->sample_count) {
        uint32_t left = (uint32_t)measurement_round(baseline, a);
        uint32_t right = (uint32_t)measurement_round(label, b);
        if (left == right && !isnan(baseline->metric->samples[a] + label->metric->samples[b]))
            *KT_APPEND(pairs->items, pairs->count) = (struct pair){{baseline, label}, {a, b}};
        a += left <= right;
        b += right <= left;
    }
}

static bool precedes(const struct pool_run *left, const struct pool_run *right)
{
    if (left->boot != right->boot)
        return left->boot < right->boot;
    return left->run->experiment < right->run->experiment;
}

static struct pairs find_pairs(const struct stratum *stratum)
{
    const struct readings *baseline = &stratum->sides[BASELINE_SIDE];
    const struct readings *label = &stratum->sides[LABEL_SIDE];
    struct pairs pairs = {0};
    for (size_t b = 0; b < label->count; b++)
        if (!label->items[b].entry->source->run->experiment)
            return pairs;
    for (size_t a = 0, b = 0; a < baseline->count && b < label->count;) {
        const struct pool_run *left = baseline->items[a].entry->source;
        const struct pool_run *right = label->items[b].entry->source;
        if (left->run->experiment == right->run->experiment)
            match_rounds(&pairs, &baseline->items[a++], &label->items[b++]);
        else if (precedes(left, right))
            a++;
        else
            b++;
    }
    return pairs;
}

size_t paired_count(const struct stratum *stratum)
{
    struct pairs pairs = find_pairs(stratum);
    free(pairs.items);
    return pairs.count;
}

/* Of the logarithms of the two sides' values. */
struct contrast {
    double difference, centre;
    bool sliced;
    struct stats_pulls stalls; /* among its slices */
};

static struct stats_pulls count_outliers(const double *values, size_t count, double least_distance)
{
    struct stats_core core = stats_core(values, count);
    struct stats_pulls outliers = {0};
    for (size_t i = 0; i < count; i++)
        if (fabs(values[i] - core.mean) > least_distance && stats_is_outlier(&core, 0, values[i]))
            ++*(values[i] < core.mean ? &outliers.down : &outliers.up);
    return outliers;
}

static struct contrast contrast_of(double baseline, double label)
{
    double left = log(baseline), right = log(label);
    return (struct contrast){left - right, (left + right) / 2};
}

static struct contrast total_contrast(const struct pair *pair)
{
    return contrast_of(pair->readings[BASELINE_SIDE]->metric->samples[pair->samples[BASELINE_SIDE]],
                       pair->readings[LABEL_SIDE]->metric->samples[pair->samples[LABEL_SIDE]]);
}

static struct contrast robust_contrast(const struct pair *pair)
{
    const double *slices[SIDE_COUNT];
    size_t count = SIZE_MAX;
    for (int side = 0; side < SIDE_COUNT; side++) {
        /* Only the headline is recorded slice by slice. */
        const struct result_test *test = pair->readings[side]->entry->test;
        if (pair->readings[side]->metric != test->metrics || !test->round_count)
            return total_contrast(pair);
        const struct result_round *round = &test->rounds[pair->samples[side]];
        slices[side] = round->slices;
        count = round->slice_count < count ? round->slice_count : count;
    }
    if (count == 0)
        return total_contrast(pair);
    double *differences = kt_allocate(2 * count, sizeof(double)), *centres = differences + count;
    for (size_t k = 0; k < count; k++) {
        struct contrast slice = contrast_of(slices[BASELINE_SIDE][k], slices[LABEL_SIDE][k]);
        differences[k] = slice.difference;
        centres[k] = slice.centre;
    }
    struct contrast robust = {stats_trimmed_mean(differences, count, NULL).value,
                              stats_trimmed_mean(centres, count, NULL).value, true,
                              count_outliers(differences, count, least_stall)};
    free(differences);
    return robust;
}

static struct stats_series over_pairs(struct measurement *measurement, const struct pairs *pairs,
                                      uint64_t group, enum measurement_kind kind, double direction)
{
    size_t count = pairs->count;
    bool robust = kind == MEASUREMENT_ROBUST;
    uint64_t *names = kt_allocate(count + 1, sizeof(*names));
    double *differences = kt_allocate(2 * count + 1, sizeof(double));
    double *centres = differences + count;
    struct stats_pulls stalled = {0};
    bool sliced = false;
    for (size_t i = 0; i < count; i++) {
        const struct pair *pair = &pairs->items[i];
        struct contrast contrast = robust ? robust_contrast(pair) : total_contrast(pair);
        names[i] = measurement_round(pair->readings[BASELINE_SIDE], pair->samples[BASELINE_SIDE]);
        differences[i] = contrast.difference;
        centres[i] = contrast.centre;
        /* Stalls come in bursts, so a pair has one vote however many it holds. */
        stalled.down += contrast.stalls.down > contrast.stalls.up;
        stalled.up += contrast.stalls.up > contrast.stalls.down;
        sliced |= contrast.sliced;
    }
    if (robust)
        stats_pulls_add(&measurement->pulls,
                        sliced ? stalled : count_outliers(differences, count, 0), direction);
    /* A process can be slow for its whole life, through its memory layout, so pairs are trimmed as
     * slices are. */
    struct stats_series series = robust ? stats_series_trimmed(group, names, differences, count)
                                        : stats_series_mean(group, names, differences, count);
    measurement->log_centre[kind] +=
        (robust ? stats_trimmed_mean(centres, count, NULL) : stats_mean(centres, count)).value;
    free(differences);
    free(names);
    return series;
}

void paired_measure(struct measurement *measurement, const struct stratum *stratum)
{
    struct pairs pairs = find_pairs(stratum);
    uint64_t group = measurement_group(COMPARISON_PAIR, NULL, stratum->host);
    double direction = measurement_direction(stratum);
    measurement_add(
        measurement, over_pairs(measurement, &pairs, group, MEASUREMENT_ROBUST, direction),
        over_pairs(measurement, &pairs, group, MEASUREMENT_TOTAL, direction), direction);
    measurement->counts[BASELINE_SIDE] += pairs.count;
    measurement->counts[LABEL_SIDE] += pairs.count;
    free(pairs.items);
}
