/* One operation runs five programs on a bytecode interpreter. */
#include "tasks/tasks.h"

static int setup(struct kt_run *run)
{
    static const struct app_task *const tasks[] = {&app_queens,   &app_sieve,     &app_pancakes,
                                                   &app_integral, &app_ackermann, NULL};
    ((struct app_suite *)run->state)->tasks = tasks;
    return 0;
}

static const struct kt_metric metrics[] = {
    APP_HEADLINE,
    APP_TASK_METRIC("queens"),
    APP_TASK_METRIC("sieve"),
    APP_TASK_METRIC("pancakes"),
    APP_TASK_METRIC("integral"),
    APP_TASK_METRIC("ackermann"),
    {0},
};

KT_TEST(interpreter_test) = {
    .name = "interpreter",
    .summary = "programs on a bytecode interpreter",
    .operation = "one run of each of five programs",
    .stands_for = "Selenium: ARES-6. Likewise a few whole programs in a dynamically typed "
                  "language, but ktoll's own, on an interpreter with no JIT, and timed as a sum. "
                  "It reproduces the class of work; its score is not a browser's.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .metrics = metrics,
    .setup = setup,
    APP_SUITE_TEST,
};
