#include "qemu.h"

#include <fcntl.h>
#include <inttypes.h>
#include <ktoll/file.h>
#include <ktoll/json.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#ifdef __aarch64__
#define QEMU "qemu-system-aarch64"
#define BOARD "-machine virt,gic-version=max -device pci-serial,chardev=agent"
#define CONSOLE "ttyAMA0"
#define EMULATED_FLAGS ""
#else
#define QEMU "qemu-system-x86_64"
#define BOARD "-machine q35 -device isa-serial,chardev=agent,index=1"
#define CONSOLE "ttyS0"
/* On a busy host the kernel's timer checks fail at random, and it panics or changes clocks. */
#define EMULATED_FLAGS " no_timer_check tsc=reliable"
#endif

enum { MONITOR_ANSWER_SECONDS = 60 };

/* Runs the first of the programs that is installed. The tool's program is NULL if none is. */
static int run_first_installed(const char *const *programs, struct child_tool *tool,
                               struct kt_text *printed, struct kt_error *error)
{
    for (; *programs; programs++) {
        tool->program = *programs;
        int result = child_run_tool(*tool, printed, error);
        if (result == 0 || error->code != ENOENT)
            return result;
    }
    tool->program = NULL;
    return -1;
}

int qemu_find(struct qemu_shape *shape, const char *program, uint64_t disk_bytes,
              struct kt_error *error)
{
    /* RHEL keeps its QEMU out of the way, and few users have /sbin on PATH. */
    static const char *const usual[] = {QEMU, "/usr/libexec/qemu-kvm", NULL};
    static const char *const makers[] = {"mke2fs", "/usr/sbin/mke2fs", "/sbin/mke2fs", NULL};
    const char *const given[] = {program, NULL};
    KT_SCOPED(kt_text_free) struct kt_text printed = {0};
    struct child_tool qemu = {.options = "--version"}, mke2fs = {.options = "-V"};
    int result = run_first_installed(program ? given : usual, &qemu, &printed, error);
    if (!qemu.program)
        return kt_fail(error, "%s is not installed; install QEMU, or give --qemu",
                       program ? program : QEMU);
    if (result < 0)
        return kt_fail_within(error, "%s --version", qemu.program);
    char *end;
    shape->program = kt_copy(qemu.program);
    shape->version =
        100 * (unsigned)strtoul(printed.data + strcspn(printed.data, "0123456789"), &end, 10);
    shape->version += *end == '.' ? (unsigned)strtoul(end + 1, NULL, 10) : 0;
    qemu.options = "-device help";
    shape->has_nvme =
        child_run_tool(qemu, &printed, error) == 0 && strstr(printed.data, "name \"nvme\"");
    if (disk_bytes)
        run_first_installed(makers, &mke2fs, &printed, error);
    shape->mke2fs = mke2fs.program;
    shape->disk_bytes = shape->mke2fs ? disk_bytes : 0;
    return 0;
}

void qemu_shape_free(struct qemu_shape *shape)
{
    free(shape->program);
    shape->program = NULL;
}

int qemu_check_image(const struct qemu_shape *shape, const char *path,
                     const struct kernel_image *image, struct kt_error *error)
{
    bool loads = strcmp(image->zboot, "gzip") == 0      ? shape->version >= 800
                 : kt_starts_with(image->zboot, "zstd") ? shape->version >= 1002
                                                        : !*image->zboot;
    if (loads)
        return 0;
    return kt_usage(error,
                    "%s is an EFI zboot image, compressed with %s, and QEMU %u.%u cannot load that "
                    "(gzip needs 8.0, zstd 10.2). Give the uncompressed Image",
                    path, image->zboot, shape->version / 100, shape->version % 100);
}

/* The context is a list of descriptors that ends with -1. */
static int pass_descriptors(const void *context, struct kt_error *error)
{
    for (const int *descriptor = context; *descriptor >= 0; descriptor++)
        if (fcntl(*descriptor, F_SETFD, 0) < 0)
            return kt_fail_errno(error, "pass a file on");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return 0;
}

/* An empty ext4 image in a sparse file without a name, so that no kill can leave it behind. */
static int make_disk(int *disk, const struct qemu_shape *shape, const char *directory,
                     struct kt_error *error)
{
    KT_SCOPED_MEMORY char *name = kt_format("%s/.ktoll-disk-XXXXXX", directory);
    *disk = mkostemp(name, O_CLOEXEC);
    if (*disk < 0 || unlink(name) < 0 || ftruncate(*disk, (off_t)shape->disk_bytes) < 0)
        return kt_fail_errno(error, "make a guest's disk in %s", directory);
    KT_SCOPED_MEMORY char *path = kt_format("/dev/fd/%d", *disk);
    KT_SCOPED(kt_text_free) struct kt_text printed = {0};
    struct child_tool mke2fs = {.program = shape->mke2fs,
                                .options = "-q -F -t ext4 -b 4096 -m 0 -E lazy_journal_init=1",
                                .operand = path,
                                .prepare = pass_descriptors,
                                .context = (const int[]){*disk, -1}};
    return child_run_tool(mke2fs, &printed, error) < 0 ? kt_fail_within(error, "mke2fs") : 0;
}

static void add_disk(struct kt_strings *command, const struct qemu_shape *shape, int disk,
                     const char *device)
{
    kt_strings_add(command, "-drive");
    kt_strings_printf(
        command, "if=none,id=%.4s,format=raw,cache=%s,file.locking=off,file.filename=/dev/fd/%d",
        device, shape->disk_syncs ? "writeback" : "unsafe", disk);
    kt_strings_add(command, "-device");
    kt_strings_printf(command, "%s,drive=%.4s", device, device);
}

static void build_command(struct kt_strings *command, const struct qemu_shape *shape,
                          const struct qemu_boot *boot, int monitor, int disk)
{
    KT_SCOPED_MEMORY char *words = kt_format(
        "-nodefaults -no-user-config -display none -nic none -no-reboot -accel %s -smp %u "
        "-m %" PRIu64 "M -chardev stdio,id=agent,signal=off "
        "-chardev file,id=console,append=on,path=/dev/stderr -serial chardev:console " BOARD
        " -chardev socket,id=monitor,fd=%d -mon monitor,mode=control -initrd /dev/fd/%d -cpu",
        shape->emulated ? "tcg" : "kvm", shape->cpus, shape->memory_bytes >> 20, monitor,
        boot->initramfs);
    kt_strings_add(command, shape->program);
    kt_strings_split(command, words, " ");
    kt_strings_add(command, shape->cpu);
    /* The one disk is attached through both drivers, and the guest takes one that it has. */
    if (shape->disk_bytes && shape->has_nvme)
        add_disk(command, shape, disk, "nvme,serial=scratch");
    if (shape->disk_bytes)
        add_disk(command, shape, disk, "virtio-blk-pci");
    kt_strings_add(command, "-kernel");
    kt_strings_add(command, boot->kernel);
    kt_strings_add(command, "-append");
    /* The kernel hands init the flags that it does not know, but only those after rdinit=. */
    kt_strings_printf(
        command, "console=" CONSOLE " quiet panic=-1 oops=panic%s%s %s rdinit=/init -- boots guest",
        shape->emulated ? EMULATED_FLAGS : "", shape->fixes_layout ? " norandmaps" : "",
        boot->flags);
}

int qemu_start(struct qemu *qemu, const struct qemu_shape *shape, const struct qemu_boot *boot,
               struct kt_error *error)
{
    KT_SCOPED(kt_close) int disk = -1;
    int ends[2];
    if (shape->disk_bytes && make_disk(&disk, shape, boot->directory, error) < 0)
        return -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return kt_fail_errno(error, "start QEMU");
    KT_SCOPED(kt_close) int monitor = ends[1];
    struct timeval limit = {.tv_sec = MONITOR_ANSWER_SECONDS};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    qemu->monitor = fdopen(ends[0], "r");
    if (!qemu->monitor) {
        close(ends[0]);
        return kt_fail_errno(error, "start QEMU");
    }
    KT_SCOPED(kt_strings_free) struct kt_strings command = {0};
    build_command(&command, shape, boot, monitor, disk);
    struct child_request request = {.arguments = &command,
                                    .prepare = pass_descriptors,
                                    .context = (const int[]){monitor, boot->initramfs, disk, -1}};
    return child_start(&qemu->child, &request, error);
}

/* Returns the answer, or NULL. Events and the greeting are passed over. */
static struct kt_json *execute(struct qemu *qemu, const char *name)
{
    char request[64], *line = NULL;
    size_t capacity = 0;
    struct kt_json *answer = NULL;
    struct kt_error ignored;
    snprintf(request, sizeof request, "{\"execute\":\"%s\"}\n", name);
    send(fileno(qemu->monitor), request, strlen(request), MSG_NOSIGNAL);
    while (!kt_json_get(answer, "return") && !kt_json_get(answer, "error")) {
        kt_json_free(answer);
        answer = NULL;
        errno = 0;
        if (getline(&line, &capacity, qemu->monitor) > 0)
            answer = kt_json_parse(line, strlen(line), &ignored);
        else if (errno == EINTR)
            clearerr(qemu->monitor);
        else
            break;
    }
    free(line);
    return answer;
}

void qemu_set_running(struct qemu *qemu, bool running)
{
    kt_json_free(execute(qemu, running ? "cont" : "stop"));
}

static void pin(pid_t thread, const unsigned *ids, size_t count)
{
    size_t size = CPU_ALLOC_SIZE(ids[count - 1] + 1);
    KT_SCOPED_MEMORY cpu_set_t *set = kt_allocate(1, size);
    for (size_t i = 0; i < count; i++)
        CPU_SET_S(ids[i], size, set);
    sched_setaffinity(thread, size, set);
}

int qemu_settle(struct qemu *qemu, const struct qemu_shape *shape, struct kt_error *error)
{
    kt_json_free(execute(qemu, "qmp_capabilities"));
    qemu_set_running(qemu, false);
    KT_SCOPED_JSON struct kt_json *answer = execute(qemu, "query-cpus-fast");
    if (!kt_json_get(answer, "return"))
        return kt_fail(error, "QEMU's monitor does not answer");
    KT_SCOPED_MEMORY char *directory = kt_format("/proc/%d/task", qemu->child.process);
    KT_SCOPED(kt_strings_free) struct kt_strings threads = {0};
    struct kt_cpus allowed;
    if (kt_list_directory(directory, &threads, error) < 0 || kt_cpus_allowed(&allowed, error) < 0)
        return -1;
    /* The last ones, since the first usually takes most interrupts. */
    size_t count = shape->cpus < allowed.count ? shape->cpus : allowed.count, next = 0;
    const unsigned *ids = allowed.ids + allowed.count - count;
    for (size_t i = 0; i < threads.count; i++)
        pin((pid_t)strtol(threads.items[i], NULL, 10), ids, count);
    KT_JSON_EACH (cpu, kt_json_get(answer, "return"))
        if (kt_json_number(cpu, "thread-id", 0) > 0)
            pin((pid_t)kt_json_number(cpu, "thread-id", 0), &ids[next++ % count], 1);
    free(allowed.ids);
    return 0;
}

char *qemu_end(struct qemu *qemu)
{
    char *console = kt_text_take(&qemu->child.messages);
    if (qemu->monitor) {
        if (qemu->child.process)
            kill(qemu->child.process, SIGKILL);
        child_free(&qemu->child);
        fclose(qemu->monitor);
    }
    *qemu = (struct qemu){0};
    return console;
}
