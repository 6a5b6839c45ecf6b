/* Stands in for QEMU and its guest: the real agent, on this machine. $T/intel and $T/intel-off hold
 * its system records. Boot flags named mock.* make it misbehave, unless $T/mended exists.
 * $T/arguments gets the last command line, and $T/events a line for all that happens. */
#include "harness/machine/agent.h"
#include "harness/process/signals.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <ktoll/file.h>
#include <ktoll/random.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *flags = "";
static const struct machine_calls *local;

static bool has_file(const char *name)
{
    return access(name, F_OK) == 0;
}

static bool is_told(const char *flag)
{
    return strstr(flags, flag) && !has_file("mended");
}

static void log_event(const char *event)
{
    int log = open("events", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    dprintf(log, "%s %s %d\n", event, strstr(flags, "=off") ? "off" : "usual", getpid());
    kt_close(&log);
}

static void *serve_monitor(void *argument)
{
    FILE *monitor = argument;
    char line[100];
    while (fgets(line, sizeof line, monitor)) {
        if (strstr(line, "stop") || strstr(line, "cont"))
            log_event(strstr(line, "stop") ? "stop" : "cont");
        dprintf(fileno(monitor), "{\"event\": \"ANY\"}\r\n{\"return\": []}\r\n");
    }
    return NULL;
}

static struct kt_json *describe(struct machine *machine, const struct host_request *request,
                                struct kt_error *error)
{
    bool off =
        fnmatch("*@(=off|nopti|nospectre)*", flags, FNM_EXTMATCH) == 0 && !is_told("mock.deaf");
    struct kt_json *record = kt_json_load(off ? "intel-off" : "intel", error);
    char id[20];
    (void)machine, (void)request;
    snprintf(id, sizeof id, "%" PRIx64, kt_random_fresh());
    kt_json_put_string(record, "boot_id", id);
    return record;
}

static _Noreturn void panic(void)
{
    fputs("Call Trace: the last lines\nKernel panic - not syncing: as asked\n", stderr);
    _exit(0);
}

static int spawn(struct machine *machine, const struct kt_strings *arguments,
                 const struct changes *changes, struct kt_error *error)
{
    static bool spawned;
    struct kt_strings here = {0};
    if (is_told("mock.once") && kt_save_file("mended", "", 0, false, error) == 0)
        panic();
    if (is_told("mock.syscall") && kt_strings_contain(arguments, "syscall"))
        panic();
    log_event("spawn");
    while (is_told("mock.second") && spawned) {
        log_event("stalled");
        pause();
    }
    spawned |= !kt_strings_contain(arguments, "--describe");
    while (is_told("mock.freeze") || (is_told("mock.later") && has_file("later")))
        pause();
    for (size_t i = 0; i < arguments->count; i++)
        if (strcmp(arguments->items[i], "--dir=" AGENT_SCRATCH) != 0)
            kt_strings_add(&here, arguments->items[i]);
    int task = local->spawn(machine, &here, changes, error);
    kt_strings_free(&here);
    return task;
}

static int boot(int monitor)
{
    struct machine *machine = machine_local();
    struct machine_calls calls = *(local = machine->calls);
    struct kt_error error;
    pthread_t thread;
    log_event("boot");
    if (is_told("mock.refuse") ||
        (is_told("mock.tired") && kt_save_file("tired", "", 0, false, &error) < 0))
        return fputs("qemu: unable to find CPU model\n", stderr) >= 0;
    if (is_told("mock.panic"))
        panic();
    while (is_told("mock.hang") && fputs("going to hang\n", stderr) >= 0)
        pause();
    calls.describe = describe;
    calls.spawn = spawn;
    machine->calls = &calls;
    if (signals_hold(&error) < 0 ||
        pthread_create(&thread, NULL, serve_monitor, fdopen(monitor, "r")))
        return 1;
    return agent_serve(machine, kt_json_new(KT_JSON_OBJECT), stdin, stdout, &error) < 0;
}

int main(int argc, char **argv)
{
    const char *directory = getenv("T");
    int monitor = -1;
    if (argc < 2 || !directory || chdir(directory) < 0)
        return 1;
    if (strcmp(argv[1], "--version") == 0)
        return puts("QEMU emulator version 10.1.2") < 0;
    if (strcmp(argv[1], "-device") == 0)
        return puts(has_file("no-nvme") ? "name \"virtio-blk-pci\"" : "name \"nvme\", bus PCI") < 0;
    FILE *arguments = fopen("arguments", "we");
    for (int i = 1; arguments && i < argc; i++) {
        fprintf(arguments, "%s\n", argv[i]);
        flags = strcmp(argv[i - 1], "-append") == 0 ? argv[i] : flags;
        if (kt_starts_with(argv[i], "socket,id=monitor,fd="))
            monitor = (int)strtol(strrchr(argv[i], '=') + 1, NULL, 10);
    }
    _exit(!arguments || fclose(arguments) != 0 || boot(monitor));
}
