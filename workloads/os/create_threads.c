/* One operation starts an empty thread with default attributes and, at the end of the pass, joins
 * it. */
#include "passes.h"

#include <pthread.h>

static void *echo(void *argument)
{
    return argument;
}

static int prepare(struct kt_worker *worker)
{
    return os_reserve_items(worker, sizeof(pthread_t));
}

static int pass(struct kt_worker *worker, size_t size)
{
    pthread_t *threads = ((struct os_worker *)worker->local)->items;
    int result = 0;
    size_t started = 0;
    for (; started < size; started++) {
        void *mark = &threads[started];
        int code = pthread_create(&threads[started], NULL, echo, mark);
        if (code != 0) {
            result = kt_fail_to_start(worker->error, code, "pthread_create, for thread %zu of %zu",
                                      started + 1, size);
            break;
        }
    }
    for (size_t index = 0; index < started; index++) {
        void *answer = NULL;
        if (pthread_join(threads[index], &answer) != 0 || answer != &threads[index])
            result = kt_fail(worker->error, "a thread did not return its argument");
    }
    return result;
}

static int run(struct kt_worker *worker, uint64_t count)
{
    return os_run_passes(worker, count, pass);
}

static const struct kt_option options[] = {
    {"children", KT_COUNT(struct os_state, pass_size), .preset = "40", .min = 1, .max = 10000,
     .help = "threads in one pass"},
    {0},
};

KT_TEST(create_threads_test) = {
    .name = "create-threads",
    .summary = "starting and joining threads",
    .operation = "start an empty thread, and later join it",
    .stands_for = "OSBench: Create Threads. The same passes of starts and then joins, but on one "
                  "CPU; the full profile has the original's 100 unpinned threads. The headline is "
                  "the mean; the original's figure is the best metric.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .full = "time=5s children=100 placement=free",
    .prepare = prepare,
    .run = run,
    .verify = os_report_best,
    OS_PASS_TEST(KT_US_PER_OP),
};
