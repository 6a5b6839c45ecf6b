#include "workloads/lib/event_loop.h"
#include <ktoll/clock.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#else
#define __tsan_release(address) (void)0
#define __tsan_acquire(address) (void)0
#endif

enum { EVENTS_PER_WAIT = 256 };

struct kt_loop {
    int epoll;
    struct kt_watch stop_watch; /* an eventfd that is never read, so a stop stays pending */
    bool stopped;
    uint64_t delay_ns;
    int next_event, event_count; /* those of the current step that still await their handlers */
    struct epoll_event events[EVENTS_PER_WAIT];
};

static int notice_stop(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    (void)events;
    (void)error;
    struct kt_loop *loop = watch->owner;
    loop->stopped = true;
    return 0;
}

struct kt_loop *kt_loop_create(struct kt_error *error)
{
    struct kt_loop *loop = kt_allocate(1, sizeof *loop);
    loop->epoll = epoll_create1(EPOLL_CLOEXEC);
    int stop = loop->epoll < 0 ? -1 : eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    loop->stop_watch = (struct kt_watch){
        .descriptor = stop, .events = EPOLLIN, .ready = notice_stop, .owner = loop};
    if (stop < 0)
        kt_error_set(error, KT_FAILED, errno, "create an event loop");
    if (stop < 0 || kt_loop_add(loop, &loop->stop_watch, error)) {
        kt_loop_free(loop);
        return NULL;
    }
    return loop;
}

void kt_loop_free(struct kt_loop *loop)
{
    if (!loop)
        return;
    kt_close(&loop->stop_watch.descriptor);
    kt_close(&loop->epoll);
    free(loop);
}

static int control(struct kt_loop *loop, int operation, struct kt_watch *watch,
                   struct kt_error *error)
{
    struct epoll_event event = {.events = watch->events, .data.ptr = watch};
    int descriptor = watch->descriptor;
    /* The kernel orders the hand-over between threads, which the sanitizer cannot always see. */
    __tsan_release(watch);
    if (epoll_ctl(loop->epoll, operation, descriptor, &event))
        return kt_fail_errno(error, "epoll_ctl");
    return 0;
}

int kt_loop_add(struct kt_loop *loop, struct kt_watch *watch, struct kt_error *error)
{
    return control(loop, EPOLL_CTL_ADD, watch, error);
}

int kt_loop_change(struct kt_loop *loop, struct kt_watch *watch, uint32_t events,
                   struct kt_error *error)
{
    if (watch->events == events)
        return 0;
    watch->events = events;
    return control(loop, EPOLL_CTL_MOD, watch, error);
}

void kt_loop_remove(struct kt_loop *loop, struct kt_watch *watch)
{
    /* Fails only for a watch that is not in the loop. */
    epoll_ctl(loop->epoll, EPOLL_CTL_DEL, watch->descriptor, NULL);
    for (int i = loop->next_event; i < loop->event_count; i++)
        if (loop->events[i].data.ptr == watch)
            loop->events[i].data.ptr = NULL;
}

void kt_loop_coalesce(struct kt_loop *loop, uint64_t delay_ns)
{
    loop->delay_ns = delay_ns;
}

static int wait_for_events(struct kt_loop *loop, int timeout_ms)
{
    if (loop->delay_ns && timeout_ms) {
        int count = epoll_wait(loop->epoll, loop->events, EVENTS_PER_WAIT, 0);
        if (count)
            return count;
        kt_sleep_ns(loop->delay_ns);
    }
    return epoll_wait(loop->epoll, loop->events, EVENTS_PER_WAIT, timeout_ms);
}

int kt_loop_step(struct kt_loop *loop, int timeout_ms, struct kt_error *error)
{
    int count = wait_for_events(loop, timeout_ms);
    if (count < 0)
        return errno == EINTR ? 0 : kt_fail_errno(error, "epoll_wait");
    int status = 0;
    loop->event_count = count;
    for (loop->next_event = 0; loop->next_event < count && status == 0;) {
        struct epoll_event event = loop->events[loop->next_event++];
        struct kt_watch *watch = event.data.ptr;
        if (!watch)
            continue;
        __tsan_acquire(watch);
        status = watch->ready(watch, event.events, error);
    }
    loop->event_count = 0;
    if (status)
        return -1;
    return loop->stopped ? 0 : count;
}

int kt_loop_run(struct kt_loop *loop, struct kt_error *error)
{
    while (!loop->stopped)
        if (kt_loop_step(loop, -1, error) < 0)
            return -1;
    return 0;
}

void kt_loop_stop(struct kt_loop *loop)
{
    int saved_errno = errno;
    eventfd_write(loop->stop_watch.descriptor, 1);
    errno = saved_errno;
}

bool kt_loop_stopped(const struct kt_loop *loop)
{
    return loop->stopped;
}
