/* One end of one stream of an iperf3 test. It either sends or receives: TCP on the flow of the bulk
 * tests, UDP with the sender and tally of udp-rate. */
#ifndef NET_IPERF_STREAM_H
#define NET_IPERF_STREAM_H

#include "protocol.h"
#include "workloads/net/wire/flow.h"

struct net_iperf_stream {
    const struct net_iperf_parameters *parameters;
    int socket; /* owned, or -1 */
    bool sends;
    bool may_close; /* whether the peer's closing it is no error */
    bool ended;

    struct kt_loop *loop;
    struct net_flow flow;
    struct kt_watch watch;
    struct net_sender sender;
    struct net_iperf_receiver *receiver;
    uint64_t message_limit;
};

/* Sets the options that the parameters ask for; the client does so before it connects. Returns 0,
 * or a refusal with the error filled. */
int net_iperf_tune(int socket, const struct net_iperf_parameters *parameters, bool sends,
                   struct kt_error *error);

/* With the first four fields set. The pattern file is for zero copy, or -1. */
int net_iperf_stream_join(struct net_iperf_stream *stream, struct kt_loop *loop, bool checked,
                          int pattern_file, struct kt_error *error);
/* Starts a sender, or lets it go on, for this many more messages. */
int net_iperf_stream_send(struct net_iperf_stream *stream, uint64_t count, struct kt_error *error);
bool net_iperf_stream_sent_all(const struct net_iperf_stream *stream);
/* Before each wait. Brings the time forward to when a UDP sender's next datagram is due. */
int net_iperf_stream_pace(struct net_iperf_stream *stream, uint64_t *wake_ns,
                          struct kt_error *error);
/* A sender stops at once, even inside a message. */
void net_iperf_stream_stop(struct net_iperf_stream *stream);

/* Since it began. The first makes no system call. */
uint64_t net_iperf_stream_bytes(const struct net_iperf_stream *stream);
struct net_iperf_counts net_iperf_stream_counts(const struct net_iperf_stream *stream);
struct net_iperf_counts net_iperf_counts_since(struct net_iperf_counts now,
                                               const struct net_iperf_counts *before);
/* After its loop has been freed. */
void net_iperf_stream_close(struct net_iperf_stream *stream);

#endif
