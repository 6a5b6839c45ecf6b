#include "signals.h"

#include "guardian.h"
#include "harness/base/program.h"
#include <ktoll/file.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

static int descriptor = -1, first_signal;
static unsigned suspensions;
static sigset_t earlier_mask;

int signals_hold(struct kt_error *error)
{
    sigset_t signals = kt_watched_signals();
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGTSTP);
    descriptor = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    if (descriptor < 0)
        return kt_fail_errno(error, "signalfd");
    sigprocmask(SIG_BLOCK, &signals, &earlier_mask);
    return 0;
}

int signals_descriptor(void)
{
    return descriptor;
}

/* Children have process groups of their own, which the terminal does not reach. */
static void suspend(void)
{
    sigset_t stop;
    struct kt_error ignored;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    /* The round is void now, and the next one sets them anew. */
    guardian_restore_values(&ignored);
    guardian_signal_groups(SIGTSTP);
    raise(SIGTSTP);
    sigprocmask(SIG_UNBLOCK, &stop, NULL);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    guardian_signal_groups(SIGCONT);
    suspensions++;
}

int signals_interruption(void)
{
    struct signalfd_siginfo received;
    while (descriptor >= 0 && read(descriptor, &received, sizeof received) > 0) {
        if (received.ssi_signo == SIGTSTP)
            suspend();
        else if (received.ssi_signo != SIGCHLD && !first_signal)
            first_signal = (int)received.ssi_signo;
    }
    return first_signal;
}

unsigned signals_suspensions(void)
{
    return suspensions;
}

void signals_restore(void)
{
    if (descriptor >= 0)
        sigprocmask(SIG_SETMASK, &earlier_mask, NULL);
}

void signals_release(void)
{
    if (signals_interruption()) {
        guardian_finish();
        kt_die_of(first_signal);
    }
    signals_restore();
    kt_close(&descriptor);
}
