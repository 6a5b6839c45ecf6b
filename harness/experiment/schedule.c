/* The one schedule: pass after pass over the tests, in a new order each time and with fresh
 * processes for each round, so that drift spreads evenly. */
#include "parts.h"

#include "harness/process/signals.h"
#include <stdlib.h>

static bool is_due(const struct experiment_test *test)
{
    return !test->ended && test->rounds < test->planned_rounds;
}

static bool any_due(const struct experiment *experiment)
{
    for (size_t i = 0; i < experiment->test_count; i++)
        if (is_due(&experiment->tests[i]))
            return true;
    return false;
}

static void tell(const struct experiment *experiment, const char *text)
{
    if (experiment->observer.message && text && *text)
        experiment->observer.message(experiment->observer.context, text);
}

static void end_in_failure(const struct round *round, const struct kt_error *error)
{
    struct experiment *experiment = round->experiment;
    char *cause = privacy_text(&experiment->privacy, error->message);
    char *reason = experiment->side_count > 1
                       ? kt_format("side %s: %s", experiment->runs[round->turn].label, cause)
                   : round->number > 1 ? kt_format("in round %u: %s", round->number, cause)
                                       : kt_copy(cause);
    char *line = kt_format("%s %s: %s", experiment->tests[round->test].id,
                           kt_status_name(error->status), reason);
    runs_end_test(experiment, round->test,
                  error->status == KT_SKIPPED ? RESULT_SKIPPED : RESULT_FAILED, reason);
    tell(experiment, line);
    free(line);
    free(reason);
    free(cause);
}

static void keep(const struct round *round, double wall_seconds)
{
    struct experiment *experiment = round->experiment;
    struct experiment_test *test = &experiment->tests[round->test];
    runs_add_round(round, wall_seconds);
    test->wall_seconds += wall_seconds;
    for (size_t side = 0; side < experiment->side_count; side++) {
        test->measured_seconds += round->trials[side].measured_seconds;
        /* What a wrapper such as `perf stat` says is the reason for using it. */
        if (experiment->sides[side].changes.wrappers.count)
            tell(experiment, round->trials[side].messages);
    }
    if (++test->rounds == 1)
        difference_judge_test(experiment, round->test);
    sizing_after_round(experiment, round->test);
}

/* A round that Ctrl-Z fell into is not kept, and so stays due. */
static void run_round(struct experiment *experiment, size_t index)
{
    struct round round = {
        .experiment = experiment, .test = index, .number = experiment->tests[index].rounds + 1};
    struct kt_error error = {0};
    if (experiment->observer.round_begins)
        experiment->observer.round_begins(experiment->observer.context, index);
    unsigned suspensions = signals_suspensions();
    uint64_t start_ns = kt_now_ns();
    int result = round_run(&round, &error);
    if (result == 0)
        result = sampling_repeat_round(&round, (double)(kt_now_ns() - start_ns) / 1e9, &error);
    if (suspensions == signals_suspensions() && result == 0)
        keep(&round, (double)(kt_now_ns() - start_ns) / 1e9);
    else if (suspensions == signals_suspensions() && !signals_interruption())
        end_in_failure(&round, &error);
    round_free(&round);
}

static void run_pass(struct experiment *experiment)
{
    size_t count = experiment->test_count, *order = kt_allocate(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    kt_random_shuffle(&experiment->random, order, count, sizeof *order);
    for (size_t i = 0; i < count && !signals_interruption(); i++)
        if (is_due(&experiment->tests[order[i]]))
            run_round(experiment, order[i]);
    free(order);
}

int experiment_run(struct experiment *experiment, struct kt_error *error)
{
    (void)error;
    while (any_due(experiment) && !signals_interruption()) {
        run_pass(experiment);
        if (signals_interruption())
            break;
        if (++experiment->finished_passes == 1)
            difference_warn_of_unaffected(experiment);
        if (experiment->observer.pass_ended)
            experiment->observer.pass_ended(experiment->observer.context, !any_due(experiment));
    }
    for (size_t i = 0; i < experiment->side_count; i++)
        experiment->runs[i].complete = !any_due(experiment);
    return 0;
}
