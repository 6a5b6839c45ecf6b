#include "harness/compare/blocks.h"
#include "harness/stats/distribution.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Fewer leave so few degrees of freedom that no change could be found. */
    HOSTS_AS_REPLICATES = 4,
    RUNS_TO_PREDICT_ONE = 4,
    /* Among fewer runs or boots, chance alone makes too many look like outliers. */
    UNITS_TO_SCREEN = 8,
};

/* Names a set of replicates. `side` is NULL where both sides are in each. */
static uint64_t group_of(enum comparison_replicate replicate, const struct side_runs *side,
                         size_t host)
{
    return (uint64_t)replicate << 56 | (uint64_t)(side ? side->number + 1 : 0) << 32 | host;
}

/* Takes over the series, and multiplies them by the factor. */
static void add_part(struct measurement *measurement, struct measurement_part part, double factor)
{
    for (int kind = 0; kind < ESTIMATE_KINDS; kind++)
        stats_series_scale(&part.series[kind], factor);
    *KT_APPEND(measurement->parts, measurement->part_count) = part;
}

static struct measurement_part whole_part(uint64_t group, struct stats_estimate estimate)
{
    return (struct measurement_part){
        .series = {stats_series_whole(group, estimate), stats_series_whole(group, estimate)}};
}

/* Adds the mean of the units, which `weight` of the centre comes from, and frees them. */
static void add_units(struct measurement *measurement, struct units *units, uint64_t group,
                      double factor, double weight)
{
    struct measurement_part part;
    for (enum estimate_kind kind = 0; kind < ESTIMATE_KINDS; kind++) {
        part.series[kind] = units_series(units, kind, group);
        measurement->log_centre[kind] += weight * units_centre(units, kind);
        measurement->run_variance[kind] += units->run_variance[kind];
    }
    add_part(measurement, part, factor);
    stats_outliers_add(&measurement->outliers, units->outliers, factor);
    free(units->items);
}

/* The largest unit that the side has two of. */
static enum comparison_replicate largest_unit(const struct readings *readings)
{
    bool boots_known = true, boots_differ = false;
    for (size_t i = 0; i < readings->count; i++) {
        boots_known &= readings->items[i].source->boot != 0;
        boots_differ |= readings->items[i].source->boot != readings->items->source->boot;
    }
    if (readings->count > 1)
        return boots_known && boots_differ ? COMPARISON_BOOT : COMPARISON_RUN;
    if (!stats_has_error(readings->items->log_mean))
        return COMPARISON_NO_REPLICATE;
    return result_is_native(readings->items->source->run) ? COMPARISON_PROCESS : COMPARISON_SAMPLE;
}

/* The mean of all of a side's samples, from the means of its runs. */
static struct stats_estimate mean_of_samples(const struct readings *readings)
{
    double count = 0, mean = 0, squares = 0;
    for (size_t i = 0; i < readings->count; i++) {
        struct stats_estimate run = readings->items[i].log_mean;
        double added = run.freedom + 1, distance = run.value - mean;
        squares += (added > 1 ? run.variance * added * run.freedom : 0) +
                   distance * distance * count * added / (count + added);
        count += added;
        mean += distance * (added / count);
    }
    return (struct stats_estimate){.value = mean,
                                   .variance = count > 1 ? squares / (count * (count - 1)) : NAN,
                                   .freedom = count - 1};
}

/* Adds the mean of one side's replicates as a part, and returns their number. */
static size_t add_side(struct measurement *measurement, const struct stratum *stratum, int side,
                       enum comparison_replicate replicate, size_t units_to_screen)
{
    const struct readings *readings = &stratum->sides[side];
    uint64_t group = group_of(replicate, readings->side, stratum->host);
    double factor = side == BASELINE_SIDE ? stratum->direction : -stratum->direction;
    if (replicate <= COMPARISON_SAMPLE) {
        struct stats_estimate mean = mean_of_samples(readings);
        add_part(measurement, whole_part(group, mean), factor);
        for (int kind = 0; kind < ESTIMATE_KINDS; kind++)
            measurement->log_centre[kind] += mean.value / 2;
        return (size_t)mean.freedom + 1;
    }
    struct units units = units_of_side(readings, stratum->core_variance);
    if (replicate >= COMPARISON_RUN) {
        units_average(&units, replicate == COMPARISON_BOOT ? LEVEL_BOOT : LEVEL_RUN);
        if (units.count >= units_to_screen)
            units_set_outliers_aside(&units, 0, units.run_variance[ESTIMATE_ROBUST]);
    }
    add_units(measurement, &units, group, factor, 0.5);
    return units.count;
}

/* The many runs show how far a single one strays, which makes a prediction interval. The single
 * run's own rounds add their error, since they may scatter far more than the others'. */
static void predict_single_run(struct measurement *measurement, const struct stratum *stratum,
                               int many)
{
    measurement->design.replicate = COMPARISON_RUN;
    measurement->design.counts[many] =
        add_side(measurement, stratum, many, COMPARISON_RUN, RUNS_TO_PREDICT_ONE);
    measurement->design.counts[!many] = 1;
    add_side(measurement, stratum, !many, largest_unit(&stratum->sides[!many]), 0);
    for (int kind = 0; kind < ESTIMATE_KINDS; kind++) {
        struct stats_series *runs = &measurement->parts[0].series[kind],
                            *single = &measurement->parts[1].series[kind];
        stats_series_widen(runs, sqrt(runs->estimate.freedom + 2));
        if (stats_has_error(single->estimate)) {
            /* As Cochran and Cox do, lest its few rounds shelter behind the many runs. */
            stats_series_widen(
                single, fmax(1, stats_t_critical(STATS_ALPHA / 2, single->estimate.freedom) /
                                    stats_t_critical(STATS_ALPHA / 2, runs->estimate.freedom)));
        } else {
            single->estimate =
                (struct stats_estimate){.value = single->estimate.value, .freedom = INFINITY};
            single->term_count = 0;
        }
    }
}

static void allow_for_drift(struct measurement *measurement, const struct stratum *stratum,
                            struct stats_drift drift)
{
    double calmest = INFINITY;
    for (int side = 0; side < BOTH_SIDES; side++) {
        struct stats_estimate mean = measurement->parts[side].series[ESTIMATE_ROBUST].estimate;
        struct stats_estimate allowance = {.variance = stats_drift_variance(drift),
                                           .freedom = INFINITY};
        calmest = fmin(calmest, mean.variance * (mean.freedom + 1));
        for (int kind = 0; kind < ESTIMATE_KINDS; kind++)
            stats_series_widen(&measurement->parts[side].series[kind],
                               stats_drift_factor(drift, (size_t)mean.freedom + 1));
        add_part(
            measurement,
            whole_part(group_of(COMPARISON_NO_REPLICATE, stratum->sides[side].side, stratum->host),
                       allowance),
            side == BASELINE_SIDE ? 1 : -1);
    }
    measurement->design.widened = true;
    if (measurement->design.replicate == COMPARISON_PROCESS && drift.relative > 0)
        measurement->round_variance = calmest;
}

static struct measurement reduce_stratum(const struct stratum *stratum, struct stats_drift drift)
{
    struct measurement measurement = {0};
    struct units pairs;
    if (blocks_pair(stratum, &pairs, &measurement)) {
        uint64_t group = group_of(measurement.design.replicate, NULL, stratum->host);
        add_units(&measurement, &pairs, group, stratum->direction, 1);
        return measurement;
    }
    enum comparison_replicate left = largest_unit(&stratum->sides[BASELINE_SIDE]);
    enum comparison_replicate right = largest_unit(&stratum->sides[OTHER_SIDE]);
    enum comparison_replicate replicate = left < right ? left : right;
    int many = left < right ? OTHER_SIDE : BASELINE_SIDE;
    if (replicate < COMPARISON_RUN && stratum->sides[many].count >= RUNS_TO_PREDICT_ONE) {
        predict_single_run(&measurement, stratum, many);
        return measurement;
    }
    measurement.design.replicate = replicate;
    for (int side = 0; side < BOTH_SIDES; side++)
        measurement.design.counts[side] =
            add_side(&measurement, stratum, side, replicate, UNITS_TO_SCREEN);
    if (replicate != COMPARISON_NO_REPLICATE && replicate < COMPARISON_RUN && drift.fixed > 0)
        allow_for_drift(&measurement, stratum, drift);
    return measurement;
}

struct stats_estimate measurement_sum(const struct measurement_term *terms, size_t count)
{
    KT_SCOPED_MEMORY struct stats_addend *addends = NULL;
    size_t addend_count = 0;
    for (const struct measurement_term *term = terms; term < terms + count; term++)
        for (size_t p = 0; p < term->measurement->part_count; p++)
            *KT_APPEND(addends, addend_count) = (struct stats_addend){
                .series = &term->measurement->parts[p].series[term->kind], .weight = term->weight};
    return stats_series_sum(addends, addend_count);
}

static struct stats_estimate sum_parts(const struct measurement *measurement,
                                       enum estimate_kind kind)
{
    struct measurement_term term = {.measurement = measurement, .kind = kind, .weight = 1};
    return measurement_sum(&term, 1);
}

static void free_parts(struct measurement *measurement)
{
    for (size_t i = 0; i < measurement->part_count; i++)
        for (int kind = 0; kind < ESTIMATE_KINDS; kind++)
            free(measurement->parts[i].series[kind].terms);
    free(measurement->parts);
}

/* Each host counts alike. The error is what their own replicates give; or, where there are enough
 * hosts or one of them has no replicates, how the hosts differ. */
static void combine_hosts(struct measurement *whole, struct measurement *hosts,
                          const size_t *numbers, size_t count)
{
    struct units units = {0};
    bool replicated = count >= HOSTS_AS_REPLICATES;
    for (size_t i = 0; i < count; i++)
        replicated |= count > 1 && !stats_has_error(sum_parts(&hosts[i], ESTIMATE_TOTAL));
    whole->design = (struct comparison_design){
        .replicate = COMPARISON_HOST, .host_count = count, .paired = true};
    for (size_t i = 0; i < count; i++) {
        struct measurement *host = &hosts[i];
        stats_outliers_add(&whole->outliers, host->outliers, 1);
        for (int side = 0; side < BOTH_SIDES; side++) {
            whole->unpaired_runs[side] += host->unpaired_runs[side];
            whole->design.counts[side] += replicated ? 1 : host->design.counts[side];
        }
        if (replicated) {
            *KT_APPEND(units.items, units.count) = (struct unit){
                .place[LEVEL_PROCESS] = numbers[i],
                .value = {sum_parts(host, ESTIMATE_ROBUST).value,
                          sum_parts(host, ESTIMATE_TOTAL).value},
                .centre = {host->log_centre[ESTIMATE_ROBUST], host->log_centre[ESTIMATE_TOTAL]}};
            continue;
        }
        for (; host->part_count; host->part_count--)
            add_part(whole, host->parts[host->part_count - 1], 1 / (double)count);
        for (int kind = 0; kind < ESTIMATE_KINDS; kind++) {
            whole->log_centre[kind] += host->log_centre[kind] / (double)count;
            whole->run_variance[kind] += host->run_variance[kind];
        }
        if (host->design.replicate < whole->design.replicate)
            whole->design.replicate = host->design.replicate;
        whole->design.paired &= host->design.paired;
        whole->design.widened |= host->design.widened;
        whole->boots_unmeasured |= host->boots_unmeasured;
        whole->round_variance += host->round_variance / (double)count / (double)count;
    }
    if (replicated)
        add_units(whole, &units, group_of(COMPARISON_HOST, NULL, 0), 1, 1);
}

struct measurement *reduce(const struct readings sides[BOTH_SIDES],
                           const struct reducer_rules *rules)
{
    struct readings rest[BOTH_SIDES] = {sides[0], sides[1]};
    struct stratum stratum = {.sides = {sides[0], sides[1]},
                              .direction = sides->items->metric->better == KT_HIGHER ? -1 : 1};
    struct measurement *hosts = NULL;
    KT_SCOPED_MEMORY size_t *numbers = kt_allocate(sides->count, sizeof(*numbers));
    size_t count = 0;
    while (rules->within_hosts ? blocks_take_shared(rest, stratum.sides, true) : count == 0) {
        numbers[count] = stratum.host =
            rules->within_hosts ? stratum.sides->items->source->host : 0;
        stratum.core_variance = units_core_variance(stratum.sides);
        *KT_APPEND(hosts, count) = reduce_stratum(&stratum, rules->drift);
    }
    if (!hosts)
        return NULL;
    struct measurement *whole = kt_allocate(1, sizeof(*whole));
    combine_hosts(whole, hosts, numbers, count);
    for (size_t i = 0; i < count; i++)
        free_parts(&hosts[i]);
    free(hosts);
    for (enum estimate_kind kind = 0; kind < ESTIMATE_KINDS; kind++)
        whole->estimates[kind] = sum_parts(whole, kind);
    struct measurement_term gap[] = {{.measurement = whole, .kind = ESTIMATE_ROBUST, .weight = -1},
                                     {.measurement = whole, .kind = ESTIMATE_TOTAL, .weight = 1}};
    whole->choice = stats_choose(measurement_sum(gap, KT_LENGTH(gap)));
    return whole;
}

void measurement_free(struct measurement *measurement)
{
    free_parts(measurement);
    free(measurement);
}
