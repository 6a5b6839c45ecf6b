/* A guest's first process: sets up just enough of a system for the agent. */
#include "agent.h"

#include "harness/process/guardian.h"
#include "harness/process/signals.h"
#include <fcntl.h>
#include <ktoll/clock.h>
#include <ktoll/file.h>
#include <net/if.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

static int mount_kernel_file_systems(struct kt_error *error)
{
    static const struct {
        const char *type, *path;
        bool needed;
    } mounts[] = {
        {.type = "proc", .path = "/proc", .needed = true},
        {.type = "sysfs", .path = "/sys", .needed = true},
        {.type = "devtmpfs", .path = "/dev", .needed = true},
        {.type = "tmpfs", .path = "/dev/shm"},
        {.type = "cgroup2", .path = "/sys/fs/cgroup"},
    };
    for (size_t i = 0; i < KT_LENGTH(mounts); i++) {
        mkdir(mounts[i].path, 0755);
        if (mount(mounts[i].type, mounts[i].path, mounts[i].type, 0, NULL) < 0 && mounts[i].needed)
            return kt_fail_errno(error, "mount %s on %s", mounts[i].type, mounts[i].path);
    }
    return 0;
}

static void load_modules(struct kt_strings *warnings)
{
    struct utsname system = {0};
    uname(&system);
    KT_SCOPED_MEMORY char *directory = kt_format(AGENT_MODULES "/%s", system.release);
    KT_SCOPED(kt_strings_free) struct kt_strings releases = {0}, names = {0};
    struct kt_error ignored;
    kt_list_directory(AGENT_MODULES, &releases, &ignored);
    if (kt_list_directory(directory, &names, &ignored) < 0 && releases.count)
        kt_strings_printf(warnings, "No module was loaded: the kernel is %s, and they are for %s.",
                          system.release, releases.items[0]);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        KT_SCOPED_MEMORY char *path = kt_format("%s/%s", directory, name);
        KT_SCOPED(kt_close) int file = open(path, O_RDONLY | O_CLOEXEC);
        /* ENODEV comes from code for a CPU feature that is absent. */
        if (syscall(SYS_finit_module, file, "", 0) < 0 && errno != EEXIST && errno != ENODEV)
            kt_strings_printf(warnings, "The guest could not load the module %s: %s.",
                              name + strspn(name, "0123456789") + 1, strerror(errno));
    }
}

/* Returns the name of the driver, which finds the disk in the background, or NULL. */
static const char *mount_disk(bool has_nvme, struct kt_error *error)
{
    bool nvme = has_nvme && access("/sys/bus/pci/drivers/nvme", F_OK) == 0;
    const char *device = nvme ? "/dev/nvme0n1" : "/dev/vda";
    if (!nvme && access("/sys/bus/virtio/drivers/virtio_blk", F_OK) < 0) {
        kt_error_set(error, KT_FAILED, 0, "the kernel has no %svirtio disk driver (try --modules)",
                     has_nvme ? "NVMe or " : "");
        return NULL;
    }
    /* noinit_itable keeps ext4 from zeroing its tables beside the tests. */
    for (int tries = 0; mount(device, AGENT_SCRATCH, "ext4", 0, "noinit_itable") < 0; tries++) {
        if ((errno != ENOENT && errno != ENXIO) || tries == 1000) {
            kt_error_set(error, KT_FAILED, errno, "mount %s as ext4", device);
            return NULL;
        }
        kt_sleep_ns(20 * KT_MILLISECOND);
    }
    return nvme ? "nvme" : "virtio";
}

static const char *mount_scratch(const struct kt_json *settings, struct kt_strings *warnings)
{
    struct kt_error error;
    if (kt_json_boolean(settings, "disk", false)) {
        const char *driver = mount_disk(kt_json_boolean(settings, "nvme", false), &error);
        if (driver)
            return driver;
        kt_strings_printf(warnings, "The guest's scratch space is in memory: %s.", error.message);
    }
    /* Failing even this, the directory is still there, on the initramfs. */
    mount("tmpfs", AGENT_SCRATCH, "tmpfs", 0, "size=75%");
    return NULL;
}

/* If this fails, the network tests say so. */
static void raise_loopback(void)
{
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    KT_SCOPED(kt_close) int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    ioctl(control, SIOCSIFFLAGS, &request);
}

static FILE *open_port(const char *use)
{
    struct termios mode;
    int port = open(AGENT_PORT, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (port < 0 || tcgetattr(port, &mode) < 0)
        return NULL;
    cfmakeraw(&mode);
    cfsetspeed(&mode, B115200);
    return tcsetattr(port, TCSANOW, &mode) == 0 ? fdopen(port, use) : NULL;
}

static void take_environment(const struct kt_json *settings)
{
    const char *directory = kt_json_string(settings, "directory", "/");
    struct kt_error ignored;
    /* What a distribution's init would allow. */
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){.rlim_cur = 1024, .rlim_max = 524288});
    KT_JSON_EACH (entry, kt_json_get(settings, "environment"))
        putenv(kt_copy(entry->string));
    setenv("KTOLL_HOST", kt_json_string(settings, "host", ""), 1);
    setenv("TMPDIR", AGENT_SCRATCH, 1);
    if (kt_make_directories(directory, &ignored) < 0 || chdir(directory) < 0)
        setenv("PWD", "/", 1);
    /* A guest that has had to kill something is no longer like the others. */
    guardian_write_value("/proc/sys/vm/panic_on_oom", "1");
    /* So that it answers however many threads a test runs. */
    sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK,
                       &(struct sched_param){.sched_priority = 1});
}

static int serve(const struct kt_json *settings, struct kt_error *error)
{
    KT_SCOPED_JSON struct kt_json *greeting = kt_json_new(KT_JSON_OBJECT);
    KT_SCOPED(kt_strings_free) struct kt_strings warnings = {0};
    load_modules(&warnings);
    raise_loopback();
    kt_json_put_string(greeting, "disk", mount_scratch(settings, &warnings));
    kt_json_put_strings(greeting, "warnings", &warnings);
    take_environment(settings);
    FILE *input = open_port("r"), *output = open_port("w");
    if (!input || !output)
        return kt_fail_errno(error, "use the serial port " AGENT_PORT);
    if (signals_hold(error) < 0)
        return -1;
    struct machine *machine = machine_local();
    int result = agent_serve(machine, greeting, input, output, error);
    machine->calls->free(machine);
    return result;
}

/* When this returns, the kernel panics, which ends QEMU too. */
int agent_init(struct kt_error *error)
{
    if (getpid() != 1 || access(AGENT_SETTINGS, F_OK) < 0)
        return kt_usage(error, "this is the init of ktoll's guests, and runs nowhere else");
    KT_SCOPED_JSON struct kt_json *settings = kt_json_load(AGENT_SETTINGS, error);
    if (!settings || mount_kernel_file_systems(error) < 0)
        return -1;
    pid_t agent = fork();
    if (agent == 0)
        return serve(settings, error);
    /* Orphans become this process's children, so it reaps all. */
    while (agent > 0 && wait(NULL) != agent) {
    }
    return kt_fail(error, "the guest's agent has ended");
}
