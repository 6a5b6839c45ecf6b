/* One operation blurs one image. */
#include "tasks/tasks.h"

static int setup(struct kt_run *run)
{
    static const struct app_task *const tasks[] = {&app_convolution, NULL};
    ((struct app_suite *)run->state)->tasks = tasks;
    return 0;
}

static const struct kt_option options[] = {
    {"side", KT_COUNT(struct app_suite, size), .preset = "96", .min = 1, .max = 8192,
     .help = "width and height of the image, in pixels"},
    {0},
};

static const struct kt_metric metrics[] = {
    APP_HEADLINE,
    {0},
};

KT_TEST(convolve_test) = {
    .name = "convolve",
    .summary = "an image filter",
    .operation = "one 5 by 5 blur of an RGBA image",
    .stands_for =
        "Selenium: WASM imageConvolute. Likewise an image convolution, in native code and on an "
        "image of ktoll's own. It reproduces the class of work; its score is not a browser's.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .metrics = metrics,
    .setup = setup,
    APP_SUITE_TEST,
};
