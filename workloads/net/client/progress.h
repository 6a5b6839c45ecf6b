/* The lines of --interval. A thread of their own prints them, so they keep coming while the workers
 * are stuck. They are a view only: the result is counted apart from them. */
#ifndef NET_CLIENT_PROGRESS_H
#define NET_CLIENT_PROGRESS_H

#include "workloads/lib/event_loop.h"
#include <ktoll/workload.h>
#include <stdatomic.h>

struct net_totals {
    uint64_t time_ns, ops, bytes, retransmits;
};

/* One worker's totals since setup. */
struct net_counters {
    _Alignas(KT_CACHE_LINE) _Atomic uint64_t ops;
    _Atomic uint64_t bytes;
};

struct net_progress {
    uint64_t interval_ns;
    /* What the lines show; a test sets these in setup. */
    const char *operations; /* "requests"; NULL to show no rate of operations */
    bool shows_bytes, shows_retransmits;
    bool bytes_are_queued; /* the counters count at the write, so the send queues come off */

    struct net_counters *counters;
    unsigned worker_count;
    const int *sockets;
    size_t socket_count;
    struct net_totals first;
    struct kt_loop *loop;
    struct kt_helper *printer;
};

int net_progress_open(struct net_progress *progress, const struct kt_run *run);
/* Borrows the sockets. Without an interval it does nothing. */
int net_progress_start(struct net_progress *progress, struct kt_run *run, const int *sockets,
                       size_t socket_count);
/* Prints what remains of the last interval. */
void net_progress_stop(struct net_progress *progress);
void net_progress_close(struct net_progress *progress);

static inline void net_progress_set(struct net_progress *progress, const struct kt_worker *worker,
                                    uint64_t ops, uint64_t bytes)
{
    atomic_store_explicit(&progress->counters[worker->index].ops, ops, memory_order_relaxed);
    atomic_store_explicit(&progress->counters[worker->index].bytes, bytes, memory_order_relaxed);
}

#endif
