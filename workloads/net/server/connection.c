/* What all connections share. Only the accepting thread closes descriptors, so it can always shut a
 * socket down to wake whichever thread serves it. */
#include "internal.h"
#include "workloads/net/iperf/control.h"
#include "workloads/net/wire/reader.h"

#include <inttypes.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

void net_connection_finish(struct net_connection *connection, const struct kt_error *error)
{
    int finishes = connection->server->finishes.descriptor;
    if (error)
        connection->error = *error;
    atomic_store(&connection->finished, true);
    eventfd_write(finishes, 1);
}

int net_connection_reply(struct net_connection *connection, uint16_t port, struct kt_error *error)
{
    struct net_reply reply = {.accepted = true, .port = port, .token = connection->token};
    uint8_t bytes[NET_REPLY_BYTES];
    net_reply_encode(&reply, bytes);
    return kt_send_all(connection->socket, bytes, sizeof bytes, error);
}

static void refuse_over_http(int socket, const char *reason)
{
    char *head = kt_format("HTTP/1.1 503 %.*s\r\nContent-Length: 0\r\nConnection: close\r\n\r\n",
                           (int)strcspn(reason, "\r\n"), reason);
    send(socket, head, strlen(head), MSG_DONTWAIT | MSG_NOSIGNAL);
    free(head);
}

void net_connection_refuse(struct net_connection *connection, const struct kt_error *why)
{
    struct net_reply reply = {0};
    uint8_t bytes[NET_REPLY_BYTES], unread[4096];
    memcpy(reply.reason, why->message, strnlen(why->message, sizeof reply.reason - 1));
    net_reply_encode(&reply, bytes);
    /* Closing with unread bytes would reset the connection, and lose the answer. */
    recv(connection->socket, unread, sizeof unread, MSG_DONTWAIT);
    if (connection->greeting.service == NET_IPERF)
        net_iperf_send_refusal(connection->socket, connection->refusal);
    else if (connection->greeting.service == NET_HTTP)
        refuse_over_http(connection->socket, reply.reason);
    else if (connection->phase != NET_AWAITING_HELLO)
        send(connection->socket, bytes, sizeof bytes, MSG_DONTWAIT | MSG_NOSIGNAL);
    net_connection_unwatch(connection);
    net_connection_finish(connection, why);
}

int net_connection_take_places(struct net_connection *connection, size_t count,
                               struct kt_error *error)
{
    struct net_server *server = connection->server;
    size_t limit = server->settings.max_connections;
    if (limit && server->taken_places + count > limit)
        return kt_fail(error, "it is busy with %zu of its --max-connections, which is %zu",
                       server->taken_places, limit);
    connection->places += count;
    server->taken_places += count;
    return 0;
}

size_t net_connection_receive(struct net_connection *connection, void *room, size_t room_bytes,
                              int flags)
{
    ssize_t count = recv(connection->socket, room, room_bytes, flags);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        net_connection_cut(connection, NULL);
    return count > 0 ? (size_t)count : 0;
}

/* On the server's own port, so that a firewall needs only that one open. */
int net_connection_open_udp(const struct net_connection *connection,
                            const struct kt_address *source, struct kt_error *error)
{
    struct kt_address local;
    if (kt_socket_address(connection->socket, &local, error))
        return -1;
    int on = 1, socket = kt_socket_open(&local, SOCK_DGRAM, error);
    if (socket >= 0 &&
        (setsockopt(socket, SOL_SOCKET, SO_REUSEPORT, &on, sizeof on) ||
         bind(socket, &local.any, local.length) || connect(socket, &source->any, source->length))) {
        kt_error_set(error, KT_FAILED, errno, "open a UDP socket for the client");
        kt_close(&socket);
    }
    return socket;
}

void net_connection_unwatch(struct net_connection *connection)
{
    if (connection->watched)
        kt_loop_remove(connection->server->loop, &connection->watch);
    connection->watched = false;
}

void net_connection_cut(struct net_connection *connection, const char *reason)
{
    if (atomic_load(&connection->finished) || atomic_exchange(&connection->cut, true))
        return;
    connection->cut_reason = reason;
    net_connection_unwatch(connection);
    shutdown(connection->socket, SHUT_RDWR);
    if (connection->second_socket >= 0)
        shutdown(connection->second_socket, SHUT_RDWR);
    if (connection->phase != NET_SERVED)
        net_connection_finish(connection, NULL);
}

void net_connection_set_deadline(struct net_connection *connection, uint64_t from_now_ns)
{
    atomic_store_explicit(&connection->deadline_ns, from_now_ns ? kt_now_ns() + from_now_ns : 0,
                          memory_order_relaxed);
}

/* Why it ended, or NULL if its client simply left. */
static const char *failure_of(const struct net_connection *connection)
{
    if (atomic_load(&connection->cut))
        return connection->cut_reason;
    if (connection->error.status == KT_OK || net_peer_left(&connection->error))
        return NULL;
    return connection->error.message;
}

static void log_end(const struct net_connection *connection, const char *failure)
{
    enum net_service service = connection->greeting.service;
    if (!connection->server->settings.log ||
        (!failure && (!connection->places || service == NET_HTTP)))
        return;
    char *line =
        failure ? kt_format("%s: dropped: %s", kt_address_format(&connection->peer).text, failure)
                : kt_format("%s: %s ended after %" PRIu64 " %s",
                            kt_address_format(&connection->peer).text, net_service_name(service),
                            connection->messages,
                            service == NET_CHURN   ? "connections"
                            : service == NET_IPERF ? "bytes"
                                                   : "messages");
    connection->server->settings.log(line);
    free(line);
}

int net_connections_reap(struct net_server *server, struct kt_error *error)
{
    for (struct net_connection **link = &server->connections; *link;) {
        struct net_connection *connection = *link;
        if (!atomic_load(&connection->finished)) {
            link = &connection->next;
            continue;
        }
        net_thread_join(&connection->thread);
        const char *failure = failure_of(connection);
        /* Whatever else finds a test's private port, and says no greeting, is not its failure. */
        if (failure && server->settings.run && connection->places) {
            *error = connection->error;
            atomic_store(&connection->cut, true);
            return kt_fail_within(error, "server");
        }
        log_end(connection, failure);
        *link = connection->next;
        server->connection_count--;
        server->taken_places -= connection->places;
        if (server->settings.one_off && connection->places && !server->taken_places)
            net_server_stop(server);
        net_connection_unwatch(connection);
        if (connection->state)
            connection->free_state(connection->state);
        kt_close(&connection->second_socket);
        kt_close(&connection->socket);
        free(connection);
    }
    return 0;
}
