/* The client's end of one UDP stream, with the TCP connection that controls it. Errors are for
 * net_link_explain. */
#ifndef NET_CLIENT_UDP_H
#define NET_CLIENT_UDP_H

#include "link.h"
#include "workloads/net/wire/datagrams.h"
#include "workloads/net/wire/reader.h"

struct net_udp {
    const struct net_link *link;
    int control, socket;
    bool reverse, ready, window_open;
    struct net_reader reader;
    struct net_sender sender;
    struct net_tally tally;
    struct net_silence silence;
    uint64_t signal_ns; /* when to send the next mark, or renew the lease */
    uint64_t mark_count;
    /* Since setup, as of the server's last mark. After a drain they are complete. */
    uint64_t sent, received, reordered;
};

/* From setup, after net_link_open. Close it even after a failure. */
int net_udp_open(struct net_udp *udp, struct kt_worker *worker,
                 const struct net_greeting *greeting);
/* Sends or receives up to `count` datagrams, and returns by the deadline or soon after. */
int net_udp_move(struct net_udp *udp, unsigned count, uint64_t deadline_ns, struct kt_error *error);
/* Ends a window: waits until both ends agree on the counts. */
int net_udp_drain(struct net_udp *udp, struct kt_error *error);
/* Takes a zeroed one. */
void net_udp_close(struct net_udp *udp);

#endif
