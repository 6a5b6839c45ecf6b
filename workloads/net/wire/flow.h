/* One end of a bulk TCP connection, on an event loop. Both ends are alike: each can send messages,
 * checks those it gets, and ends a window with a mark that travels behind its data. */
#ifndef NET_WIRE_FLOW_H
#define NET_WIRE_FLOW_H

#include "pacer.h"
#include "reader.h"

#include "workloads/lib/event_loop.h"

/* For kt_loop_coalesce, where a receiver has a CPU of its own on its sender's machine. If it keeps
 * up, it sleeps after each segment and the sender pays for waking it; if it lags, nobody pays.
 * Those two states are far apart, and last. A short sleep leaves only the second. */
#define NET_COALESCE_NS (250 * KT_MICROSECOND)

struct net_flow;

struct net_flow_handlers {
    /* A mark comes only if its count agrees with what has arrived. */
    int (*on_record)(struct net_flow *flow, const struct net_record *record,
                     struct kt_error *error);
    /* The flow has left its loop. What this returns is the step's result. */
    int (*on_failure)(struct net_flow *flow, struct kt_error *error);
};

struct net_flow {
    const struct net_flow_handlers *handlers;
    void *owner;
    uint64_t sent;              /* whole messages; those received are reader.messages */
    uint64_t transferred_bytes; /* in either direction, records included */
    struct net_reader reader;
    uint64_t message_limit; /* none is begun once this many are sent; at first UINT64_MAX */
    int pattern_file;       /* borrowed, to send from without a copy; at first -1 */

    struct kt_loop *loop;
    struct kt_watch watch, timer;
    struct net_pacer pacer;
    bool sending, mark_wanted, nagle, until_busy;
    size_t message_offset, mark_left_bytes;
    uint8_t mark[NET_RECORD_BYTES];
    size_t inbox_bytes;
    uint8_t *inbox;
};

/* Borrows the socket and makes it non-blocking. Close the flow even after a failure. */
int net_flow_open(struct net_flow *flow, int socket, const struct net_greeting *greeting,
                  bool is_sender, struct kt_error *error);
/* With handlers and owner set. From here on the flow belongs to the loop's thread. */
int net_flow_join(struct net_flow *flow, struct kt_loop *loop, struct kt_error *error);
/* Sends messages until the next mark, and at least one, however soon that comes. */
int net_flow_start(struct net_flow *flow, struct kt_error *error);
/* Finishes the message in progress, then sends a mark. */
int net_flow_mark(struct net_flow *flow, struct kt_error *error);
void net_flow_leave(struct net_flow *flow);
/* Only after its loop has let go of it, or has ended. Takes a zeroed flow. */
void net_flow_close(struct net_flow *flow);

#endif
