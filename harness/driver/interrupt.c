#include "interrupt.h"

#include "harness/base/program.h"
#include <ktoll/file.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

static int descriptor = -1, first_signal;
static sigset_t earlier_mask;

int interrupt_hold(struct kt_error *error)
{
    sigset_t signals = kt_watched_signals();
    sigaddset(&signals, SIGPIPE);
    descriptor = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    if (descriptor < 0)
        return kt_fail_errno(error, "signalfd");
    sigprocmask(SIG_BLOCK, &signals, &earlier_mask);
    return 0;
}

int interrupt_descriptor(void)
{
    return descriptor;
}

int interrupt_signal(void)
{
    struct signalfd_siginfo received;
    while (descriptor >= 0 && read(descriptor, &received, sizeof received) > 0)
        if (received.ssi_signo != SIGCHLD && !first_signal)
            first_signal = (int)received.ssi_signo;
    return first_signal;
}

void interrupt_restore(void)
{
    if (descriptor >= 0)
        sigprocmask(SIG_SETMASK, &earlier_mask, NULL);
}

void interrupt_release(void)
{
    if (interrupt_signal())
        kt_die_of(first_signal);
    interrupt_restore();
    kt_close(&descriptor);
}
