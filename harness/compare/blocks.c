#include "harness/compare/blocks.h"

#include <math.h>
#include <stdlib.h>

/* Pairing fewer would leave a single degree of freedom. */
enum { BLOCKS_TO_PAIR = 3 };

struct differences {
    struct units units;
    size_t block_count, run_counts[BOTH_SIDES];
    bool took_turns, in_own_boots;
};

static uint64_t first_key(const struct readings *readings, bool by_host)
{
    return by_host ? readings->items->source->host : readings->items->source->block;
}

bool blocks_take_shared(struct readings rest[BOTH_SIDES], struct readings taken[BOTH_SIDES],
                        bool by_host)
{
    while (rest[BASELINE_SIDE].count && rest[OTHER_SIDE].count) {
        uint64_t left = first_key(&rest[BASELINE_SIDE], by_host),
                 right = first_key(&rest[OTHER_SIDE], by_host);
        for (int side = 0; side < BOTH_SIDES; side++) {
            taken[side] = (struct readings){.side = rest[side].side, .items = rest[side].items};
            for (; rest[side].count &&
                   first_key(&rest[side], by_host) == (left < right ? left : right);
                 rest[side].count--, rest[side].items++)
                taken[side].count++;
        }
        if (left == right)
            return true;
    }
    return false;
}

/* Process by process. False if no two of the block's runs took turns. */
static bool add_turns(struct differences *differences, const struct readings block[BOTH_SIDES])
{
    size_t count_before = differences->units.count;
    for (size_t a = 0, b = 0; a < block[BASELINE_SIDE].count && b < block[OTHER_SIDE].count;) {
        const struct reading *baseline = &block[BASELINE_SIDE].items[a];
        const struct result_run *run = baseline->source->run;
        const struct result_test *test = baseline->test;
        unsigned other = block[OTHER_SIDE].items[b].source->run->experiment;
        if (other && other == run->experiment) {
            units_add_pairs(&differences->units, baseline, &block[OTHER_SIDE].items[b]);
            differences->in_own_boots |=
                run->plan_block || (test->round_count && test->rounds->boot);
        }
        a += run->experiment <= other;
        b += other <= run->experiment;
    }
    return differences->units.count > count_before;
}

static void add_means(struct differences *differences, const struct readings block[BOTH_SIDES],
                      double core_variance)
{
    const struct side_run *run = block[BASELINE_SIDE].items->source;
    struct unit unit = {.place = {run->block << 28, run->block << 28, run->block << 28}};
    for (int side = 0; side < BOTH_SIDES; side++) {
        struct units units = units_of_side(&block[side], core_variance);
        double sign = side == BASELINE_SIDE ? 1 : -1;
        units_average(&units, LEVEL_BOOT);
        for (enum estimate_kind kind = 0; kind < ESTIMATE_KINDS; kind++) {
            unit.value[kind] += sign * units_centre(&units, kind);
            unit.centre[kind] += units_centre(&units, kind) / 2;
            differences->units.run_variance[kind] += units.run_variance[kind];
        }
        stats_outliers_add(&differences->units.outliers, units.outliers, sign);
        free(units.items);
    }
    *KT_APPEND(differences->units.items, differences->units.count) = unit;
}

/* Pairing leaves out the runs without a partner, so it must keep most of the smaller side; and all
 * of both, where the runs merely happen to share boots. */
static bool is_paired(const struct differences *differences, const struct stratum *stratum)
{
    bool most = false, all = true;
    for (int side = 0; side < BOTH_SIDES; side++) {
        most |= 2 * differences->run_counts[side] > stratum->sides[side].count;
        all &= differences->run_counts[side] == stratum->sides[side].count;
    }
    if (differences->took_turns)
        return most;
    return differences->block_count >= BLOCKS_TO_PAIR &&
           (stratum->sides[BASELINE_SIDE].items->source->run->plan_block ? most : all);
}

bool blocks_pair(const struct stratum *stratum, struct units *units,
                 struct measurement *measurement)
{
    struct readings rest[BOTH_SIDES] = {stratum->sides[0], stratum->sides[1]}, block[BOTH_SIDES];
    struct differences differences = {0};
    while (blocks_take_shared(rest, block, false)) {
        if (!first_key(block, false))
            continue;
        if (add_turns(&differences, block))
            differences.took_turns = true;
        else
            add_means(&differences, block, stratum->core_variance);
        differences.block_count++;
        for (int side = 0; side < BOTH_SIDES; side++)
            differences.run_counts[side] += block[side].count;
    }
    if (!is_paired(&differences, stratum)) {
        free(differences.units.items);
        return false;
    }
    *units = differences.units;
    for (int kind = 0; kind < ESTIMATE_KINDS; kind++)
        units->run_variance[kind] /= (double)differences.block_count;
    measurement->design.replicate = units_average_pairs(units, differences.in_own_boots);
    measurement->design.paired = true;
    measurement->boots_unmeasured = differences.in_own_boots && units->count == 1;
    for (int side = 0; side < BOTH_SIDES; side++) {
        measurement->design.counts[side] = units->count;
        measurement->unpaired_runs[side] =
            stratum->sides[side].count - differences.run_counts[side];
    }
    return true;
}
