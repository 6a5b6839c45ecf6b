/* One operation is a FUTEX_WAIT that expects the wrong value. The kernel hashes the address, locks
 * the bucket, compares and returns at once. */
#include <ktoll/workload.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ABSENT_VALUE = 1234 };

struct state {
    uint64_t futexes;
    bool shared;
};

struct words {
    uint32_t *items;
    size_t next;
};

static int prepare(struct kt_worker *worker)
{
    const struct state *state = worker->state;
    struct words *words = worker->local;
    words->items = calloc(state->futexes, sizeof *words->items);
    if (!words->items)
        return kt_fail_errno(worker->error, "allocate the futexes");
    /* A shared futex's key is its page, so each word needs a real one. */
    for (size_t index = 0; index < state->futexes; index++)
        ((volatile uint32_t *)words->items)[index] = 0;
    return 0;
}

static int run(struct kt_worker *worker, uint64_t count)
{
    const struct state *state = worker->state;
    struct words *words = worker->local;
    int operation = state->shared ? FUTEX_WAIT : FUTEX_WAIT_PRIVATE;
    for (uint64_t done = 0; done < count; done++) {
        if (syscall(SYS_futex, &words->items[words->next], operation, ABSENT_VALUE, NULL) == 0)
            return kt_fail(worker->error, "FUTEX_WAIT accepted the wrong value");
        if (errno != EAGAIN)
            return kt_fail_errno(worker->error, "FUTEX_WAIT");
        if (++words->next == state->futexes)
            words->next = 0;
    }
    worker->ops += count;
    return 0;
}

static void teardown(struct kt_run *run)
{
    for (unsigned index = 0; index < run->worker_count; index++)
        free(((struct words *)run->workers[index].local)->items);
}

static const struct kt_option options[] = {
    {"futexes", KT_COUNT(struct state, futexes), .preset = "1024", .min = 1, .max = 1e7,
     .help = "futexes that each thread visits in turn"},
    {"shared", KT_FLAG(struct state, shared), .help = "use process-shared futex calls"},
    {0},
};

KT_TEST(futex_hash_test) = {
    .name = "futex-hash",
    .summary = "futex look-ups from every CPU",
    .operation = "one FUTEX_WAIT that returns at once",
    .stands_for = "perf-bench: Futex Hash. The same pinned threads, each visiting 1024 private "
                  "futexes. The headline is the total rate; the original's figure is the "
                  "per-thread metric.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .state_size = sizeof(struct state),
    .worker_size = sizeof(struct words),
    .defaults = "threads=cpus",
    .full = "time=30s",
    .metrics = (const struct kt_metric[]){{"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_HIGHER},
                                          {"per-thread", KT_OPS_RATE_PER_WORKER, KT_OPS_PER_S,
                                           KT_HIGHER},
                                          {0}},
    .prepare = prepare,
    .run = run,
    .teardown = teardown,
};
