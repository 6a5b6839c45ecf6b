#include "qemu.h"
#include "guest.h"
#include "harness/base/program.h"
#include "harness/process/watchdog.h"
#include "process.h"

#include <fcntl.h>
#include <inttypes.h>
#include <ktoll/clock.h>
#include <ktoll/file.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __aarch64__
#define QEMU "qemu-system-aarch64"
#define BOARD "-machine virt,gic-version=max -device pci-serial,chardev=reply"
#define CONSOLE "ttyAMA0"
#define REPLY_PORT "/dev/ttyS0"
#define EMULATED_FLAGS ""
#else
#define QEMU "qemu-system-x86_64"
#define BOARD "-machine q35 -device isa-serial,chardev=reply,index=1"
#define CONSOLE "ttyS0"
#define REPLY_PORT "/dev/ttyS1"
/* On a busy host the kernel's timer checks fail at random, and it panics or changes clocks. */
#define EMULATED_FLAGS " no_timer_check tsc=reliable"
#endif

#define START_TIMEOUT_NS (180 * KT_SECOND)
#define MAX_CONSOLE_BYTES ((size_t)64 << 20)

const char *boots_qemu_reply_port(void)
{
    return REPLY_PORT;
}

int boots_make_disk(const char *path, uint64_t size_bytes, struct kt_error *error)
{
    /* Unprivileged users seldom have these directories on PATH. */
    static const char *const programs[] = {"mke2fs", "/usr/sbin/mke2fs", "/sbin/mke2fs"};
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int result = file < 0 || ftruncate(file, (off_t)size_bytes) < 0
                     ? kt_fail_errno(error, "make the scratch disk %s", path)
                     : 0;
    kt_close(&file);
    if (result < 0)
        return -1;
    for (size_t i = 0; i < KT_LENGTH(programs); i++) {
        struct kt_strings command = {0};
        struct kt_text output = {0};
        kt_strings_add(&command, programs[i]);
        kt_strings_split(&command, "-q -F -t ext4 -b 4096 -m 0 -E lazy_journal_init=1", " ");
        kt_strings_add(&command, path);
        result = boots_capture(&command, &output, error);
        kt_text_free(&output);
        kt_strings_free(&command);
        if (result == 0 || error->code != ENOENT)
            break;
    }
    return result;
}

/* Inside QEMU's option lists, a comma of a path is written twice. */
static void add_with_path(struct kt_strings *command, const char *option, const char *settings,
                          const char *path)
{
    struct kt_text value = {0};
    kt_text_add(&value, settings);
    for (; *path; path++)
        kt_text_add_bytes(&value, *path == ',' ? ",," : path, *path == ',' ? 2 : 1);
    kt_strings_add(command, option);
    kt_strings_add(command, value.data);
    kt_text_free(&value);
}

static void build_command(struct kt_strings *command, const struct boots_machine *machine,
                          const struct boots_launch *launch)
{
    kt_strings_add(command, machine->qemu ? machine->qemu : QEMU);
    kt_strings_split(command,
                     "-nodefaults -no-user-config -display none -nic none -no-reboot "
                     "-serial chardev:console " BOARD " -accel",
                     " ");
    kt_strings_add(command, machine->emulated ? "tcg" : "kvm");
    kt_strings_add(command, "-cpu");
    kt_strings_add(command, machine->cpu);
    kt_strings_add(command, "-smp");
    kt_strings_printf(command, "%u", machine->cpus);
    kt_strings_add(command, "-m");
    kt_strings_printf(command, "%" PRIu64 "M", machine->memory_bytes >> 20);
    add_with_path(command, "-chardev", "file,id=console,append=on,path=", launch->console);
    add_with_path(command, "-chardev", "file,id=reply,path=", launch->reply);
    if (launch->disk) {
        add_with_path(command, "-drive",
                      "if=none,id=nvme,format=raw,file.locking=off,file.filename=", launch->disk);
        add_with_path(command, "-drive",
                      "if=none,id=virtio,format=raw,file.locking=off,file.filename=", launch->disk);
        kt_strings_split(
            command, "-device nvme,drive=nvme,serial=scratch -device virtio-blk-pci,drive=virtio",
            " ");
    }
    kt_strings_add(command, "-kernel");
    kt_strings_add(command, launch->kernel);
    kt_strings_add(command, "-initrd");
    kt_strings_add(command, launch->initramfs);
    kt_strings_add(command, "-append");
    /* The kernel hands init the flags that it does not know, but only those after rdinit=. */
    kt_strings_printf(
        command, "console=" CONSOLE " quiet panic=-1 oops=panic%s %s rdinit=/init -- boots guest",
        machine->emulated ? EMULATED_FLAGS : "", launch->flags);
}

static size_t file_size(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (size_t)status.st_size : 0;
}

/* Waits for QEMU to exit, or kills it and fails. */
static int watch(pid_t qemu, const struct boots_launch *launch, int *status, struct kt_error *error)
{
    struct watchdog watchdog = watchdog_start(launch->timeout_ns);
    int result = 0;
    while (result == 0 && !boots_has_ended(qemu, status)) {
        bool started = file_size(launch->reply) > 0;
        if (!watchdog_left_ns(&watchdog) || (!started && watchdog.waited_ns > START_TIMEOUT_NS))
            result = kt_fail(error, "the guest %s after %s",
                             started ? "had not finished (see --timeout)" : "was still booting",
                             kt_duration((double)watchdog.waited_ns / 1e9).text);
        else if (file_size(launch->console) > MAX_CONSOLE_BYTES)
            result = kt_fail(error, "the guest flooded its console");
    }
    if (result < 0) {
        kill(qemu, SIGKILL);
        *status = boots_wait(qemu);
    }
    return result;
}

static struct kt_json *read_reply(const char *path)
{
    struct kt_text text = {0};
    struct kt_error ignored;
    struct kt_json *reply = NULL;
    if (kt_read_file(path, KT_JSON_MAX_BYTES, &text, &ignored) == 0) {
        /* Firmware may have written to the port first. */
        size_t length = strlen(BOOTS_GUEST_GREETING);
        const char *greeting = memmem(text.data, text.length, BOOTS_GUEST_GREETING, length);
        if (greeting)
            reply = kt_json_parse(greeting + length,
                                  text.length - (size_t)(greeting - text.data) - length, &ignored);
    }
    kt_text_free(&text);
    return reply;
}

/* Quotes the most telling line of the console, where QEMU's own complaints also go. */
static void explain_silence(const char *console, int status, struct kt_error *error)
{
    static const char *const signs[] = {"ktoll: ", "Kernel panic"};
    struct kt_text log = {0};
    kt_read_file(console, 2 * MAX_CONSOLE_BYTES, &log, error);
    const char *line = NULL;
    for (size_t i = 0; i < KT_LENGTH(signs) && !line && log.length; i++)
        line = memmem(log.data, log.length, signs[i], strlen(signs[i]));
    if (line) {
        kt_error_set(error, KT_FAILED, 0, "the guest died: %.*s", (int)strcspn(line, "\r\n"), line);
    } else if (status) {
        const char *text = log.length ? kt_trim(log.data) : "", *newline = strrchr(text, '\n');
        kt_error_set(error, KT_FAILED, 0, "QEMU %s: %s", kt_ending_of(status).text,
                     newline && strlen(text) > 400 ? newline + 1 : text);
    } else {
        kt_error_set(error, KT_FAILED, 0, "the guest stopped without a result");
    }
    kt_text_free(&log);
}

struct kt_json *boots_qemu_run(const struct boots_machine *machine,
                               const struct boots_launch *launch, bool *never_started,
                               struct kt_error *error)
{
    struct kt_strings command = {0};
    build_command(&command, machine, launch);
    int console = open(launch->console, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    pid_t qemu = console < 0 ? kt_fail_errno(error, "write %s", launch->console)
                             : boots_start(&command, console, console, error);
    if (qemu < 0 && console >= 0 && error->code == ENOENT)
        kt_error_set(error, KT_FAILED, 0, "%s is not installed; install QEMU, or give --qemu",
                     command.items[0]);
    kt_close(&console);
    kt_strings_free(&command);
    *never_started = qemu < 0;
    if (qemu < 0)
        return NULL;

    int status = 0;
    bool exited = watch(qemu, launch, &status, error) == 0;
    /* A guest that hangs only while it stops has done its work. */
    struct kt_json *reply = read_reply(launch->reply);
    if (!reply && exited) {
        explain_silence(launch->console, status, error);
        *never_started = WIFEXITED(status) && WEXITSTATUS(status) && !file_size(launch->reply);
    }
    return reply;
}
