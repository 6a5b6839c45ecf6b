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

/* Takes over the document, which is NULL after a failure. */
static int put_members(struct kt_json *answer, struct kt_json *document)
{
    int result = document ? 0 : -1;
    KT_JSON_EACH (member, document)
        kt_json_put(answer, member->key, kt_json_copy(member));
    kt_json_free(document);
    return result;
}

static int spawn(struct machine *machine, const struct kt_json *request, struct kt_json *answer,
                 struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings arguments = strings_of(request, "arguments");
    KT_SCOPED(kt_strings_free) struct kt_strings words = strings_of(request, "changes");
    KT_SCOPED(changes_free) struct changes changes = {0};
    if (changes_parse(&changes, &words, error) < 0)
        return -1;
    int task = machine->calls->spawn(machine, &arguments, &changes, error);
    kt_json_put_number(answer, "task", task);
    return task;
}

/* Returns -1 after a failure. */
static int make_call(struct machine *machine, const struct kt_json *request, struct kt_json *answer,
                     struct kt_error *error)
{
    const char *call = kt_json_string(request, "call", "");
    int task = (int)kt_json_number(request, "task", 0);
    uint64_t limit_ns = (uint64_t)(kt_json_number(request, "limit", 0) * 1e9);
    if (strcmp(call, "await") == 0) {
        struct watchdog watchdog = watchdog_start(limit_ns);
        struct machine_event event;
        if (machine->calls->await(machine, task, kt_json_string(request, "send", NULL), &watchdog,
                                  &event, error) < 0)
            return -1;
        if (event.kind == CHILD_ENDED)
            kt_json_put_number(answer, "ended", event.wait_status);
        if (event.kind == CHILD_ENDED || event.kind == CHILD_LINE)
            kt_json_put_string(answer, "text", event.text);
        free(event.text);
        return 0;
    }
    if (strcmp(call, "describe") == 0) {
        struct host_request wanted = {.scratch = kt_json_string(request, "scratch", NULL),
                                      .anonymous = kt_json_boolean(request, "anonymous", false)};
        return put_members(answer, machine->calls->describe(machine, &wanted, error));
    }
    if (strcmp(call, "spawn") == 0)
        return spawn(machine, request, answer, error);
    if (strcmp(call, "end") == 0) {
        machine->calls->end(machine, task);
        return 0;
    }
    if (strcmp(call, "run") == 0) {
        KT_SCOPED(kt_strings_free) struct kt_strings arguments = strings_of(request, "arguments");
        return machine->calls->run(machine, &arguments, limit_ns, error);
    }
    if (strcmp(call, "tune") == 0) {
        KT_SCOPED(kt_strings_free) struct kt_strings wanted = strings_of(request, "assignments");
        KT_SCOPED(kt_strings_free) struct kt_strings changed = {0};
        int result = machine->calls->tune(machine, &wanted, &changed, error);
        kt_json_put_strings(answer, "changed", &changed);
        return result;
    }
    if (strcmp(call, "sample") == 0)
        return put_members(answer,
                           machine->calls->sample(machine, kt_json_get(request, "request"), error));
    if (strcmp(call, "echo") == 0) {
        kt_json_put(answer, "request", kt_json_copy(request));
        return 0;
    }
    return kt_fail(error, "the guest's agent got a garbled request");
}

static void answer_line(struct machine *machine, const char *line, FILE *output)
{
    struct kt_error error;
    KT_SCOPED_JSON struct kt_json *request = kt_json_parse(line, strlen(line), &error);
    KT_SCOPED_JSON struct kt_json *answer = kt_json_new(KT_JSON_OBJECT);
    if (make_call(machine, request, answer, &error) < 0) {
        kt_json_put_string(answer, "error", error.message);
        kt_json_put_number(answer, "status", error.status);
    }
    kt_json_print(output, answer, KT_JSON_ONE_LINE);
}

int agent_serve(struct machine *machine, const struct kt_json *greeting, FILE *input, FILE *output,
                struct kt_error *error)
{
    char *line = NULL;
    size_t capacity = 0;
    /* Firmware may have written to the port first. */
    fputc('\n', output);
    kt_json_print(output, greeting, KT_JSON_ONE_LINE);
    while (fflush(output) == 0 && getline(&line, &capacity, input) > 0)
        answer_line(machine, line, output);
    free(line);
    return feof(input) ? 0 : kt_fail_errno(error, "use the port to the host");
}
