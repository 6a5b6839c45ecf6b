/* One operation is a getppid call: into the kernel, almost no work, and out again. */
#include <ktoll/workload.h>
#include <unistd.h>

static int run(struct kt_worker *worker, uint64_t count)
{
    const pid_t *parent = worker->state;
    for (uint64_t done = 0; done < count; done++) {
        pid_t answer = getppid();
        if (answer != *parent)
            return kt_fail(worker->error, "getppid gave %d after %d", answer, *parent);
    }
    worker->ops += count;
    return 0;
}

static int setup(struct kt_run *run)
{
    pid_t *parent = run->state;
    *parent = getppid();
    return *parent < 0 ? kt_fail_code(run->error, -*parent, "getppid") : 0;
}

KT_TEST(syscall_test) = {
    .name = "syscall",
    .summary = "the cheapest real system call",
    .operation = "one getppid call",
    .stands_for = "perf-bench: Syscall Basic. The same getppid loop on one thread, run for a set "
                  "time instead of a set count, with every answer checked.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .state_size = sizeof(pid_t),
    .full = "time=10s placement=free",
    .metrics = (const struct kt_metric[]){{"time", KT_TIME_PER_OP, KT_NS_PER_OP, KT_LOWER},
                                          {"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_HIGHER},
                                          {0}},
    .setup = setup,
    .run = run,
};
