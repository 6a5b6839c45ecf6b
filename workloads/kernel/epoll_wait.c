/* One operation is a blocking epoll_wait for one event, and the read that consumes it. The workers
 * wait on one level-triggered set; a helper signals every descriptor in turn. */
#include <ktoll/file.h>
#include <ktoll/workload.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { PAUSE_NS = 500, OPS_BETWEEN_CLOCK_READS = 64 };

struct state {
    uint64_t descriptors;
    int set, *events;
    size_t event_count;
    struct kt_helper *writer;
    uint64_t signals_sent; /* the writer's, until it has ended */

    /* The writer works only while a worker is inside a window, so it is idle between slices. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    unsigned active_waiters;
    bool ending;
};

struct waiter {
    bool active;
    uint64_t signals_received, lost_races;
};

static bool await_waiters(struct state *state)
{
    pthread_mutex_lock(&state->lock);
    while (state->active_waiters == 0 && !state->ending)
        pthread_cond_wait(&state->changed, &state->lock);
    bool wanted = !state->ending;
    pthread_mutex_unlock(&state->lock);
    return wanted;
}

static int write_events(void *argument, struct kt_error *error)
{
    struct state *state = argument;
    while (await_waiters(state)) {
        for (size_t index = 0; index < state->event_count; index++)
            if (eventfd_write(state->events[index], 1) != 0)
                return kt_fail_errno(error, "write to an eventfd");
        state->signals_sent += state->event_count;
        kt_sleep_ns(PAUSE_NS);
    }
    return 0;
}

static void end_writing(struct state *state)
{
    pthread_mutex_lock(&state->lock);
    state->ending = true;
    pthread_cond_signal(&state->changed);
    pthread_mutex_unlock(&state->lock);
}

static void set_active(struct kt_worker *worker, bool active)
{
    struct state *state = worker->state;
    struct waiter *waiter = worker->local;
    if (waiter->active == active)
        return;
    waiter->active = active;
    pthread_mutex_lock(&state->lock);
    state->active_waiters = active ? state->active_waiters + 1 : state->active_waiters - 1;
    pthread_cond_signal(&state->changed);
    pthread_mutex_unlock(&state->lock);
}

static int setup(struct kt_run *run)
{
    struct state *state = run->state;
    size_t wanted = state->descriptors * run->worker_count;
    state->set = -1;
    pthread_mutex_init(&state->lock, NULL);
    pthread_cond_init(&state->changed, NULL);
    if (kt_need_descriptors(wanted + 1, run->error) != 0)
        return -1;
    state->set = epoll_create1(EPOLL_CLOEXEC);
    if (state->set < 0)
        return kt_fail_errno(run->error, "epoll_create1");
    while (state->event_count < wanted) {
        int descriptor = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
        if (descriptor < 0)
            return kt_fail_errno(run->error, "eventfd");
        *KT_APPEND(state->events, state->event_count) = descriptor;
        struct epoll_event interest = {.events = EPOLLIN, .data.fd = descriptor};
        if (epoll_ctl(state->set, EPOLL_CTL_ADD, descriptor, &interest) != 0)
            return kt_fail_errno(run->error, "epoll_ctl");
    }
    state->writer = kt_thread_start(run, 0, write_events, state, run->error);
    return state->writer ? 0 : -1;
}

static int run(struct kt_worker *worker, uint64_t count)
{
    const struct state *state = worker->state;
    struct waiter *waiter = worker->local;
    set_active(worker, true);
    for (uint64_t tries = 1; tries <= count; tries++) {
        struct epoll_event event;
        eventfd_t signals;
        if (epoll_wait(state->set, &event, 1, -1) < 0) {
            if (errno != EINTR)
                return kt_fail_errno(worker->error, "epoll_wait");
        } else if (eventfd_read(event.data.fd, &signals) == 0) {
            waiter->signals_received += signals;
            worker->ops++;
        } else if (errno == EAGAIN) {
            waiter->lost_races++;
        } else {
            return kt_fail_errno(worker->error, "read from an eventfd");
        }
        /* The kernel favours the latest waiter, so a starved one could overrun the window. */
        if (tries % OPS_BETWEEN_CLOCK_READS == 0 && kt_now_ns() >= worker->deadline_ns)
            break;
    }
    return 0;
}

static int drain(struct kt_worker *worker)
{
    set_active(worker, false);
    return 0;
}

static int reset(struct kt_run *run)
{
    for (unsigned index = 0; index < run->worker_count; index++)
        ((struct waiter *)run->workers[index].local)->lost_races = 0;
    return 0;
}

static int verify(struct kt_run *run)
{
    struct state *state = run->state;
    end_writing(state);
    if (kt_helper_wait(&state->writer, run->error) != 0)
        return -1;
    uint64_t signals = 0, lost_races = 0;
    for (unsigned index = 0; index < run->worker_count; index++) {
        const struct waiter *waiter = run->workers[index].local;
        signals += waiter->signals_received;
        lost_races += waiter->lost_races;
    }
    for (size_t index = 0; index < state->event_count; index++) {
        eventfd_t pending;
        if (eventfd_read(state->events[index], &pending) == 0)
            signals += pending;
    }
    if (signals != state->signals_sent)
        return kt_fail(run->error, "%ju signals were sent, but %ju arrived",
                       (uintmax_t)state->signals_sent, (uintmax_t)signals);
    kt_report(run, "lost-races", (double)lost_races / (double)(lost_races + run->ops));
    return 0;
}

static void teardown(struct kt_run *run)
{
    struct state *state = run->state;
    end_writing(state);
    kt_helper_end(&state->writer);
    for (size_t index = 0; index < state->event_count; index++)
        close(state->events[index]);
    free(state->events);
    kt_close(&state->set);
}

static const struct kt_option options[] = {
    {"descriptors", KT_COUNT(struct state, descriptors), .preset = "64", .min = 1, .max = 65536,
     .help = "eventfds for each waiting thread"},
    {0},
};

KT_TEST(epoll_wait_test) = {
    .name = "epoll-wait",
    .summary = "threads taking events from one epoll set",
    .operation = "one epoll_wait for a single event, and the read that consumes it",
    .stands_for = "perf-bench: Epoll Wait. The same waiters, eventfds and lone writer, but it also "
                  "runs on one CPU, and a waiter that loses a race waits again instead of "
                  "spinning. The headline is the total rate; the original's figure is the "
                  "per-thread metric.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .state_size = sizeof(struct state),
    .worker_size = sizeof(struct waiter),
    .defaults = "threads=cpus-1",
    .full = "time=30s",
    .metrics = (const struct kt_metric[]){{"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_HIGHER},
                                          {"per-thread", KT_OPS_RATE_PER_WORKER, KT_OPS_PER_S,
                                           KT_HIGHER},
                                          {"lost-races", KT_REPORTED, KT_PERCENTAGE, KT_NEITHER},
                                          {0}},
    .setup = setup,
    .run = run,
    .drain = drain,
    .reset = reset,
    .verify = verify,
    .teardown = teardown,
};
