#include "stage.h"

#include <fcntl.h>
#include <ktoll/clock.h>
#include <ktoll/file.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAMS "/tmp/programs"
#define HOME "/tmp/home"

static const char *const covered[] = {"/tmp", "/var/tmp", "/dev/shm"};
static bool privileged;
static size_t interfaces;

bool stage_is_privileged(void)
{
    return privileged;
}

bool stage_write(const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool written = file >= 0 && kt_write_all(file, text, strlen(text)) == 0;
    kt_close(&file);
    return written;
}

/* An ordinary user keeps its id inside, so the programs that it starts have no capabilities. */
static bool make_namespaces(void)
{
    char users[32], groups[32];
    snprintf(users, sizeof users, "%u %u 1", geteuid(), geteuid());
    snprintf(groups, sizeof groups, "%u %u 1", getegid(), getegid());
    privileged = geteuid() == 0;
    if (unshare(CLONE_NEWNS | CLONE_NEWNET | (privileged ? 0 : CLONE_NEWUSER)) < 0)
        return false;
    if (!privileged &&
        !(stage_write("/proc/self/setgroups", "deny") && stage_write("/proc/self/uid_map", users) &&
          stage_write("/proc/self/gid_map", groups)))
        return false;
    return mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
}

/* By descriptor, because the directory may lie under one that is covered by now. */
static void bind_directory(int directory, const char *target)
{
    char source[40];
    snprintf(source, sizeof source, "/proc/self/fd/%d", directory);
    ck_assert_int_eq(mkdir(target, 0777), 0);
    ck_assert_msg(mount(source, target, NULL, MS_BIND, NULL) == 0, "%s: %m", target);
    close(directory);
}

void stage_set_loopback(bool up)
{
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = up ? IFF_UP : 0};
    int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    ck_assert_int_eq(ioctl(control, SIOCSIFFLAGS, &request), 0);
    close(control);
}

static size_t count_interfaces(void)
{
    size_t count = 0;
    struct if_nameindex *names = if_nameindex();
    ck_assert_ptr_nonnull(names);
    while (names[count].if_index)
        count++;
    if_freenameindex(names);
    return count;
}

bool stage_enter(void)
{
    if (!make_namespaces()) {
        test_cannot_run("mount and network namespaces are denied");
        return false;
    }
    const char *search = getenv("PATH");
    if (!search)
        abort();
    char *above_bin = kt_format("%.*s/..", (int)strcspn(search, ":"), search);
    int programs = open(above_bin, O_PATH | O_CLOEXEC);
    int disk = open(test_directory(), O_PATH | O_CLOEXEC);
    free(above_bin);
    for (size_t i = 0; i < KT_LENGTH(covered); i++)
        ck_assert_msg(mount("stage", covered[i], "tmpfs", 0, NULL) == 0, "%s: %m", covered[i]);
    umask(0);
    bind_directory(programs, PROGRAMS);
    bind_directory(disk, STAGE_DISK);
    ck_assert(chmod(STAGE_DISK, 0777) == 0 && mkdir(STAGE_SCRATCH, 0777) == 0 &&
              mkdir(HOME, 0777) == 0);
    unsetenv("TMPDIR");
    setenv("HOME", HOME, 1);
    stage_set_loopback(true);
    interfaces = count_interfaces();
    /* Whatever outlives a command becomes this process's child. */
    ck_assert_int_eq(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    return true;
}

void stage_leave(void)
{
    for (size_t i = KT_LENGTH(covered); i--;)
        ck_assert_int_eq(umount2(covered[i], MNT_DETACH), 0);
}

struct stage_command stage_start(const struct kt_strings *arguments, void (*restrict_child)(void))
{
    int ends[2], errors = memfd_create("errors", MFD_CLOEXEC);
    ck_assert(errors >= 0 && pipe2(ends, O_CLOEXEC) == 0);
    pid_t process = fork();
    ck_assert_int_ge(process, 0);
    if (process == 0) {
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        dup2(errors, STDERR_FILENO);
        /* Check's own descriptors would count against a low limit. */
        for (int descriptor = STDERR_FILENO + 1; descriptor < 64; descriptor++)
            close(descriptor);
        signal(SIGINT, SIG_DFL);
        if (restrict_child)
            restrict_child();
        if (chdir(HOME) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0)
            execv(PROGRAMS "/bin/ktoll", arguments->items);
        perror("start ktoll");
        _exit(127);
    }
    close(ends[1]);
    return (struct stage_command){process, ends[0], errors};
}

static void read_to_end(int *descriptor, struct kt_text *text)
{
    char block[16384];
    kt_text_add(text, "");
    for (ssize_t length; (length = kt_read_all(*descriptor, block, sizeof block)) > 0;)
        kt_text_add_bytes(text, block, length);
    kt_close(descriptor);
}

int stage_finish(struct stage_command *command, struct kt_text *output, struct kt_text *errors)
{
    read_to_end(&command->output, output);
    int status = test_wait(command->process);
    lseek(command->errors, 0, SEEK_SET);
    read_to_end(&command->errors, errors);
    return status;
}

static pid_t first_child_of(pid_t process)
{
    char *children = kt_read_setting("/proc/%d/task/%d/children", process, process);
    pid_t first = children ? (pid_t)strtol(children, NULL, 10) : 0;
    free(children);
    return first;
}

void stage_assert_no_process(const char *context, uint64_t timeout_ns)
{
    uint64_t deadline_ns = kt_now_ns() + timeout_ns;
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (ended)
            continue;
        if (kt_now_ns() < deadline_ns) {
            kt_sleep_ns(KT_MILLISECOND);
            continue;
        }
        char *name = kt_read_setting("/proc/%d/comm", first_child_of(getpid()));
        for (pid_t orphan; (orphan = first_child_of(getpid())) && kill(orphan, SIGKILL) == 0;)
            waitpid(orphan, NULL, 0);
        ck_abort_msg("%s: a process was left behind: %s", context, name ? name : "unknown");
    }
}

static void assert_holds(const char *context, const char *directory, const char *expected)
{
    struct kt_strings names = {0}, ours = {0};
    struct kt_error error;
    assert_ok(kt_list_directory(directory, &names, &error), error);
    /* ThreadSanitizer leaves this file of its own if a signal comes while it starts. */
    for (size_t i = 0; i < names.count; i++)
        if (!TEST_SANITIZED || !kt_starts_with(names.items[i], "tsan.rodata."))
            kt_strings_add(&ours, names.items[i]);
    char *found = kt_strings_join(&ours, " ");
    ck_assert_msg(strcmp(found, expected) == 0, "%s: %s holds %.1000s", context, directory, found);
    free(found);
    kt_strings_free(&ours);
    kt_strings_free(&names);
}

void stage_assert_no_trace(const char *context, const char *scratch)
{
    assert_holds(context, scratch, "");
    assert_holds(context, HOME, "");
    assert_holds(context, "/tmp", "disk home programs");
    assert_holds(context, "/var/tmp", "");
    assert_holds(context, "/dev/shm", "");
    ck_assert_msg(count_interfaces() == interfaces, "%s: a network interface was left", context);
}
