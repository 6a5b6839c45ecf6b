/* Splits the readings by host, and chooses the replicate. */
#include "harness/compare/measurement.h"

#include <math.h>
#include <stdlib.h>

/* Fewer hosts leave so few degrees of freedom that no change could be found. */
enum { HOSTS_AS_REPLICATES = 4 };

uint64_t measurement_group(enum comparison_replicate replicate, const struct pool_side *side,
                           size_t host)
{
    return (uint64_t)replicate << 56 | (uint64_t)(side ? side->index + 1 : 0) << 32 | host;
}

uint64_t measurement_round(const struct reading *reading, size_t sample)
{
    const struct result_test *test = reading->entry->test;
    uint64_t number = sample < test->round_count ? test->rounds[sample].number : sample + 1;
    return (uint64_t)reading->entry->source->index << 32 | number;
}

double measurement_direction(const struct stratum *stratum)
{
    return stratum->sides[BASELINE_SIDE].items[0].metric->better == KT_HIGHER ? -1 : 1;
}

void measurement_add(struct measurement *measurement, struct stats_series robust,
                     struct stats_series total, double factor)
{
    stats_series_scale(&robust, factor);
    stats_series_scale(&total, factor);
    *KT_APPEND(measurement->parts, measurement->part_count) =
        (struct measurement_part){{robust, total, stats_series_gap(&total, &robust)}};
}

void measurement_free(struct measurement *measurement)
{
    for (size_t i = 0; i < measurement->part_count; i++)
        for (int kind = 0; kind < MEASUREMENT_KINDS; kind++)
            free(measurement->parts[i].series[kind].terms);
    free(measurement->parts);
    *measurement = (struct measurement){0};
}

struct stats_estimate measurement_estimate(const struct measurement *measurement,
                                           enum measurement_kind kind)
{
    struct stats_addend *addends = kt_allocate(measurement->part_count + 1, sizeof(*addends));
    for (size_t i = 0; i < measurement->part_count; i++)
        addends[i] = (struct stats_addend){&measurement->parts[i].series[kind], 1};
    struct stats_estimate sum = stats_series_sum(addends, measurement->part_count);
    free(addends);
    return sum;
}

enum measurement_kind measurement_leading(const struct measurement *measurement)
{
    return measurement->lead == STATS_TOTAL_LEADS ? MEASUREMENT_TOTAL : MEASUREMENT_ROBUST;
}

static size_t first_host(const struct readings *readings)
{
    return readings->items[0].entry->source->host;
}

/* Cuts that host's readings, if any, from the front of the list. */
static struct readings take_host(struct readings *rest, size_t host)
{
    struct readings taken = {rest->side, rest->items, 0};
    for (; rest->count && first_host(rest) == host; rest->items++, rest->count--)
        taken.count++;
    return taken;
}

static size_t split(const struct readings sides[SIDE_COUNT], bool within_hosts,
                    struct stratum **strata)
{
    struct readings baseline = sides[BASELINE_SIDE], label = sides[LABEL_SIDE];
    size_t count = 0;
    if (!within_hosts) {
        *KT_APPEND(*strata, count) = (struct stratum){{baseline, label}, 0};
        return count;
    }
    while (baseline.count && label.count) {
        size_t host = first_host(first_host(&baseline) < first_host(&label) ? &baseline : &label);
        struct stratum stratum = {{take_host(&baseline, host), take_host(&label, host)}, host};
        if (stratum.sides[BASELINE_SIDE].count && stratum.sides[LABEL_SIDE].count)
            *KT_APPEND(*strata, count) = stratum;
    }
    return count;
}

/* The one that every stratum can supply. */
static enum comparison_replicate common_replicate(const struct stratum *strata, size_t count)
{
    enum comparison_replicate replicate = COMPARISON_BOOT;
    size_t fewest_pairs = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t pairs = paired_count(&strata[i]);
        enum comparison_replicate own = unpaired_replicate(&strata[i]);
        fewest_pairs = pairs < fewest_pairs ? pairs : fewest_pairs;
        replicate = own < replicate ? own : replicate;
    }
    return fewest_pairs >= 2 ? COMPARISON_PAIR : replicate;
}

static void add_stratum(struct measurement *measurement, const struct stratum *stratum,
                        const struct measurement_rules *rules)
{
    if (measurement->replicate == COMPARISON_PAIR)
        paired_measure(measurement, stratum);
    else
        unpaired_measure(measurement, stratum, rules);
}

/* Each host has one vote, and the error is what their own replicates give. */
static void average_hosts(struct measurement *measurement, const struct stratum *strata,
                          size_t count, const struct measurement_rules *rules)
{
    for (size_t i = 0; i < count; i++)
        add_stratum(measurement, &strata[i], rules);
    for (size_t i = 0; i < measurement->part_count; i++)
        for (int kind = 0; kind < MEASUREMENT_KINDS; kind++)
            stats_series_scale(&measurement->parts[i].series[kind], 1 / (double)count);
    measurement->drift_together /= (double)count * (double)count;
}

/* The same value, with the error from how the hosts differ. */
static void replicate_hosts(struct measurement *measurement, const struct stratum *strata,
                            size_t count, const struct measurement_rules *rules)
{
    uint64_t *hosts = kt_allocate(count, sizeof(*hosts));
    double *robust = kt_allocate(2 * count, sizeof(*robust)), *total = robust + count;
    for (size_t i = 0; i < count; i++) {
        struct measurement own = {.replicate = common_replicate(&strata[i], 1)};
        add_stratum(&own, &strata[i], rules);
        hosts[i] = strata[i].host;
        robust[i] = measurement_estimate(&own, MEASUREMENT_ROBUST).value;
        total[i] = measurement_estimate(&own, MEASUREMENT_TOTAL).value;
        for (int kind = 0; kind < MEASUREMENT_GAP; kind++)
            measurement->log_centre[kind] += own.log_centre[kind];
        measurement->set_aside += own.set_aside;
        stats_pulls_add(&measurement->pulls, own.pulls, 1);
        measurement_free(&own);
    }
    uint64_t group = measurement_group(COMPARISON_HOST, NULL, 0);
    measurement_add(measurement, stats_series_mean(group, hosts, robust, count),
                    stats_series_mean(group, hosts, total, count), 1);
    measurement->replicate = COMPARISON_HOST;
    measurement->counts[BASELINE_SIDE] = measurement->counts[LABEL_SIDE] = count;
    free(robust);
    free(hosts);
}

bool measurement_make(struct measurement *measurement, const struct readings sides[SIDE_COUNT],
                      const struct measurement_rules *rules)
{
    struct stratum *strata = NULL;
    size_t count = split(sides, rules->within_hosts, &strata);
    if (count == 0)
        return false;
    *measurement =
        (struct measurement){.replicate = common_replicate(strata, count), .stratum_count = count};
    if (count >= HOSTS_AS_REPLICATES ||
        (count > 1 && measurement->replicate == COMPARISON_NO_REPLICATE))
        replicate_hosts(measurement, strata, count, rules);
    else
        average_hosts(measurement, strata, count, rules);
    for (int kind = 0; kind < MEASUREMENT_GAP; kind++)
        measurement->log_centre[kind] /= (double)count;
    measurement->lead = stats_choose_lead(measurement_estimate(measurement, MEASUREMENT_GAP));
    free(strata);
    return true;
}
