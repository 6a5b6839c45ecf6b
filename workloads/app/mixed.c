/* One operation runs nine tasks of different kinds, so that none has the caches and the branch
 * predictors to itself. */
#include "tasks/tasks.h"

static int setup(struct kt_run *run)
{
    static const struct app_task *const tasks[] = {
        &app_startup, &app_queens, &app_algebra,     &app_regex,      &app_json,
        &app_sha256,  &app_fft,    &app_convolution, &app_collisions, NULL};
    ((struct app_suite *)run->state)->tasks = tasks;
    return 0;
}

static const struct kt_metric metrics[] = {
    APP_HEADLINE,
    APP_TASK_METRIC("startup"),
    APP_TASK_METRIC("queens"),
    APP_TASK_METRIC("algebra"),
    APP_TASK_METRIC("regex"),
    APP_TASK_METRIC("json"),
    APP_TASK_METRIC("sha256"),
    APP_TASK_METRIC("fft"),
    APP_TASK_METRIC("convolution"),
    APP_TASK_METRIC("collisions"),
    {0},
};

KT_TEST(mixed_test) = {
    .name = "mixed",
    .summary = "scripts, objects, text and numerics in turn",
    .operation = "one run of each of nine tasks",
    .stands_for = "Selenium: Jetstream 2. Likewise a mixture that draws on the other suites and "
                  "adds start-up and regular expressions, but of nine small tasks, not 64, and "
                  "timed as a sum. It reproduces the class of work; its score is not a browser's.",
    .revision = 2,
    .shortest_slice_ns = KT_MILLISECOND,
    .metrics = metrics,
    .setup = setup,
    APP_SUITE_TEST,
};
