/* The replicates of separate runs: boots, runs, processes, or an import's samples. */
#include "harness/compare/measurement.h"
#include "harness/stats/robust.h"

#include <math.h>
#include <stdlib.h>

/* Logarithms of the metric, one for each unit. A robust one is NaN for a round set aside. */
struct units {
    uint64_t *names;
    double *robust, *total;
    size_t count;
};

static void units_add(struct units *units, uint64_t name, double robust, double total)
{
    size_t last = units->count++;
    units->names = kt_grow(units->names, last, sizeof(*units->names));
    units->robust = kt_grow(units->robust, last, sizeof(*units->robust));
    units->total = kt_grow(units->total, last, sizeof(*units->total));
    units->names[last] = name;
    units->robust[last] = robust;
    units->total[last] = total;
}

static void units_free(struct units *units)
{
    free(units->names);
    free(units->robust);
    free(units->total);
}

static bool is_native(const struct reading *reading)
{
    return result_is_native(reading->entry->source->run);
}

/* The mean of all of a side's samples, from the means of its runs. */
static struct stats_estimate mean_of_samples(const struct readings *readings)
{
    double count = 0, mean = 0, squares = 0;
    for (size_t i = 0; i < readings->count; i++) {
        struct stats_estimate run =
            pool_log_mean(readings->items[i].entry, readings->items[i].metric);
        double added = run.freedom + 1, distance = run.value - mean;
        squares += (added > 1 ? run.variance * added * run.freedom : 0) +
                   distance * distance * count * added / (count + added);
        count += added;
        mean += distance * (added / count);
    }
    return (struct stats_estimate){mean, count > 1 ? squares / (count * (count - 1)) : NAN,
                                   count - 1};
}

static enum comparison_replicate largest_unit(const struct readings *readings)
{
    size_t first_boot = readings->items[0].entry->source->boot;
    bool boots_known = true, boots_differ = false;
    for (size_t i = 0; i < readings->count; i++) {
        boots_known &= readings->items[i].entry->source->boot != 0;
        boots_differ |= readings->items[i].entry->source->boot != first_boot;
    }
    if (readings->count > 1)
        return boots_known && boots_differ ? COMPARISON_BOOT : COMPARISON_RUN;
    if (!stats_has_error(mean_of_samples(readings)))
        return COMPARISON_NO_REPLICATE;
    return is_native(&readings->items[0]) ? COMPARISON_PROCESS : COMPARISON_SAMPLE;
}

enum comparison_replicate unpaired_replicate(const struct stratum *stratum)
{
    enum comparison_replicate baseline = largest_unit(&stratum->sides[BASELINE_SIDE]);
    enum comparison_replicate label = largest_unit(&stratum->sides[LABEL_SIDE]);
    return baseline < label ? baseline : label;
}

/* One run's rounds, with none set aside yet. */
static struct units read_rounds(const struct reading *reading)
{
    struct units rounds = {0};
    for (size_t i = 0; i < reading->metric->sample_count; i++) {
        double value = log(reading->metric->samples[i]);
        if (!isnan(value))
            units_add(&rounds, measurement_round(reading, i), value, value);
    }
    return rounds;
}

/* From round to round, within the runs of both sides, without the wildest rounds. */
static double core_variance(const struct stratum *stratum)
{
    double squares = 0, freedom = 0;
    for (int side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < stratum->sides[side].count; i++) {
            if (!is_native(&stratum->sides[side].items[i]))
                continue;
            struct units rounds = read_rounds(&stratum->sides[side].items[i]);
            struct stats_core core = stats_core(rounds.total, rounds.count);
            squares += core.squares;
            freedom += core.freedom;
            units_free(&rounds);
        }
    return freedom > 0 ? squares / freedom : 0;
}

/* What tells outlying rounds from the others, and counts them. */
struct screen {
    double variance;
    struct stats_pulls outliers;
};

static void add_rounds(struct units *units, const struct reading *reading, struct screen *screen)
{
    struct units rounds = read_rounds(reading);
    struct stats_core core = stats_core(rounds.total, rounds.count);
    for (size_t i = 0; i < rounds.count; i++) {
        bool outlier =
            is_native(reading) && stats_is_outlier(&core, screen->variance, rounds.total[i]);
        units_add(units, rounds.names[i], outlier ? NAN : rounds.total[i], rounds.total[i]);
        screen->outliers.down += outlier && rounds.total[i] < core.mean;
        screen->outliers.up += outlier && rounds.total[i] > core.mean;
    }
    units_free(&rounds);
}

static double mean_of_known(const double *values, size_t count)
{
    double sum = 0, known = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i])) {
            sum += values[i] - (isnan(values[0]) ? 0 : values[0]);
            known++;
        }
    return sum / known + (isnan(values[0]) ? 0 : values[0]);
}

/* Adds the mean of some smaller units as one, and frees them. */
static void add_mean(struct units *units, uint64_t name, struct units *parts)
{
    if (parts->count)
        units_add(units, name, mean_of_known(parts->robust, parts->count),
                  mean_of_known(parts->total, parts->count));
    units_free(parts);
    *parts = (struct units){0};
}

static void add_run(struct units *units, const struct reading *reading, struct screen *screen)
{
    uint64_t name = reading->entry->source->index;
    if (!is_native(reading)) {
        double mean = pool_log_mean(reading->entry, reading->metric).value;
        units_add(units, name, mean, mean);
        return;
    }
    struct units rounds = {0};
    add_rounds(&rounds, reading, screen);
    add_mean(units, name, &rounds);
}

static struct units gather(enum comparison_replicate replicate, const struct readings *readings,
                           struct screen *screen)
{
    struct units units = {0}, runs = {0};
    for (size_t i = 0; i < readings->count; i++) {
        const struct reading *reading = &readings->items[i];
        if (replicate == COMPARISON_PROCESS) {
            add_rounds(&units, reading, screen);
        } else if (replicate == COMPARISON_RUN) {
            add_run(&units, reading, screen);
        } else {
            size_t boot = reading->entry->source->boot;
            add_run(&runs, reading, screen);
            if (i + 1 == readings->count || reading[1].entry->source->boot != boot)
                add_mean(&units, boot, &runs);
        }
    }
    return units;
}

static void widen(struct stats_series *series, struct stats_drift drift)
{
    stats_series_widen(series, stats_drift_factor(drift, (size_t)series->estimate.freedom + 1));
}

void unpaired_measure(struct measurement *measurement, const struct stratum *stratum,
                      const struct measurement_rules *rules)
{
    bool by_sample = measurement->replicate <= COMPARISON_SAMPLE;
    double variance = by_sample ? 0 : core_variance(stratum);
    struct stats_drift drift = {0};
    if (measurement->replicate == COMPARISON_PROCESS)
        drift = rules->drift;
    else if (measurement->replicate == COMPARISON_SAMPLE)
        drift = rules->import_drift;
    measurement->widened = drift.fixed > 0 || drift.relative > 0;

    double calmest = INFINITY;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct readings *readings = &stratum->sides[side];
        uint64_t group = measurement_group(measurement->replicate, readings->side, stratum->host);
        struct stats_series robust, total;
        struct screen screen = {.variance = variance};
        if (by_sample) {
            robust = stats_series_whole(group, mean_of_samples(readings));
            total = stats_series_whole(group, robust.estimate);
        } else {
            struct units units = gather(measurement->replicate, readings, &screen);
            robust = stats_series_mean(group, units.names, units.robust, units.count);
            total = stats_series_mean(group, units.names, units.total, units.count);
            units_free(&units);
        }
        measurement->counts[side] += (size_t)total.estimate.freedom + 1;
        measurement->log_centre[MEASUREMENT_ROBUST] += robust.estimate.value / 2;
        measurement->log_centre[MEASUREMENT_TOTAL] += total.estimate.value / 2;
        calmest = fmin(calmest, robust.estimate.variance * (robust.estimate.freedom + 1));
        widen(&robust, drift);
        widen(&total, drift);
        double factor = measurement_direction(stratum) * (side == BASELINE_SIDE ? 1 : -1);
        measurement_add(measurement, robust, total, factor);
        measurement->set_aside += screen.outliers.down + screen.outliers.up;
        stats_pulls_add(&measurement->pulls, screen.outliers, factor);
        if (drift.fixed > 0) {
            struct stats_estimate allowance = {0, stats_drift_variance(drift), INFINITY};
            group = measurement_group(COMPARISON_NO_REPLICATE, readings->side, stratum->host);
            measurement_add(measurement, stats_series_whole(group, allowance),
                            stats_series_whole(group, allowance), factor);
        }
    }
    if (drift.together > 0)
        measurement->drift_together += drift.together * drift.together * calmest;
}
