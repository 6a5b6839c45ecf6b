/* The host's end of a guest's port: each call of the machine becomes a request to its agent. */
#include "guest.h"

#include "agent.h"
#include "harness/base/program.h"
#include "kernel_image.h"
#include <ktoll/clock.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define USUAL_SILENCE_NS (90 * KT_SECOND)
/* A long wait comes in pieces, so that silence means a hang. */
#define LONGEST_WAIT_NS (10 * KT_SECOND)

struct guest {
    struct machine machine;
    struct guests *guests;
    struct qemu_boot boot;
    struct qemu qemu;
    char *disk_driver;
};

static uint64_t silence_ns(const struct guest *guest)
{
    uint64_t chosen_ns = guest->guests->settings->silence_ns;
    return chosen_ns ? chosen_ns : USUAL_SILENCE_NS;
}

/* Quotes the most telling line of the console, where QEMU's own complaints also go. */
static void explain_death(struct guest *guest, struct kt_error *error)
{
    static const char *const signs[] = {"ktoll: ", "Kernel panic"};
    struct child *child = &guest->qemu.child;
    const char *line = NULL;
    for (size_t i = 0; i < KT_LENGTH(signs) && !line && child->messages.length; i++)
        line = memmem(child->messages.data, child->messages.length, signs[i], strlen(signs[i]));
    if (line)
        kt_error_set(error, KT_FAILED, 0, "the guest died: %.*s", (int)strcspn(line, "\r\n"), line);
    else if (child->wait_status)
        kt_error_set(error, KT_FAILED, 0, "QEMU %s: %s", kt_ending_of(child->wait_status).text,
                     child_last_message(&child->messages));
    else
        kt_error_set(error, KT_FAILED, 0, "the guest stopped");
}

/* The next answer, or NULL from a guest that is then lost. */
static struct kt_json *receive(struct guest *guest, uint64_t limit_ns, const char *state,
                               struct kt_error *error)
{
    struct watchdog watchdog = watchdog_start(limit_ns);
    enum child_event event;
    char *line = NULL;
    while ((event = child_read(&guest->qemu.child, &watchdog, &line)) == CHILD_LINE) {
        struct kt_json *answer = *line == '{' ? kt_json_parse(line, strlen(line), error) : NULL;
        free(line);
        if (answer)
            return answer;
    }
    guest->machine.lost = true;
    if (event == CHILD_ENDED)
        explain_death(guest, error);
    else if (event == CHILD_TIMED_OUT)
        kt_error_set(error, KT_FAILED, 0, "the guest %s after %s", state,
                     kt_duration((double)limit_ns / 1e9).text);
    else
        kt_error_set(error, KT_FAILED, 0, "interrupted");
    return NULL;
}

/* If QEMU fails here, the next request to that guest finds out why. */
static void pause_running(struct guests *guests)
{
    if (guests->running)
        qemu_set_running(&guests->running->qemu, false);
    guests->running = NULL;
}

static struct kt_json *request_for(const char *call)
{
    struct kt_json *request = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_string(request, "call", call);
    return request;
}

/* Takes over the request, which may keep the agent busy for that long. NULL after a failure. */
static struct kt_json *ask(struct guest *guest, struct kt_json *request, uint64_t busy_ns,
                           struct kt_error *error)
{
    KT_SCOPED(kt_text_free) struct kt_text line = {0};
    if (busy_ns)
        kt_json_put_number(request, "limit", ceil((double)busy_ns / 1e7) / 100);
    kt_json_write(&line, request, KT_JSON_ONE_LINE);
    kt_text_add(&line, "\n");
    kt_json_free(request);
    if (guest->machine.lost) {
        kt_error_set(error, KT_FAILED, 0, "the guest is gone");
        return NULL;
    }
    bool switches = guest->guests->running != guest;
    if (switches)
        pause_running(guest->guests);
    /* The request goes first, so that the guest gets no idle time to catch up in. */
    child_send(&guest->qemu.child, line.data);
    if (switches)
        qemu_set_running(&guest->qemu, true);
    guest->guests->running = guest;
    struct kt_json *answer =
        receive(guest, busy_ns + silence_ns(guest), "hung: it was silent", error);
    if (!kt_json_get(answer, "error"))
        return answer;
    double status = kt_json_number(answer, "status", 0);
    kt_error_set(error,
                 status == KT_SKIPPED ? KT_SKIPPED
                 : status == KT_USAGE ? KT_USAGE
                                      : KT_FAILED,
                 0, "%s", kt_json_string(answer, "error", ""));
    kt_json_free(answer);
    return NULL;
}

static struct kt_json *describe(struct machine *machine, const struct host_request *wanted,
                                struct kt_error *error)
{
    struct guest *guest = (struct guest *)machine;
    struct kt_json *request = request_for("describe");
    kt_json_put_string(request, "scratch", wanted->scratch);
    kt_json_put_boolean(request, "anonymous", wanted->anonymous);
    struct kt_json *record = ask(guest, request, 0, error);
    if (!record)
        return NULL;
    if (!record->count) {
        kt_error_set(error, KT_FAILED, 0, "the guest did not describe itself");
        kt_json_free(record);
        return NULL;
    }
    host_add_image_config(record, guest->boot.kernel);
    /* A guest cannot always tell that its CPU is emulated. */
    if (guest->guests->shape.emulated)
        kt_json_put_boolean(record, "emulated", true);
    if (kt_json_first(kt_json_get(record, "scratch")) && guest->disk_driver)
        kt_json_put_string(kt_json_get(record, "scratch"), "driver", guest->disk_driver);
    return record;
}

static int spawn(struct machine *machine, const struct kt_strings *arguments,
                 const struct changes *changes, struct kt_error *error)
{
    struct kt_json *request = request_for("spawn");
    kt_json_put_strings(request, "arguments", arguments);
    if (changes)
        kt_json_put_strings(request, "changes", &changes->inherited);
    KT_SCOPED_JSON struct kt_json *answer = ask((struct guest *)machine, request, 0, error);
    return answer ? (int)fmin(fmax(kt_json_number(answer, "task", 0), 0), 1e6) : -1;
}

static int await(struct machine *machine, int task, const char *line, struct watchdog *watchdog,
                 struct machine_event *event, struct kt_error *error)
{
    for (uint64_t left_ns; (left_ns = watchdog_left_ns(watchdog)); line = NULL) {
        uint64_t wait_ns = left_ns < LONGEST_WAIT_NS ? left_ns : LONGEST_WAIT_NS;
        struct kt_json *request = request_for("await");
        if (task)
            kt_json_put_number(request, "task", task);
        if (line)
            kt_json_put_string(request, "send", line);
        KT_SCOPED_JSON struct kt_json *answer =
            ask((struct guest *)machine, request, wait_ns, error);
        if (!answer)
            return -1;
        if (kt_json_string(answer, "text", NULL)) {
            event->kind = kt_json_get(answer, "ended") ? CHILD_ENDED : CHILD_LINE;
            event->text = kt_copy(kt_json_string(answer, "text", ""));
            event->wait_status = (int)fmin(fabs(kt_json_number(answer, "ended", 0)), UINT16_MAX);
            return 0;
        }
        watchdog_count(watchdog, wait_ns);
    }
    *event = (struct machine_event){.kind = CHILD_TIMED_OUT, .text = kt_copy("")};
    return 0;
}

static void end(struct machine *machine, int task)
{
    struct kt_error ignored;
    struct kt_json *request = request_for("end");
    kt_json_put_number(request, "task", task);
    kt_json_free(ask((struct guest *)machine, request, 0, &ignored));
}

static int run(struct machine *machine, const struct kt_strings *arguments, uint64_t limit_ns,
               struct kt_error *error)
{
    struct kt_json *request = request_for("run");
    kt_json_put_strings(request, "arguments", arguments);
    KT_SCOPED_JSON struct kt_json *answer = ask((struct guest *)machine, request, limit_ns, error);
    return answer ? 0 : -1;
}

static int tune(struct machine *machine, const struct kt_strings *assignments,
                struct kt_strings *changed, struct kt_error *error)
{
    struct kt_json *request = request_for("tune");
    kt_json_put_strings(request, "assignments", assignments);
    KT_SCOPED_JSON struct kt_json *answer = ask((struct guest *)machine, request, 0, error);
    KT_JSON_EACH (item, kt_json_get(answer, "changed"))
        kt_strings_add(changed, kt_json_string(item, NULL, ""));
    return answer ? 0 : -1;
}

static struct kt_json *sample(struct machine *machine, const struct kt_json *wanted,
                              struct kt_error *error)
{
    struct kt_json *request = request_for("sample");
    kt_json_put(request, "request", kt_json_copy(wanted));
    return ask((struct guest *)machine, request, 0, error);
}

static void free_guest(struct machine *machine)
{
    struct guest *guest = (struct guest *)machine;
    free(guest_shut_down(machine));
    kt_close(&guest->boot.initramfs);
    free(guest->boot.kernel);
    free(guest->boot.flags);
    free(guest);
}

/* The shared files and that kernel's modules. Returns a descriptor, or -1. */
static int make_initramfs(struct guests *guests, const char *kernel, struct kt_error *error)
{
    KT_SCOPED(kernel_image_free) struct kernel_image image = {0};
    KT_SCOPED(kt_strings_free) struct kt_strings directories = {0};
    KT_SCOPED(initramfs_free) struct initramfs modules = {0};
    if (kernel_image_read(kernel, &image, error) < 0 ||
        qemu_check_image(&guests->shape, kernel, &image, error) < 0)
        return -1;
    kt_strings_add_all(&directories, &guests->settings->modules);
    kernel_image_find_modules(kernel, &image, &directories);
    if (!directories.count)
        kt_warn(&guests->warnings, "guest-setup", NAN,
                "No modules were found for %s, so only its built-in drivers work. Pass "
                "--modules DIR.",
                image.release ? image.release : "a kernel");
    if (initramfs_add_modules(&modules, &directories, image.version ? image.release : NULL,
                              &guests->settings->load, error) < 0)
        return -1;
    return initramfs_write(&guests->files, &modules, error);
}

struct machine *guests_add(struct guests *guests, const char *kernel,
                           const struct kt_strings *flags, struct kt_error *error)
{
    static const struct machine_calls calls = {.describe = describe,
                                               .spawn = spawn,
                                               .await = await,
                                               .end = end,
                                               .run = run,
                                               .tune = tune,
                                               .sample = sample,
                                               .free = free_guest};
    char *path = kernel_image_find(kernel ? kernel : guests->settings->kernel, error);
    int initramfs = path ? make_initramfs(guests, path, error) : -1;
    if (initramfs < 0) {
        free(path);
        return NULL;
    }
    struct guest *guest = kt_allocate(1, sizeof *guest);
    guest->machine.calls = &calls;
    guest->guests = guests;
    guest->boot = (struct qemu_boot){.kernel = path,
                                     .flags = kt_strings_join(flags, " "),
                                     .initramfs = initramfs,
                                     .directory = guests->directory};
    /* A side that names this flag asks what it costs, so the others must lack it. */
    if (strstr(guest->boot.flags, "norandmaps"))
        guests->shape.fixes_layout = false;
    return &guest->machine;
}

int guest_boot(struct machine *machine, struct kt_error *error)
{
    struct guest *guest = (struct guest *)machine;
    machine->lost = false;
    return qemu_start(&guest->qemu, &guest->guests->shape, &guest->boot, error);
}

int guest_await_boot(struct machine *machine, struct kt_error *error)
{
    struct guest *guest = (struct guest *)machine;
    KT_SCOPED_JSON struct kt_json *greeting =
        receive(guest, 2 * silence_ns(guest), "was still booting", error);
    if (!greeting) {
        int status = guest->qemu.child.wait_status;
        machine->lost = !(WIFEXITED(status) && WEXITSTATUS(status));
        return -1;
    }
    KT_JSON_EACH (warning, kt_json_get(greeting, "warnings"))
        kt_warn(&guest->guests->warnings, "guest-setup", NAN, "%s",
                kt_json_string(warning, NULL, ""));
    if (kt_json_string(greeting, "disk", NULL))
        guest->disk_driver = kt_copy(kt_json_string(greeting, "disk", ""));
    return qemu_settle(&guest->qemu, &guest->guests->shape, error);
}

static int by_value(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

uint64_t guest_switch_cost_ns(struct machine *machine)
{
    struct guest *guest = (struct guest *)machine;
    struct kt_error ignored;
    uint64_t costs_ns[9];
    for (size_t i = 0; i < KT_LENGTH(costs_ns); i++) {
        /* About as many bytes each way as a slice takes. */
        struct kt_json *request = request_for("echo");
        kt_json_put_string(request, "send", "slice 10000000, and room for its answer");
        uint64_t start_ns = kt_now_ns();
        pause_running(guest->guests);
        kt_json_free(ask(guest, request, 0, &ignored));
        costs_ns[i] = kt_now_ns() - start_ns;
    }
    qsort(costs_ns, KT_LENGTH(costs_ns), sizeof *costs_ns, by_value);
    return machine->lost ? 0 : costs_ns[KT_LENGTH(costs_ns) / 2];
}

char *guest_shut_down(struct machine *machine)
{
    struct guest *guest = (struct guest *)machine;
    if (guest->guests->running == guest)
        guest->guests->running = NULL;
    free(guest->disk_driver);
    guest->disk_driver = NULL;
    return qemu_end(&guest->qemu);
}
