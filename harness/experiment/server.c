#include "server.h"

#include "trial.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define OPTION "--server="
#define CPU_METRIC "server-cpu"
/* Beyond the keeper's own limits, so that it is the one to say what went wrong. */
#define MARGIN_NS (20 * KT_SECOND)

static struct kt_json *add_cpu_metric(struct kt_json *record)
{
    struct kt_json *metric = kt_json_put_object(kt_json_get(record, "metrics"), NULL);
    kt_json_put_string(metric, "name", CPU_METRIC);
    kt_json_put_string(metric, "unit", "us/op");
    kt_json_put_string(metric, "better", "lower");
    return metric;
}

int server_join_catalogue(struct catalogue *catalogue, const char *command, struct kt_error *error)
{
    if (!command[strspn(command, " \t\n")])
        return kt_usage(error, "the server's command is empty");
    if (catalogue_load_command_family(catalogue, error) < 0)
        return -1;
    for (struct catalogue_test *test = catalogue->tests; test < catalogue->tests + catalogue->count;
         test++) {
        if (!test->is_command && !catalogue_option(test, "connect"))
            return kt_usage(error,
                            "%s is no client, so it cannot load --server; resp.* and "
                            "net.http-requests can, and so can a command",
                            test->id);
        struct kt_json *spec = kt_json_get(test->spec, NULL);
        struct kt_json *option = kt_json_put_object(kt_json_get(spec, "options"), NULL);
        kt_json_put_string(option, "name", "server");
        add_cpu_metric(spec);
        if (strstr(command, "KTOLL_SCRATCH"))
            kt_json_put_boolean(spec, "uses_files", true);
        kt_strings_printf(&test->options, OPTION "%s", command);
        test->keeper = catalogue->command_program;
    }
    return 0;
}

void server_take_option(struct job *job)
{
    struct kt_strings others = {0};
    for (size_t i = 0; i < job->options.count; i++) {
        if (kt_starts_with(job->options.items[i], OPTION)) {
            free(job->server);
            job->server = kt_copy(job->options.items[i] + strlen(OPTION));
        } else {
            kt_strings_add(&others, job->options.items[i]);
        }
    }
    kt_strings_free(&job->options);
    job->options = others;
}

void server_record_option(const struct job *job, struct kt_json *record)
{
    kt_json_put_string(kt_json_get(record, "options"), "server", job->server);
    kt_json_put_string(kt_json_get(record, "defining"), NULL, "server");
}

/* Sends the request, if any, and replaces the message by the keeper's next. */
static int ask(struct trial *trial, const char *request, struct kt_json **message,
               struct kt_error *error)
{
    struct watchdog watchdog = watchdog_start(trial->plan.listen_ns + MARGIN_NS);
    for (;; request = NULL) {
        struct machine_event event;
        struct kt_error ignored;
        if (trial->machine->calls->await(trial->machine, trial->server.task, request, &watchdog,
                                         &event, error) < 0)
            return -1;
        KT_SCOPED(kt_text_free)
        struct kt_text text = {.data = event.text, .length = strlen(event.text)};
        const char *start = strchrnul(text.data, '{');
        kt_json_free(*message);
        *message = kt_json_parse(start, strlen(start), &ignored);
        const struct kt_json *facts = kt_json_get(*message, "server");
        const char *reason = kt_json_string(facts, "reason", NULL);
        bool skipped = strcmp(kt_json_string(facts, "status", ""), "skipped") == 0;
        if (reason)
            return skipped ? kt_skip(error, "%s", reason) : kt_fail(error, "%s", reason);
        if (event.kind == CHILD_ENDED)
            return kt_fail(error, "the server was lost%s. %s",
                           trial->job->changes->wrappers.count
                               ? " behind its wrapper, which must pass on standard input and output"
                               : "",
                           child_last_message(&text));
        if (event.kind == CHILD_TIMED_OUT)
            return kt_fail(error, "timed out waiting for the server");
        if (event.kind == CHILD_INTERRUPTED)
            return kt_fail(error, "interrupted");
        if (facts || kt_json_get(*message, "usage"))
            return 0;
    }
}

int server_start(struct trial *trial, struct kt_error *error)
{
    const struct job *job = trial->job;
    const char *directory = kt_json_string(job->values, "dir", NULL);
    struct server *server = &trial->server;
    KT_SCOPED(kt_strings_free) struct kt_strings arguments = {0};
    job_add_wrappers(job, &arguments);
    kt_strings_add(&arguments, job->test->keeper);
    kt_strings_add(&arguments, "serve");
    kt_strings_printf(&arguments, "--command=%s", job->server);
    kt_strings_printf(&arguments, "--limit=%" PRIu64 "us", trial->plan.listen_ns / KT_MICROSECOND);
    if (directory)
        kt_strings_printf(&arguments, "--dir=%s", directory);
    server->task = trial->machine->calls->spawn(trial->machine, &arguments, job->changes, error);
    if (server->task < 0 || ask(trial, NULL, &server->ready, error) < 0)
        return -1;
    server->port = (unsigned)kt_json_number(kt_json_get(server->ready, "server"), "port", 0);
    return 0;
}

int server_read_usage(struct trial *trial, struct kt_error *error)
{
    return ask(trial, "\n", &trial->server.usage, error);
}

int server_complete_result(struct trial *trial, struct kt_error *error)
{
    struct kt_json *result = trial->result, *options = kt_json_get(result, "options");
    /* A whole run does not say when its timed part begins and ends. */
    double ops = kt_json_number(result, "ops", 0) +
                 (trial->plan.sliced ? 0 : kt_json_number(result, "warmup_ops", 0));
    if (!trial->plan.sliced && server_read_usage(trial, error) < 0)
        return -1;
    const struct kt_json *used = kt_json_get(trial->server.usage, "usage");
    KT_JSON_EACH (figure, kt_json_get(result, "usage"))
        if (figure->type == KT_JSON_NUMBER)
            figure->number += kt_json_number(used, figure->key, 0) / ops;
    double cpu_ns = kt_json_number(used, "user_ns", 0) + kt_json_number(used, "system_ns", 0);
    kt_json_put_number(add_cpu_metric(result), "value", cpu_ns / 1e3 / ops);
    const struct kt_json *own = kt_json_get(kt_json_get(trial->server.ready, "server"), "state");
    struct kt_json *state =
        kt_json_put(result, "state", own ? kt_json_copy(own) : kt_json_new(KT_JSON_OBJECT));
    /* Its huge pages may come from before the load began, so they are taken for granted. */
    kt_json_put_boolean(state, "huge_pages", !kt_json_boolean(state, "no_thp", false));
    /* The port differs each time, and defines nothing. */
    if (!trial->job->test->is_command)
        kt_json_put_null(options, "connect");
    kt_json_remove(kt_json_get(result, "notes"), "server");
    kt_json_remove(kt_json_get(result, "notes"), "key-prefix");
    server_record_option(trial->job, result);
    return 0;
}

void server_blame(struct trial *trial, struct kt_error *error)
{
    struct kt_error cause;
    /* A dying process closes its sockets a moment before it can be waited for. */
    kt_sleep_ns(50 * KT_MILLISECOND);
    if (!trial->machine->lost && server_read_usage(trial, &cause) < 0)
        *error = cause;
}

void server_end(struct trial *trial)
{
    if (trial->server.task >= 0)
        trial->machine->calls->end(trial->machine, trial->server.task);
    kt_json_free(trial->server.ready);
    kt_json_free(trial->server.usage);
    trial->server = (struct server){.task = -1};
}
