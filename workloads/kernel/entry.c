/* One operation is system call number -1, which the kernel refuses as soon as it is entered. */
#include <ktoll/workload.h>
#include <string.h>
#include <unistd.h>

struct tally {
    uint64_t ticks;
};

/* 0 where user code has no counter to read. */
static uint64_t read_counter(void)
{
#if defined(__x86_64__) || defined(__i386__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return 0;
#endif
}

static int setup(struct kt_run *run)
{
    errno = 0;
    if (syscall(-1) != -1 || errno != ENOSYS)
        return kt_skip(run->error,
                       "a seccomp filter answers unknown system calls with \"%s\"; run outside "
                       "the sandbox, or use kernel.syscall",
                       strerror(errno));
    return 0;
}

/* The counter is read around the batch: around one call, its own cost and step would hide a
 * change of a few nanoseconds. */
static int run(struct kt_worker *worker, uint64_t count)
{
    struct tally *tally = worker->local;
    uint64_t start_ticks = read_counter();
    for (uint64_t done = 0; done < count; done++)
        if (syscall(-1) != -1 || errno != ENOSYS)
            return kt_fail(worker->error, "system call -1 did not fail with ENOSYS");
    tally->ticks += read_counter() - start_ticks;
    worker->ops += count;
    return 0;
}

static int reset(struct kt_run *run)
{
    for (unsigned index = 0; index < run->worker_count; index++)
        *(struct tally *)run->workers[index].local = (struct tally){0};
    return 0;
}

static int verify(struct kt_run *run)
{
    uint64_t ticks = 0;
    for (unsigned index = 0; index < run->worker_count; index++)
        ticks += ((const struct tally *)run->workers[index].local)->ticks;
    if (ticks > 0)
        kt_report(run, "ticks", (double)ticks / (double)run->ops);
    return 0;
}

KT_TEST(entry_test) = {
    .name = "entry",
    .summary = "kernel entry and exit alone",
    .operation = "one invalid system call",
    .stands_for = "ctx_clock: Context Switch Time. The same invalid system call, which switches no "
                  "task. It reports the mean over batches, where the original reports the fastest "
                  "single call together with the cost of reading the counter.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .worker_size = sizeof(struct tally),
    .full = "time=5s placement=free",
    .metrics = (const struct kt_metric[]){{"time", KT_TIME_PER_OP, KT_NS_PER_OP, KT_LOWER},
                                          {"ticks", KT_REPORTED, KT_TICKS_PER_OP, KT_LOWER},
                                          {0}},
    .setup = setup,
    .run = run,
    .reset = reset,
    .verify = verify,
};
