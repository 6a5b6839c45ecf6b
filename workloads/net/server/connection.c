/* The end of a connection. Only the accepting thread closes descriptors, so it can always shut a
 * socket down to wake whichever thread serves it. */
#include "internal.h"

#include <inttypes.h>
#include <ktoll/file.h>
#include <stdlib.h>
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
    if (from_now_ns)
        atomic_store_explicit(&connection->deadline_ns, kt_now_ns() + from_now_ns,
                              memory_order_relaxed);
}

/* Why it ended, or NULL if its client simply left. */
static const char *failure_of(const struct net_connection *connection)
{
    int code = connection->error.code;
    if (atomic_load(&connection->cut))
        return connection->cut_reason;
    if (connection->error.status == KT_OK || code == ECONNRESET || code == EPIPE ||
        code == ECONNREFUSED)
        return NULL;
    return connection->error.message;
}

static void log_end(const struct net_connection *connection, const char *failure)
{
    enum net_service service = connection->greeting.service;
    if (!connection->server->settings.log ||
        (!failure && (!connection->accepted || service == NET_HTTP)))
        return;
    char *line =
        failure
            ? kt_format("%s: dropped: %s", kt_address_format(&connection->peer).text, failure)
            : kt_format("%s: %s ended after %" PRIu64 " %s",
                        kt_address_format(&connection->peer).text, net_service_name(service),
                        connection->messages, service == NET_CHURN ? "connections" : "messages");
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
        if (failure && server->settings.run && connection->accepted) {
            *error = connection->error;
            atomic_store(&connection->cut, true);
            return kt_fail_within(error, "server");
        }
        log_end(connection, failure);
        *link = connection->next;
        server->connection_count--;
        server->client_count -= connection->accepted;
        net_connection_unwatch(connection);
        if (connection->state)
            connection->free_state(connection->state);
        kt_close(&connection->second_socket);
        kt_close(&connection->socket);
        free(connection);
    }
    return 0;
}
