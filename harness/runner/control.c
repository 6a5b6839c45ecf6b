#include "control.h"

#include <signal.h>

static struct runner_control unsupervised;
struct runner_control *runner_control = &unsupervised;

bool kt_stopping(void)
{
    return atomic_load_explicit(&runner_control->stopping, memory_order_relaxed);
}

int runner_fail(const struct kt_error *error)
{
    if (!atomic_exchange(&runner_control->cause_taken, true)) {
        runner_control->cause = *error;
        runner_control->cause_stored = true;
        if (runner_control->supervisor)
            kill(runner_control->supervisor, SIGUSR1);
    }
    runner_control->stopping = true;
    return -1;
}

int runner_cause(struct kt_error *error)
{
    if (!runner_control->cause_stored)
        return kt_fail(error, "stopped before the end");
    *error = runner_control->cause;
    return -1;
}
