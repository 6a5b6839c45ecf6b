/* What the server's files share. */
#ifndef NET_SERVER_INTERNAL_H
#define NET_SERVER_INTERNAL_H

#include "server.h"
#include "workloads/net/iperf/protocol.h"

#include "workloads/lib/event_loop.h"
#include <pthread.h>
#include <stdatomic.h>

/* A helper of the test, or a plain thread where there is none. */
struct net_thread {
    void (*body)(void *argument);
    void *argument;
    bool started;
    struct kt_helper *helper;
    pthread_t plain;
};

struct net_loop_thread {
    struct net_server *server;
    struct kt_loop *loop;
    struct net_thread thread;
    struct kt_error error;
};

struct net_connection {
    struct net_server *server;
    struct net_connection *next;
    struct kt_address peer;
    int socket;
    int second_socket; /* the UDP socket or the churn listener, or -1 */
    struct net_greeting greeting;

    /* The accepting thread's. */
    enum {
        NET_AWAITING_GREETING,
        NET_AWAITING_HELLO,
        NET_AWAITING_PARAMETERS, /* these two are iperf3's */
        NET_AWAITING_STREAMS,
        NET_SERVED,
    } phase;
    struct kt_watch watch;
    bool watched;
    uint64_t serial;
    size_t places; /* of --max-connections: none until it is accepted, then one for each stream */
    int refusal;   /* what an iperf3 client is told if it is refused now */
    uint8_t first_bytes[NET_IPERF_COOKIE_BYTES]; /* that, or the shorter greeting */
    size_t greeting_length;
    uint64_t token;
    const char *cut_reason;
    struct net_thread thread;

    /* The service's, until `finished` is set. */
    int (*serve)(struct net_connection *connection, struct kt_error *error);
    void *state;
    void (*free_state)(void *state);
    uint64_t messages;
    struct kt_error error;

    _Atomic uint64_t deadline_ns; /* when to cut it; 0 for never */
    atomic_bool cut, finished;
};

struct net_server {
    struct net_server_settings settings;
    struct kt_loop *loop;
    struct kt_watch listener, hellos, finishes;
    struct net_loop_thread *loops;
    struct net_connection *connections; /* the newest first */
    size_t connection_count, taken_places;
    uint64_t accept_count;
    unsigned next_loop;
};

/* threads.c */
int net_thread_start(struct net_server *server, struct net_thread *thread, unsigned slot,
                     struct kt_error *error);
void net_thread_join(struct net_thread *thread);
/* Starts its thread on first use. */
struct kt_loop *net_shared_loop(struct net_server *server, unsigned number, struct kt_error *error);
/* Fails if a loop has. */
int net_loops_stop(struct net_server *server, struct kt_error *error);
/* Runs connection->serve on a thread of its own, then finishes the connection. */
int net_serve_on_thread(struct net_connection *connection, struct kt_error *error);

/* connection.c: all for the accepting thread, but the first two. */

/* The service's last act: it must not touch the connection again. The error may be NULL. */
void net_connection_finish(struct net_connection *connection, const struct kt_error *error);
int net_connection_reply(struct net_connection *connection, uint16_t port, struct kt_error *error);
/* Says why, in the protocol that the client speaks, as far as the socket takes it; and finishes. */
void net_connection_refuse(struct net_connection *connection, const struct kt_error *why);
int net_connection_take_places(struct net_connection *connection, size_t count,
                               struct kt_error *error);
/* Returns the count, or 0 if nothing waits. A client that has left is cut. */
size_t net_connection_receive(struct net_connection *connection, void *room, size_t room_bytes,
                              int flags);
/* Returns a socket that can reach and hear only that address. */
int net_connection_open_udp(const struct net_connection *connection,
                            const struct kt_address *source, struct kt_error *error);
void net_connection_unwatch(struct net_connection *connection);
/* Makes it finish soon. The reason is a constant, or NULL for an ordinary end. */
void net_connection_cut(struct net_connection *connection, const char *reason);
void net_connection_set_deadline(struct net_connection *connection, uint64_t from_now_ns);
/* Frees those that have finished. Fails if the failure of one should end the server. */
int net_connections_reap(struct net_server *server, struct kt_error *error);

/* accept.c: handlers on the accepting thread. */
kt_watch_ready net_listener_ready, net_hello_ready;

/* The services. Each starts on the accepting thread, and after returning 0 it must come to finish
 * the connection. */
int net_start_bulk(struct net_connection *connection, struct kt_error *error);
int net_start_echo(struct net_connection *connection, struct kt_error *error);
int net_start_churn(struct net_connection *connection, struct kt_error *error);
int net_start_http(struct net_connection *connection, struct kt_error *error);
/* Called with the address that a valid hello came from. */
int net_start_datagrams(struct net_connection *connection, const struct kt_address *source,
                        struct kt_error *error);

/* iperf_service.c: the steps of a client, in order, all on the accepting thread. */
int net_start_iperf(struct net_connection *connection, struct kt_error *error);
int net_iperf_read_parameters(struct net_connection *connection, struct kt_error *error);
/* Asks for the streams of each client whose turn has come. */
void net_iperf_invite(struct net_server *server);
/* Whether its cookie makes it a stream of some client, which then has its socket. */
bool net_iperf_take_stream(struct net_connection *stream);
void net_iperf_take_hello(struct net_server *server, const struct kt_address *source);

#endif
