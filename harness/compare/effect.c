#include "harness/compare/effect.h"

#include "harness/stats/power.h"

#include <math.h>
#include <stdlib.h>

static struct stats_estimate sum_over(enum comparison_replicate replicate,
                                      const struct effect_term *terms, size_t count)
{
    struct stats_addend *addends = NULL;
    size_t addend_count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct measurement *measurement = terms[i].measurement;
        for (size_t p = 0; measurement->replicate == replicate && p < measurement->part_count; p++)
            *KT_APPEND(addends, addend_count) = (struct stats_addend){
                &measurement->parts[p].series[terms[i].kind], terms[i].weight};
    }
    struct stats_estimate sum = stats_series_sum(addends, addend_count);
    free(addends);
    return sum;
}

struct stats_estimate effect_sum(const struct effect_term *terms, size_t count)
{
    /* Nothing shows how an import's tests, or tests with unlike replicates, move together. */
    struct stats_estimate sum = {0, 0, INFINITY};
    bool present[COMPARISON_HOST + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        enum comparison_replicate replicate = terms[i].measurement->replicate;
        if (replicate <= COMPARISON_SAMPLE)
            sum = stats_dependent_sum(sum, sum_over(replicate, &terms[i], 1));
        else
            present[replicate] = true;
    }
    for (unsigned replicate = 0; replicate < KT_LENGTH(present); replicate++)
        if (present[replicate])
            sum = stats_dependent_sum(sum, sum_over(replicate, terms, count));
    return sum;
}

static struct comparison_ratio effect_ratio(struct stats_finding finding)
{
    struct stats_interval interval = stats_finding_interval(&finding);
    return (struct comparison_ratio){exp(finding.value), exp(interval.low), exp(interval.high)};
}

/* What the tests of a mean add to its variance by drifting together: the covariances alone, since
 * each test's own allowance is in its series. */
static struct stats_estimate joint_drift(const struct measurement *const *measurements,
                                         size_t count)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double deviation = sqrt(measurements[i]->drift_together) / (double)count;
        sum += deviation;
        squares += deviation * deviation;
    }
    return (struct stats_estimate){0, sum * sum - squares, INFINITY};
}

/* Of one kind, except that a measurement in which total time leads gives `overruled`; it is passed
 * over if that is MEASUREMENT_KINDS. */
static struct stats_estimate mean_of(const struct measurement *const *measurements, size_t count,
                                     enum measurement_kind kind, enum measurement_kind overruled)
{
    struct effect_term *terms = kt_allocate(count, sizeof(*terms));
    size_t term_count = 0;
    for (size_t i = 0; i < count; i++) {
        enum measurement_kind own = measurements[i]->lead == STATS_TOTAL_LEADS ? overruled : kind;
        if (own != MEASUREMENT_KINDS)
            terms[term_count++] = (struct effect_term){measurements[i], own, 1 / (double)count};
    }
    struct stats_estimate mean = effect_sum(terms, term_count);
    free(terms);
    struct stats_estimate drift = joint_drift(measurements, count);
    return kind != MEASUREMENT_GAP && drift.variance > 0 ? stats_sum(mean, drift) : mean;
}

static void describe_replicates(struct comparison_effect *effect,
                                const struct measurement *const *measurements, size_t count)
{
    const struct measurement *weakest = measurements[0];
    for (size_t i = 0; i < count; i++) {
        const struct measurement *next = measurements[i];
        if (next->replicate < weakest->replicate ||
            (next->replicate == weakest->replicate &&
             next->counts[BASELINE_SIDE] + next->counts[LABEL_SIDE] <
                 weakest->counts[BASELINE_SIDE] + weakest->counts[LABEL_SIDE]))
            weakest = next;
        effect->widened |= next->widened;
    }
    effect->replicate = weakest->replicate;
    effect->baseline_count = weakest->counts[BASELINE_SIDE];
    effect->count = weakest->counts[LABEL_SIDE];
}

struct comparison_effect effect_of(const struct measurement *const *measurements, size_t count)
{
    struct comparison_effect effect = {.lead = measurements[0]->lead};
    struct stats_estimate total =
        mean_of(measurements, count, MEASUREMENT_TOTAL, MEASUREMENT_TOTAL);
    struct stats_estimate robust =
        mean_of(measurements, count, MEASUREMENT_ROBUST, MEASUREMENT_ROBUST);
    struct stats_estimate leading = robust;
    if (count > 1) {
        /* Stalls too rare to show in any one test can still show in all of them together. */
        leading = mean_of(measurements, count, MEASUREMENT_ROBUST, MEASUREMENT_TOTAL);
        effect.lead =
            stats_choose_lead(mean_of(measurements, count, MEASUREMENT_GAP, MEASUREMENT_KINDS));
        if (leading.value == total.value && leading.value != robust.value)
            effect.lead = STATS_TOTAL_LEADS;
    }
    effect.finding = stats_finding(effect.lead == STATS_TOTAL_LEADS ? total : leading);
    if (effect.lead == STATS_ROBUST_STRETCHED)
        stats_stretch(&effect.finding, total);
    struct stats_pulls pulls = {0};
    for (size_t i = 0; i < count; i++)
        stats_pulls_add(&pulls, measurements[i]->pulls, 1);
    if (effect.lead != STATS_TOTAL_LEADS && stats_heed_pulls(&effect.finding, total, pulls))
        effect.lead = STATS_ROBUST_STRETCHED;
    effect.ratio = effect_ratio(effect.finding);
    effect.robust = effect_ratio(stats_finding(robust));
    effect.total = effect_ratio(stats_finding(total));
    effect.p_value = effect.corrected_p_value = stats_finding_p(&effect.finding);
    describe_replicates(&effect, measurements, count);
    return effect;
}

struct comparison_effect effect_none(void)
{
    struct comparison_ratio none = {NAN, NAN, NAN};
    return (struct comparison_effect){
        .ratio = none,
        .robust = none,
        .total = none,
        .p_value = NAN,
        .corrected_p_value = NAN,
        .finding = stats_finding((struct stats_estimate){NAN, NAN, 0}),
    };
}

static void size_fresh_experiment(struct comparison_effect *effect, double margin, double alpha,
                                  size_t host_count)
{
    double variance = fmax(effect->finding.lower.variance, effect->finding.upper.variance);
    bool paired = effect->replicate == COMPARISON_PAIR || effect->replicate == COMPARISON_HOST;
    effect->needed.replicate = effect->replicate;
    if (paired) {
        variance *= (double)effect->count;
    } else if (effect->widened) {
        /* More rounds leave the allowance as it is: only more runs measure the drift. */
        variance *= (double)(host_count ? host_count : 1) / 2;
        effect->needed.replicate = COMPARISON_RUN;
    } else {
        variance /= 1 / (double)effect->baseline_count + 1 / (double)effect->count;
    }
    bool small = fabs(effect->ratio.speedup - 1) < margin;
    effect->needed.change = small ? margin : fabs(effect->ratio.speedup - 1);
    effect->needed.count = stats_replicates_needed(
        sqrt(variance), small ? log1p(margin) : effect->finding.value, paired, alpha);
}

void effect_judge(struct comparison_effect *effect, double margin, size_t test_count,
                  size_t host_count)
{
    struct stats_interval interval = {log(effect->ratio.low), log(effect->ratio.high)};
    effect->verdict = stats_verdict(interval, effect->corrected_p_value, margin);
    if (effect->verdict == STATS_INCONCLUSIVE)
        size_fresh_experiment(effect, margin, STATS_ALPHA / (double)test_count, host_count);
}
