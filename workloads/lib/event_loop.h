/* A level-triggered epoll loop. It belongs to one thread at a time; only kt_loop_add and
 * kt_loop_stop may be called from others. */
#ifndef WORKLOADS_LIB_EVENT_LOOP_H
#define WORKLOADS_LIB_EVENT_LOOP_H

#include <ktoll/error.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/epoll.h>

struct kt_loop;
struct kt_watch;

/* Gets EPOLLIN, EPOLLOUT, EPOLLHUP and so on. It may add, change and remove any watch, its own
 * included. Returning -1 ends the step with that error. */
typedef int kt_watch_ready(struct kt_watch *watch, uint32_t events, struct kt_error *error);

/* Embed one in each connection. It must stay at its address while it is in a loop. */
struct kt_watch {
    int descriptor;
    uint32_t events; /* wanted; change it with kt_loop_change */
    kt_watch_ready *ready;
    void *owner; /* for the handler */
};

struct kt_loop *kt_loop_create(struct kt_error *error);
/* Takes NULL. Closes no watched descriptor. */
void kt_loop_free(struct kt_loop *loop);

/* Hands a filled-in watch over to the loop's thread. */
int kt_loop_add(struct kt_loop *loop, struct kt_watch *watch, struct kt_error *error);
/* Makes no system call when the events are the same. */
int kt_loop_change(struct kt_loop *loop, struct kt_watch *watch, uint32_t events,
                   struct kt_error *error);
/* Call it before closing the descriptor. The watch gets no more events and may be freed. */
void kt_loop_remove(struct kt_loop *loop, struct kt_watch *watch);

/* From now on, a step that finds nothing ready sleeps this long before it waits. What arrives
 * meanwhile wakes nobody, and is served together. */
void kt_loop_coalesce(struct kt_loop *loop, uint64_t delay_ns);

/* Waits once (-1 for no limit) and calls the handlers. Returns the number of events, which is 0
 * after the time-out, a signal or a stop, or -1. */
int kt_loop_step(struct kt_loop *loop, int timeout_ms, struct kt_error *error);
/* Steps until the loop is stopped or a handler fails. */
int kt_loop_run(struct kt_loop *loop, struct kt_error *error);

/* Final, and safe in a signal handler. It also reaches a loop that runs in a fork. */
void kt_loop_stop(struct kt_loop *loop);
/* Whether a step has seen the stop. */
bool kt_loop_stopped(const struct kt_loop *loop);

#endif
