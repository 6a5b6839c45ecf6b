/* The other ends that the net tests talk to. All are on loopback ports that the test holds. */
#ifndef TESTS_WORKLOADS_NET_PEERS_H
#define TESTS_WORKLOADS_NET_PEERS_H

#include "tests/support/test.h"
#include "workloads/net/wire/protocol.h"

#include "workloads/lib/socket/socket.h"
#include <ktoll/random.h>

#define TIMEOUT_NS (30 * KT_SECOND)

struct server {
    pid_t process;
    unsigned port;
};

/* `ktoll-net serve`, which logs to $T/log. */
struct server start_server(const char *options);
/* Asserts that it was alive, and that SIGTERM ends it cleanly. */
void stop_server(struct server server);
void await_log(const char *text);

/* A listening socket. Nobody accepts unless the caller does. */
int open_port(unsigned *port);
/* A port that is held, and refuses connections. */
unsigned closed_port(void);
/* A blocking connection, with a time-out. */
int connect_to(unsigned port);
void send_bytes(int socket, const void *bytes, size_t size_bytes);
/* Reads until the peer closes or resets; the caller frees the text. */
char *read_to_end(int socket);
/* Connects, greets and stores the reply. */
int greet(unsigned port, struct net_greeting greeting, struct net_reply *reply);
struct net_record receive_record(int socket);

/* Returns the port of a server that gives each connection to a new process, which calls this. It
 * ends with the test. */
unsigned start_mock(void (*serve)(int socket, const void *argument), const void *argument);

#endif
