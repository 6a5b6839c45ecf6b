/* From accept to a running service. A connection costs one small record until its greeting has been
 * checked, and nothing is sent anywhere but back along it. */
#include "internal.h"
#include "workloads/net/wire/tuning.h"

#include <ktoll/file.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

enum { SPARE_CONNECTIONS = 32, HELLOS_PER_WAKE = 64 };

/* Says why, in the protocol that the client speaks, as far as the socket takes it. */
static void refuse(struct net_connection *connection, const struct kt_error *why)
{
    static const char busy[] = "HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\n"
                               "Connection: close\r\n\r\n";
    struct net_reply reply = {0};
    uint8_t bytes[NET_REPLY_BYTES], unread[4096];
    memcpy(reply.reason, why->message, strnlen(why->message, sizeof reply.reason - 1));
    net_reply_encode(&reply, bytes);
    bool http = connection->greeting.service == NET_HTTP;
    /* Closing with unread bytes would reset the connection, and lose the answer. */
    recv(connection->socket, unread, sizeof unread, MSG_DONTWAIT);
    if (connection->phase != NET_AWAITING_HELLO)
        send(connection->socket, http ? (const void *)busy : bytes,
             http ? sizeof busy - 1 : sizeof bytes, MSG_DONTWAIT | MSG_NOSIGNAL);
    net_connection_unwatch(connection);
    net_connection_finish(connection, why);
}

/* Makes the kernel give up on a peer that has vanished, whether or not data is waiting. */
static int detect_vanishing(int socket, uint64_t timeout_ns, struct kt_error *error)
{
    int on = 1, timeout_ms = (int)(timeout_ns / KT_MILLISECOND);
    int probe_seconds = timeout_ms < 3000 ? 1 : timeout_ms / 3000;
    if (setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on) ||
        setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &probe_seconds, sizeof probe_seconds) ||
        setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &probe_seconds, sizeof probe_seconds) ||
        setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &timeout_ms, sizeof timeout_ms))
        return kt_fail_errno(error, "set keep-alive options");
    return 0;
}

static int await_hello(struct net_connection *connection, struct kt_error *error)
{
    if (connection->server->hellos.descriptor < 0)
        return kt_fail(error, "this server has no UDP port");
    /* Unguessable, so that a forged source address cannot aim the stream. */
    if (getrandom(&connection->token, sizeof connection->token, 0) < 0)
        return kt_fail_errno(error, "getrandom");
    connection->token &= NET_DATAGRAM_NUMBER_MASK;
    connection->phase = NET_AWAITING_HELLO;
    return net_connection_reply(connection, 0, error);
}

static int accept_client(struct net_connection *connection, struct kt_error *error)
{
    struct net_server *server = connection->server;
    const struct net_server_settings *settings = &server->settings;
    enum net_service service = connection->greeting.service;
    if (settings->max_connections && server->client_count >= settings->max_connections)
        return kt_fail(error, "it is busy with %zu connections, its --max-connections",
                       server->client_count);
    connection->accepted = true;
    server->client_count++;
    if ((settings->timeout_ns &&
         detect_vanishing(connection->socket, settings->timeout_ns, error)) ||
        kt_socket_no_delay(connection->socket, error) ||
        net_set_socket_buffers(connection->socket, connection->greeting.socket_buffer_bytes, error))
        return -1;

    /* A thread that waits on a second socket cannot see its client leave, so we look for it. */
    if (service != NET_DATAGRAMS && service != NET_CHURN)
        net_connection_unwatch(connection);
    else if (kt_loop_change(server->loop, &connection->watch, EPOLLRDHUP, error))
        return -1;
    if (service == NET_DATAGRAMS)
        return await_hello(connection, error);

    connection->phase = NET_SERVED;
    if (service == NET_HTTP)
        return net_start_http(connection, error);
    net_connection_set_deadline(connection, settings->max_time_ns);
    return service == NET_BULK   ? net_start_bulk(connection, error)
           : service == NET_ECHO ? net_start_echo(connection, error)
                                 : net_start_churn(connection, error);
}

/* Returns 1 once the greeting is known, and 0 until then. HTTP's first byte stays in the socket. */
static int read_greeting(struct net_connection *connection, struct kt_error *error)
{
    uint8_t *bytes = connection->greeting_bytes;
    size_t length = connection->greeting_length;
    ssize_t count = length ? 1 : recv(connection->socket, bytes, 1, MSG_PEEK);
    if (count > 0 && bytes[0] != NET_GREETING_FIRST_BYTE) {
        connection->greeting.service = NET_HTTP;
        return 1;
    }
    if (count > 0)
        count = recv(connection->socket, bytes + length, NET_GREETING_BYTES - length, 0);
    if (count <= 0) {
        if (count == 0 || (errno != EAGAIN && errno != EINTR))
            net_connection_cut(connection, NULL);
        return 0;
    }
    connection->greeting_length += (size_t)count;
    if (!net_magic_matches(bytes, connection->greeting_length))
        return kt_fail(error, "the peer is not ktoll-net");
    if (connection->greeting_length < NET_GREETING_BYTES)
        return 0;
    return net_greeting_decode(bytes, &connection->greeting, error) ? -1 : 1;
}

static int connection_ready(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    (void)error;
    struct net_connection *connection = watch->owner;
    if (connection->phase != NET_AWAITING_GREETING) {
        int code = 0;
        socklen_t length = sizeof code;
        if (events & EPOLLERR)
            getsockopt(connection->socket, SOL_SOCKET, SO_ERROR, &code, &length);
        net_connection_cut(connection, code && code != ECONNRESET ? "it stopped answering" : NULL);
        return 0;
    }
    struct kt_error why;
    int known = read_greeting(connection, &why);
    if (known < 0 || (known && accept_client(connection, &why)))
        refuse(connection, &why);
    return 0;
}

/* Silent connections must not keep out clients that will speak. */
static void make_room(struct net_server *server)
{
    struct net_connection *oldest = NULL;
    for (struct net_connection *each = server->connections; each; each = each->next)
        if (each->phase == NET_AWAITING_GREETING && each->watched)
            oldest = each;
    if (oldest)
        net_connection_cut(oldest, "it sent no greeting, and the server is full");
}

int net_listener_ready(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    (void)events;
    struct net_server *server = watch->owner;
    size_t limit = server->settings.max_connections;
    if (limit && server->connection_count >= limit + SPARE_CONNECTIONS) {
        make_room(server);
        return net_connections_reap(server, error);
    }
    struct kt_address peer;
    int socket = kt_accept(watch->descriptor, SOCK_NONBLOCK, &peer);
    if (socket < 0 && errno == EAGAIN)
        return 0;
    if (socket < 0 && server->settings.run)
        return kt_fail_errno(error, "server: accept");
    if (socket < 0) {
        make_room(server);
        return kt_loop_change(server->loop, watch, 0, error);
    }
    struct net_connection *connection = kt_allocate(1, sizeof *connection);
    connection->server = server;
    connection->next = server->connections;
    connection->peer = peer;
    connection->socket = socket;
    connection->second_socket = -1;
    connection->watch = (struct kt_watch){socket, EPOLLIN, connection_ready, connection};
    server->connections = connection;
    server->connection_count++;
    net_connection_set_deadline(connection, server->settings.timeout_ns);
    struct kt_error why;
    connection->watched = kt_loop_add(server->loop, &connection->watch, &why) == 0;
    if (!connection->watched)
        refuse(connection, &why);
    return 0;
}

static void take_hello(struct net_server *server, uint64_t token, const struct kt_address *source)
{
    for (struct net_connection *each = server->connections; each; each = each->next) {
        if (each->phase != NET_AWAITING_HELLO || !each->watched || each->token != token ||
            !kt_address_same_host(&each->peer, source))
            continue;
        struct kt_error why;
        net_connection_set_deadline(each, server->settings.max_time_ns);
        if (net_start_datagrams(each, source, &why))
            refuse(each, &why);
        else
            each->phase = NET_SERVED;
        return;
    }
}

int net_hello_ready(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    (void)events;
    (void)error;
    for (int i = 0; i < HELLOS_PER_WAKE; i++) {
        uint8_t bytes[NET_DATAGRAM_HEADER_BYTES];
        struct kt_address source = {.length = sizeof source.ipv6};
        ssize_t count =
            recvfrom(watch->descriptor, bytes, sizeof bytes, 0, &source.any, &source.length);
        uint64_t token;
        if (count < 0)
            break;
        if (net_datagram_decode(NET_DATAGRAM_HELLO, bytes, (size_t)count, &token))
            take_hello(watch->owner, token, &source);
    }
    return 0;
}
