/* One operation is four FFTs, an A* search, a JSON round trip and four SHA-256 digests. */
#include "tasks/tasks.h"

static int setup(struct kt_run *run)
{
    static const struct app_task *const tasks[] = {&app_fft, &app_search, &app_json, &app_sha256,
                                                   NULL};
    ((struct app_suite *)run->state)->tasks = tasks;
    return 0;
}

static const struct kt_metric metrics[] = {
    APP_HEADLINE,
    APP_TASK_METRIC("fft"),
    APP_TASK_METRIC("search"),
    APP_TASK_METRIC("json"),
    APP_TASK_METRIC("sha256"),
    {0},
};

KT_TEST(dsp_test) = {
    .name = "dsp",
    .summary = "FFT, search, JSON and hashing",
    .operation = "one run of each of four tasks",
    .stands_for =
        "Selenium: Kraken. The same kinds of task (audio, search, JSON and hashing), in C and on "
        "smaller inputs. It reproduces the class of work; its score is not a browser's.",
    .revision = 2,
    .shortest_slice_ns = KT_MILLISECOND,
    .metrics = metrics,
    .setup = setup,
    APP_SUITE_TEST,
};
