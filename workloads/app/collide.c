/* One operation moves the bodies through four frames, and finds every contact in each. */
#include "tasks/tasks.h"

static int setup(struct kt_run *run)
{
    static const struct app_task *const tasks[] = {&app_collisions, NULL};
    ((struct app_suite *)run->state)->tasks = tasks;
    return 0;
}

static const struct kt_option options[] = {
    {"bodies", KT_COUNT(struct app_suite, size), .preset = "500", .min = 16, .max = 20000,
     .help = "spheres, boxes and capsules in the scene"},
    {0},
};

static const struct kt_metric metrics[] = {
    APP_HEADLINE,
    {0},
};

KT_TEST(collide_test) = {
    .name = "collide",
    .summary = "collision detection among moving bodies",
    .operation = "four frames of moving bodies and finding their contacts",
    .stands_for = "Selenium: WASM collisionDetection. Likewise geometry tests among many bodies, "
                  "in native code and on a scene of ktoll's own. It reproduces the class of work; "
                  "its score is not a browser's.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .metrics = metrics,
    .setup = setup,
    APP_SUITE_TEST,
};
