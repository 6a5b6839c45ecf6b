/* The guest's end of the port: each request becomes a call on its own machine. */
#include "agent.h"

#include <stdlib.h>
#include <string.h>

static struct kt_strings strings_of(const struct kt_json *request, const char *key)
{
    struct kt_strings list = {0};
    KT_JSON_EACH (item, kt_json_get(request, key))
        kt_strings_add(&list, kt_json_string(item, NULL, ""));
    return list;
}

static uint64_t limit_of(const struct kt_json *request)
{
    return (uint64_t)(kt_json_number(request, "limit", 0) * 1e9);
}

static int answer_describe(struct machine *machine, const struct kt_json *request,
                           struct kt_json *answer, struct kt_error *error)
{
    struct host_request wanted = {.scratch = kt_json_string(request, "scratch", NULL),
                                  .anonymous = kt_json_boolean(request, "anonymous", false)};
    struct kt_json *record = machine->calls->describe(machine, &wanted, error);
    return record && kt_json_put(answer, "system", record) ? 0 : -1;
}

static int answer_spawn(struct machine *machine, const struct kt_json *request,
                        struct kt_json *answer, struct kt_error *error)
{
    struct kt_strings arguments = strings_of(request, "arguments");
    struct kt_strings words = strings_of(request, "changes");
    struct changes changes = {0};
    int task = changes_parse(&changes, &words, error) < 0
                   ? -1
                   : machine->calls->spawn(machine, &arguments, &changes, error);
    kt_json_put_number(answer, "task", task);
    changes_free(&changes);
    kt_strings_free(&words);
    kt_strings_free(&arguments);
    return task;
}

static int answer_await(struct machine *machine, const struct kt_json *request,
                        struct kt_json *answer, struct kt_error *error)
{
    struct watchdog watchdog = watchdog_start(limit_of(request));
    struct machine_event event;
    if (machine->calls->await(machine, (int)kt_json_number(request, "task", 0),
                              kt_json_string(request, "send", NULL), &watchdog, &event, error) < 0)
        return -1;
    if (event.kind == CHILD_ENDED)
        kt_json_put_number(answer, "ended", event.wait_status);
    if (event.kind == CHILD_ENDED || event.kind == CHILD_LINE)
        kt_json_put_string(answer, "text", event.text);
    free(event.text);
    return 0;
}

static int answer_end(struct machine *machine, const struct kt_json *request,
                      struct kt_json *answer, struct kt_error *error)
{
    (void)answer, (void)error;
    machine->calls->end(machine, (int)kt_json_number(request, "task", 0));
    return 0;
}

static int answer_run(struct machine *machine, const struct kt_json *request,
                      struct kt_json *answer, struct kt_error *error)
{
    struct kt_strings arguments = strings_of(request, "arguments");
    (void)answer;
    int result = machine->calls->run(machine, &arguments, limit_of(request), error);
    kt_strings_free(&arguments);
    return result;
}

static int answer_tune(struct machine *machine, const struct kt_json *request,
                       struct kt_json *answer, struct kt_error *error)
{
    struct kt_strings assignments = strings_of(request, "assignments"), changed = {0};
    int result = machine->calls->tune(machine, &assignments, &changed, error);
    kt_json_put_strings(answer, "changed", &changed);
    kt_strings_free(&changed);
    kt_strings_free(&assignments);
    return result;
}

static int answer_sample(struct machine *machine, const struct kt_json *request,
                         struct kt_json *answer, struct kt_error *error)
{
    struct kt_json *facts = machine->calls->sample(machine, kt_json_get(request, "request"), error);
    int result = facts ? 0 : -1;
    KT_JSON_EACH (fact, facts)
        kt_json_put(answer, fact->key, kt_json_copy(fact));
    kt_json_free(facts);
    return result;
}

static int answer_echo(struct machine *machine, const struct kt_json *request,
                       struct kt_json *answer, struct kt_error *error)
{
    (void)machine, (void)error;
    kt_json_put(answer, "request", kt_json_copy(request));
    return 0;
}

static const struct {
    const char *name;
    int (*answer)(struct machine *, const struct kt_json *, struct kt_json *, struct kt_error *);
} calls[] = {
    {.name = "await", .answer = answer_await}, {.name = "describe", .answer = answer_describe},
    {.name = "spawn", .answer = answer_spawn}, {.name = "end", .answer = answer_end},
    {.name = "run", .answer = answer_run},     {.name = "echo", .answer = answer_echo},
    {.name = "tune", .answer = answer_tune},   {.name = "sample", .answer = answer_sample},
};

static struct kt_json *answer_line(struct machine *machine, const char *line)
{
    struct kt_error error;
    struct kt_json *request = kt_json_parse(line, strlen(line), &error);
    struct kt_json *answer = kt_json_new(KT_JSON_OBJECT);
    size_t i = 0;
    while (i < KT_LENGTH(calls) && strcmp(calls[i].name, kt_json_string(request, "call", "")) != 0)
        i++;
    int result = i < KT_LENGTH(calls) ? calls[i].answer(machine, request, answer, &error)
                                      : kt_fail(&error, "the guest's agent got a garbled request");
    if (result < 0) {
        kt_json_put_string(answer, "error", error.message);
        kt_json_put_number(answer, "status", error.status);
    }
    kt_json_free(request);
    return answer;
}

int agent_serve(struct machine *machine, const struct kt_json *greeting, FILE *input, FILE *output,
                struct kt_error *error)
{
    char *line = NULL;
    size_t capacity = 0;
    /* Firmware may have written to the port first. */
    fputc('\n', output);
    kt_json_print(output, greeting, KT_JSON_ONE_LINE);
    while (fflush(output) == 0 && getline(&line, &capacity, input) > 0) {
        struct kt_json *answer = answer_line(machine, line);
        kt_json_print(output, answer, KT_JSON_ONE_LINE);
        kt_json_free(answer);
    }
    free(line);
    return feof(input) ? 0 : kt_fail_errno(error, "use the port to the host");
}
