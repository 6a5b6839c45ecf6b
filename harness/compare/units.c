#include "harness/compare/units.h"

#include <math.h>
#include <stdlib.h>

/* A slice that lost less than about a quarter of its time did not stall. */
static const double least_stall = 0.25;
/* Among fewer, none can be told to be an outlier. */
enum { SLICES_FOR_A_CORE = 4 };

static double *figures_of(const struct unit *units, size_t count, enum estimate_kind kind,
                          bool centres)
{
    double *figures = kt_allocate(count, sizeof(*figures));
    for (size_t i = 0; i < count; i++)
        figures[i] = centres ? units[i].centre[kind] : units[i].value[kind];
    return figures;
}

static struct stats_estimate mean_of(const struct unit *units, size_t count,
                                     enum estimate_kind kind, bool centres, bool trimmed)
{
    KT_SCOPED_MEMORY double *figures = figures_of(units, count, kind, centres);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(figures[i]))
            figures[kept++] = figures[i];
    return trimmed && kind == ESTIMATE_ROBUST ? stats_trimmed_mean(figures, kept, NULL)
                                              : stats_mean(figures, kept);
}

static uint64_t round_number(const struct reading *reading, size_t sample)
{
    return sample < reading->test->round_count ? reading->test->rounds[sample].number : sample + 1;
}

static void add_value(struct units *units, const struct reading *reading, uint64_t number,
                      double value)
{
    const struct side_run *run = reading->source;
    *KT_APPEND(units->items, units->count) = (struct unit){
        .place = {run->boot, run->index, (uint64_t)run->index << 32 | number},
        .value = {value, value},
        .centre = {value, value},
    };
}

static void add_rounds(struct units *units, const struct reading *reading)
{
    for (size_t i = 0; i < reading->metric->sample_count; i++)
        if (!isnan(reading->metric->samples[i]))
            add_value(units, reading, round_number(reading, i), log(reading->metric->samples[i]));
}

double units_core_variance(const struct readings sides[BOTH_SIDES])
{
    double squares = 0, freedom = 0;
    for (int side = 0; side < BOTH_SIDES; side++)
        for (size_t i = 0; i < sides[side].count; i++) {
            struct units rounds = {0};
            if (result_is_native(sides[side].items[i].source->run))
                add_rounds(&rounds, &sides[side].items[i]);
            KT_SCOPED_MEMORY double *values =
                figures_of(rounds.items, rounds.count, ESTIMATE_TOTAL, false);
            struct stats_core core = stats_core(values, rounds.count);
            squares += core.squares;
            freedom += core.freedom;
            free(rounds.items);
        }
    return freedom > 0 ? squares / freedom : 0;
}

void units_set_outliers_aside(struct units *units, size_t first, double core_variance)
{
    size_t count = units->count - first;
    KT_SCOPED_MEMORY double *values =
        figures_of(units->items + first, count, ESTIMATE_ROBUST, false);
    struct stats_core core = stats_core(values, count);
    for (size_t i = 0; i < count; i++)
        if (stats_is_outlier(&core, core_variance, values[i])) {
            struct unit *unit = &units->items[first + i];
            unit->value[ESTIMATE_ROBUST] = unit->centre[ESTIMATE_ROBUST] = NAN;
            ++*(values[i] < core.mean ? &units->outliers.down[STATS_OUTLIERS]
                                      : &units->outliers.up[STATS_OUTLIERS]);
        }
}

struct units units_of_side(const struct readings *readings, double core_variance)
{
    struct units units = {0};
    for (size_t i = 0; i < readings->count; i++) {
        const struct reading *reading = &readings->items[i];
        size_t first = units.count;
        if (result_is_native(reading->source->run)) {
            add_rounds(&units, reading);
            units_set_outliers_aside(&units, first, core_variance);
        } else {
            add_value(&units, reading, 0, reading->log_mean.value);
        }
    }
    return units;
}

static double log_slice(const struct reading *reading, size_t sample, size_t slice)
{
    const struct result_test *test = reading->test;
    double share = test->rounds[sample].slices[slice] / test->metrics->samples[sample];
    double value = reading->metric->samples[sample];
    return log(reading->metric->better == test->metrics->better ? value * share : value / share);
}

/* How far a process's slowest slice lies from its fastest, with the sign of a cost. */
static double slice_range(const struct reading *reading, size_t sample, size_t count)
{
    double least = INFINITY, most = -INFINITY;
    for (size_t k = 0; k < count; k++) {
        least = fmin(least, log_slice(reading, sample, k));
        most = fmax(most, log_slice(reading, sample, k));
    }
    return reading->metric->better == KT_HIGHER ? least - most : most - least;
}

/* Makes the pair's robust figures from its slices. Returns which way most of its stalls lie. */
static double trim_slices(struct unit *pair, const struct reading *const readings[BOTH_SIDES],
                          const size_t samples[BOTH_SIDES], size_t count)
{
    double *differences = kt_allocate(2 * count, sizeof(double)), *centres = differences + count;
    for (size_t k = 0; k < count; k++) {
        double left = log_slice(readings[BASELINE_SIDE], samples[BASELINE_SIDE], k);
        double right = log_slice(readings[OTHER_SIDE], samples[OTHER_SIDE], k);
        differences[k] = left - right;
        centres[k] = (left + right) / 2;
    }
    pair->value[ESTIMATE_ROBUST] = stats_trimmed_mean(differences, count, NULL).value;
    pair->centre[ESTIMATE_ROBUST] = stats_trimmed_mean(centres, count, NULL).value;
    struct stats_core core = stats_core(differences, count);
    double balance = 0;
    for (size_t k = 0; k < count; k++)
        if (fabs(differences[k] - core.mean) > least_stall &&
            stats_is_outlier(&core, 0, differences[k]))
            balance += differences[k] < core.mean ? -1 : 1;
    free(differences);
    if (count >= SLICES_FOR_A_CORE)
        return balance;
    balance = slice_range(readings[BASELINE_SIDE], samples[BASELINE_SIDE], count) -
              slice_range(readings[OTHER_SIDE], samples[OTHER_SIDE], count);
    return fabs(balance) > least_stall ? balance : 0;
}

/* Stalls come in bursts, so a pair counts once however many it holds. */
static void count_stalled(struct stats_outliers *outliers, const struct unit *pairs,
                          const double *balances, size_t count)
{
    KT_SCOPED_MEMORY double *totals = figures_of(pairs, count, ESTIMATE_TOTAL, false);
    struct stats_core core = stats_core(totals, count);
    for (size_t i = 0; i < count; i++) {
        int kind = balances[i] != 0 ? STATS_STALLS : STATS_OUTLIERS;
        double direction = kind == STATS_OUTLIERS && stats_is_outlier(&core, 0, totals[i])
                               ? totals[i] - core.mean
                               : balances[i];
        outliers->down[kind] += direction < 0;
        outliers->up[kind] += direction > 0;
    }
}

/* A logarithm shrinks a stall the more, the shorter the pair that it falls into. So the totals of
 * sliced pairs are replaced by values whose mean is the log ratio of the two sides' summed time. */
static void total_by_time(struct unit *pairs, size_t count)
{
    double usual = mean_of(pairs, count, ESTIMATE_ROBUST, false, true).value, up = 0, down = 0;
    for (size_t i = 0; i < count; i++) {
        double excess = pairs[i].value[ESTIMATE_TOTAL] - usual;
        up += exp(fmax(excess, 0)) / (double)count;
        down += exp(fmax(-excess, 0)) / (double)count;
    }
    for (size_t i = 0; i < count && isfinite(up + down); i++) {
        double excess = pairs[i].value[ESTIMATE_TOTAL] - usual;
        pairs[i].value[ESTIMATE_TOTAL] =
            usual + log(up / down) + exp(fmax(excess, 0)) / up - exp(fmax(-excess, 0)) / down;
    }
}

struct unit units_pair_at(const struct side_run *baseline, unsigned boot, uint64_t number)
{
    uint64_t block = baseline->block << 28;
    return (struct unit){
        .place = {boot || baseline->run->plan_block ? block + boot : baseline->boot, block,
                  block + number}};
}

static struct unit pair_of(const struct reading *baseline, size_t sample, double other_value)
{
    unsigned boot = baseline->test->round_count ? baseline->test->rounds[sample].boot : 0;
    struct unit pair = units_pair_at(baseline->source, boot, round_number(baseline, sample));
    double left = log(baseline->metric->samples[sample]), right = log(other_value);
    pair.value[ESTIMATE_ROBUST] = pair.value[ESTIMATE_TOTAL] = left - right;
    pair.centre[ESTIMATE_ROBUST] = pair.centre[ESTIMATE_TOTAL] = (left + right) / 2;
    return pair;
}

void units_add_pairs(struct units *units, const struct reading *baseline,
                     const struct reading *other)
{
    const struct reading *const readings[BOTH_SIDES] = {baseline, other};
    KT_SCOPED_MEMORY double *balances =
        kt_allocate(baseline->metric->sample_count, sizeof(*balances));
    size_t first = units->count;
    bool sliced = false;
    for (size_t a = 0, b = 0;
         a < baseline->metric->sample_count && b < other->metric->sample_count;) {
        uint64_t left = round_number(baseline, a), right = round_number(other, b);
        if (left == right && !isnan(baseline->metric->samples[a] + other->metric->samples[b])) {
            struct unit *pair = KT_APPEND(units->items, units->count);
            size_t slices = baseline->has_slices ? baseline->test->rounds[a].slice_count : 0;
            size_t others = other->has_slices ? other->test->rounds[b].slice_count : 0;
            *pair = pair_of(baseline, a, other->metric->samples[b]);
            if (slices && others)
                balances[units->count - 1 - first] = trim_slices(pair, readings, (size_t[]){a, b},
                                                                 slices < others ? slices : others);
            sliced |= slices && others;
        }
        a += left <= right;
        b += right <= left;
    }
    if (units->count > first)
        count_stalled(&units->outliers, units->items + first, balances, units->count - first);
    if (sliced)
        total_by_time(units->items + first, units->count - first);
    units->are_pairs = true;
}

static int compare_places(const struct unit *left, const struct unit *right, enum level deepest)
{
    for (enum level level = 0; level <= deepest; level++)
        if (left->place[level] != right->place[level])
            return left->place[level] < right->place[level] ? -1 : 1;
    return 0;
}

static int by_place(const void *left, const void *right)
{
    return compare_places(left, right, LEVEL_PROCESS);
}

/* How many units that level has. It sorts them. */
static size_t count_at(struct units *units, enum level level)
{
    size_t count = 0;
    if (units->count)
        qsort(units->items, units->count, sizeof(*units->items), by_place);
    for (size_t i = 0; i < units->count; i++)
        count += i == 0 || compare_places(&units->items[i - 1], &units->items[i], level) != 0;
    return count;
}

void units_average(struct units *units, enum level level)
{
    for (int step = LEVEL_RUN; step >= (int)level; step--) {
        size_t count = count_at(units, (enum level)step), done = 0;
        for (size_t first = 0, end = 0; first < units->count; first = end) {
            const struct unit *group = &units->items[first];
            while (end < units->count &&
                   !compare_places(group, &units->items[end], (enum level)step))
                end++;
            struct unit mean = {.place = {group->place[LEVEL_BOOT],
                                          step ? group->place[LEVEL_RUN] : 0, group->place[step]}};
            for (enum estimate_kind kind = 0; kind < ESTIMATE_KINDS; kind++) {
                struct stats_estimate value =
                    mean_of(group, end - first, kind, false, units->are_pairs);
                mean.value[kind] = value.value;
                mean.centre[kind] = mean_of(group, end - first, kind, true, units->are_pairs).value;
                if (step == LEVEL_RUN && stats_has_error(value))
                    units->run_variance[kind] += value.variance / (double)count;
            }
            units->items[done++] = mean;
        }
        units->count = done;
        units->are_pairs = false;
    }
}

enum comparison_replicate units_average_pairs(struct units *units, bool in_own_boots)
{
    if (in_own_boots || count_at(units, LEVEL_BOOT) > 1) {
        units_average(units, LEVEL_BOOT);
        return COMPARISON_BOOT;
    }
    if (count_at(units, LEVEL_RUN) > 1) {
        units_average(units, LEVEL_RUN);
        return COMPARISON_RUN;
    }
    return units->count > 1 ? COMPARISON_PAIR : COMPARISON_NO_REPLICATE;
}

struct stats_series units_series(const struct units *units, enum estimate_kind kind, uint64_t group)
{
    KT_SCOPED_MEMORY double *values = figures_of(units->items, units->count, kind, false);
    KT_SCOPED_MEMORY uint64_t *names = kt_allocate(units->count, sizeof(*names));
    for (size_t i = 0; i < units->count; i++)
        names[i] = units->items[i].place[LEVEL_PROCESS];
    /* A process can be slow for its whole life, through its memory layout, so pairs are trimmed as
     * slices are. */
    return units->are_pairs && kind == ESTIMATE_ROBUST
               ? stats_series_trimmed(group, names, values, units->count)
               : stats_series_mean(group, names, values, units->count);
}

double units_centre(const struct units *units, enum estimate_kind kind)
{
    return mean_of(units->items, units->count, kind, true, units->are_pairs).value;
}
