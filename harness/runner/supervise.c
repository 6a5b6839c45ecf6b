/* Runs a test in a child process and cleans up after it, however it ends. */
#include "control.h"

#include "harness/base/program.h"
#include <ktoll/file.h>
#include <ktoll/scratch.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

struct supervision {
    pid_t child; /* also the process group of everything that the test starts */
    int signals;
    uint64_t grace_ns;
    int wait_status;
    int interruption; /* the signal that asked us to stop, or 0 */
};

static void record_out_of_memory(const struct kt_error *error)
{
    runner_fail(error);
}

static _Noreturn void be_child(kt_supervised *body, void *argument, const char *directory,
                               const sigset_t *mask)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != runner_control->supervisor)
        _exit(KT_FAILED);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Outside the foreground process group, using the terminal would otherwise stop us. */
    signal(SIGTTOU, SIG_IGN);
    signal(SIGTTIN, SIG_IGN);
    sigprocmask(SIG_SETMASK, mask, NULL);
    kt_on_out_of_memory(record_out_of_memory);

    struct kt_error error = {0};
    runner_control->result = body(argument, directory, &error);
    if (runner_control->result >= 0 && (fflush(stdout) != 0 || ferror(stdout)))
        runner_control->result = kt_fail_errno(&error, "write standard output");
    if (runner_control->result < 0)
        runner_fail(&error);
    runner_control->returned = true;
    exit(0);
}

static void watch(struct supervision *supervision)
{
    /* Once nobody reads the result, there is no reason to go on. This is what ends a test whose
     * harness was killed, even through a wrapper command. */
    struct pollfd sources[] = {{supervision->signals, POLLIN, 0}, {STDOUT_FILENO, 0, 0}};
    uint64_t deadline_ns = 0;
    while (!kt_has_ended(supervision->child)) {
        if (poll(sources, 2, deadline_ns ? kt_milliseconds_until(deadline_ns) : -1) == 0)
            break;
        int number = 0;
        struct signalfd_siginfo signal_info;
        if (read(supervision->signals, &signal_info, sizeof signal_info) > 0) {
            number = (int)signal_info.ssi_signo;
        } else if (sources[1].revents) {
            number = sources[1].revents & POLLNVAL ? 0 : SIGPIPE;
            sources[1].fd = -1;
        }
        if (!number || number == SIGCHLD)
            continue;
        if (number != SIGUSR1 && !supervision->interruption)
            supervision->interruption = number;
        runner_control->stopping = true;
        if (!deadline_ns)
            deadline_ns = kt_now_ns() + supervision->grace_ns;
    }
    /* The child is not reaped yet, so its id still names our process group and no other. */
    kill(-supervision->child, SIGKILL);
    int status;
    for (pid_t ended; (ended = waitpid(-supervision->child, &status, 0)) > 0 || errno == EINTR;)
        if (ended == supervision->child)
            supervision->wait_status = status;
}

static int verdict(const struct supervision *supervision, struct kt_error *error)
{
    if (runner_control->cause_stored)
        return runner_cause(error);
    if (!runner_control->returned || supervision->wait_status != 0)
        return kt_fail(error, "the test's process %s", kt_ending_of(supervision->wait_status).text);
    return runner_control->result;
}

int kt_supervise(kt_supervised *body, void *argument, unsigned test_flags, const char *parent,
                 struct kt_error *error)
{
    struct runner_control *outer = runner_control, *shared = kt_shared_map(sizeof *shared, error);
    if (!shared)
        return -1;
    runner_control = shared;
    shared->supervisor = getpid();

    sigset_t signals = kt_watched_signals(), mask;
    sigaddset(&signals, SIGUSR1);
    sigprocmask(SIG_BLOCK, &signals, &mask);
    struct supervision supervision = {.signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK),
                                      .grace_ns =
                                          (test_flags & KT_MUST_TEAR_DOWN ? 10 : 1) * KT_SECOND};
    struct kt_scratch scratch = {0};
    int result = supervision.signals < 0 ? kt_fail_errno(error, "signalfd") : 0;
    if (result == 0 && test_flags & KT_USES_FILES)
        result = kt_scratch_create(&scratch, parent, error);
    if (result == 0) {
        /* Orphaned helpers become ours, so that none outlives us. */
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        fflush(NULL);
        supervision.child = fork();
        if (supervision.child == 0) {
            close(supervision.signals);
            be_child(body, argument, scratch.path, &mask);
        } else if (supervision.child < 0) {
            result = kt_fail_to_start(error, errno, "start a process");
        } else {
            setpgid(supervision.child, supervision.child);
            watch(&supervision);
            result = verdict(&supervision, error);
        }
    }

    struct kt_error removal;
    kt_close(&supervision.signals);
    if (kt_scratch_remove(&scratch, &removal) < 0 && result >= 0)
        result = kt_fail(error, "%s", removal.message);
    if (supervision.interruption)
        kt_die_of(supervision.interruption);
    /* Ignoring a signal discards a pending one. */
    signal(SIGUSR1, signal(SIGUSR1, SIG_IGN));
    sigprocmask(SIG_SETMASK, &mask, NULL);
    runner_control = outer;
    kt_shared_unmap(shared, sizeof *shared);
    return result;
}
