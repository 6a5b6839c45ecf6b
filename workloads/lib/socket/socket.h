/* Sockets: addresses, listening, bounded connects and transfers, and a buffer for connections.
 * Every descriptor is close-on-exec and the caller's to close. No send raises SIGPIPE. */
#ifndef WORKLOADS_LIB_SOCKET_SOCKET_H
#define WORKLOADS_LIB_SOCKET_SOCKET_H

#include <ktoll/error.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

struct kt_address {
    union {
        struct sockaddr any;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
        struct sockaddr_un local;
    };
    socklen_t length;
};

/* 127.0.0.1, port 0. */
struct kt_address kt_address_loopback(void);
/* A Unix socket without a file: listening on it picks a free abstract name. */
struct kt_address kt_address_unix(void);
/* Reads a numeric IPv4 or IPv6 address (fe80::1%eth0 too). False for anything else. */
bool kt_address_parse(const char *host, uint16_t port, struct kt_address *address);
uint16_t kt_address_port(const struct kt_address *address);
void kt_address_set_port(struct kt_address *address, uint16_t port);
bool kt_address_is_loopback(const struct kt_address *address);
/* Whether they differ in nothing but the port. */
bool kt_address_same_host(const struct kt_address *left, const struct kt_address *right);

/* "127.0.0.1:80" or "[::1]:80", for use inside one expression: kt_address_format(&a).text. */
struct kt_address_text {
    char text[128];
};
struct kt_address_text kt_address_format(const struct kt_address *address);

/* A host as a user names it. */
struct kt_endpoint {
    char host[256];
    uint16_t port;
};

/* Reads HOST:PORT, [IPV6]:PORT or, unless the default port is 0, a bare HOST or IPV6. Errors are
 * KT_USAGE. */
int kt_endpoint_parse(const char *text, uint16_t default_port, struct kt_endpoint *endpoint,
                      struct kt_error *error);

/* As kt_endpoint_parse reads it, for use inside one expression. */
struct kt_endpoint_text {
    char text[272];
};
struct kt_endpoint_text kt_endpoint_format(const struct kt_endpoint *endpoint);

enum { KT_MAX_ADDRESSES = 8 };
struct kt_addresses {
    struct kt_address items[KT_MAX_ADDRESSES];
    size_t count;
};

/* Finds at least one address, the preferred one first. A static program asks /etc/hosts and DNS
 * only. A silent name server costs two seconds. */
int kt_resolve(const struct kt_endpoint *endpoint, struct kt_addresses *addresses,
               struct kt_error *error);
/* The same for a bare host, with port 0. The family is AF_INET, AF_INET6 or AF_UNSPEC. */
int kt_resolve_host(const char *host, int family, struct kt_addresses *addresses,
                    struct kt_error *error);

/* The next five return a descriptor, or -1. The type is SOCK_STREAM or SOCK_DGRAM, with
 * SOCK_NONBLOCK if wanted. Where loopback is down, or the kernel lacks the address family, the
 * error is KT_SKIPPED and says so. */

int kt_socket_open(const struct kt_address *address, int type, struct kt_error *error);
/* Binds, listens if it is a stream, and writes back the address that it got: port 0 picks one. */
int kt_listen(struct kt_address *address, int type, struct kt_error *error);
int kt_connect(const struct kt_address *address, int type, uint64_t timeout_ns,
               struct kt_error *error);
/* A blocking stream to the first address that answers, which it stores. The addresses share the
 * time-out. */
int kt_connect_endpoint(const struct kt_endpoint *endpoint, uint64_t timeout_ns,
                        struct kt_address *address, struct kt_error *error);
/* Flags are 0 or SOCK_NONBLOCK; the peer may be NULL. Passes over connections that died in the
 * queue, and otherwise sets errno: EAGAIN when none waits on a non-blocking listener. */
int kt_accept(int listener, int flags, struct kt_address *peer);

/* The second half of kt_connect, for a socket that needs options set first. */
int kt_socket_connect(int socket, const struct kt_address *address, uint64_t timeout_ns,
                      struct kt_error *error);
/* The address that a socket is bound to. */
int kt_socket_address(int socket, struct kt_address *address, struct kt_error *error);
/* Fails with the error that the socket holds, if any, and clears it. */
int kt_socket_pending_error(int socket, struct kt_error *error);
/* Turns Nagle's algorithm off. Does nothing on a Unix socket. */
int kt_socket_no_delay(int socket, struct kt_error *error);
int kt_socket_set_blocking(int socket, bool blocking, struct kt_error *error);
/* Makes a blocking transfer fail after this long without progress, at no cost in system calls. */
int kt_socket_set_timeout(int socket, uint64_t timeout_ns, struct kt_error *error);
/* Waits for POLLIN or POLLOUT. Passing the deadline is an error (ETIMEDOUT). */
int kt_socket_wait(int socket, short events, uint64_t deadline_ns, struct kt_error *error);

/* Whole transfers on a blocking socket. error->code is ETIMEDOUT after the socket's time-out, and
 * ECONNRESET or EPIPE when the peer has gone. */
int kt_send_all(int socket, const void *data, size_t size_bytes, struct kt_error *error);
int kt_receive_all(int socket, void *data, size_t size_bytes, struct kt_error *error);

/* A queue of bytes. Start from {0}. The caller bounds its length; those that return an int or an
 * ssize_t set errno and return -1 on failure. Making room moves the bytes. */
struct kt_buffer {
    char *memory;
    size_t start, end, capacity;
};

static inline char *kt_buffer_data(const struct kt_buffer *buffer)
{
    return buffer->memory ? buffer->memory + buffer->start : NULL;
}

static inline size_t kt_buffer_length(const struct kt_buffer *buffer)
{
    return buffer->end - buffer->start;
}

/* Drops bytes from the front. They stay readable until more are added. */
static inline void kt_buffer_consume(struct kt_buffer *buffer, size_t size_bytes)
{
    buffer->start += size_bytes;
    if (buffer->start == buffer->end)
        buffer->start = buffer->end = 0;
}

/* The slow path of kt_buffer_reserve. */
char *kt_buffer_grow(struct kt_buffer *buffer, size_t size_bytes);

/* Points to at least this much room at the back, or is NULL. Add what you wrote to buffer->end. */
static inline char *kt_buffer_reserve(struct kt_buffer *buffer, size_t size_bytes)
{
    if (buffer->memory && buffer->capacity - buffer->end >= size_bytes)
        return buffer->memory + buffer->end;
    return kt_buffer_grow(buffer, size_bytes);
}

int kt_buffer_append(struct kt_buffer *buffer, const void *data, size_t size_bytes);
/* One recv, into at least this much room. Returns the count: 0 at the end of the stream. */
ssize_t kt_buffer_receive(struct kt_buffer *buffer, int socket, size_t room_bytes);
/* Sends and consumes what the socket takes. A full socket is no failure: check the length. */
int kt_buffer_send(struct kt_buffer *buffer, int socket);
void kt_buffer_free(struct kt_buffer *buffer);

#endif
