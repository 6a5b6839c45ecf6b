#include "harness/stats/verdict.h"

#include <ktoll/memory.h>
#include <math.h>
#include <stdlib.h>

/* A switch to total time on noise alone nearly always ends in a false verdict, so it needs strong
 * evidence. Weaker evidence only widens the interval, which can cause none. */
static const double total_below_p = 0.01;
static const double extended_below_p = 0.10;
/* An extension by less than this share of the interval's width is not worth its mark. */
static const double least_extension = 0.1;

/* One hiccup must not undo a change that is otherwise clear. */
enum { LOPSIDED_RATIO = 3, OUTLIERS_TO_OPPOSE = 2 };

enum stats_choice stats_choose(struct stats_estimate gap)
{
    double p_value = stats_p_nonzero(gap);
    if (p_value < total_below_p)
        return STATS_TOTAL;
    return p_value < extended_below_p ? STATS_ROBUST_EXTENDED : STATS_ROBUST;
}

void stats_outliers_add(struct stats_outliers *sum, struct stats_outliers more, double factor)
{
    for (int kind = 0; kind < STATS_OUTLIER_KINDS; kind++) {
        sum->down[kind] += factor > 0 ? more.down[kind] : more.up[kind];
        sum->up[kind] += factor > 0 ? more.up[kind] : more.down[kind];
    }
}

struct stats_finding stats_finding(struct stats_estimate estimate)
{
    return (struct stats_finding){.value = estimate.value, .lower = estimate, .upper = estimate};
}

/* How many fall in that direction, of the kinds of which far more do than fall in the other. */
static double lopsided_count(struct stats_outliers outliers, struct stats_outliers usual, bool down,
                             double least_lead)
{
    double count = 0;
    for (int kind = 0; kind < STATS_OUTLIER_KINDS; kind++) {
        double along = down ? outliers.down[kind] : outliers.up[kind];
        double against = down ? fmax(outliers.up[kind], usual.up[kind])
                              : fmax(outliers.down[kind], usual.down[kind]);
        if (along >= LOPSIDED_RATIO * against + least_lead)
            count += along;
    }
    return count;
}

struct stats_finding stats_reconcile(enum stats_choice *choice, struct stats_estimate robust,
                                     struct stats_estimate total, struct stats_outliers outliers,
                                     struct stats_outliers usual)
{
    struct stats_finding finding = stats_finding(*choice == STATS_TOTAL ? total : robust);
    if (*choice == STATS_TOTAL)
        return finding;
    bool gap_is_likely = *choice == STATS_ROBUST_EXTENDED;
    struct stats_interval own = stats_interval(robust);
    *choice = STATS_ROBUST;
    for (int down = 0; down < 2 && total.value != robust.value; down++) {
        bool gap_points_here = down == (total.value < robust.value);
        bool opposes = down ? own.low > 0 : own.high < 0;
        double lopsided = lopsided_count(outliers, usual, down, opposes ? OUTLIERS_TO_OPPOSE : 1);
        struct stats_estimate bound = total;
        /* So few events have a skewed count, which t's interval misses: allow for one more. */
        if (lopsided > 0 && gap_points_here)
            bound.value += (total.value - robust.value) / lopsided;
        struct stats_interval wider = stats_interval(bound);
        bool matters = (down ? own.low - wider.low : wider.high - own.high) >
                       least_extension * (own.high - own.low);
        bool reversed = opposes && total.value * robust.value <= 0;
        if (reversed || (matters && (lopsided > 0 || (gap_is_likely && gap_points_here)))) {
            *(down ? &finding.lower : &finding.upper) = bound;
            *choice = STATS_ROBUST_EXTENDED;
        }
    }
    return finding;
}

struct stats_interval stats_finding_interval(const struct stats_finding *finding)
{
    struct stats_estimate lower = finding->lower, upper = finding->upper;
    struct stats_interval interval = stats_interval(lower);
    if (upper.value != lower.value || upper.variance != lower.variance ||
        upper.freedom != lower.freedom)
        interval.high = stats_interval(upper).high;
    return interval;
}

double stats_finding_p(const struct stats_finding *finding)
{
    double p_value = 2 * (finding->value > 0 ? stats_p_above(finding->lower, 0)
                                             : stats_p_below(finding->upper, 0));
    return p_value > 1 ? 1 : p_value;
}

static int by_p_value(const void *left, const void *right)
{
    double a = **(double *const *)left, b = **(double *const *)right;
    return (a > b) - (a < b);
}

void stats_holm(double *p_values, size_t count)
{
    double **order = kt_allocate(count + 1, sizeof(*order));
    size_t tested = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(p_values[i]))
            order[tested++] = &p_values[i];
    qsort(order, tested, sizeof(*order), by_p_value);
    double highest = 0;
    for (size_t rank = 0; rank < tested; rank++) {
        highest = fmax(highest, fmin(1, *order[rank] * (double)(tested - rank)));
        *order[rank] = highest;
    }
    free(order);
}

enum stats_verdict stats_verdict(struct stats_interval interval, double p_value, double margin)
{
    if (isnan(interval.low) || isnan(interval.high))
        return STATS_UNKNOWN;
    if (p_value < STATS_ALPHA && interval.low > 0)
        return STATS_FASTER;
    if (p_value < STATS_ALPHA && interval.high < 0)
        return STATS_SLOWER;
    if (interval.low >= log1p(-margin) && interval.high <= log1p(margin))
        return STATS_EQUIVALENT;
    return STATS_INCONCLUSIVE;
}

const char *stats_verdict_name(enum stats_verdict verdict)
{
    static const char *const names[STATS_VERDICT_COUNT] = {"unknown", "faster", "slower",
                                                           "equivalent", "inconclusive"};
    return names[verdict];
}
