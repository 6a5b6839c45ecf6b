/* The gate of `history --fail-slower`, with the rules of a comparison's. */
#include "harness/compare/history.h"

#include "harness/stats/distribution.h"
#include "harness/stats/moderate.h"
#include "harness/stats/robust.h"

#include <math.h>
#include <stdlib.h>

/* Below this, a test's own runs say too little about its noise. */
#define FEW_DEGREES_OF_FREEDOM 5
#define FEW_TESTS 4             /* and these too little about each other's */
#define ASSUMED_CORRELATION 0.5 /* of tests in one run */
#define NORMAL_MEDIAN_DISTANCE 0.6745

static struct stats_estimate newest_change(const struct history_series *series)
{
    double own_variance = series->metric ? side_metric_log_mean(series->metric).variance : NAN;

    return stats_last_against_stretch(&series->steps, series->values, own_variance);
}

/* A noisy night among the earlier runs widens the interval, but may not hide a loss. A median
 * deviation is about a third as efficient as a standard one. */
static bool is_in_doubt(const struct history_series *series, double limit)
{
    enum { FEWEST_RUNS = 4 };
    size_t first = series->steps.stretches[series->steps.stretch_count - 1].first;
    size_t count = series->count - 1 - first;

    if (count < FEWEST_RUNS)
        return false;

    double level = stats_median(series->values + first, count);
    KT_SCOPED_MEMORY double *distances = kt_allocate(count, sizeof *distances);

    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(series->values[first + i] - level);

    double reach = stats_t_critical(STATS_ALPHA / 2, (double)(count - 1) / 3) *
                   stats_median(distances, count) / NORMAL_MEDIAN_DISTANCE;

    return series->values[series->count - 1] - level + reach < log(1 - limit);
}

static void borrow_variance(struct stats_estimate *changes, size_t count)
{
    double *scales = kt_allocate(count, sizeof *scales), freedom = INFINITY, most = 0;

    for (size_t i = 0; i < count; i++) {
        scales[i] = 1;
        if (stats_has_error(changes[i])) {
            freedom = fmin(freedom, changes[i].freedom);
            most = fmax(most, changes[i].freedom);
        }
    }
    if (count >= FEW_TESTS && freedom == most && freedom < FEW_DEGREES_OF_FREEDOM)
        stats_moderate(changes, scales, count, freedom, ASSUMED_CORRELATION);
    free(scales);
}

static struct stats_estimate *list_checks(struct history *history)
{
    struct stats_estimate *changes = kt_allocate(history->series_count, sizeof *changes);

    for (size_t s = 0; s < history->series_count; s++) {
        const struct history_series *series = &history->series[s];
        const struct history_track *track = &history->tracks[series->track];
        bool is_comparable =
            series->count > 1 && series->runs[series->count - 1] == history_newest(track, 0);

        if (!track->is_gated || !(is_comparable || series->is_missed))
            continue;
        changes[history->gate.check_count] =
            is_comparable ? newest_change(series)
                          : (struct stats_estimate){.value = NAN, .variance = NAN};
        *KT_APPEND(history->gate.checks, history->gate.check_count) = (struct history_check){
            .id = series->id,
            .track = series->track,
            .status = is_comparable && is_in_doubt(series, history->gate.limit)
                          ? COMPARISON_UNDECIDED
                          : COMPARISON_PASSED};
    }
    return changes;
}

void history_apply_gate(struct history *history)
{
    KT_SCOPED_MEMORY struct stats_estimate *changes = list_checks(history);
    size_t count = history->gate.check_count;
    double *p_values = kt_allocate(count, sizeof *p_values), bound = 1 - history->gate.limit;

    borrow_variance(changes, count);
    for (size_t i = 0; i < count; i++)
        p_values[i] = stats_p_below(changes[i], log(bound));
    stats_holm(p_values, count);
    history->gate.status = count ? COMPARISON_PASSED : COMPARISON_UNDECIDED;
    for (size_t i = 0; i < count; i++) {
        struct history_check *check = &history->gate.checks[i];
        const struct history_check *least = history->gate.least_certain;

        check->ratio = comparison_ratio_of(stats_finding(changes[i]));
        if (p_values[i] < STATS_ALPHA)
            check->status = COMPARISON_FAILED;
        else if (!((isnan(check->ratio.high) ? check->ratio.speedup : check->ratio.high) >= bound))
            check->status = COMPARISON_UNDECIDED;
        if (check->status != COMPARISON_PASSED && history->gate.status != COMPARISON_FAILED)
            history->gate.status = check->status;
        if (!least || comparison_is_less_certain(check->ratio, least->ratio))
            history->gate.least_certain = check;
    }
    free(p_values);
}
