/* The workload's side of the slice protocol, which harness/docs/architecture.md specifies. */
#include "measure.h"

#include "control.h"
#include "harness/base/task_state.h"
#include <stdlib.h>
#include <string.h>

#define LONGEST_SLICE_NS (3600 * KT_SECOND)

static int answer(struct kt_json *message, struct kt_error *error)
{
    kt_json_print(stdout, message, KT_JSON_ONE_LINE);
    kt_json_free(message);
    return fflush(stdout) != 0 ? kt_fail_errno(error, "answer a slice request") : 0;
}

static struct kt_json *event(const char *name)
{
    struct kt_json *message = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_string(message, "event", name);
    return message;
}

/* Sets the duration to 0 for "finish" and at the end of input. */
static int read_request(uint64_t *duration_ns, struct kt_error *error)
{
    char line[64], *end = line;
    *duration_ns = 0;
    if (!fgets(line, sizeof line, stdin))
        return ferror(stdin) ? kt_fail_errno(error, "read a slice request from a pipe") : 0;
    if (strcmp(kt_trim(line), "finish") == 0)
        return 0;
    if (kt_starts_with(line, "slice "))
        *duration_ns = strtoull(line + strlen("slice "), &end, 10);
    if (*end || !*duration_ns || *duration_ns > LONGEST_SLICE_NS)
        return kt_fail(
            error, "expected 'slice NANOSECONDS' (at most an hour) or 'finish', not '%s'", line);
    return 0;
}

/* The supervisor sets its flag and then reads ours, so one of us always waits for the other. */
static int run_slice(struct runner_pool *pool, uint64_t duration_ns, struct runner_window *window)
{
    for (runner_control->in_slice = true; runner_control->suspending;
         runner_control->in_slice = true) {
        runner_control->in_slice = false;
        kt_sleep_ns(KT_MILLISECOND);
    }
    int result = runner_pool_run_window(pool, duration_ns, window);
    runner_control->in_slice = false;
    return result;
}

/* A result is for the whole of fixed work. */
static int run_remaining_steps(struct runner_pool *pool)
{
    struct runner_window window;
    while (pool->run.test->steps && pool->run.step < pool->run.step_count)
        if (run_slice(pool, 0, &window) < 0)
            return -1;
    return 0;
}

int runner_serve_slices(struct runner_pool *pool)
{
    struct kt_run *run = &pool->run;
    runner_control->serving = true;
    struct kt_json *message = event("ready");
    kt_json_put(message, "state", kt_task_state());
    for (;;) {
        uint64_t duration_ns;
        struct runner_window window;
        if (answer(message, run->error) < 0 || read_request(&duration_ns, run->error) < 0)
            return runner_fail(run->error);
        if (!duration_ns)
            return run_remaining_steps(pool);
        if (run->test->steps && run->step == run->step_count) {
            kt_error_set(run->error, KT_FAILED, 0, "the work has only %u steps", run->step_count);
            return runner_fail(run->error);
        }
        if (run_slice(pool, duration_ns, &window) < 0)
            return -1;
        message = event("slice");
        kt_json_put_number(message, "ops", (double)window.ops);
        kt_json_put_number(message, "seconds", (double)window.elapsed_ns / 1e9);
        kt_json_put_number(message, "value",
                           runner_metric_value(run, &run->test->metrics[0], &window, NULL));
    }
}
