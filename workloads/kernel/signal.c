/* One operation is a signal that a thread sends to itself: tgkill, the handler, and sigreturn. */
#include <ktoll/workload.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

struct target {
    pid_t process, thread;
};

static _Thread_local atomic_uint handled;

static void handle(int number)
{
    (void)number;
    /* Only this thread writes it, so a locked increment would be wasted time. */
    atomic_store_explicit(&handled, atomic_load(&handled) + 1, memory_order_relaxed);
}

static int setup(struct kt_run *run)
{
    if (sigaction(SIGUSR2, &(struct sigaction){.sa_handler = handle}, NULL) != 0)
        return kt_fail_errno(run->error, "sigaction");
    return 0;
}

static int prepare(struct kt_worker *worker)
{
    *(struct target *)worker->local = (struct target){getpid(), (pid_t)syscall(SYS_gettid)};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR2);
    int code = pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    return code ? kt_fail_code(worker->error, code, "unblock SIGUSR2") : 0;
}

static int run(struct kt_worker *worker, uint64_t count)
{
    const struct target *target = worker->local;
    unsigned sent = atomic_load(&handled);
    for (uint64_t done = 0; done < count; done++) {
        if (syscall(SYS_tgkill, target->process, target->thread, SIGUSR2) != 0)
            return kt_fail_errno(worker->error, "tgkill");
        if (atomic_load(&handled) != ++sent)
            return kt_fail(worker->error, "a signal was not handled exactly once");
    }
    worker->ops += count;
    return 0;
}

KT_TEST(signal_test) = {
    .name = "signal",
    .summary = "delivering and handling a signal",
    .operation = "one signal sent to the calling thread, handled and returned from",
    .stands_for = "No published benchmark. It isolates two kernel entries with the saving and "
                  "restoring of all user registers, paths that FSGSBASE and page-table isolation "
                  "change.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .worker_size = sizeof(struct target),
    .full = "time=10s",
    .metrics = (const struct kt_metric[]){{"time", KT_TIME_PER_OP, KT_NS_PER_OP, KT_LOWER}, {0}},
    .setup = setup,
    .prepare = prepare,
    .run = run,
};
