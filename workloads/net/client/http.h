/* The client of the HTTP tests. Each worker has one keep-alive connection, and waits for each
 * response before it sends the next request. */
#ifndef NET_CLIENT_HTTP_H
#define NET_CLIENT_HTTP_H

#include "link.h"
#include "workloads/net/http/parser.h"

#include "workloads/lib/fixed_rate.h"

struct net_http_call {
    struct kt_buffer request; /* head and body */
    /* What the response must say. */
    struct net_span body;
    size_t uploaded_bytes;
    bool has_crc;
    uint32_t crc;
};

/* A test's state starts with one. */
struct net_http {
    struct net_link link;
    uint64_t requests_per_s; /* an option */
    /* Now and then, an upload goes to where the server checks its every byte. */
    struct net_http_call usual, checked;
    size_t payload_bytes; /* of one call */
};

struct net_http_worker {
    int socket;
    uint64_t calls;
    struct kt_buffer input;
    struct kt_fixed_rate load;
};

/* Setup is net_http_open, one of the next two, and net_http_connect. */
int net_http_open(struct kt_run *run, unsigned link_flags);
/* Borrows the body. */
int net_http_get(struct kt_run *run, const char *path, struct net_span expected_body);
int net_http_post(struct kt_run *run, size_t body_bytes);
int net_http_connect(struct kt_run *run);

int net_http_run(struct kt_worker *worker, uint64_t count);
int net_http_drain(struct kt_worker *worker);
void net_http_teardown(struct kt_run *run);

#endif
