#include "harness/stats/verdict.h"

#include <ktoll/memory.h>
#include <math.h>
#include <stdlib.h>

/* A switch to total time on noise alone nearly always ends in a false verdict, so it needs strong
 * evidence. Weaker evidence only widens the interval, which can cause none. */
static const double total_leads_below_p = 0.01;
static const double stretched_below_p = 0.10;

/* One hiccup must not undo a change that is otherwise clear: that takes five to none, which chance
 * gives 3% of the time. */
enum { LOPSIDED_RATIO = 3, PULLS_TO_OPPOSE = 5 };

enum stats_lead stats_choose_lead(struct stats_estimate gap)
{
    double p_value = stats_p_nonzero(gap);
    if (p_value < total_leads_below_p)
        return STATS_TOTAL_LEADS;
    return p_value < stretched_below_p ? STATS_ROBUST_STRETCHED : STATS_ROBUST_LEADS;
}

struct stats_finding stats_finding(struct stats_estimate estimate)
{
    return (struct stats_finding){estimate.value, estimate, estimate};
}

static bool stretch(struct stats_finding *finding, struct stats_estimate other, bool down)
{
    struct stats_interval own = stats_finding_interval(finding), wider = stats_interval(other);
    if (!(down ? wider.low < own.low : wider.high > own.high))
        return false;
    *(down ? &finding->lower : &finding->upper) = other;
    return true;
}

void stats_stretch(struct stats_finding *finding, struct stats_estimate other)
{
    stretch(finding, other, other.value < finding->value);
}

void stats_pulls_add(struct stats_pulls *sum, struct stats_pulls more, double factor)
{
    sum->down += factor > 0 ? more.down : more.up;
    sum->up += factor > 0 ? more.up : more.down;
}

bool stats_heed_pulls(struct stats_finding *finding, struct stats_estimate total,
                      struct stats_pulls pulls)
{
    bool down = pulls.down > pulls.up;
    size_t most = down ? pulls.down : pulls.up, fewest = down ? pulls.up : pulls.down;
    bool opposes = down == (finding->value > 0) && stats_finding_p(finding) < STATS_ALPHA;
    return most >= LOPSIDED_RATIO * fewest + (opposes ? PULLS_TO_OPPOSE : 1) &&
           stretch(finding, total, down);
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
