#include "trial.h"

#include "harness/base/program.h"
#include <inttypes.h>
#include <ktoll/scratch.h>
#include <stdlib.h>
#include <string.h>

/* A wrapper is shell text, as its user typed it. What it wraps stays a list of words. */
static void add_command(struct kt_strings *arguments, const struct job *job,
                        const struct trial_plan *plan)
{
    for (size_t i = 0; i < job->changes->wrappers.count; i++) {
        kt_strings_split(arguments, "/bin/sh -c", " ");
        kt_strings_printf(arguments, "%s \"$@\"", job->changes->wrappers.items[i]);
        kt_strings_add(arguments, "sh");
    }
    kt_strings_add(arguments, job->test->program);
    kt_strings_add(arguments, job->test->name);
    kt_strings_printf(arguments, "--seed=%" PRIu64, plan->seed);
    kt_strings_add_all(arguments, &job->options);
    if (plan->time_ns)
        kt_strings_printf(arguments, "--time=%" PRIu64 "us", plan->time_ns / KT_MICROSECOND);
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
    return kt_fail(error, "%s %s %s%s%s",
                   trial->job->changes->wrappers.count ? "the wrapped workload" : "the workload",
                   kt_ending_of(wait_status).text,
                   trial->result ? "after its result" : "without a result", *message ? ": " : "",
                   message);
}

/* Sends the request, if any, and reads up to the named event, which the caller frees, or with NULL
 * to the end of the process. Other lines are a wrapper's. */
static int await(struct trial *trial, const char *request, const char *event_name,
                 struct kt_json **answer, struct kt_error *error)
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
        const char *start = event.text + strcspn(event.text, "{");
        struct kt_json *message = kt_json_parse(start, strlen(start), &ignored);
        free(event.text);
        if (event_name && strcmp(kt_json_string(message, "event", ""), event_name) == 0) {
            *answer = message;
            return 0;
        }
        if (strcmp(kt_json_string(message, "test", ""), trial->job->test->id) == 0) {
            kt_json_free(trial->result);
            trial->result = message;
        } else {
            kt_json_free(message);
        }
    }
    trial->messages = event.text;
    if (event.kind == CHILD_INTERRUPTED)
        return kt_fail(error, "interrupted");
    if (event.kind == CHILD_TIMED_OUT)
        return kt_fail(error,
                       "timed out: the watchdog stopped it after %s; --timeout allows longer",
                       kt_duration((double)trial->plan.timeout_ns / 1e9).text);
    if (event_name || event.wait_status != 0 ||
        strcmp(kt_json_string(trial->result, "status", ""), "ok") != 0)
        return explain_end(trial, event.wait_status, error);
    return 0;
}

int trial_start(struct trial *trial, struct machine *machine, const struct job *job,
                const struct trial_plan *plan, struct kt_error *error)
{
    struct kt_strings arguments = {0};
    struct kt_json *ready = NULL;
    *trial = (struct trial){
        .machine = machine, .job = job, .plan = *plan, .started = kt_timestamp_now()};
    add_command(&arguments, job, plan);
    trial->task = machine->calls->spawn(machine, &arguments, job->changes, error);
    int result = trial->task < 0 ? -1
                 : plan->sliced  ? await(trial, NULL, "ready", &ready, error)
                                 : 0;
    kt_json_free(ready);
    kt_strings_free(&arguments);
    return result;
}

int trial_slice(struct trial *trial, uint64_t duration_ns, struct kt_error *error)
{
    char request[40];
    struct kt_json *answer = NULL;
    snprintf(request, sizeof request, "slice %" PRIu64 "\n", duration_ns);
    if (await(trial, request, "slice", &answer, error) < 0)
        return -1;
    trial->last_value = kt_json_number(answer, "value", 0);
    trial->measured_seconds += kt_json_number(answer, "seconds", 0);
    kt_json_free(answer);
    return 0;
}

int trial_finish(struct trial *trial, struct kt_error *error)
{
    if (await(trial, trial->plan.sliced ? "finish\n" : NULL, NULL, NULL, error) < 0)
        return -1;
    if (!(kt_json_number(kt_json_first(kt_json_get(trial->result, "metrics")), "value", 0) > 0))
        return kt_fail(error, "its result has no score");
    trial->measured_seconds = kt_json_number(trial->result, "seconds", 0);
    return 0;
}

void trial_free(struct trial *trial)
{
    if (trial->job && trial->task >= 0) {
        trial->machine->calls->end(trial->machine, trial->task);
        if (!trial->result && kt_json_boolean(trial->job->test->spec, "uses_files", false)) {
            /* A killed workload's processes hold its scratch space until the last has died. */
            kt_sleep_ns(50 * KT_MILLISECOND);
            kt_scratch_sweep(
                kt_json_string(job_option(trial->job, "dir"), NULL, kt_scratch_default_parent()));
        }
    }
    free(trial->slices);
    free(trial->messages);
    kt_json_free(trial->result);
    *trial = (struct trial){0};
}
