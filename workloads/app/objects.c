/* One operation builds, differentiates and evaluates 48 formulas made of objects, with its share of
 * the collections that their garbage causes. */
#include "tasks/tasks.h"

static int setup(struct kt_run *run)
{
    static const struct app_task *const tasks[] = {&app_algebra, NULL};
    ((struct app_suite *)run->state)->tasks = tasks;
    return 0;
}

static const struct kt_option options[] = {
    {"copies", KT_COUNT(struct app_suite, size), .preset = "8", .min = 1, .max = 10000,
     .help = "copies of each formula that stay alive, for the collector to move"},
    {0},
};

static const struct kt_metric metrics[] = {
    APP_HEADLINE,
    {0},
};

KT_TEST(objects_test) = {
    .name = "objects",
    .summary = "polymorphic calls and a garbage collector",
    .operation = "build, differentiate twice and evaluate 48 formulas",
    .stands_for = "Selenium: Octane. Like its splay, constraint and symbolic programs, it makes "
                  "polymorphic calls on short-lived objects beside a live splay tree, under a "
                  "copying collector; it is one C program, not 17 scores. It reproduces the class "
                  "of work; its score is not a browser's.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .metrics = metrics,
    .setup = setup,
    APP_SUITE_TEST,
};
