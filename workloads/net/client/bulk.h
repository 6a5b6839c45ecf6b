/* The client of the bulk TCP tests. Each worker drives its streams from one event loop. A message
 * counts once the receiver has checked it and said so, which ends every window. */
#ifndef NET_CLIENT_BULK_H
#define NET_CLIENT_BULK_H

#include "link.h"

struct net_bulk {
    struct net_link link;
    /* Options. */
    uint64_t stream_count, message_bytes, bits_per_s;
    bool reverse, no_delay;

    bool until_busy; /* see net_greeting */
    struct net_stream *streams;
};

struct net_bulk_worker {
    struct kt_loop *loop;
    struct net_stream *streams;
    size_t stream_count, awaited_marks;
    bool window_open;
    struct net_silence silence;
};

extern const struct kt_option net_bulk_options[], net_bulk_remote_options[];
extern const struct kt_metric net_bulk_metrics[];

/* Setup is these two, which may run in different network namespaces. */
int net_bulk_open(struct kt_run *run);
int net_bulk_connect(struct kt_run *run);

int net_bulk_run(struct kt_worker *worker, uint64_t count);
int net_bulk_drain(struct kt_worker *worker);
int net_bulk_reset(struct kt_run *run);
int net_bulk_verify(struct kt_run *run);
void net_bulk_teardown(struct kt_run *run);

/* The fields that all bulk tests' descriptors share. */
#define NET_BULK_TEST                                                                              \
    .worker_size = sizeof(struct net_bulk_worker), .metrics = net_bulk_metrics,                    \
    .run = net_bulk_run, .drain = net_bulk_drain, .reset = net_bulk_reset

#endif
