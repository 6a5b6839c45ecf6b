/* Warnings about how the runs were made. */
#include "harness/compare/contest.h"
#include "harness/compare/wording.h"
#include "harness/stats/robust.h"

#include <math.h>
#include <stdlib.h>

/* From round to round. Machines this restless also shift for minutes at a time. */
static const double restless_deviation = 0.04;

static void check_hosts(struct contest *contest)
{
    struct kt_strings *warnings = &contest->result->warnings;
    const struct pool_side *const *sides = contest->sides;
    if (!contest->shared_hosts && sides[BASELINE_SIDE]->runs[0].host &&
        sides[LABEL_SIDE]->runs[0].host)
        kt_strings_add(warnings, "No host ran both labels, so any difference between the machines "
                                 "is counted as part of the change.");
    for (int side = 0; side < SIDE_COUNT; side++) {
        size_t unused = 0;
        for (size_t i = 0; i < sides[side]->run_count; i++)
            unused += !contest_uses(contest, &sides[side]->runs[i]);
        if (unused)
            kt_strings_printf(warnings,
                              "Left out %zu %s of %s from hosts that did not run %s, so that "
                              "hardware does not pass as an effect.",
                              unused, wording_replicate(COMPARISON_RUN, unused), sides[side]->label,
                              sides[!side]->label);
    }
}

static void check_boots(struct contest *contest)
{
    const struct comparison_label *result = contest->result;
    const struct pool_run *baseline = contest->sides[BASELINE_SIDE]->runs;
    const struct pool_side *label = contest->sides[LABEL_SIDE];
    if (result->test_count == 0 || result->host_count != 1)
        return;
    enum comparison_replicate replicate = result->tests[0].effect.replicate;
    if (replicate != COMPARISON_PROCESS && replicate != COMPARISON_RUN)
        return;
    while (!contest_uses(contest, baseline))
        baseline++;
    for (size_t i = 0; i < label->run_count; i++)
        if (contest_uses(contest, &label->runs[i]) &&
            (!baseline->boot || !label->runs[i].boot || label->runs[i].boot == baseline->boot))
            return;
    kt_strings_add(&contest->result->warnings,
                   "The sides ran in different boots, and one of them in a single boot, so nothing "
                   "measures how much boots differ by chance. `ktoll boots plan` repeats them.");
}

static void check_runs(struct contest *contest)
{
    struct comparison_label *result = contest->result;
    for (int side = 0; side < SIDE_COUNT; side++) {
        size_t unfinished = 0;
        for (size_t i = 0; i < contest->sides[side]->run_count; i++) {
            const struct result_run *run = contest->sides[side]->runs[i].run;
            if (!contest_uses(contest, &contest->sides[side]->runs[i]))
                continue;
            result->emulated |= run->emulated;
            result->exploratory |= run->exploratory;
            unfinished += !run->complete && result_is_native(run);
            result_gather_warnings(&result->noise, run);
        }
        if (unfinished)
            kt_strings_printf(&result->warnings,
                              "%s has %zu unfinished %s; only the finished rounds count.",
                              contest->sides[side]->label, unfinished,
                              wording_replicate(COMPARISON_RUN, unfinished));
    }
}

static void check_scatter(struct contest *contest)
{
    struct comparison_label *result = contest->result;
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < result->test_count; i++)
        if (result->tests[i].effect.finding.lower.variance == 0 && !count++)
            first = result->tests[i].test->id;
    if (count)
        kt_strings_printf(&result->warnings,
                          "The samples of %s%s do not vary at all, so the interval has no width. "
                          "Were they rounded or repeated?",
                          first, count > 1 ? " and others" : "");
}

static void check_restlessness(struct contest *contest)
{
    double *deviations = NULL;
    size_t count = 0;
    for (size_t i = 0; i < contest->measurement_count; i++)
        if (contest->measurements[i].drift_together > 0)
            *KT_APPEND(deviations, count) =
                sqrt(contest->measurements[i].drift_together) / contest->rules.drift.together;
    double typical = stats_median(deviations, count);
    if (typical > restless_deviation)
        kt_strings_printf(
            &contest->result->warnings,
            "Scores vary by about %.0f%% from round to round. On so noisy a machine a "
            "whole run can drift by more than the allowance: alternate several runs "
            "of each side, or use `ktoll ab`.",
            100 * typical);
    free(deviations);
}

void contest_add_cautions(struct contest *contest)
{
    check_hosts(contest);
    check_boots(contest);
    check_runs(contest);
    check_scatter(contest);
    check_restlessness(contest);
}
