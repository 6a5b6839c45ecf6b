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

#define SUSPENDED "suspended (Ctrl-Z) while it was being timed"

struct supervision {
    pid_t child;              /* also the process group of everything that the test starts */
    int signals, stop_signal; /* descriptors; the second is for SIGTSTP, and is never read */
    uint64_t grace_ns;
    int wait_status;
    int interruption; /* the signal that asked us to stop, or 0 */
    bool suspended;
    bool spoilt; /* by a suspension */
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

static sigset_t only(int number)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, number);
    return signals;
}

void kt_guard_group(int group)
{
    runner_control->guarded_group = group;
}

static void signal_test(const struct supervision *supervision, int number)
{
    kill(-supervision->child, number);
    pid_t guarded = runner_control->guarded_group;
    if (guarded)
        kill(-guarded, number);
}

/* Stops the test and then ourselves, and returns once we are continued. A slice is short, so it
 * may end first. Anything else may have clocks running, and is spoilt. */
static void suspend(struct supervision *supervision)
{
    runner_control->suspending = true;
    for (int waited_ms = 0; runner_control->in_slice && waited_ms < 1000; waited_ms++)
        kt_sleep_ns(KT_MILLISECOND);
    bool unharmed =
        runner_control->returned || (runner_control->serving && !runner_control->in_slice);
    if (!unharmed && !runner_control->stopping) {
        struct kt_error cause = {.status = KT_FAILED, .message = "the test was " SUSPENDED};
        runner_fail(&cause);
        supervision->spoilt = true;
    }
    supervision->suspended = true;
    signal_test(supervision, SIGSTOP);
    /* The signal is still pending, unless a SIGCONT has cancelled it in the meantime. */
    sigset_t stop = only(SIGTSTP);
    sigprocmask(SIG_UNBLOCK, &stop, NULL);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    runner_control->suspending = false;
    signal_test(supervision, SIGCONT);
}

static void watch(struct supervision *supervision)
{
    /* Once nobody reads the result, there is no reason to go on. This is what ends a test whose
     * harness was killed, even through a wrapper command. */
    struct pollfd sources[] = {{.fd = supervision->signals, .events = POLLIN},
                               {.fd = STDOUT_FILENO},
                               {.fd = supervision->stop_signal, .events = POLLIN}};
    uint64_t deadline_ns = 0;
    while (!kt_has_ended(supervision->child)) {
        if (poll(sources, 3, deadline_ns ? kt_milliseconds_until(deadline_ns) : -1) == 0)
            break;
        if (sources[2].revents) {
            suspend(supervision);
            deadline_ns = deadline_ns ? kt_now_ns() + supervision->grace_ns : 0;
        }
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
    signal_test(supervision, SIGKILL);
    int status;
    for (pid_t ended; (ended = waitpid(-supervision->child, &status, 0)) > 0 || errno == EINTR;)
        if (ended == supervision->child)
            supervision->wait_status = status;
}

static int result_of(const struct supervision *supervision, struct kt_error *error)
{
    if (runner_control->cause_stored) {
        runner_cause(error);
        /* A time limit may have passed meanwhile. */
        if (supervision->suspended && !supervision->spoilt)
            kt_error_prefix(error, "after a suspension (Ctrl-Z)");
        return -1;
    }
    if (!runner_control->returned || supervision->wait_status != 0)
        return kt_fail(error, "the test's process %s", kt_ending_of(supervision->wait_status).text);
    return runner_control->result;
}

static int supervise(kt_supervised *body, void *argument, unsigned test_flags, const char *parent,
                     bool *repeat, struct kt_error *error)
{
    struct runner_control *outer = runner_control, *shared = kt_shared_map(sizeof *shared, error);
    if (!shared)
        return -1;
    runner_control = shared;
    shared->supervisor = getpid();

    sigset_t signals = kt_watched_signals(), stop = only(SIGTSTP), mask;
    sigaddset(&signals, SIGUSR1);
    struct sigaction on_stop;
    if (sigaction(SIGTSTP, NULL, &on_stop) == 0 && on_stop.sa_handler == SIG_IGN)
        sigemptyset(&stop);
    sigprocmask(SIG_BLOCK, &signals, &mask);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    struct supervision supervision = {.signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK),
                                      .stop_signal = signalfd(-1, &stop, SFD_CLOEXEC),
                                      .grace_ns =
                                          (test_flags & KT_MUST_TEAR_DOWN ? 10 : 1) * KT_SECOND};
    struct kt_scratch scratch = {0};
    int result = supervision.signals < 0 || supervision.stop_signal < 0
                     ? kt_fail_errno(error, "signalfd")
                     : 0;
    if (result == 0 && test_flags & KT_USES_FILES)
        result = kt_scratch_create(&scratch, parent, error);
    if (result == 0) {
        /* Orphaned helpers become ours, so that none outlives us. */
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        fflush(NULL);
        supervision.child = fork();
        if (supervision.child == 0) {
            close(supervision.signals);
            close(supervision.stop_signal);
            be_child(body, argument, scratch.path, &mask);
        } else if (supervision.child < 0) {
            result = kt_fail_to_start(error, errno, "start a process");
        } else {
            setpgid(supervision.child, supervision.child);
            watch(&supervision);
            result = result_of(&supervision, error);
        }
    }

    struct kt_error removal;
    *repeat = supervision.spoilt && !shared->serving;
    kt_close(&supervision.signals);
    kt_close(&supervision.stop_signal);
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

int kt_supervise(kt_supervised *body, void *argument, unsigned test_flags, const char *parent,
                 struct kt_error *error)
{
    bool repeat;
    return supervise(body, argument, test_flags, parent, &repeat, error);
}

int runner_supervise_repeatable(kt_supervised *body, void *argument, unsigned test_flags,
                                const char *parent, struct kt_error *error)
{
    for (;;) {
        bool repeat = false;
        int result = supervise(body, argument, test_flags, parent, &repeat, error);
        if (!repeat)
            return result;
        fputs("The test was " SUSPENDED ", so it starts again.\n", stderr);
    }
}
