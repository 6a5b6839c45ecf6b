/* One operation forks a child that executes ktoll's empty program and, at the end of the pass,
 * reaps it. */
#include "children.h"

#include <ktoll/file.h>

static int setup(struct kt_run *run)
{
    struct os_state *state = run->state;
    state->program = kt_beside_program("../libexec/ktoll/empty", run->error);
    return state->program ? 0 : -1;
}

static const struct kt_option options[] = {
    {"children", KT_COUNT(struct os_state, pass_size), .preset = "3", .min = 1, .max = 10000,
     .help = "programs in one pass"},
    {0},
};

KT_TEST(launch_programs_test) = {
    .name = "launch-programs",
    .summary = "starting an empty program",
    .operation = "fork a child that executes an empty program, and later reap it",
    .stands_for = "OSBench: Launch Programs. Passes of fork and exec and then waits, on one CPU "
                  "except in the full profile; a static build leaves out the dynamic loader. The "
                  "headline is the mean; the original's figure is the best metric.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .full = "time=5s children=100 placement=free",
    .setup = setup,
    .prepare = os_prepare_children,
    .run = os_run_children,
    .verify = os_report_best,
    OS_PASS_TEST(KT_US_PER_OP),
};
