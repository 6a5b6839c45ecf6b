/* The one schedule: pass after pass over the tests, in a new order each time and with fresh
 * processes for each round, so that drift spreads evenly. */
#include "parts.h"

#include "harness/process/signals.h"

/* Each even replicate mirrors the one before, and then another side leads. */
size_t schedule_place(size_t side_count, size_t first_side, unsigned number, size_t place)
{
    size_t shift = first_side + (side_count > 2 ? (number - 1) / 2 : 0);
    return (shift + (number % 2 ? place : side_count - 1 - place)) % side_count;
}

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

void schedule_tell(const struct experiment *experiment, const char *text)
{
    if (experiment->observer.message && text && *text)
        experiment->observer.message(experiment->observer.context, text);
}

static void end_in_failure(const struct round *round, const struct kt_error *error)
{
    struct experiment *experiment = round->experiment;
    KT_SCOPED_MEMORY char *cause = privacy_text(&experiment->privacy, error->message);
    KT_SCOPED_MEMORY char *reason =
        experiment->side_count > 1
            ? kt_format("side %s: %s", experiment->runs[round->turn].label, cause)
        : round->number > 1 ? kt_format("in round %u: %s", round->number, cause)
                            : kt_copy(cause);
    KT_SCOPED_MEMORY char *line =
        kt_format("%s %s: %s", round->test->id, kt_status_name(error->status), reason);
    experiment->failed_side = round->turn;
    runs_end_test(experiment, round->test,
                  error->status == KT_SKIPPED ? RESULT_SKIPPED : RESULT_FAILED, reason);
    schedule_tell(experiment, line);
}

static void keep(const struct round *round, double wall_seconds)
{
    struct experiment *experiment = round->experiment;
    struct experiment_test *test = round->test;
    runs_add_round(round, wall_seconds);
    test->wall_seconds += wall_seconds;
    for (size_t side = 0; side < experiment->side_count; side++) {
        test->measured_seconds += round->trials[side].measured_seconds;
        /* What a wrapper such as `perf stat` says is the reason for using it. */
        if (experiment->sides[side].changes.wrappers.count)
            schedule_tell(experiment, round->trials[side].messages);
    }
    if (++test->rounds == 1)
        difference_judge_test(experiment, test);
    sizing_after_round(experiment, test);
}

/* One loss may be chance, but a test that takes a second guest down would take them all. */
static int blame_loss(const struct round *round, struct kt_error *error)
{
    round->experiment->failed_side = round->turn;
    if (++round->test->lost_guests > 1)
        end_in_failure(round, error);
    return kt_fail(error, "%s, during %s", error->message, round->test->id);
}

/* A round that Ctrl-Z fell into is not kept, and so stays due. */
static int run_round(struct experiment *experiment, struct experiment_test *test,
                     struct kt_error *error)
{
    KT_SCOPED(round_free)
    struct round round = {.experiment = experiment,
                          .test = test,
                          .number = test->rounds + 1,
                          .side_ns = test->side_ns,
                          .slice_ns = test->slice_ns};
    if (experiment->observer.round_begins)
        experiment->observer.round_begins(experiment->observer.context, test->index);
    unsigned suspensions = signals_suspensions();
    uint64_t start_ns = kt_now_ns();
    bool scored = round_run(&round, error) == 0;
    double wall_seconds = (double)(kt_now_ns() - start_ns) / 1e9;
    scored = scored && sampling_repeat_round(&round, wall_seconds, error) == 0;
    bool undisturbed = suspensions == signals_suspensions();
    bool failed = !scored && !signals_interruption();
    if (failed && experiment->sides[round.turn].machine->lost)
        return blame_loss(&round, error);
    if (failed && undisturbed)
        end_in_failure(&round, error);
    if (scored && undisturbed)
        keep(&round, wall_seconds);
    return 0;
}

static int run_pass(struct experiment *experiment, struct kt_error *error)
{
    size_t count = experiment->test_count;
    KT_SCOPED_MEMORY size_t *order = kt_allocate(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    kt_random_shuffle(&experiment->random, order, count, sizeof *order);
    for (size_t i = 0; i < count && !signals_interruption(); i++) {
        struct experiment_test *test = &experiment->tests[order[i]];
        if (is_due(test) && run_round(experiment, test, error) < 0)
            return -1;
    }
    return 0;
}

/* In guests it is the boots that a stage adds to. */
static bool goes_on(struct experiment *experiment)
{
    return !signals_interruption() &&
           (any_due(experiment) || (!experiment->in_guests && precision_plan_more(experiment)));
}

int schedule_run_passes(struct experiment *experiment, struct kt_error *error)
{
    while (goes_on(experiment)) {
        if (run_pass(experiment, error) < 0)
            return -1;
        if (signals_interruption())
            break;
        if (++experiment->finished_passes == 1)
            difference_warn_of_unaffected(experiment);
        if (experiment->observer.pass_ended && !experiment->in_guests)
            experiment->observer.pass_ended(experiment->observer.context,
                                            !any_due(experiment) &&
                                                experiment->design->precision == 0);
    }
    return 0;
}

int experiment_run(struct experiment *experiment, struct kt_error *error)
{
    KT_SCOPED_MEMORY char *left_out = kt_strings_join(&experiment->without_metric, ", ");
    KT_SCOPED_MEMORY char *text = *left_out ? kt_format("Not measured, since they have no %s: %s.",
                                                        experiment->design->metric, left_out)
                                            : NULL;
    schedule_tell(experiment, text);
    int result = experiment->in_guests ? guests_run_boots(experiment, error)
                                       : schedule_run_passes(experiment, error);
    runs_finish(experiment, result == 0 && !signals_interruption());
    return result;
}
