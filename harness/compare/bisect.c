#include "bisect.h"

#include <math.h>
#include <stdlib.h>

/* Shares of the difference between the ends. A smaller rest is not searched, and a larger one must
 * be found or ruled out before a step stands alone. */
#define LEAST_SHARE 0.1
#define LARGE_SHARE (1.0 / 3)

/* Beside 0 and -1: a candidate failed, and has been marked so. */
enum { CANDIDATE_FAILED = 1 };

/* Whether it is shown to be more, or less, than that share of the way from good to bad. */
static bool is_shown(const struct bisect *bisect, const struct stats_finding *finding, bool more,
                     double share)
{
    double whole = log(bisect->ends.speedup);
    double p_value = more == (whole > 0) ? stats_p_above(finding->lower, share * whole)
                                         : stats_p_below(finding->upper, share * whole);
    return p_value < bisect->risk / bisect->looks;
}

static bool exceeds(const struct bisect *bisect, const struct stats_finding *finding, double share)
{
    return is_shown(bisect, finding, true, share);
}

static bool is_under(const struct bisect *bisect, const struct stats_finding *finding, double share)
{
    return is_shown(bisect, finding, false, share);
}

static bool is_part(const struct bisect *bisect, const struct stats_finding *finding, double whole)
{
    return exceeds(bisect, finding, 0) && fabs(finding->value) >= LEAST_SHARE * fabs(whole);
}

static bool is_notable(const struct bisect *bisect, const struct stats_finding *finding)
{
    return is_part(bisect, finding, log(bisect->ends.speedup));
}

/* Its ends differ. */
struct stretch {
    size_t good, bad;
};

struct stretches {
    struct stretch *items;
    size_t count;
};

/* Adds the stretch from that side of the look to the next, if it is worth a search. */
static bool follow_up(const struct bisect *bisect, const struct bisect_look *look, size_t side,
                      struct stretches *to_search)
{
    if (!is_notable(bisect, &look->speedups[side][side + 1]))
        return false;
    *KT_APPEND(to_search->items, to_search->count) =
        (struct stretch){.good = look->positions[side], .bad = look->positions[side + 1]};
    return true;
}

static void add_candidate(struct bisect *bisect, struct bisect_candidate candidate)
{
    *KT_APPEND(bisect->candidates, bisect->candidate_count) = candidate;
    if (bisect->judged)
        bisect->judged(bisect->context, &candidate);
}

static int take_look(struct bisect *bisect, struct bisect_look *look, unsigned earlier_looks,
                     struct kt_error *error)
{
    static const struct comparison_ratio unknown = {.speedup = NAN, .low = NAN, .high = NAN};
    look->size = 1u << earlier_looks;
    look->failed_side = 0;
    bisect->experiment_count++;
    if (bisect->measure(bisect->context, look, error) == 0)
        return 0;
    if (!look->failed_side || look->failed_side == look->count - 1)
        return -1;
    add_candidate(bisect, (struct bisect_candidate){.position = look->positions[look->failed_side],
                                                    .good = look->positions[0],
                                                    .bad = look->positions[look->count - 1],
                                                    .verdict = BISECT_UNUSABLE,
                                                    .over_good = unknown,
                                                    .over_bad = unknown,
                                                    .reason = kt_copy(error->message)});
    return CANDIDATE_FAILED;
}

static int compare_ends(struct bisect *bisect, struct kt_error *error)
{
    struct bisect_look look = {.positions = {0, bisect->count - 1}, .count = 2};
    for (unsigned i = 0; i < bisect->looks && !bisect->ends_differ; i++) {
        if (take_look(bisect, &look, i, error) < 0)
            return -1;
        bisect->ends = comparison_ratio_of(look.speedups[0][1]);
        bisect->ends_differ = stats_finding_p(&look.speedups[0][1]) < bisect->risk / bisect->looks;
    }
    return 0;
}

/* The way on to the bad end, less the way from the good one. Both hold the candidate's own noise.
 */
static enum bisect_verdict nearer_end(const struct bisect *bisect, const struct bisect_look *look)
{
    const struct stats_finding *good = &look->speedups[1][0], *bad = &look->speedups[1][2];
    struct stats_finding lead = {.value = good->value + bad->value,
                                 .lower = stats_dependent_sum(good->lower, bad->lower),
                                 .upper = stats_dependent_sum(good->upper, bad->upper)};
    return exceeds(bisect, &lead, 0)    ? BISECT_GOOD
           : is_under(bisect, &lead, 0) ? BISECT_BAD
                                        : BISECT_UNDECIDED;
}

/* Adds one candidate. A search splits its stretch at one that differs from both ends. Git, for
 * which `to_search` is NULL, needs the nearer end all the same. */
static int judge(struct bisect *bisect, struct stretch stretch, size_t position,
                 struct stretches *to_search, struct kt_error *error)
{
    struct bisect_look look = {.positions = {stretch.good, position, stretch.bad}, .count = 3};
    struct bisect_candidate candidate = {
        .position = position, .good = stretch.good, .bad = stretch.bad};
    for (unsigned i = 0; i < bisect->looks; i++) {
        int result = take_look(bisect, &look, i, error);
        if (result != 0)
            return result < 0 ? -1 : 0;
        double whole = look.speedups[0][2].value;
        candidate.over_good = comparison_ratio_of(look.speedups[0][1]);
        candidate.over_bad = comparison_ratio_of(look.speedups[2][1]);
        candidate.differs_from_both = is_part(bisect, &look.speedups[0][1], whole) &&
                                      is_part(bisect, &look.speedups[1][2], whole);
        candidate.verdict = nearer_end(bisect, &look);
        if (candidate.differs_from_both && (to_search || candidate.verdict == BISECT_UNDECIDED))
            candidate.verdict = BISECT_BETWEEN;
        if (candidate.verdict == BISECT_GOOD || candidate.verdict == BISECT_BAD ||
            (candidate.verdict == BISECT_BETWEEN && to_search))
            break;
    }
    for (size_t side = 0; to_search && candidate.differs_from_both && side < 2; side++)
        follow_up(bisect, &look, side, to_search);
    add_candidate(bisect, candidate);
    return 0;
}

static bool is_passed_over(const struct bisect *bisect, size_t position)
{
    for (size_t i = 0; i < bisect->candidate_count; i++)
        if (bisect->candidates[i].position == position &&
            (bisect->candidates[i].verdict == BISECT_UNDECIDED ||
             bisect->candidates[i].verdict == BISECT_UNUSABLE))
            return true;
    return false;
}

/* The candidate nearest to the middle that may still be tried, or 0. */
static size_t choose(const struct bisect *bisect, size_t before, size_t after)
{
    size_t middle = (before + after) / 2;
    for (size_t distance = 0; middle + distance < after; distance++) {
        if (middle > before + distance && !is_passed_over(bisect, middle - distance))
            return middle - distance;
        if (middle + distance + 1 < after && !is_passed_over(bisect, middle + distance + 1))
            return middle + distance + 1;
    }
    return 0;
}

/* The step's two sides take turns with the stretch's ends, which shows what is left on either
 * side of it. What is left is still to search. */
static int confirm(struct bisect *bisect, struct stretch stretch, struct bisect_step step,
                   struct stretches *to_search, struct kt_error *error)
{
    struct bisect_look look = {.positions = {stretch.good}, .count = 1};
    const size_t others[] = {step.before, step.after, stretch.bad};
    for (size_t i = 0; i < KT_LENGTH(others); i++)
        if (others[i] != look.positions[look.count - 1])
            look.positions[look.count++] = others[i];
    size_t own = step.before != stretch.good;
    for (unsigned i = 0; i < bisect->looks; i++) {
        int result = take_look(bisect, &look, i, error);
        if (result == CANDIDATE_FAILED)
            *KT_APPEND(to_search->items, to_search->count) = stretch;
        if (result != 0)
            return result < 0 ? -1 : 0;
        const struct stats_finding *found = &look.speedups[own][own + 1];
        step.ratio = comparison_ratio_of(*found);
        step.confirmed = exceeds(bisect, found, 0);
        step.rest_is_open = false;
        for (size_t k = 0; k + 1 < look.count; k++)
            step.rest_is_open |= k != own && !is_notable(bisect, &look.speedups[k][k + 1]) &&
                                 !is_under(bisect, &look.speedups[k][k + 1], LARGE_SHARE);
        if (!step.rest_is_open && (step.confirmed || is_under(bisect, found, LEAST_SHARE)))
            break;
    }
    bool lies_elsewhere = false;
    for (size_t k = 0; k + 1 < look.count; k++)
        lies_elsewhere |= k != own && follow_up(bisect, &look, k, to_search);
    if (step.confirmed || !lies_elsewhere)
        *KT_APPEND(bisect->steps, bisect->step_count) = step;
    return 0;
}

static int search(struct bisect *bisect, struct stretch stretch, struct stretches *to_search,
                  struct kt_error *error)
{
    struct bisect_step step = {.before = stretch.good, .after = stretch.bad};
    for (size_t position; (position = choose(bisect, step.before, step.after));) {
        if (judge(bisect, stretch, position, to_search, error) < 0)
            return -1;
        enum bisect_verdict verdict = bisect->candidates[bisect->candidate_count - 1].verdict;
        if (verdict == BISECT_BETWEEN)
            return 0;
        if (verdict == BISECT_GOOD)
            step.before = position;
        else if (verdict == BISECT_BAD)
            step.after = position;
    }
    return confirm(bisect, stretch, step, to_search, error);
}

static int by_position(const void *left, const void *right)
{
    const struct bisect_step *one = left, *two = right;
    return (one->before > two->before) - (one->before < two->before);
}

int bisect_run(struct bisect *bisect, struct kt_error *error)
{
    int result = compare_ends(bisect, error);
    if (result < 0 || !bisect->ends_differ)
        return result;
    if (bisect->count == 3)
        return judge(bisect, (struct stretch){.bad = 2}, 1, NULL, error);
    struct stretches to_search = {0};
    *KT_APPEND(to_search.items, to_search.count) = (struct stretch){.bad = bisect->count - 1};
    for (size_t i = 0; result == 0 && i < to_search.count; i++)
        result = search(bisect, to_search.items[i], &to_search, error);
    free(to_search.items);
    if (bisect->steps)
        qsort(bisect->steps, bisect->step_count, sizeof *bisect->steps, by_position);
    return result;
}

size_t bisect_first_bad(const struct bisect *bisect)
{
    for (size_t i = 0; i < bisect->step_count; i++) {
        const struct bisect_step *step = &bisect->steps[i];
        if (step->confirmed)
            return step->after == step->before + 1 ? step->after : 0;
    }
    return 0;
}

void bisect_free(struct bisect *bisect)
{
    for (size_t i = 0; i < bisect->candidate_count; i++)
        free(bisect->candidates[i].reason);
    free(bisect->candidates);
    free(bisect->steps);
}
