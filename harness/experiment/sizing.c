/* How each test is measured, and for how long. Nothing here looks at the effect seen so far. */
#include "parts.h"

#define USUAL_SLICE_NS (5 * KT_MILLISECOND)
/* Processes differ by their memory layout, so a large budget buys more pairs, not longer ones. */
#define LONGEST_USUAL_PAIR_NS (400 * KT_MILLISECOND)
/* A slice this many times a switch of guests keeps most of the time for measuring. */
enum { SWITCHES_IN_A_SLICE = 2, USUAL_PAIRS_OF_A_BOOT = 6 };
#define LONGEST_GUEST_SLICE_NS (50 * KT_MILLISECOND)
enum { USUAL_PAIRS = 10, MOST_USUAL_PAIRS = 100, MOST_COMMAND_SLICES = 20000 };

/* With `precision`: the pilot, and the bounds of a side's time in a round. */
enum { PILOT_ROUNDS = 8, FEWEST_SLICES = 6 };
#define SLOW_ROUND_SECONDS 0.3

static uint64_t within(uint64_t value, uint64_t lowest, uint64_t highest)
{
    return value < lowest ? lowest : value > highest ? highest : value;
}

static uint64_t choose_slice_ns(const struct experiment *experiment, const struct job *job)
{
    const struct experiment_design *design = experiment->design;
    uint64_t own_ns = (uint64_t)(kt_json_number(job->test->spec, "shortest_slice", 0) * 1e9);
    if (design->slice_ns)
        return within(design->slice_ns, own_ns, UINT64_MAX);
    /* A command's slice ends with an execution, so this makes it a single one where it can. */
    if (job->test->is_command)
        return design->budget_ns / MOST_COMMAND_SLICES;
    /* A test's own figure does not speak for a foreign server, or for a queue of paced requests. */
    bool knows = own_ns && !job->server && kt_json_number(job->values, "rate", 0) == 0;
    uint64_t switches_ns =
        within(SWITCHES_IN_A_SLICE * experiment->switch_ns, 0, LONGEST_GUEST_SLICE_NS);
    return within(within(own_ns, switches_ns, UINT64_MAX), knows ? 0 : USUAL_SLICE_NS, UINT64_MAX);
}

static void choose_method(struct experiment *experiment, struct experiment_test *test)
{
    const struct experiment_design *design = experiment->design;
    const struct job *job = test->job;
    const struct kt_json *spec = job->test->spec;
    bool fixed = kt_json_boolean(spec, "fixed_work", false);
    unsigned steps = (unsigned)kt_json_number(spec, "steps", 0);
    bool defers = !steps && kt_json_boolean(spec, "whole_runs", false);
    for (size_t side = 0; side < experiment->side_count; side++) {
        const struct changes *changes = &experiment->sides[side].changes;
        defers |= changes->wrappers.count && !job->server;
        /* A setting may take a while to act, or start work in the background. */
        bool tunes = changes->sysctls.count && !experiment->in_guests;
        defers |= (tunes || changes->hooks.count || changes->directory) && !job->test->is_command;
    }
    test->sliced = experiment->side_count > 1 && !design->whole_runs && (!fixed || steps) &&
                   (design->slice_ns || !defers);
    test->steps = test->sliced ? steps : 0;
    test->slice_ns = choose_slice_ns(experiment, job);
    test->first_side = kt_random_below(&experiment->random, experiment->side_count);
    for (size_t side = 0; side < experiment->side_count; side++)
        experiment->runs[side].tests[test->index].sliced = test->sliced;
}

static unsigned usual_rounds(const struct experiment *experiment,
                             const struct experiment_test *test, uint64_t shortest_ns,
                             uint64_t budget_ns)
{
    uint64_t affordable = budget_ns / (shortest_ns * (test->sliced ? 4 : 2));
    if (experiment->in_guests)
        return (unsigned)within(affordable, 1, USUAL_PAIRS_OF_A_BOOT);
    uint64_t usual = within(budget_ns / LONGEST_USUAL_PAIR_NS, USUAL_PAIRS, MOST_USUAL_PAIRS);
    /* A pair of commands needs no warm-up, and so costs little. */
    if (test->is_command && !test->job->server)
        usual *= 2;
    /* An even number, so that each side goes first as often as the other. */
    return (unsigned)within(affordable, EXPERIMENT_FEWEST_PAIRS, usual) / 2 * 2;
}

void sizing_begin(struct experiment *experiment, struct experiment_test *test)
{
    const struct experiment_design *design = experiment->design;
    uint64_t boots = experiment->in_guests ? design->boots : 1,
             budget_ns = design->budget_ns / boots;
    choose_method(experiment, test);
    test->rounds_of_a_boot = (unsigned)((design->rounds + boots - 1) / boots);
    if (design->precision > 0 && !experiment->in_guests) {
        test->rounds_of_a_boot = PILOT_ROUNDS;
        test->side_ns = within(FEWEST_SLICES * USUAL_SLICE_NS, 2 * test->slice_ns, UINT64_MAX);
    } else if (budget_ns) {
        uint64_t shortest_ns = within(test->slice_ns, KT_MILLISECOND, UINT64_MAX);
        if (!design->rounds)
            test->rounds_of_a_boot = usual_rounds(experiment, test, shortest_ns, budget_ns);
        test->side_ns = within(budget_ns / 2 / test->rounds_of_a_boot, shortest_ns, UINT64_MAX);
    } else {
        test->side_ns = (uint64_t)(kt_json_number(test->job->values, "time", 0) * 1e9);
    }
    test->planned_rounds = test->rounds_of_a_boot;
    test->last_boot = experiment->planned_boots;
}

void sizing_begin_boot(struct experiment *experiment)
{
    for (size_t i = 0; i < experiment->test_count; i++) {
        struct experiment_test *test = &experiment->tests[i];
        test->planned_rounds =
            test->rounds + (experiment->boot <= test->last_boot ? test->rounds_of_a_boot : 0);
        test->measured_seconds = 0;
    }
}

/* Processes differ more than slices do, so rounds are short. But one that measures for less time
 * than its processes take to start and end wastes most of its cost. */
static void fit_round_to_overhead(struct experiment *experiment, struct experiment_test *test)
{
    double overhead = (test->wall_seconds - test->measured_seconds) / test->rounds /
                      (double)experiment->side_count;
    /* Once: after the second round, or on resuming. */
    if (test->rounds >= 2 && !test->fitted) {
        test->fitted = true;
        test->side_ns =
            within((uint64_t)(fmin(fmax(overhead, 0), 0.2) * 1e9), test->side_ns, UINT64_MAX);
    }
    if (test->rounds == EXPERIMENT_FEWEST_PAIRS &&
        test->wall_seconds / test->rounds > SLOW_ROUND_SECONDS)
        test->planned_rounds = test->rounds;
}

/* Only running fixed work shows how many rounds of it the budget pays for. */
void sizing_after_round(struct experiment *experiment, struct experiment_test *test)
{
    const struct experiment_design *design = experiment->design;
    double budget_seconds = (double)design->budget_ns / 2e9 * (double)experiment->side_count;
    bool is_spent =
        !design->rounds && test->measured_seconds >=
                               budget_seconds / (experiment->in_guests ? (double)design->boots : 1);
    if (design->precision > 0 && !experiment->in_guests) {
        fit_round_to_overhead(experiment, test);
    } else if (is_spent && experiment->in_guests) {
        test->rounds_of_a_boot -= test->planned_rounds - test->rounds;
        test->planned_rounds = test->rounds;
    } else if (is_spent && test->rounds >= EXPERIMENT_FEWEST_PAIRS && test->rounds % 2 == 0) {
        test->planned_rounds = test->rounds;
    }
    /* Two rounds of single executions are ABBA or BAAB, by chance. */
    if (test->is_command && experiment->side_count == 2 && test->rounds % 2 == 0)
        test->first_side = kt_random_below(&experiment->random, 2);
}
