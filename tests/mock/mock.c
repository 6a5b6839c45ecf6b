/* Tests that do next to nothing, write down what happens to them, and misbehave on request. */
#include "harness/base/task_state.h"
#include <fcntl.h>
#include <ktoll/file.h>
#include <ktoll/workload.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum trouble { NONE, SKIP, SETUP, RUN, VERIFY, IDLE, CRASH, QUIT, HANG, HELPER };

struct state {
    uint64_t cost_ns, operations, from_process;
    unsigned trouble;
    char *log;
    struct kt_helper *server;
    _Atomic uint64_t done;
};

static void write_log(const struct kt_run *run, const char *event, unsigned long detail)
{
    const struct state *state = run->state;
    int log = state->log ? open(state->log, O_WRONLY | O_CREAT | O_APPEND, 0666) : -1;
    const char *side = getenv("SIDE");
    if (log >= 0)
        dprintf(log, "%s %s %s %lu\n", event, run->test->name, side ? side : "-", detail);
    kt_close(&log);
}

static int serve(void *argument, struct kt_error *error)
{
    const struct kt_run *run = argument;
    struct kt_json *task = kt_task_state();
    write_log(run, "server", (unsigned long)getpid());
    write_log(run, "filters", (unsigned long)kt_json_number(task, "seccomp_filters", 0));
    kt_json_free(task);
    if (((struct state *)run->state)->trouble == HELPER)
        return kt_fail(error, "the server gave up");
    for (;;)
        pause();
}

static uint64_t processes_so_far(const struct kt_run *run)
{
    const struct state *state = run->state;
    char *log = state->log ? kt_read_setting("%s", state->log) : NULL;
    char *entry = kt_format("setup %s ", run->test->name);
    uint64_t count = 0;
    for (const char *at = log; at && *at; at++)
        count += kt_starts_with(at, entry);
    free(entry);
    free(log);
    return count;
}

static int setup(struct kt_run *run)
{
    struct state *state = run->state;
    write_log(run, "setup", run->seed);
    write_log(run, "process", (unsigned long)getpid());
    if (processes_so_far(run) < state->from_process)
        state->trouble = NONE;
    if (state->trouble == SKIP)
        return kt_skip(run->error, "no such device here");
    if (state->trouble == SETUP)
        return kt_fail(run->error, "set-up went wrong");
    run->fixed_ops = state->operations;
    if (run->directory) {
        char *path = kt_format("%s/file", run->directory);
        int saved = kt_save_file(path, "data", 4, false, run->error);
        free(path);
        if (saved < 0)
            return -1;
    }
    state->server = kt_process_start(run, 0, serve, run, run->error);
    return state->server ? 0 : -1;
}

static int prepare(struct kt_worker *worker)
{
    write_log(worker->run, "cpu", (unsigned long)sched_getcpu());
    return 0;
}

static int run(struct kt_worker *worker, uint64_t count)
{
    struct state *state = worker->state;
    if (state->trouble == RUN)
        return kt_fail(worker->error, "an operation went wrong");
    if (state->trouble == CRASH) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    if (state->trouble == QUIT)
        _exit(0);
    if (state->trouble == HANG)
        write_log(worker->run, "hanging", (unsigned long)getppid());
    while (state->trouble == HANG || (state->trouble == HELPER && !kt_stopping()))
        kt_sleep_ns(KT_MILLISECOND);
    for (uint64_t end_ns = kt_now_ns() + count * state->cost_ns; kt_now_ns() < end_ns;) {
    }
    state->done += count;
    worker->ops += state->trouble == IDLE ? 0 : count;
    return 0;
}

static int settle(struct kt_run *run)
{
    write_log(run, "window", 0);
    return 0;
}

static int verify(struct kt_run *run)
{
    struct state *state = run->state;
    kt_report(run, "calls", (double)state->done);
    return state->trouble == VERIFY ? kt_fail(run->error, "the answer is wrong") : 0;
}

static void teardown(struct kt_run *run)
{
    kt_helper_end(&((struct state *)run->state)->server);
    write_log(run, "teardown", 0);
}

static const struct kt_option options[] = {
    {"cost", KT_DURATION(struct state, cost_ns), .preset = "10us", .min = 1, .max = 1e9,
     .help = "the least time of an operation"},
    {"operations", KT_COUNT(struct state, operations), .preset = "100", .help = "of fixed work"},
    {"trouble",
     KT_CHOICE(struct state, trouble, "none|skip|setup|run|verify|idle|crash|quit|hang|helper"),
     .help = "what goes wrong"},
    {"from-process", KT_COUNT(struct state, from_process), .incidental = true,
     .help = "behave until the log shows this many set-ups"},
    {"log", KT_TEXT(struct state, log), .incidental = true, .help = "a file for the events"},
    {0},
};

static const struct kt_metric metrics[] = {{"time", KT_TIME_PER_OP, KT_US_PER_OP, KT_LOWER},
                                           {"calls", KT_REPORTED, KT_EVENTS, KT_NEITHER},
                                           {0}};

#define MOCK(test_name, test_flags)                                                                \
    KT_TEST(test_name##_test) = {.name = #test_name,                                               \
                                 .summary = "a mock",                                              \
                                 .operation = "a short wait",                                      \
                                 .stands_for = "Nothing.",                                         \
                                 .revision = 1,                                                    \
                                 .flags = (test_flags),                                            \
                                 .options = options,                                               \
                                 .state_size = sizeof(struct state),                               \
                                 .defaults = "time=4ms",                                           \
                                 .quick = "operations=10",                                         \
                                 .metrics = metrics,                                               \
                                 .setup = setup,                                                   \
                                 .prepare = prepare,                                               \
                                 .run = run,                                                       \
                                 .settle = settle,                                                 \
                                 .verify = verify,                                                 \
                                 .teardown = teardown}

MOCK(steady, 0);
MOCK(files, KT_USES_FILES);
MOCK(fixed, KT_FIXED_WORK);
MOCK(lonely, KT_ONE_WORKER);
