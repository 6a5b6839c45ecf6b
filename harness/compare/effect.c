/* From measurements to the effects that are reported: of one test, and of the mean of several. */
#include "harness/compare/analysis.h"

#include "harness/stats/moderate.h"
#include "harness/stats/power.h"

#include <math.h>
#include <stdlib.h>

enum {
    TESTS_TO_MODERATE = 8,
    /* With more degrees of freedom a test has little to gain. */
    MOST_FREEDOM_TO_MODERATE = 4,
    /* A test that is full of outliers says little about the machine. */
    MOST_OUTLIERS_COUNTED = 2,
};

struct stats_estimate effect_sum(const struct measurement_term *terms, size_t count)
{
    /* Nothing shows how an import's tests, or tests with unlike replicates, move together. */
    struct stats_estimate sum = {.freedom = INFINITY};
    for (size_t i = 0; i < count; i++)
        if (terms[i].measurement->design.replicate <= COMPARISON_SAMPLE)
            sum = stats_dependent_sum(sum, measurement_sum(&terms[i], 1));
    KT_SCOPED_MEMORY struct measurement_term *alike = kt_allocate(count, sizeof(*alike));
    for (unsigned replicate = COMPARISON_PROCESS; replicate <= COMPARISON_HOST; replicate++) {
        size_t alike_count = 0;
        for (size_t i = 0; i < count; i++)
            if (terms[i].measurement->design.replicate == replicate)
                alike[alike_count++] = terms[i];
        if (alike_count)
            sum = stats_dependent_sum(sum, measurement_sum(alike, alike_count));
    }
    return sum;
}

enum estimate_kind effect_kind(const struct measurement *measurement)
{
    return measurement->choice == STATS_TOTAL ? ESTIMATE_TOTAL : ESTIMATE_ROBUST;
}

/* With the two sides' variances taken as equal; 0 where the design is not one to moderate. */
static size_t pooled_freedom(const struct measurement *measurement)
{
    const struct comparison_design *design = &measurement->design;
    bool one_host = measurement->part_count == (design->paired ? 1 : 2);
    if ((design->replicate != COMPARISON_RUN && design->replicate != COMPARISON_BOOT) ||
        design->counts[BASELINE_SIDE] != design->counts[OTHER_SIDE] || !one_host)
        return 0;
    return (design->counts[OTHER_SIDE] - 1) * measurement->part_count;
}

/* The mean correlation between the errors of two tests. */
static double correlation(struct measurement *const *tests, size_t count, enum estimate_kind kind)
{
    KT_SCOPED_MEMORY struct measurement_term *terms = kt_allocate(count, sizeof(*terms));
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (tests[i]->estimates[kind].variance > 0)
            terms[used++] =
                (struct measurement_term){.measurement = tests[i],
                                          .kind = kind,
                                          .weight = 1 / sqrt(tests[i]->estimates[kind].variance)};
    double n = (double)used, variance = effect_sum(terms, used).variance;
    return used > 1 ? fmin(fmax((variance - n) / (n * (n - 1)), 0), 1) : 1;
}

static void moderate(struct measurement *const *tests, size_t count, size_t freedom)
{
    KT_SCOPED_MEMORY struct stats_estimate *estimates = kt_allocate(count, sizeof(*estimates));
    KT_SCOPED_MEMORY double *scales = kt_allocate(count, sizeof(*scales));
    for (enum estimate_kind kind = 0; kind < ESTIMATE_KINDS; kind++) {
        for (size_t i = 0; i < count; i++) {
            estimates[i] = tests[i]->estimates[kind];
            scales[i] = tests[i]->run_variance[kind];
        }
        bool moderated = stats_moderate(estimates, scales, count, (double)freedom,
                                        correlation(tests, count, kind));
        for (size_t i = 0; i < count; i++) {
            tests[i]->estimates[kind] = estimates[i];
            tests[i]->design.moderated |= moderated;
        }
    }
}

void effect_share_evidence(const struct comparison_test *tests, size_t count)
{
    struct stats_outliers usual = {0};
    for (size_t i = 0; i < count; i++)
        for (int kind = 0; kind < STATS_OUTLIER_KINDS; kind++) {
            const struct stats_outliers *own = &tests[i].measurement->outliers;
            usual.down[kind] += fmin(own->down[kind], MOST_OUTLIERS_COUNTED) / (double)count;
            usual.up[kind] += fmin(own->up[kind], MOST_OUTLIERS_COUNTED) / (double)count;
        }
    KT_SCOPED_MEMORY struct measurement **alike = kt_allocate(count, sizeof(struct measurement *));
    for (size_t freedom = 1; freedom <= MOST_FREEDOM_TO_MODERATE; freedom++) {
        size_t alike_count = 0;
        for (size_t i = 0; i < count; i++) {
            tests[i].measurement->usual = usual;
            if (pooled_freedom(tests[i].measurement) == freedom)
                alike[alike_count++] = tests[i].measurement;
        }
        if (alike_count >= TESTS_TO_MODERATE)
            moderate(alike, alike_count, freedom);
    }
}

struct comparison_ratio comparison_ratio_of(struct stats_finding log_speedup)
{
    struct stats_interval interval = stats_finding_interval(&log_speedup);
    return (struct comparison_ratio){
        .speedup = exp(log_speedup.value), .low = exp(interval.low), .high = exp(interval.high)};
}

/* A busy host slows all tests at once, and the noisy ones most: they are taken to move together by
 * their deviation from round to round. This is the covariances alone, since each test's own
 * allowance is in its series. */
static struct stats_estimate joint_drift(const struct measurement *const *measurements,
                                         size_t count)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double deviation = sqrt(measurements[i]->round_variance) / (double)count;
        sum += deviation;
        squares += deviation * deviation;
    }
    return (struct stats_estimate){.variance = sum * sum - squares, .freedom = INFINITY};
}

/* What to take of each test for a mean. A gap is the total less the robust estimate, of the tests
 * that report the robust one. */
enum mean_kind { MEAN_ROBUST, MEAN_TOTAL, MEAN_REPORTED, MEAN_GAP };

static struct stats_estimate mean_of(const struct measurement *const *measurements, size_t count,
                                     enum mean_kind kind)
{
    KT_SCOPED_MEMORY struct measurement_term *terms = kt_allocate(2 * count, sizeof(*terms));
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        struct measurement_term term = {.measurement = measurements[i],
                                        .kind = effect_kind(measurements[i]),
                                        .weight = 1 / (double)count};
        if (kind == MEAN_GAP && term.kind == ESTIMATE_TOTAL)
            continue;
        if (kind == MEAN_GAP)
            terms[used++] = (struct measurement_term){
                .measurement = term.measurement, .kind = ESTIMATE_ROBUST, .weight = -term.weight};
        if (kind != MEAN_REPORTED)
            term.kind = kind == MEAN_ROBUST ? ESTIMATE_ROBUST : ESTIMATE_TOTAL;
        terms[used++] = term;
    }
    struct stats_estimate mean = effect_sum(terms, used), drift = joint_drift(measurements, count);
    return kind != MEAN_GAP && drift.variance > 0 ? stats_sum(mean, drift) : mean;
}

static struct comparison_design weakest_design(const struct measurement *const *measurements,
                                               size_t count)
{
    struct comparison_design weakest = measurements[0]->design;
    bool widened = weakest.widened;
    size_t host_count = weakest.host_count;
    for (size_t i = 1; i < count; i++) {
        const struct comparison_design *next = &measurements[i]->design;
        if (next->replicate < weakest.replicate ||
            (next->replicate == weakest.replicate &&
             next->counts[0] + next->counts[1] < weakest.counts[0] + weakest.counts[1]))
            weakest = *next;
        widened |= next->widened;
        host_count = next->host_count > host_count ? next->host_count : host_count;
    }
    weakest.widened = widened;
    weakest.host_count = host_count;
    weakest.moderated &= count == 1;
    return weakest;
}

struct comparison_effect effect_of(const struct measurement *const *measurements, size_t count)
{
    struct stats_estimate robust = {.value = NAN, .variance = NAN}, total = robust,
                          reported = robust;
    struct stats_outliers outliers = {0}, usual = {0};
    struct comparison_effect effect = {0};
    if (count == 1) {
        reported = robust = measurements[0]->estimates[ESTIMATE_ROBUST];
        total = measurements[0]->estimates[ESTIMATE_TOTAL];
        effect.choice = measurements[0]->choice;
        usual = measurements[0]->usual;
    } else if (count) {
        robust = mean_of(measurements, count, MEAN_ROBUST);
        total = mean_of(measurements, count, MEAN_TOTAL);
        reported = mean_of(measurements, count, MEAN_REPORTED);
        /* Stalls too rare to show in any one test can still show in all of them together. */
        effect.choice = stats_choose(mean_of(measurements, count, MEAN_GAP));
        if (reported.value == total.value && reported.value != robust.value)
            effect.choice = STATS_TOTAL;
    }
    for (size_t i = 0; i < count; i++)
        stats_outliers_add(&outliers, measurements[i]->outliers, 1);
    effect.finding = stats_reconcile(&effect.choice, reported, total, outliers, usual);
    effect.ratio = comparison_ratio_of(effect.finding);
    effect.robust = comparison_ratio_of(stats_finding(robust));
    effect.total = comparison_ratio_of(stats_finding(total));
    effect.p_value = effect.corrected_p_value = stats_finding_p(&effect.finding);
    if (count)
        effect.design = weakest_design(measurements, count);
    return effect;
}

static void size_fresh_experiment(struct comparison_effect *effect, double margin, double alpha)
{
    const struct comparison_design *design = &effect->design;
    double variance = fmax(effect->finding.lower.variance, effect->finding.upper.variance);
    effect->needed.replicate = design->replicate;
    if (design->paired) {
        variance *= (double)design->counts[OTHER_SIDE];
    } else if (design->widened) {
        /* More rounds leave the allowance as it is: only more runs measure the drift. */
        variance *= (double)design->host_count / 2;
        effect->needed.replicate = COMPARISON_RUN;
    } else {
        variance /=
            1 / (double)design->counts[BASELINE_SIDE] + 1 / (double)design->counts[OTHER_SIDE];
    }
    bool small = fabs(effect->ratio.speedup - 1) < margin;
    effect->needed.change = small ? margin : fabs(effect->ratio.speedup - 1);
    effect->needed.count = stats_replicates_needed(
        sqrt(variance), small ? log1p(margin) : effect->finding.value, design->paired, alpha);
}

void effect_judge(struct effects *effects, double margin)
{
    KT_SCOPED_MEMORY double *p_values = kt_allocate(effects->count, sizeof(*p_values));
    size_t tested = 0;
    for (size_t i = 0; i < effects->count; i++) {
        p_values[i] = effects->items[i]->p_value;
        tested += isnan(p_values[i]) ? 0 : 1;
    }
    stats_holm(p_values, effects->count);
    for (size_t i = 0; i < effects->count; i++) {
        struct comparison_effect *effect = effects->items[i];
        effect->corrected_p_value = p_values[i];
        effect->verdict =
            stats_verdict(stats_finding_interval(&effect->finding), p_values[i], margin);
        if (effect->verdict == STATS_INCONCLUSIVE)
            size_fresh_experiment(effect, margin, STATS_ALPHA / (double)tested);
    }
    free(effects->items);
}
