#include "condition.h"
#include "denial.h"

#include <fcntl.h>
#include <grp.h>
#include <ktoll/cpus.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define AWKWARD "größer als üblich, 'zitiert' & 名前 $x; %s/"
#define LONG_PATH STAGE_DISK "/" AWKWARD AWKWARD AWKWARD AWKWARD "the end of two hundred"
/* Parts of a glob. */
#define FILE_TESTS "@(os.create-files|postmark.*|kv.*|io.*|app.build|db.speedtest)"
#define LOOPBACK_TESTS "@(resp.*|net.!(veth|wireguard))"

static void require(bool done, const char *what)
{
    if (!done) {
        perror(what);
        _exit(127);
    }
}

/* An id of its own, because the limit on processes counts all those of a user. */
static void become_ordinary(void)
{
    unsigned id = 40000 + (unsigned)getpid() % 20000;
    if (stage_is_privileged())
        require(setgroups(0, NULL) == 0 && setgid(id) == 0 && setuid(id) == 0, "give up root");
}

static unsigned lone_cpu;
static char lone_cpu_record[32];

static const char *choose_cpu(void)
{
    struct kt_cpus allowed;
    struct kt_error error;
    assert_ok(kt_cpus_allowed(&allowed, &error), error);
    lone_cpu = allowed.ids[allowed.count - 1];
    free(allowed.ids);
    snprintf(lone_cpu_record, sizeof lone_cpu_record, "\"allowed\": \"%u\"", lone_cpu);
    return lone_cpu ? NULL : "only CPU 0 is allowed";
}

static void confine_to_cpu(void)
{
    struct kt_error error;
    require(kt_cpus_confine(&lone_cpu, 1, &error) == 0, "set the affinity");
}

static char group[4096];

static bool set_in_group(const char *file, const char *text)
{
    char *path = kt_format("%s/%s", group, file);
    bool written = stage_write(path, text);
    free(path);
    return written;
}

static void remove_group(void)
{
    ck_assert_msg(rmdir(group) == 0, "remove %s: %m", group);
}

/* A new group below this process's own, whose settings stay as they are. */
static const char *make_group(void)
{
    struct kt_strings lines = {0};
    bool limited = false;
    kt_strings_split(&lines, test_read("/proc/self/cgroup"), "\n");
    for (size_t i = 0; i < lines.count && !limited; i++) {
        char *path = strchr(lines.items[i], ':') + 1;
        const char *controllers = strsep(&path, ":");
        if (*controllers && strcmp(controllers, "cpu") != 0 && !kt_starts_with(controllers, "cpu,"))
            continue;
        snprintf(group, sizeof group, "/sys/fs/cgroup/%s%s/ktoll-test-%d", controllers, path,
                 getpid());
        if (mkdir(group, 0755) < 0)
            continue;
        limited =
            set_in_group("cpu.max", "60000 100000") || set_in_group("cpu.cfs_quota_us", "60000");
        if (!limited)
            remove_group();
    }
    kt_strings_free(&lines);
    return limited ? NULL : "no control group with a CPU quota can be made";
}

static void join_group(void)
{
    require(set_in_group("cgroup.procs", "0"), "join the control group");
}

static void limit(int resource, rlim_t amount)
{
    become_ordinary();
    require(setrlimit(resource, &(struct rlimit){amount, amount}) == 0, "set a limit");
}

static void fewest_files(void)
{
    limit(RLIMIT_NOFILE, 14);
}

static void few_files(void)
{
    limit(RLIMIT_NOFILE, 40);
}

/* The harness, a workload's supervisor and its test, and in a user namespace this suite's test. */
static void fewest_processes(void)
{
    limit(RLIMIT_NPROC, stage_is_privileged() ? 3 : 4);
}

static void few_processes(void)
{
    limit(RLIMIT_NPROC, 6);
}

static void small_files(void)
{
    limit(RLIMIT_FSIZE, 64 << 10);
}

static void least_address_space(void)
{
    limit(RLIMIT_AS, 24 << 20);
}

static void little_address_space(void)
{
    limit(RLIMIT_AS, 128 << 20);
}

static const char *mount_scratch(unsigned long flags, const char *options)
{
    ck_assert_int_eq(mount("scratch", STAGE_SCRATCH, "tmpfs", flags, options), 0);
    return NULL;
}

/* The file has no name, and keeps its space for as long as this process lives. */
static const char *full_scratch(void)
{
    mount_scratch(0, "size=64k");
    ck_assert_int_eq(posix_fallocate(open(STAGE_SCRATCH, O_TMPFILE | O_RDWR, 0600), 0, 64 << 10),
                     0);
    return NULL;
}

static const char *small_scratch(void)
{
    return mount_scratch(0, "size=3m,nr_inodes=200");
}

static const char *read_only_scratch(void)
{
    return mount_scratch(MS_RDONLY, NULL);
}

static const char *memory_scratch(void)
{
    return mount_scratch(MS_NOEXEC | MS_NODEV, NULL);
}

static const char *long_scratch(void)
{
    struct kt_error error;
    ck_assert_uint_ge(kt_display_width(LONG_PATH), 200);
    assert_ok(kt_make_directories(LONG_PATH, &error), error);
    return NULL;
}

static const char *hide_sys(void)
{
    ck_assert_int_eq(mount("none", "/sys", "tmpfs", MS_RDONLY, NULL), 0);
    return NULL;
}

static const char *lower_loopback(void)
{
    stage_set_loopback(false);
    return NULL;
}

static void enter_container(void)
{
    become_ordinary();
    deny_as_a_container();
}

#define OPEN_FILES "*@(ulimit -n|open files)*"
#define PROCESSES "*ulimit -u*"
#define ADDRESS_SPACE "*@(ulimit -v|address space|out of memory)*"
#define NO_SPACE "*@(No space left|free space|is free|are free)*"

const struct condition conditions[CONDITION_COUNT] = {
    {"unprivileged", .enter = become_ordinary, .cause = "*user namespace*"},
    {"one-cpu", choose_cpu, confine_to_cpu, .evidence = lone_cpu_record},
    {"quota", make_group, join_group, remove_group, .evidence = "\"quota\": 0.6"},
    {"256-workers", .setting = "threads=256", .evidence = "\"threads\": 256"},
    {"fewest-files", .enter = fewest_files, .cause = OPEN_FILES, .impossible = "kernel.epoll-wait",
     .breaks_sanitizers = true},
    {"few-files", .enter = few_files, .cause = OPEN_FILES},
    {"fewest-processes", .enter = fewest_processes, .cause = PROCESSES,
     .impossible = "@(os.create-threads|os.*-pro*|kernel.*-switch)", .breaks_sanitizers = true},
    {"few-processes", .enter = few_processes, .cause = PROCESSES, .breaks_sanitizers = true},
    {"small-files", .enter = small_files, .cause = "*ulimit -f*", .impossible = "kv.*seq"},
    {"least-memory", .enter = least_address_space, .cause = ADDRESS_SPACE,
     .breaks_sanitizers = true},
    {"little-memory", .enter = little_address_space, .cause = ADDRESS_SPACE,
     .breaks_sanitizers = true},
    {"full", full_scratch, .cause = NO_SPACE, .impossible = FILE_TESTS},
    {"nearly-full", small_scratch, .cause = NO_SPACE, .impossible = "kv.*seq"},
    {"read-only", read_only_scratch, .cause = "*Read-only file system*", .impossible = FILE_TESTS},
    {"tmpfs", memory_scratch, .cause = "*@(tmpfs|O_DIRECT)*",
     .evidence = "Scratch space is on tmpfs"},
    {"long-path", long_scratch, .scratch = LONG_PATH, .evidence = LONG_PATH},
    {"no-sys-no-ipv6", hide_sys, deny_ipv6, .evidence = "state of the mitigations is unknown"},
    {"loopback-down", lower_loopback, .cause = "*loopback*", .impossible = LOOPBACK_TESTS},
    {"container", .enter = enter_container, .cause = "*@(io_uring|namespace)*",
     .impossible = "@(io.*-uring|net.veth|net.wireguard)"},
};
