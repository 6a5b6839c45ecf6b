/* A whole test against an iperf3 server, or against ktoll-net's in that protocol. */
#ifndef NET_IPERF_CLIENT_H
#define NET_IPERF_CLIENT_H

#include "session.h"

#include <stdatomic.h>

/* What the kernel said of a sending TCP stream, at the ends of the intervals. */
struct net_iperf_path {
    uint64_t count, rtt_sum_us, min_rtt_us, max_rtt_us, max_window_bytes;
};

struct net_iperf_client {
    /* Set these, and the session's parameters and time-out. */
    struct kt_endpoint server;
    uint16_t second_port; /* tried if nothing answers on the server's, or 0 */
    int family;           /* or AF_UNSPEC */
    const char *local_host;
    uint64_t interval_ns; /* 0 for one interval */
    char unit;            /* of printed rates, as in iperf3's -f; 0 to choose one */
    bool keeps_intervals;
    atomic_bool stop; /* ends the test early, from a signal handler */

    struct net_iperf_session session;
    struct kt_address address;
    char cookie[NET_IPERF_COOKIE_BYTES];
    uint64_t pause_ns; /* for which the end was held back */

    /* report.c's. */
    struct kt_json *start, *intervals;
    struct net_iperf_counts *reported;
    struct net_iperf_path *paths;
    uint64_t reported_ns;
};

/* Close the client even after a failure. After success, both ends' results are complete. */
int net_iperf_client_run(struct net_iperf_client *client, struct kt_error *error);
void net_iperf_client_close(struct net_iperf_client *client);

#endif
