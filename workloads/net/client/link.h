/* What every net test has: a server, its own or another host's, and TCP connections to it. A test's
 * state starts with a net_link, so the functions here that take only the run serve as its hooks. */
#ifndef NET_CLIENT_LINK_H
#define NET_CLIENT_LINK_H

#include "progress.h"
#include "workloads/net/server/server.h"
#include "workloads/net/wire/protocol.h"
#include "workloads/net/wire/silence.h"

struct net_link {
    /* Options. */
    char *connect;
    uint64_t timeout_ns, window_bytes;
    struct net_progress progress;

    struct kt_address address;   /* of the server; set it beforehand to move a test's own */
    uint64_t server_coalesce_ns; /* likewise */
    struct kt_endpoint endpoint;
    struct net_server *server;
    struct kt_helper *helper;
    uint32_t first_thread;
    int *sockets;
    size_t socket_count;
    uint64_t warmup_retransmits;
};

/* --connect and --timeout; --window and --interval. */
extern const struct kt_option net_remote_options[], net_link_options[];

enum net_link_flag {
    NET_WITH_UDP = 1 << 0,
    NET_SERVER_IN_PROCESS = 1 << 1, /* threads, in place of a process of its own */
};

/* From setup: starts the test's own server, unless --connect names one. */
int net_link_open(struct kt_run *run, size_t connection_count, unsigned flags);
/* Returns a blocking socket, which the link owns. With --connect it has the time-out. */
int net_link_connect(struct kt_run *run);
/* The same, once the server has accepted the greeting. The worker's index chooses the server's
 * thread. */
int net_link_greet(struct kt_run *run, unsigned worker_index, struct net_greeting greeting,
                   struct net_reply *reply);

/* Says what an error of a transfer means for the server, and returns -1. */
int net_link_explain(const struct net_link *link, struct kt_error *error);

/* Starts the timed part: the count of retransmits, and the lines of --interval. */
int net_link_reset(struct kt_run *run);
/* Ends the lines, and notes a remote server's address. */
int net_link_finish(struct kt_run *run);
/* The same, and reports this end's "retransmits" and its congestion control. */
int net_link_finish_tcp(struct kt_run *run);
void net_link_close(struct kt_run *run);

#endif
