/* The machine that this process runs on. */
#include "machine.h"

#include "sampling/sampler.h"
#include <stdlib.h>

struct local {
    struct machine machine;
    struct child *tasks; /* a free one has no group */
    size_t task_count;
    struct sampler sampler;
};

int machine_apply_changes(const void *changes, struct kt_error *error)
{
    return changes ? changes_apply(changes, &kt_kernel_speculation, error) : 0;
}

static struct kt_json *describe(struct machine *machine, const struct host_request *request,
                                struct kt_error *error)
{
    (void)machine;
    (void)error;
    return host_record(request);
}

static void end(struct machine *machine, int task)
{
    struct child *child = &((struct local *)machine)->tasks[task];
    child_free(child);
    child->group = NULL;
}

static int spawn(struct machine *machine, const struct kt_strings *arguments,
                 const struct changes *changes, struct kt_error *error)
{
    struct local *local = (struct local *)machine;
    struct child_request request = {
        .arguments = arguments, .prepare = machine_apply_changes, .context = changes};
    size_t task = 0;
    while (task < local->task_count && local->tasks[task].group)
        task++;
    if (task == local->task_count)
        (void)KT_APPEND(local->tasks, local->task_count);
    if (child_start(&local->tasks[task], &request, error) == 0)
        return (int)task;
    end(machine, (int)task);
    return -1;
}

static int await(struct machine *machine, int task, const char *request, struct watchdog *watchdog,
                 struct machine_event *event, struct kt_error *error)
{
    struct child *child = &((struct local *)machine)->tasks[task];
    (void)error;
    if (request)
        child_send(child, request);
    *event = (struct machine_event){0};
    event->kind = child_read(child, watchdog, &event->text);
    event->wait_status = child->wait_status;
    /* A copy, since a guest's long wait comes in pieces that time out. */
    if (event->kind != CHILD_LINE)
        event->text = kt_copy(child->messages.data ? child->messages.data : "");
    return 0;
}

static int run(struct machine *machine, const struct kt_strings *arguments, uint64_t limit_ns,
               struct kt_error *error)
{
    KT_SCOPED(child_output_free) struct child_output output = {0};
    (void)machine;
    return child_run(&(struct child_request){.arguments = arguments}, limit_ns, &output, error);
}

static struct kt_json *sample(struct machine *machine, const struct kt_json *request,
                              struct kt_error *error)
{
    (void)error;
    return sampler_answer(&((struct local *)machine)->sampler, request);
}

static int tune(struct machine *machine, const struct kt_strings *assignments,
                struct kt_strings *changed, struct kt_error *error)
{
    (void)machine;
    return sysctl_set_only(assignments, changed, error);
}

static void free_local(struct machine *machine)
{
    sampler_free(&((struct local *)machine)->sampler);
    free(((struct local *)machine)->tasks);
    free(machine);
}

struct machine *machine_local(void)
{
    static const struct machine_calls calls = {.describe = describe,
                                               .spawn = spawn,
                                               .await = await,
                                               .end = end,
                                               .run = run,
                                               .sample = sample,
                                               .tune = tune,
                                               .free = free_local};
    struct local *local = kt_allocate(1, sizeof *local);
    local->machine.calls = &calls;
    local->sampler.kernel = &recorder_linux;
    return &local->machine;
}
