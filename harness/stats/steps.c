/* Hampel's filter sets lone values aside. PELT (Killick, Fearnhead and Eckley, 2012) proposes
 * steps, and those that a corrected t test does not confirm are merged away, weakest first. */
#include "harness/stats/steps.h"

#include "harness/stats/distribution.h"
#include "harness/stats/robust.h"

#include <ktoll/memory.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MIN_DEVIATION 1e-4 /* for series that repeat one figure */
#define OUTLIER_DEVIATIONS 4
#define SHORT_STRETCH_DEVIATIONS 2
/* Twice the loss of log-likelihood that bounds a step's place at 95% (Siegmund, 1988). */
#define PLACE_BOUND 7.35

/* The values that count, and where their stretches start: bounds[0] is 0, and the last is count. */
struct fit {
    double *values, *sums, *squares; /* the last two are of the first i values */
    size_t *positions, count;
    size_t *bounds, stretch_count;
    double least_correlation;
};

struct noise {
    double variance, freedom, correlation;
    double inflation; /* of a mean's variance, where neighbours resemble each other */
};

/* From the smaller four fifths of the differences of neighbours, which steps hardly touch. */
static double rough_deviation(const double *values, size_t count)
{
    const double normal_share = 0.4377; /* of a normal variance that those hold, on average */
    double *squares = kt_allocate(count, sizeof *squares), sum = 0;
    size_t used = (count - 1) * 4 / 5;

    for (size_t i = 1; i < count; i++)
        squares[i - 1] = pow(values[i] - values[i - 1], 2) / 2;
    stats_sort(squares, count - 1);
    for (size_t i = 0; i < used; i++)
        sum += squares[i] / (double)used;
    free(squares);
    return fmax(sqrt(sum / normal_share), MIN_DEVIATION);
}

/* A running median over this window follows a stretch of the least length, and no shorter one. */
static bool is_outlier(const double *values, size_t count, size_t at, double deviation)
{
    enum { WINDOW = 2 * STATS_MIN_STRETCH - 1 };
    size_t first = at < WINDOW / 2 ? 0 : at - WINDOW / 2;

    if (count < WINDOW)
        return false;
    first = first + WINDOW > count ? count - WINDOW : first;
    return fabs(values[at] - stats_median(values + first, WINDOW)) > OUTLIER_DEVIATIONS * deviation;
}

static double mean(const struct fit *fit, size_t first, size_t end)
{
    return (fit->sums[end] - fit->sums[first]) / (double)(end - first);
}

/* The sum of squared distances from the mean. */
static double cost(const struct fit *fit, size_t first, size_t end)
{
    return fit->squares[end] - fit->squares[first] -
           pow(fit->sums[end] - fit->sums[first], 2) / (double)(end - first);
}

static void propose(struct fit *fit, double penalty)
{
    size_t n = fit->count, start_count = 1;
    KT_SCOPED_MEMORY double *best = kt_allocate(n + 1, sizeof *best);
    KT_SCOPED_MEMORY size_t *previous = kt_allocate(n + 1, sizeof *previous);
    KT_SCOPED_MEMORY size_t *starts = kt_allocate(n + 1, sizeof *starts);

    for (size_t end = STATS_MIN_STRETCH; end <= n; end++) {
        size_t newest = end - STATS_MIN_STRETCH, kept = 0;

        /* A start that has lost to the newest one can never win again. */
        for (size_t i = 0; newest >= STATS_MIN_STRETCH && i < start_count; i++)
            if (best[starts[i]] + cost(fit, starts[i], newest) <= best[newest])
                starts[kept++] = starts[i];
        if (newest >= STATS_MIN_STRETCH) {
            starts[kept] = newest;
            start_count = kept + 1;
        }
        best[end] = INFINITY;
        for (size_t i = 0; i < start_count; i++) {
            double total = best[starts[i]] + cost(fit, starts[i], end) + penalty;

            if (total < best[end]) {
                best[end] = total;
                previous[end] = starts[i];
            }
        }
    }
    for (size_t end = n; end; end = previous[end])
        fit->stretch_count++;
    for (size_t end = n, i = fit->stretch_count; end; end = previous[end])
        fit->bounds[i--] = end;
}

static struct noise measure_noise(const struct fit *fit)
{
    double squares = 0, products = 0, freedom = (double)(fit->count - fit->stretch_count);

    for (size_t s = 0; s < fit->stretch_count; s++) {
        double level = mean(fit, fit->bounds[s], fit->bounds[s + 1]), before = 0;

        for (size_t i = fit->bounds[s]; i < fit->bounds[s + 1]; i++) {
            squares += pow(fit->values[i] - level, 2);
            products += (fit->values[i] - level) * before;
            before = fit->values[i] - level;
        }
    }

    /* Fitting levels biases it downwards. Alone, only what is beyond its standard error counts. */
    double n = (double)fit->count, seen = products / squares;
    double own = seen + (double)fit->stretch_count * (1 + 3 * seen) / n;
    double correlation = fmin(fmax(fmax(own - 1 / sqrt(n), fit->least_correlation), 0), 0.9);

    return (struct noise){.variance = fmax(squares / freedom, pow(MIN_DEVIATION, 2)),
                          .freedom = freedom,
                          .correlation = own,
                          .inflation = (1 + correlation) / (1 - correlation)};
}

/* The step into stretch s. Where its two stretches are noisier than the rest, their noise counts.
 */
static struct stats_estimate measure_step(const struct fit *fit, size_t s, struct noise noise)
{
    size_t first = fit->bounds[s - 1], at = fit->bounds[s], end = fit->bounds[s + 1];
    double local = (cost(fit, first, at) + cost(fit, at, end)) / (double)(end - first - 2);

    return (struct stats_estimate){.value = mean(fit, at, end) - mean(fit, first, at),
                                   .variance = fmax(noise.variance, local) * noise.inflation *
                                               (1 / (double)(at - first) + 1 / (double)(end - at)),
                                   .freedom = noise.freedom};
}

/* Two noisy runs and an ordinary one can have the mean of a step. A short stretch needs enough
 * values that each lie clear of the other level. */
static bool stands_clear(const struct fit *fit, size_t own, size_t other, struct noise noise)
{
    size_t first = fit->bounds[own], end = fit->bounds[own + 1], count = 0;
    double level = mean(fit, fit->bounds[other], fit->bounds[other + 1]);
    double direction = mean(fit, first, end) > level ? 1 : -1;

    if (end - first >= (size_t)2 * STATS_MIN_STRETCH)
        return true;
    for (size_t i = first; i < end; i++)
        count +=
            (fit->values[i] - level) * direction > SHORT_STRETCH_DEVIATIONS * sqrt(noise.variance);
    return count >= STATS_MIN_STRETCH;
}

/* The square of the step's t. */
static double strength(const struct fit *fit, size_t s, struct noise noise)
{
    struct stats_estimate step = measure_step(fit, s, noise);
    bool is_clear = stands_clear(fit, s, s - 1, noise) && stands_clear(fit, s - 1, s, noise);

    return is_clear ? pow(step.value, 2) / step.variance : 0;
}

static double split_cost(const struct fit *fit, size_t s, size_t at)
{
    return cost(fit, fit->bounds[s - 1], at) + cost(fit, at, fit->bounds[s + 1]);
}

static void move_to_best_place(struct fit *fit, size_t s)
{
    for (size_t at = fit->bounds[s - 1] + STATS_MIN_STRETCH;
         at + STATS_MIN_STRETCH <= fit->bounds[s + 1]; at++)
        if (split_cost(fit, s, at) < split_cost(fit, s, fit->bounds[s]))
            fit->bounds[s] = at;
}

static void merge_unconfirmed(struct fit *fit, double alpha)
{
    while (fit->stretch_count > 1) {
        struct noise noise = measure_noise(fit);
        size_t s = 1;

        for (size_t other = 2; other < fit->stretch_count; other++)
            if (strength(fit, other, noise) < strength(fit, s, noise))
                s = other;

        /* A lone step was chosen among all places; a stretch between two, among lengths too. */
        double choices =
            (double)fit->count * (fit->stretch_count > 2 ? log((double)fit->count) : 1);

        if (2 * stats_t_tail(sqrt(strength(fit, s, noise)), noise.freedom) * choices <= alpha)
            return;
        memmove(&fit->bounds[s], &fit->bounds[s + 1],
                (fit->stretch_count-- - s) * sizeof *fit->bounds);
        if (s > 1)
            move_to_best_place(fit, s - 1);
        if (s < fit->stretch_count)
            move_to_best_place(fit, s);
    }
}

static void describe_step(const struct fit *fit, size_t s, struct noise noise, const double *values,
                          struct stats_stretch *stretch)
{
    size_t at = fit->bounds[s], low = at, high = at;
    double bound = split_cost(fit, s, at) + PLACE_BOUND * noise.variance * noise.inflation;

    for (size_t other = fit->bounds[s - 1] + 1; other < fit->bounds[s + 1]; other++)
        if (split_cost(fit, s, other) <= bound) {
            low = other < low ? other : low;
            high = other > high ? other : high;
        }
    stretch->step = measure_step(fit, s, noise);
    stretch->earliest = fit->positions[low - 1] + 1;
    stretch->latest = fit->positions[high];
    /* Values that were set aside at the step go with the nearer level. */
    while (stretch->first > fit->positions[at - 1] + 1 &&
           fabs(values[stretch->first - 1] - stretch->level) <
               fabs(values[stretch->first - 1] - stretch[-1].level))
        stretch->first--;
    stretch[-1].end = stretch->first;
}

struct stats_steps stats_find_steps(const double *values, size_t count, double alpha,
                                    double least_correlation)
{
    struct stats_steps steps = {.set_aside = kt_allocate(count, sizeof *steps.set_aside)};
    struct fit fit = {.values = kt_allocate(count, sizeof(double)),
                      .sums = kt_allocate(count + 1, sizeof(double)),
                      .squares = kt_allocate(count + 1, sizeof(double)),
                      .positions = kt_allocate(count, sizeof(size_t)),
                      .bounds = kt_allocate(count + 1, sizeof(size_t)),
                      .least_correlation = least_correlation};
    double deviation = rough_deviation(values, count), centre = stats_median(values, count);

    for (size_t i = 0; i < count; i++) {
        steps.set_aside[i] =
            (fit.count || i + 1 < count) && is_outlier(values, count, i, deviation);
        if (steps.set_aside[i])
            continue;
        fit.positions[fit.count] = i;
        fit.values[fit.count] = values[i] - centre;
        fit.sums[fit.count + 1] = fit.sums[fit.count] + fit.values[fit.count];
        fit.squares[fit.count + 1] = fit.squares[fit.count] + pow(fit.values[fit.count], 2);
        fit.count++;
    }
    propose(&fit, 3 * log((double)count) * pow(deviation, 2));
    merge_unconfirmed(&fit, alpha);

    struct noise noise = measure_noise(&fit);

    steps.correlation = noise.correlation;
    steps.stretch_count = fit.stretch_count;
    steps.stretches = kt_allocate(fit.stretch_count, sizeof *steps.stretches);
    for (size_t s = 0; s < fit.stretch_count; s++) {
        steps.stretches[s] =
            (struct stats_stretch){.first = s ? fit.positions[fit.bounds[s]] : 0,
                                   .end = count,
                                   .level = centre + mean(&fit, fit.bounds[s], fit.bounds[s + 1])};
        if (s)
            describe_step(&fit, s, noise, values, &steps.stretches[s]);
    }
    free(fit.values);
    free(fit.sums);
    free(fit.squares);
    free(fit.positions);
    free(fit.bounds);
    return steps;
}

struct stats_estimate stats_last_against_stretch(const struct stats_steps *steps,
                                                 const double *values, double own_variance)
{
    size_t last = steps->stretches[steps->stretch_count - 1].end - 1;
    double *kept = kt_allocate(last, sizeof *kept), squares = 0, freedom = 0, count = 0;
    struct stats_estimate level = {0};

    for (size_t s = 0; s < steps->stretch_count; s++) {
        size_t used = 0;

        for (size_t i = steps->stretches[s].first; i < steps->stretches[s].end && i < last; i++)
            if (!steps->set_aside[i])
                kept[used++] = values[i];
        level = stats_mean(kept, used);
        count = (double)used;
        if (used > 1) {
            squares += level.variance * count * (count - 1);
            freedom += count - 1;
        }
    }
    free(kept);

    double variance = freedom > 0 ? fmax(squares / freedom, pow(MIN_DEVIATION, 2)) : NAN;

    return (struct stats_estimate){.value = values[last] - level.value,
                                   .variance = fmax(variance, own_variance) + variance / count,
                                   .freedom = freedom};
}

void stats_steps_free(struct stats_steps *steps)
{
    free(steps->stretches);
    free(steps->set_aside);
    *steps = (struct stats_steps){0};
}
