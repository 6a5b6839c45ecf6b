/* One round: the sides take turns, in whole runs or in slices. */
#include "parts.h"

#include "harness/base/profile.h"
#include <stdlib.h>

/* Differs between tests and between rounds, and not with the choice of the other tests. */
static uint64_t seed_of(const struct round *round)
{
    uint64_t mixed = kt_mix(round->experiment->design->seed) + round->number;
    for (const char *at = round->test->id; *at; at++)
        mixed = kt_mix(mixed) + (unsigned char)*at;
    return (uint32_t)kt_mix(mixed);
}

/* How long the watchdog waits for one step of a trial. */
static uint64_t timeout_ns(const struct round *round)
{
    static const double set_up_seconds[] = {[KT_QUICK] = 30, [KT_STANDARD] = 60, [KT_FULL] = 3600};
    const struct experiment *experiment = round->experiment;
    const struct experiment_test *test = round->test;
    if (experiment->design->timeout_ns)
        return experiment->design->timeout_ns;
    /* Until a command has run, nothing says how long it should take. */
    if (test->is_command)
        return (uint64_t)((test->rounds ? 10 + 10 * test->wall_seconds / test->rounds : 3600) *
                          1e9);
    bool slow = experiment->runs->emulated;
    double seconds = (double)round->side_ns / 1e9;
    for (size_t side = 0; side < experiment->side_count; side++) {
        const struct job *job = &experiment->sides[side].jobs[test->index];
        slow |= job->resized;
        seconds += kt_json_number(job->values, "warmup", 0);
    }
    double set_up = set_up_seconds[experiment->design->profile] * (slow ? 10 : 1);
    return (uint64_t)((set_up + 3 * seconds) * 1e9);
}

static struct trial_plan plan_of(const struct round *round)
{
    const struct experiment_design *design = round->experiment->design;
    const struct experiment_test *test = round->test;
    uint64_t usual_listen_ns = (round->experiment->runs->emulated ? 300 : 30) * KT_SECOND;
    uint64_t listen_ns = design->timeout_ns ? design->timeout_ns : usual_listen_ns;
    /* What an execution leaves warm is in the machine, or in the server. */
    bool stays_warm = test->is_command && !test->job->server;
    return (struct trial_plan){.seed = seed_of(round),
                               .time_ns = design->budget_ns ? round->side_ns : 0,
                               .timeout_ns = timeout_ns(round),
                               .listen_ns = listen_ns,
                               .sliced = test->sliced,
                               .sampled = round->sampled,
                               .already_warm = stays_warm && test->measured_seconds > 0};
}

/* What a hook sets holds for the whole machine, so it runs whenever the turn passes to its side. */
static int take_turn(struct round *round, size_t index, struct kt_error *error)
{
    const struct experiment_side *side = &round->experiment->sides[index];
    if (round->turn == index)
        return 0;
    if (round->sampled && sampling_pass_turn(round, index, error) < 0)
        return -1;
    round->turn = index;
    int result = tuning_take_turn(round, error);
    for (size_t i = 0; result == 0 && i < side->changes.hooks.count; i++) {
        KT_SCOPED(kt_strings_free) struct kt_strings arguments = {0};
        kt_strings_split(&arguments, "/bin/sh -c", " ");
        kt_strings_add(&arguments, side->changes.hooks.items[i]);
        if (side->machine->calls->run(side->machine, &arguments, timeout_ns(round), error) < 0)
            result = side->machine->lost ? -1 : kt_fail(error, "the hook %s", error->message);
    }
    return result;
}

/* A slice of each side, forwards or backwards through the order. */
static int run_slice_each(struct round *round, const size_t *order, bool backwards,
                          struct kt_error *error)
{
    size_t count = round->experiment->side_count;
    bool has_ratios = !round->test->steps;
    for (size_t i = 0; i < count; i++) {
        size_t side = order[backwards ? count - 1 - i : i];
        struct trial *trial = &round->trials[side];
        if (take_turn(round, side, error) < 0 || trial_slice(trial, round->slice_ns, error) < 0)
            return -1;
        has_ratios &= trial->last_value > 0;
    }
    /* A slice without a completed operation has no ratio, and steps differ in weight. Their time
     * stays in the total. */
    for (struct trial *trial = round->trials; has_ratios && trial < round->trials + count; trial++)
        *KT_APPEND(trial->slices, trial->slice_count) = trial->last_value;
    return 0;
}

static bool has_had_its_time(const struct round *round, unsigned slices)
{
    const struct experiment_test *test = round->test;
    double seconds = 0;
    for (size_t side = 0; side < round->experiment->side_count; side++)
        seconds += round->trials[side].measured_seconds / (double)round->experiment->side_count;
    /* A lone execution has its mirror image in the next round. */
    bool balanced = slices % 2 == 0 || (slices == 1 && test->is_command);
    return test->steps ? slices >= test->steps
                       : slices && balanced && seconds >= (double)round->side_ns / 1e9;
}

/* Blocks of a random order and its mirror image, such as ABBA or BAAB: a steady drift falls equally
 * on all sides, and chance keeps the order from locking on to anything periodic. */
static int run_slices(struct round *round, size_t *order, struct kt_error *error)
{
    size_t count = round->experiment->side_count;
    for (unsigned slices = 0; !has_had_its_time(round, slices); slices++) {
        if (slices % 2 == 0 && (slices || !round->test->is_command))
            kt_random_shuffle(&round->experiment->random, order, count, sizeof *order);
        if (run_slice_each(round, order, slices % 2, error) < 0)
            return -1;
    }
    for (size_t i = 0; i < count; i++)
        if (take_turn(round, order[i], error) < 0 ||
            trial_finish(&round->trials[order[i]], error) < 0)
            return -1;
    return 0;
}

int round_run(struct round *round, struct kt_error *error)
{
    const struct experiment *experiment = round->experiment;
    size_t count = experiment->side_count;
    KT_SCOPED_MEMORY size_t *order = kt_allocate(count, sizeof *order);
    struct trial_plan plan = plan_of(round);
    int result = 0;
    round->trials = kt_allocate(count, sizeof *round->trials);
    round->turn = count;
    for (size_t i = 0; result == 0 && i < count; i++) {
        order[i] = schedule_place(count, round->test->first_side, round->number, i);
        const struct experiment_side *side = &experiment->sides[order[i]];
        struct trial *trial = &round->trials[order[i]];
        if (take_turn(round, order[i], error) < 0 ||
            trial_start(trial, side->machine, &side->jobs[round->test->index], &plan, error) < 0 ||
            (!plan.sliced && trial_finish(trial, error) < 0))
            result = -1;
    }
    if (result == 0 && plan.sliced)
        result = run_slices(round, order, error);
    return tuning_restore(experiment, error) < 0 ? -1 : result;
}

void round_free(struct round *round)
{
    for (size_t side = 0; side < round->experiment->side_count; side++)
        trial_free(&round->trials[side]);
    free(round->trials);
}
