/* Kills a command before each system call that changes a file, in turn, and resumes the plan. */
#include "helpers.h"

#include <fcntl.h>
#include <ktoll/file.h>
#include <linux/ptrace.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static long trace(int request, pid_t process, unsigned long address, unsigned long data)
{
    return syscall(SYS_ptrace, request, process, address, data);
}

static bool changes_a_file(const struct ptrace_syscall_info *call)
{
    switch (call->entry.nr) {
    case SYS_openat:
        return call->entry.args[2] & O_CREAT;
    case SYS_write:
        return call->entry.args[0] > STDERR_FILENO;
#ifdef SYS_rename
    case SYS_rename:
    case SYS_link:
    case SYS_unlink:
    case SYS_rmdir:
#endif
#ifdef SYS_renameat
    case SYS_renameat:
#endif
    case SYS_renameat2:
    case SYS_linkat:
    case SYS_unlinkat:
        return true;
    default:
        return false;
    }
}

static pid_t start_traced(const char *command)
{
    pid_t process = fork();
    ck_assert_int_ge(process, 0);
    if (process == 0) {
        setenv("ASAN_OPTIONS", "detect_leaks=0", 1); /* which needs ptrace for itself */
        if (trace(PTRACE_TRACEME, 0, 0, 0) == 0)
            execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    return process;
}

enum fate { KILLED, FINISHED, UNTRACEABLE };

static enum fate kill_at(const char *command, unsigned point)
{
    int status, signal_number = 0;
    pid_t process = start_traced(command);
    ck_assert_int_eq(waitpid(process, &status, 0), process);
    if (!WIFSTOPPED(status))
        return UNTRACEABLE;
    trace(PTRACE_SETOPTIONS, process, 0,
          PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL);
    for (;;) {
        trace(PTRACE_SYSCALL, process, 0, signal_number);
        ck_assert_int_eq(waitpid(process, &status, 0), process);
        if (!WIFSTOPPED(status)) {
            ck_assert_int_eq(status, 0);
            return FINISHED;
        }
        signal_number = (WSTOPSIG(status) & 0x7f) == SIGTRAP ? 0 : WSTOPSIG(status);
        struct ptrace_syscall_info call = {0};
        trace(PTRACE_GET_SYSCALL_INFO, process, sizeof call, (unsigned long)&call);
        if (call.op == PTRACE_SYSCALL_INFO_ENTRY && changes_a_file(&call) && point-- == 0)
            break;
    }
    kill(process, SIGKILL);
    ck_assert_int_eq(test_wait(process), 128 + SIGKILL);
    return KILLED;
}

/* Whatever finished result the kill left, stored or pending, must be there afterwards, and only
 * once. */
#define LIST_RUNS                                                                                  \
    "grep -sl '\"complete\": true' \"$T\"/plan/boot-*.json \"$T\"/plan/.ktoll-work/*.run | xargs " \
    "-r cat | "                                                                                    \
    "grep -o '\"\\(boot_id\\|started\\)\": *\"[^\"]*' | sort -u"

static void kill_everywhere(const char *command, const char *files)
{
    char *quiet = kt_format("exec %s >/dev/null 2>&1", command);
    const char *fresh = test_read(test_path("plan/plan.json"));
    unsigned point = 0;
    for (enum fate fate; (fate = kill_at(quiet, point)) != FINISHED; point++) {
        if (fate == UNTRACEABLE) {
            test_cannot_run("ptrace is denied");
            free(quiet);
            return;
        }
        struct kt_strings earlier = {0};
        kt_strings_split(&earlier, test_shell(LIST_RUNS).out, "\n");
        struct test_output resumed = test_shell(
            "%s >&2 && { " LIST_RUNS "; ls -A \"$T/plan\" | xargs echo files; }", command);
        assert_status(resumed, 0);
        assert_contains(resumed.out, files);
        for (size_t i = 0; i < earlier.count; i++)
            assert_contains(resumed.out, earlier.items[i]);
        kt_strings_free(&earlier);

        struct kt_error error;
        assert_ok(kt_remove_tree(test_path("plan"), &error), error);
        assert_ok(kt_make_directories(test_path("plan"), &error), error);
        test_write("plan/plan.json", fresh);
    }
    ck_assert_uint_ge(point, 5);
    free(quiet);
}

TEST(guests_resume_from_any_point)
{
    prepare_mock_guests();
    make_plan("--boots 1 --rounds 1 --set time=1ms");
    kill_everywhere(BOOTS_VM, " boot-002.json logs plan.json\n");
}

TEST(a_real_boot_resumes_from_any_point)
{
    if (!can_start_here())
        return;
    assert_status(test_shell(PLAN "--variant other=ktoll.absent --rounds 1 --set time=1ms"), 0);
    kill_everywhere("ktoll boots next \"$T/plan\"", "files boot-001.json plan.json\n");
}

TEST_EACH(half_a_run_is_not_counted, 2)
{
    if (!can_start_here())
        return;
    int signal_number = row ? SIGKILL : SIGINT;
    assert_status(test_shell(PLAN "--variant other=ktoll.absent --rounds 1000 --set time=5ms"), 0);
    pid_t next = test_start("ktoll boots next \"$T/plan\" >/dev/null 2>&1");
    test_eventually("ls \"$T\"/plan/.ktoll-work/*.run");
    kill(next, signal_number);
    ck_assert_int_eq(test_wait(next), 128 + signal_number);
    test_eventually("! ls -d \"$T\"/ktoll*");

    assert_status(test_shell("sed -i 's/\"rounds\": 1000/\"rounds\": 1/' \"$T/plan/plan.json\""),
                  0);
    struct test_output resumed = test_shell("ktoll boots next \"$T/plan\"");
    assert_contains(resumed.out, "to be counted as number 1");
    ck_assert_uint_eq(counted_boots(), 1);
}
