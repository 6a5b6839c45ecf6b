#include "pair.h"

#include "harness/base/program.h"
#include <stdlib.h>

static int run_hook(const char *command, uint64_t patience_ns, struct kt_error *error)
{
    struct kt_strings arguments = {0};
    struct child child;
    kt_strings_split(&arguments, "/bin/sh -c", " ");
    kt_strings_printf(&arguments, "exec </dev/null; %s", command);
    int result = child_start(&child, &arguments, NULL, error);
    if (result == 0) {
        enum child_event event;
        char *line = NULL;
        for (struct watchdog watchdog = watchdog_start(patience_ns);
             (event = child_read(&child, &watchdog, &line)) == CHILD_LINE;)
            free(line);
        if (event != CHILD_ENDED || child.wait_status != 0)
            result = kt_fail(error, "the hook '%s' %s. %s", command,
                             event == CHILD_ENDED ? kt_ending_of(child.wait_status).text
                                                  : "did not end in time",
                             child_last_message(&child));
    }
    child_free(&child);
    kt_strings_free(&arguments);
    return result;
}

/* What a hook sets holds for the whole machine, so it runs whenever the turn passes to its side. */
static int take_turn(struct pair *pair, int side, struct kt_error *error)
{
    const struct kt_strings *hooks = &pair->jobs[side]->changes->hooks;
    bool passes = pair->culprit != side;
    pair->culprit = side;
    for (size_t i = 0; passes && i < hooks->count; i++)
        if (run_hook(hooks->items[i], pair->plan.patience_ns, error) < 0)
            return -1;
    return 0;
}

/* Two slices of each side, as ABBA or BAAB: a steady drift falls equally on both, and chance keeps
 * the order from locking on to anything periodic. */
static int run_block(struct pair *pair, struct kt_error *error)
{
    int opener = (int)kt_random_below(pair->random, SIDES);
    for (int half = 0; half < 2; half++) {
        double values[SIDES];
        for (int turn = 0; turn < SIDES; turn++) {
            int side = opener ^ half ^ turn;
            if (take_turn(pair, side, error) < 0 ||
                trial_slice(&pair->trials[side], pair->slice_ns, &values[side], error) < 0)
                return -1;
        }
        /* A slice without a completed operation has no ratio; its time stays in the total. */
        for (int side = 0; side < SIDES && values[SIDE_A] > 0 && values[SIDE_B] > 0; side++)
            kt_json_put_number(pair->trials[side].slices, NULL, values[side]);
    }
    return 0;
}

static int run_slices(struct pair *pair, struct kt_error *error)
{
    double share_seconds = 2 * (double)pair->plan.time_ns / 1e9;
    do {
        if (run_block(pair, error) < 0)
            return -1;
    } while (pair->trials[SIDE_A].measured_seconds + pair->trials[SIDE_B].measured_seconds <
             share_seconds);
    for (int side = 0; side < SIDES; side++) {
        pair->culprit = side;
        if (trial_finish(&pair->trials[side], error) < 0)
            return -1;
    }
    return 0;
}

int pair_run(struct pair *pair, struct kt_error *error)
{
    pair->culprit = SIDES;
    for (int turn = 0; turn < SIDES; turn++) {
        int side = pair->first ^ turn;
        if (take_turn(pair, side, error) < 0 ||
            trial_start(&pair->trials[side], pair->jobs[side], &pair->plan, error) < 0 ||
            (!pair->plan.sliced && trial_finish(&pair->trials[side], error) < 0))
            return -1;
    }
    return pair->plan.sliced ? run_slices(pair, error) : 0;
}

void pair_free(struct pair *pair)
{
    for (int side = 0; side < SIDES; side++)
        trial_free(&pair->trials[side]);
}
