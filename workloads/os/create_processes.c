/* One operation forks a child that exits at once and, at the end of the pass, reaps it. */
#include "children.h"

static const struct kt_option options[] = {
    {"children", KT_COUNT(struct os_state, pass_size), .preset = "8", .min = 1, .max = 10000,
     .help = "processes in one pass"},
    {0},
};

KT_TEST(create_processes_test) = {
    .name = "create-processes",
    .summary = "forking and reaping processes",
    .operation = "fork a child that exits, and later reap it",
    .stands_for = "OSBench: Create Processes. Passes of forks and then waits, on one CPU except in "
                  "the full profile. The headline is the mean; the original's figure is the best "
                  "metric.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .full = "time=5s children=100 placement=free",
    .prepare = os_prepare_children,
    .run = os_run_children,
    .verify = os_report_best,
    OS_PASS_TEST(KT_US_PER_OP),
};
