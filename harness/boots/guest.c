/* A guest's init: sets up just enough of a system, runs the tests and sends the result out. */
#include "guest.h"
#include "harness/base/program.h"
#include "harness/host/host.h"
#include "process.h"

#include <fcntl.h>
#include <ktoll/clock.h>
#include <ktoll/file.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#define RESULT_PATH "/tmp/result.json"

static int mount_kernel_file_systems(struct kt_error *error)
{
    static const struct {
        const char *type, *path;
        bool needed;
    } mounts[] = {
        {"proc", "/proc", true},      {"sysfs", "/sys", true},
        {"devtmpfs", "/dev", true},   {"tmpfs", "/tmp", false},
        {"tmpfs", "/dev/shm", false}, {"cgroup2", "/sys/fs/cgroup", false},
    };
    for (size_t i = 0; i < KT_LENGTH(mounts); i++) {
        mkdir(mounts[i].path, 0755);
        if (mount(mounts[i].type, mounts[i].path, mounts[i].type, 0, NULL) < 0 && mounts[i].needed)
            return kt_fail_errno(error, "mount %s on %s", mounts[i].type, mounts[i].path);
    }
    return 0;
}

static void load_module(const char *directory, const char *name, struct kt_strings *notes)
{
    char *path = kt_format("%s/%s", directory, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    /* ENODEV comes from code for a CPU feature that is absent. */
    if (syscall(SYS_finit_module, file, "", 0) < 0 && errno != EEXIST && errno != ENODEV)
        kt_strings_printf(notes, "The guest could not load the module %s: %s.",
                          name + strspn(name, "0123456789") + 1, strerror(errno));
    kt_close(&file);
    free(path);
}

static void load_modules(struct kt_strings *notes)
{
    struct utsname system = {0};
    uname(&system);
    char *directory = kt_format(BOOTS_GUEST_MODULES "/%s", system.release);
    struct kt_strings releases = {0}, names = {0};
    struct kt_error ignored;
    kt_list_directory(BOOTS_GUEST_MODULES, &releases, &ignored);
    if (kt_list_directory(directory, &names, &ignored) < 0 && releases.count)
        kt_strings_printf(notes, "No module was loaded: the kernel is %s, and they are for %s.",
                          system.release, releases.items[0]);
    for (size_t i = 0; i < names.count; i++)
        load_module(directory, names.items[i], notes);
    kt_strings_free(&names);
    kt_strings_free(&releases);
    free(directory);
}

/* The one disk is offered through both drivers, which find it in the background. */
static int mount_disk(struct kt_error *error)
{
    const char *device = NULL;
    if (access("/sys/bus/pci/drivers/nvme", F_OK) == 0)
        device = "/dev/nvme0n1";
    else if (access("/sys/bus/virtio/drivers/virtio_blk", F_OK) == 0)
        device = "/dev/vda";
    else
        return kt_fail(error, "the kernel has no NVMe or virtio disk driver (try --modules)");
    /* noinit_itable keeps ext4 from zeroing its tables beside the tests. */
    for (int tries = 0; mount(device, BOOTS_GUEST_SCRATCH, "ext4", 0, "noinit_itable") < 0;
         tries++) {
        if ((errno != ENOENT && errno != ENXIO) || tries == 1000)
            return kt_fail_errno(error, "mount %s as ext4", device);
        kt_sleep_ns(20 * KT_MILLISECOND);
    }
    return 0;
}

static void mount_scratch(const struct kt_json *job, struct kt_strings *notes)
{
    struct kt_error error;
    if (kt_json_boolean(job, "disk", false)) {
        if (mount_disk(&error) == 0)
            return;
        kt_strings_printf(notes, "The guest's scratch space is in memory: %s.", error.message);
    }
    /* Failing even this, the directory is still there, on the initramfs. */
    mount("tmpfs", BOOTS_GUEST_SCRATCH, "tmpfs", 0, "size=75%");
}

/* If this fails, the network tests say so. */
static void raise_loopback(void)
{
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    ioctl(control, SIOCSIFFLAGS, &request);
    kt_close(&control);
}

static int open_port(const char *path, struct kt_error *error)
{
    struct termios mode;
    int port = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    if (port >= 0 && tcgetattr(port, &mode) == 0) {
        cfmakeraw(&mode);
        cfsetspeed(&mode, B115200);
        if (tcsetattr(port, TCSANOW, &mode) == 0 &&
            kt_write_all(port, BOOTS_GUEST_GREETING, strlen(BOOTS_GUEST_GREETING)) == 0)
            return port;
    }
    kt_error_set(error, KT_FAILED, errno, "use the serial port %s", path);
    kt_close(&port);
    return -1;
}

/* Returns the run's result, or NULL. Orphans become this process's children, so it reaps all. */
static struct kt_json *run_tests(const struct kt_json *arguments, struct kt_error *error)
{
    struct kt_strings command = {0};
    kt_strings_add(&command, BOOTS_GUEST_PROGRAM);
    KT_JSON_EACH (argument, arguments)
        kt_strings_add(&command, kt_json_string(argument, NULL, ""));
    kt_strings_add(&command, "--output=" RESULT_PATH);
    kt_strings_add(&command, "--dir=" BOOTS_GUEST_SCRATCH);
    pid_t run = boots_start(&command, STDOUT_FILENO, STDERR_FILENO, error);
    kt_strings_free(&command);
    if (run < 0)
        return NULL;
    int status = 0;
    for (pid_t ended = 0; ended != run && (ended >= 0 || errno == EINTR);)
        ended = wait(&status);
    if (access(RESULT_PATH, F_OK) == 0)
        return kt_json_load(RESULT_PATH, error);
    bool is_usage = WIFEXITED(status) && WEXITSTATUS(status) == KT_USAGE;
    kt_error_set(error, is_usage ? KT_USAGE : KT_FAILED, 0, "in the guest, ktoll run %s",
                 kt_ending_of(status).text);
    return NULL;
}

static struct kt_json *do_job(const struct kt_json *job, struct kt_strings *notes)
{
    /* What a distribution's init would allow. */
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){1024, 524288});
    setenv("KTOLL_HOST", kt_json_string(job, "host", ""), 1);
    setenv("TMPDIR", BOOTS_GUEST_SCRATCH, 1);
    setenv("TERM", "dumb", 1);
    raise_loopback();
    mount_scratch(job, notes);

    struct kt_json *reply = kt_json_new(KT_JSON_OBJECT), *result;
    const struct kt_json *arguments = kt_json_get(job, "arguments");
    struct kt_error error;
    if (!arguments) {
        kt_json_put(reply, "system", host_record(&(struct host_request){0}));
    } else if ((result = run_tests(arguments, &error))) {
        kt_json_put(reply, "result", result);
    } else {
        kt_json_put_string(reply, "error", error.message);
        kt_json_put_number(reply, "status", error.status);
    }
    kt_json_put_strings(reply, "notes", notes);
    return reply;
}

static int serve(const struct kt_json *job, struct kt_error *error)
{
    struct kt_strings notes = {0};
    load_modules(&notes);
    int result = -1, port = open_port(kt_json_string(job, "port", ""), error);
    if (port >= 0) {
        struct kt_json *reply = do_job(job, &notes);
        struct kt_text line = {0};
        kt_json_write(&line, reply, KT_JSON_ONE_LINE);
        kt_text_add(&line, "\n");
        result = kt_write_all(port, line.data, line.length) < 0 || tcdrain(port) < 0
                     ? kt_fail_errno(error, "send the result")
                     : 0;
        kt_text_free(&line);
        kt_json_free(reply);
    }
    kt_close(&port);
    kt_strings_free(&notes);
    return result;
}

int boots_guest_main(struct kt_error *error)
{
    if (getpid() != 1 || access(BOOTS_GUEST_JOB, F_OK) < 0)
        return kt_usage(error, "this is the init of the guests that `ktoll boots vm` starts, and "
                               "runs nowhere else");
    struct kt_json *job = kt_json_load(BOOTS_GUEST_JOB, error);
    int result = job && mount_kernel_file_systems(error) == 0 ? serve(job, error) : -1;
    kt_json_free(job);
    if (result < 0)
        return -1; /* the kernel panics, which ends QEMU too */
    tcdrain(STDOUT_FILENO);
    /* QEMU exits at a restart, and unlike powering off, that needs no ACPI. */
    reboot(RB_AUTOBOOT);
    return kt_fail_errno(error, "stop the guest");
}
