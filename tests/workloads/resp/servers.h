/* Servers that a test starts for itself on loopback, and a raw client for them. All end with the
 * test. Each start returns the port. */
#ifndef TESTS_WORKLOADS_RESP_SERVERS_H
#define TESTS_WORKLOADS_RESP_SERVERS_H

#include "tests/support/test.h"
#include "workloads/resp/protocol.h"

/* The last server that was started. */
extern pid_t server_process;

/* ktoll-resp serve, after the shell command `before`, which may be "". */
int start_ktoll(const char *before, const char *options);
/* 0, after test_cannot_run, where Redis or its tools are missing. */
int start_redis(const char *options);
bool have_redis_tools(void);

/* Our server's commands, with each `from` overwritten by `to`, in the requests or in the replies.
 * A `to` of NULL closes the connection instead, and "" swallows the bytes. */
struct fault {
    bool in_replies;
    const char *from, *to;
};
int start_faulty(struct fault fault);

int connect_to(int port);
void send_text(int socket, const char *text);
void expect_text(int socket, const char *text);
void expect_end(int socket);
/* Stores a value of that many x's under "big". */
void set_big(int socket, size_t size_bytes);

#endif
