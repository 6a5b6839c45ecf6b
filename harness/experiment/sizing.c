/* How each test is measured, and for how long. Nothing here looks at the effect seen so far. */
#include "parts.h"

#define USUAL_SLICE_NS (5 * KT_MILLISECOND)
/* Processes differ by their memory layout, so a large budget buys more pairs, not longer ones. */
#define LONGEST_USUAL_PAIR_NS (400 * KT_MILLISECOND)
enum { USUAL_PAIRS = 10, MOST_USUAL_PAIRS = 100 };

static uint64_t within(uint64_t value, uint64_t lowest, uint64_t highest)
{
    return value < lowest ? lowest : value > highest ? highest : value;
}

static void choose_method(struct experiment *experiment, size_t index)
{
    const struct experiment_design *design = experiment->design;
    const struct kt_json *spec = experiment->sides->jobs[index].test->spec;
    struct experiment_test *test = &experiment->tests[index];
    bool fixed = kt_json_boolean(spec, "fixed_work", false);
    unsigned steps = (unsigned)kt_json_number(spec, "steps", 0);
    bool defers = !steps && kt_json_boolean(spec, "whole_runs", false);
    for (size_t side = 0; side < experiment->side_count; side++) {
        const struct changes *changes = &experiment->sides[side].changes;
        defers |= changes->wrappers.count || changes->hooks.count || changes->directory;
    }
    test->sliced = experiment->side_count > 1 && !design->whole_runs && (!fixed || steps) &&
                   (design->slice_ns || !defers);
    test->steps = test->sliced ? steps : 0;
    test->slice_ns =
        within(design->slice_ns ? design->slice_ns : USUAL_SLICE_NS,
               (uint64_t)(kt_json_number(spec, "shortest_slice", 0) * 1e9), UINT64_MAX);
    test->first_side = kt_random_below(&experiment->random, experiment->side_count);
    for (size_t side = 0; side < experiment->side_count; side++)
        experiment->runs[side].tests[index].sliced = test->sliced;
}

void sizing_begin(struct experiment *experiment, size_t index)
{
    const struct experiment_design *design = experiment->design;
    struct experiment_test *test = &experiment->tests[index];
    choose_method(experiment, index);
    test->planned_rounds = (unsigned)design->rounds;
    if (!design->budget_ns) {
        const struct kt_json *own_time = job_option(&experiment->sides->jobs[index], "time");
        test->side_ns = (uint64_t)(kt_json_number(own_time, NULL, 0) * 1e9);
        return;
    }
    uint64_t usual =
        within(design->budget_ns / LONGEST_USUAL_PAIR_NS, USUAL_PAIRS, MOST_USUAL_PAIRS);
    uint64_t affordable = design->budget_ns / (test->slice_ns * (test->sliced ? 4 : 2));
    /* An even number, so that each side goes first as often as the other. */
    if (!design->rounds)
        test->planned_rounds = (unsigned)within(affordable, EXPERIMENT_FEWEST_PAIRS, usual) / 2 * 2;
    test->side_ns =
        within(design->budget_ns / 2 / test->planned_rounds, test->slice_ns, UINT64_MAX);
}

/* Only running fixed work shows how many rounds of it the budget pays for. */
void sizing_after_round(struct experiment *experiment, size_t index)
{
    struct experiment_test *test = &experiment->tests[index];
    double budget_seconds =
        (double)experiment->design->budget_ns / 2e9 * (double)experiment->side_count;
    if (!experiment->design->rounds && test->rounds >= EXPERIMENT_FEWEST_PAIRS &&
        test->rounds % 2 == 0 && test->measured_seconds >= budget_seconds)
        test->planned_rounds = test->rounds;
}
