/* One operation is a hand-over, through a futex, between two threads on one CPU. Each thread counts
 * its turns in thread-local storage, so the kernel must switch the TLS base for the counts to come
 * out right. That is the path which FSGSBASE changes. */
#include "event_meter.h"

#include <ktoll/workload.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum turn { WORKER, PARTNER, PARTNER_AT_END_OF_WINDOW, PARTNER_TO_EXIT };

struct pair {
    atomic_uint turn;
    struct kt_helper *partner;
    uint64_t round_trips, partner_turns;
    struct kernel_meter worker_meter, partner_meter;
};

static _Thread_local volatile uint64_t turns_taken;

static int give_turn(struct pair *pair, enum turn turn, struct kt_error *error)
{
    atomic_store(&pair->turn, turn);
    if (syscall(SYS_futex, &pair->turn, FUTEX_WAKE_PRIVATE, 1) < 0)
        return kt_fail_errno(error, "FUTEX_WAKE");
    return 0;
}

static int wait_while(struct pair *pair, enum turn turn, struct kt_error *error)
{
    while (atomic_load(&pair->turn) == turn)
        if (syscall(SYS_futex, &pair->turn, FUTEX_WAIT_PRIVATE, turn, NULL) != 0 &&
            errno != EAGAIN && errno != EINTR)
            return kt_fail_errno(error, "FUTEX_WAIT");
    return 0;
}

static int take_turns(void *argument, struct kt_error *error)
{
    struct pair *pair = argument;
    while (wait_while(pair, WORKER, error) == 0) {
        enum turn turn = atomic_load(&pair->turn);
        if (turn == PARTNER_TO_EXIT)
            return 0;
        if (turn == PARTNER) {
            kernel_meter_start(&pair->partner_meter);
            turns_taken++;
        } else {
            kernel_meter_stop(&pair->partner_meter);
            pair->partner_turns = turns_taken;
        }
        if (give_turn(pair, WORKER, error) != 0)
            break;
    }
    return -1;
}

static int round_trip(struct kt_worker *worker, enum turn turn)
{
    if (give_turn(worker->local, turn, worker->error) != 0)
        return -1;
    return wait_while(worker->local, turn, worker->error);
}

static int setup(struct kt_run *run)
{
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct pair *pair = run->workers[index].local;
        pair->partner = kt_thread_start(run, (int)index, take_turns, pair, run->error);
        if (!pair->partner)
            return -1;
    }
    return 0;
}

static int run(struct kt_worker *worker, uint64_t count)
{
    struct pair *pair = worker->local;
    kernel_meter_start(&pair->worker_meter);
    for (uint64_t done = 0; done < count; done += 2) {
        if (round_trip(worker, PARTNER) != 0)
            return -1;
        turns_taken++;
        pair->round_trips++;
        worker->ops += 2;
    }
    return 0;
}

static int drain(struct kt_worker *worker)
{
    struct pair *pair = worker->local;
    kernel_meter_stop(&pair->worker_meter);
    if (round_trip(worker, PARTNER_AT_END_OF_WINDOW) != 0)
        return -1;
    if (turns_taken != pair->round_trips || pair->partner_turns != pair->round_trips)
        return kt_fail(worker->error, "the threads counted %ju and %ju turns in %ju round trips",
                       (uintmax_t)turns_taken, (uintmax_t)pair->partner_turns,
                       (uintmax_t)pair->round_trips);
    return 0;
}

static int reset(struct kt_run *run)
{
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct pair *pair = run->workers[index].local;
        pair->worker_meter = pair->partner_meter = (struct kernel_meter){0};
    }
    return 0;
}

static int verify(struct kt_run *run)
{
    uint64_t switches = 0;
    for (unsigned index = 0; index < run->worker_count; index++) {
        const struct pair *pair = run->workers[index].local;
        switches += pair->worker_meter.total.switches + pair->partner_meter.total.switches;
    }
    kt_report(run, "switches", (double)switches / (double)run->ops);
    return 0;
}

static void teardown(struct kt_run *run)
{
    struct kt_error ignored;
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct pair *pair = run->workers[index].local;
        give_turn(pair, PARTNER_TO_EXIT, &ignored);
        kt_helper_end(&pair->partner);
    }
}

KT_TEST(thread_switch_test) = {
    .name = "thread-switch",
    .summary = "two threads with their own TLS handing over on one CPU",
    .operation = "one hand-over between two threads, through a futex",
    .stands_for = "No published benchmark. It isolates the switch of the thread-local storage "
                  "base, which is the path that FSGSBASE changes.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .worker_size = sizeof(struct pair),
    .defaults = "placement=same-cpu",
    .full = "time=10s",
    .metrics = (const struct kt_metric[]){{"time", KT_TIME_PER_OP, KT_NS_PER_OP, KT_LOWER},
                                          {"switches", KT_REPORTED, KT_PER_OP, KT_NEITHER},
                                          {0}},
    .setup = setup,
    .run = run,
    .drain = drain,
    .reset = reset,
    .verify = verify,
    .teardown = teardown,
};
