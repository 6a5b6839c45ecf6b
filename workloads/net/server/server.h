/* The server of every net test: on a private port for one test, or as `ktoll-net serve`.
 *
 * The thread in net_server_run accepts connections, reads their greetings, and alone closes and
 * frees them. Bulk and HTTP connections are served on a few shared event loops. Echo,
 * UDP and churn each get a thread that blocks, as in their originals; so does an iperf3 test. */
#ifndef NET_SERVER_SERVER_H
#define NET_SERVER_SERVER_H

#include "workloads/lib/socket/socket.h"
#include <ktoll/workload.h>

struct net_server_settings {
    unsigned loop_count;
    uint64_t coalesce_ns; /* for kt_loop_coalesce */
    bool udp;             /* also open the UDP port of the same number */
    /* A test's own server. Its threads are the test's helpers, it has none of the limits below, and
     * any failure but a client's leaving ends it. */
    struct kt_run *run;

    size_t max_connections;
    uint64_t timeout_ns;  /* for a greeting, and for a peer that acknowledges nothing */
    uint64_t idle_ns;     /* between HTTP requests */
    uint64_t max_time_ns; /* for any other connection */
    bool ipv6_only;       /* on ::, take no IPv4 client */
    bool one_off;         /* stop once the first client has left */
    void (*log)(const char *line);
};

struct net_server;

/* Listens, and writes back the address. Starts no thread, so the server may run in a fork. */
struct net_server *net_server_create(const struct net_server_settings *settings,
                                     struct kt_address *address, struct kt_error *error);
/* Serves until net_server_stop. */
int net_server_run(struct net_server *server, struct kt_error *error);
/* From any thread, or a signal handler. */
void net_server_stop(struct net_server *server);
/* Ends every connection and thread. Takes NULL. */
void net_server_free(struct net_server *server);

#endif
