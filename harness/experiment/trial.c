#include "trial.h"

#include "harness/base/program.h"
#include <inttypes.h>
#include <ktoll/scratch.h>
#include <stdlib.h>
#include <string.h>

static void add_command(struct kt_strings *arguments, const struct trial *trial)
{
    const struct job *job = trial->job;
    const struct trial_plan *plan = &trial->plan;
    if (!job->server)
        job_add_wrappers(job, arguments);
    kt_strings_add(arguments, job->test->program);
    kt_strings_add(arguments, job->test->name);
    kt_strings_printf(arguments, "--seed=%" PRIu64, plan->seed);
    if (plan->already_warm)
        kt_strings_add(arguments, "--warmup=0");
    if (job->server && !job->test->is_command)
        kt_strings_printf(arguments, "--connect=127.0.0.1:%u", trial->server.port);
    kt_strings_add_all(arguments, &job->options);
    if (plan->time_ns)
        kt_strings_printf(arguments, "--time=%" PRIu64 "us", plan->time_ns / KT_MICROSECOND);
    if (plan->sampled)
        kt_strings_add(arguments, "--windows");
    kt_strings_add(arguments, plan->sliced ? "--slices" : "--json");
}

/* Without a result, or with one that says why there is no score. */
static int explain_end(const struct trial *trial, int wait_status, struct kt_error *error)
{
    const char *status = kt_json_string(trial->result, "status", "ok");
    const char *reason = kt_json_string(trial->result, "reason", "no reason was given");
    struct kt_text messages = {.data = trial->messages, .length = strlen(trial->messages)};
    const char *message = child_last_message(&messages);
    if (strcmp(status, "ok") != 0)
        return strcmp(status, "skipped") == 0 ? kt_skip(error, "%s", reason)
                                              : kt_fail(error, "%s", reason);
    return kt_fail(
        error, "%s %s %s%s%s",
        trial->job->changes->wrappers.count && !trial->job->server ? "the wrapped workload"
                                                                   : "the workload",
        kt_ending_of(wait_status).text, trial->result ? "after its result" : "without a result",
        *message ? ": " : "", message);
}

/* Sends the request, if any, and reads up to the named event, or with NULL to the end of the
 * process. Other lines are a wrapper's. */
static int await(struct trial *trial, const char *request, const char *event_name,
                 struct kt_error *error)
{
    struct watchdog watchdog = watchdog_start(trial->plan.timeout_ns);
    struct machine_event event;
    for (;; request = NULL) {
        if (trial->machine->calls->await(trial->machine, trial->task, request, &watchdog, &event,
                                         error) < 0)
            return -1;
        if (event.kind != CHILD_LINE)
            break;
        struct kt_error ignored;
        const char *start = strchrnul(event.text, '{');
        KT_SCOPED_JSON struct kt_json *message = kt_json_parse(start, strlen(start), &ignored);
        const char *name = kt_json_string(message, "event", "");
        free(event.text);
        if (event_name && strcmp(name, event_name) == 0) {
            trial->last_value = kt_json_number(message, "value", 0);
            trial->last_seconds = kt_json_number(message, "seconds", 0);
            return 0;
        }
        if (!trial->windows && strcmp(name, "windows") == 0 && kt_json_get(message, "edges"))
            trial->windows = kt_json_copy(kt_json_get(message, "edges"));
        if (strcmp(kt_json_string(message, "test", ""),
                   kt_json_string(trial->job->test->spec, "id", "?")) == 0) {
            kt_json_free(trial->result);
            trial->result = kt_json_copy(message);
        }
    }
    trial->messages = event.text;
    if (event.kind == CHILD_INTERRUPTED)
        return kt_fail(error, "interrupted");
    if (event.kind == CHILD_TIMED_OUT)
        return kt_fail(error,
                       "timed out: the watchdog stopped it after %s; --timeout allows longer",
                       kt_duration((double)trial->plan.timeout_ns / 1e9).text);
    if (!event_name && event.wait_status == 0 &&
        strcmp(kt_json_string(trial->result, "status", ""), "ok") == 0)
        return 0;
    explain_end(trial, event.wait_status, error);
    if (trial->job->server)
        server_blame(trial, error);
    return -1;
}

int trial_start(struct trial *trial, struct machine *machine, const struct job *job,
                const struct trial_plan *plan, struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings arguments = {0}, port = {0};
    KT_SCOPED(changes_free) struct changes of_load = {0};
    *trial = (struct trial){.machine = machine,
                            .task = -1,
                            .server = {.task = -1},
                            .job = job,
                            .plan = *plan,
                            .started = kt_timestamp_now()};
    if (job->server && server_start(trial, error) < 0)
        return -1;
    kt_strings_printf(&port, "env:KTOLL_PORT=%u", trial->server.port);
    changes_parse(&of_load, &port, error);
    add_command(&arguments, trial);
    trial->task =
        machine->calls->spawn(machine, &arguments, job->server ? &of_load : job->changes, error);
    if (trial->task < 0 || (plan->sliced && await(trial, NULL, "ready", error) < 0))
        return -1;
    return job->server && plan->sliced ? server_read_usage(trial, error) : 0;
}

int trial_slice(struct trial *trial, uint64_t duration_ns, struct kt_error *error)
{
    char request[40];
    snprintf(request, sizeof request, "slice %" PRIu64 "\n", duration_ns);
    uint64_t start_ns = kt_now_ns();
    if (await(trial, request, "slice", error) < 0)
        return -1;
    trial->measured_seconds +=
        trial->job->test->is_command ? (double)(kt_now_ns() - start_ns) / 1e9 : trial->last_seconds;
    return 0;
}

int trial_finish(struct trial *trial, struct kt_error *error)
{
    const struct job *job = trial->job;
    uint64_t start_ns = kt_now_ns();
    if ((job->server && trial->plan.sliced && server_read_usage(trial, error) < 0) ||
        await(trial, trial->plan.sliced ? "finish\n" : NULL, NULL, error) < 0)
        return -1;
    if (!(kt_json_number(kt_json_first(kt_json_get(trial->result, "metrics")), "value", 0) > 0))
        return kt_fail(error, "its result has no score");
    if (!job->test->is_command)
        trial->measured_seconds = kt_json_number(trial->result, "seconds", 0);
    else if (!trial->plan.sliced)
        trial->measured_seconds = (double)(kt_now_ns() - start_ns) / 1e9;
    int result = job->server ? server_complete_result(trial, error) : 0;
    /* Whole runs take turns one after the other, and the next has no use for this server. */
    if (!trial->plan.sliced)
        server_end(trial);
    return result;
}

void trial_free(struct trial *trial)
{
    if (!trial->job)
        return;
    if (trial->task >= 0) {
        trial->machine->calls->end(trial->machine, trial->task);
        if (!trial->result && kt_json_boolean(trial->job->test->spec, "uses_files", false)) {
            /* A killed workload's processes hold its scratch space until the last has died. */
            kt_sleep_ns(50 * KT_MILLISECOND);
            kt_scratch_sweep(
                kt_json_string(trial->job->values, "dir", kt_scratch_default_parent()));
        }
    }
    server_end(trial);
    free(trial->slices);
    free(trial->messages);
    kt_json_free(trial->result);
    kt_json_free(trial->windows);
    kt_json_free(trial->sampled);
}
