/* One end of an iperf3 test, from its open streams to its results. Both ends are alike, and each is
 * one thread around an event loop. */
#ifndef NET_IPERF_SESSION_H
#define NET_IPERF_SESSION_H

#include "stream.h"
#include "workloads/net/wire/silence.h"

#include <sys/resource.h>

/* How long data in flight may take after the end. iperf3 gives up on its peer after 5 s. */
#define NET_IPERF_DRAIN_NS (2 * KT_SECOND)
/* Where its amount is unknown, a pause this long stands for the end of the data. */
#define NET_IPERF_PAUSE_NS (20 * KT_MILLISECOND)

struct net_iperf_session {
    /* Set these before opening it. */
    struct net_iperf_parameters parameters;
    bool is_server;
    int control; /* borrowed */
    uint64_t timeout_ns;
    bool peer_is_local; /* on a loopback address; before the start will do */

    bool peer_is_ktoll;
    struct net_iperf_stream *streams;
    size_t stream_count;
    struct net_iperf_results own, peer;
    bool omitting, control_ready;
    /* Of the timed part, or of the omitted one while that lasts. */
    uint64_t start_ns, stop_ns, last_arrival_ns;
    struct rusage start_usage, end_usage;

    struct kt_loop *loop;
    struct kt_watch control_watch, timer;
    int pattern_file;
    uint64_t timer_ns, received_bytes;
    struct net_silence silence;
};

/* Makes the streams, which have no sockets yet. */
void net_iperf_session_open(struct net_iperf_session *session);
/* Once each has its socket. */
int net_iperf_session_prepare(struct net_iperf_session *session, struct kt_error *error);
int net_iperf_session_start(struct net_iperf_session *session, struct kt_error *error);
/* Waits until this time at most, and serves the streams that are ready. Fails (ETIMEDOUT) once they
 * have stood still for the time-out. */
int net_iperf_session_step(struct net_iperf_session *session, uint64_t until_ns,
                           struct kt_error *error);
/* Ends the omitted part. */
int net_iperf_session_start_timing(struct net_iperf_session *session, struct kt_error *error);
/* For the client: whether a total was asked for, and has been sent or received. Either will do,
 * since a direction that waited for the other would seem as slow. */
bool net_iperf_session_reached_total(const struct net_iperf_session *session);

/* Stops sending. Receiving goes on in each step. */
void net_iperf_session_stop(struct net_iperf_session *session);
/* Tells the peer that no more data follows. */
void net_iperf_session_shut_streams(const struct net_iperf_session *session);
/* Steps until there is something to read on the control connection. */
int net_iperf_session_await_control(struct net_iperf_session *session, struct kt_error *error);
/* Receives what is still in flight, and sends this end's results. The peer's may be known. */
int net_iperf_session_send_results(struct net_iperf_session *session, bool peer_known,
                                   struct kt_error *error);
/* Takes one that was never opened. */
void net_iperf_session_close(struct net_iperf_session *session);

#endif
