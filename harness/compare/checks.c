/* Warnings about how the runs were made. */
#include "harness/compare/analysis.h"

#include <math.h>

/* From round to round. Machines this noisy also shift for minutes at a time. */
static const double noisy_deviation = 0.04;

static void check_side(struct analysis *analysis, int side)
{
    struct comparison_side *result = analysis->result;
    const struct side_runs *own = result->runs[side];
    size_t unused = 0, unfinished = 0, unpaired = 0;
    for (size_t i = 0; i < own->run_count; i++) {
        const struct result_run *run = own->runs[i].run;
        if (!analysis_uses(analysis, &own->runs[i])) {
            unused++;
            continue;
        }
        result->emulated |= run->emulated;
        result->exploratory |= run->exploratory;
        unfinished += !run->complete && result_is_native(run);
        kt_warnings_add_all(&result->run_warnings, &run->warnings);
    }
    for (size_t i = 0; i < result->test_count; i++)
        if (result->tests[i].measurement->unpaired_runs[side] > unpaired)
            unpaired = result->tests[i].measurement->unpaired_runs[side];
    const char *other = result->runs[!side]->label;
    if (unused)
        COMPARISON_WARN(&result->warnings, WARNING_RUNS_OF_OTHER_HOSTS, .count = unused,
                        .label = own->label, .other_label = other);
    if (unpaired)
        COMPARISON_WARN(&result->warnings, WARNING_UNPAIRED_RUNS, .count = unpaired,
                        .label = own->label, .other_label = other);
    if (unfinished)
        COMPARISON_WARN(&result->warnings, WARNING_UNFINISHED_RUNS, .count = unfinished,
                        .label = own->label);
}

/* Whether the sides ran in different boots, and too few of them to be the replicate. */
static bool has_single_boot(const struct analysis *analysis)
{
    const struct comparison_side *result = analysis->result;
    const struct side_runs *baseline = result->runs[BASELINE_SIDE],
                           *other = result->runs[OTHER_SIDE];
    if (result->test_count == 0 || result->host_count != 1)
        return false;
    const struct comparison_design *design = &result->tests[0].effect.design;
    if (design->paired ||
        (design->replicate != COMPARISON_PROCESS && design->replicate != COMPARISON_RUN))
        return false;
    size_t boots[BOTH_SIDES] = {0};
    bool several[BOTH_SIDES] = {0};
    for (int side = 0; side < BOTH_SIDES; side++)
        for (const struct side_run *run = result->runs[side]->runs;
             run < result->runs[side]->runs + result->runs[side]->run_count; run++) {
            if (!analysis_uses(analysis, run))
                continue;
            if (!run->boot || run->boot == boots[!side])
                return false;
            several[side] |= boots[side] && boots[side] != run->boot;
            boots[side] = run->boot;
        }
    /* Many runs in several boots predict a single run, boots and all. */
    return design->replicate == COMPARISON_PROCESS ||
           (baseline->run_count > 1 && other->run_count > 1) || !(several[0] || several[1]);
}

static void check_measurements(struct comparison_side *result)
{
    struct comparison_warning flat = {.kind = WARNING_NO_SCATTER},
                              rates = {.kind = WARNING_TOTAL_RATE};
    KT_SCOPED_MEMORY double *deviations = NULL;
    size_t count = 0;
    bool boots_unmeasured = false;
    for (size_t i = 0; i < result->test_count; i++) {
        const struct comparison_test *row = &result->tests[i];
        const struct measurement *measurement = row->measurement;
        if (measurement->estimates[ESTIMATE_TOTAL].variance == 0 && !flat.count++)
            flat.test = row->test->id;
        rates.count += row->metric != result_find_metric(row->test, row->metric->name);
        boots_unmeasured |= measurement->boots_unmeasured;
        /* Averaging hosts makes none of them calmer. */
        if (measurement->round_variance > 0)
            *KT_APPEND(deviations, count) =
                sqrt(measurement->round_variance * (double)measurement->design.host_count);
    }
    if (boots_unmeasured)
        COMPARISON_WARN(&result->warnings, WARNING_SINGLE_PAIR_OF_BOOTS);
    if (flat.count)
        comparison_warn(&result->warnings, flat);
    if (rates.count)
        comparison_warn(&result->warnings, rates);
    if (stats_median(deviations, count) > noisy_deviation)
        COMPARISON_WARN(&result->warnings, WARNING_NOISY_ROUNDS,
                        .figure = stats_median(deviations, count));
}

void check_runs(struct analysis *analysis)
{
    struct comparison_side *result = analysis->result;
    if (!result->host_count && result->runs[BASELINE_SIDE]->runs->host &&
        result->runs[OTHER_SIDE]->runs->host)
        COMPARISON_WARN(&result->warnings, WARNING_NO_SHARED_HOST);
    for (int side = 0; side < BOTH_SIDES; side++)
        check_side(analysis, side);
    if (has_single_boot(analysis))
        COMPARISON_WARN(&result->warnings, WARNING_SINGLE_BOOT);
    check_measurements(result);
}
