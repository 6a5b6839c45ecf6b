/* From accept to a running service. A connection costs one small record until its greeting has been
 * checked, and nothing is sent anywhere but back along it. */
#include "internal.h"
#include "workloads/net/wire/reader.h"
#include "workloads/net/wire/tuning.h"

#include <ktoll/file.h>
#include <stdlib.h>
#include <sys/random.h>

enum { SPARE_CONNECTIONS = 32, HELLOS_PER_WAKE = 64 };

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
    if (net_connection_take_places(connection, 1, error) ||
        (settings->timeout_ns &&
         net_detect_vanishing(connection->socket, settings->timeout_ns, error)) ||
        kt_socket_no_delay(connection->socket, error) ||
        net_set_socket_buffers(connection->socket, connection->greeting.socket_buffer_bytes, error))
        return -1;
    if (service == NET_IPERF)
        return net_start_iperf(connection, error);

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

/* Tells iperf3's cookie from HTTP, whose bytes stay in the socket. Returns as read_greeting. */
static int read_cookie(struct net_connection *connection, size_t length, uint32_t events,
                       struct kt_error *error)
{
    struct net_server *server = connection->server;
    enum net_iperf_match match = server->settings.run
                                     ? NET_IPERF_NO_COOKIE
                                     : net_iperf_match_cookie(connection->first_bytes, length);
    bool undecided = match == NET_IPERF_PART_OF_COOKIE && !(events & EPOLLRDHUP);
    /* Unread bytes would wake the loop again at once, so it waits for new ones. */
    if (kt_loop_change(server->loop, &connection->watch,
                       undecided ? EPOLLIN | EPOLLRDHUP | EPOLLET : EPOLLIN, error))
        return -1;
    if (undecided)
        return 0;
    if (match != NET_IPERF_COOKIE) {
        connection->greeting.service = NET_HTTP;
        return 1;
    }
    connection->greeting.service = NET_IPERF;
    connection->refusal = NET_IPERF_BUSY;
    return net_connection_receive(connection, connection->first_bytes, length, 0) &&
           !net_iperf_take_stream(connection);
}

/* Returns 1 once it is known what a new client wants, and 0 until then. */
static int read_greeting(struct net_connection *connection, uint32_t events, struct kt_error *error)
{
    uint8_t *bytes = connection->first_bytes;
    size_t length = connection->greeting_length;
    if (!length) {
        size_t count =
            net_connection_receive(connection, bytes, sizeof connection->first_bytes, MSG_PEEK);
        if (!count)
            return 0;
        if (bytes[0] != NET_GREETING_FIRST_BYTE)
            return read_cookie(connection, count, events, error);
    }
    connection->greeting_length +=
        net_connection_receive(connection, bytes + length, NET_GREETING_BYTES - length, 0);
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
    struct kt_error why;
    if (connection->phase == NET_AWAITING_GREETING) {
        int known = read_greeting(connection, events, &why);
        if (known < 0 || (known && accept_client(connection, &why)))
            net_connection_refuse(connection, &why);
    } else if (connection->phase == NET_AWAITING_PARAMETERS) {
        if (net_iperf_read_parameters(connection, &why))
            net_connection_refuse(connection, &why);
    } else {
        bool vanished = kt_socket_pending_error(connection->socket, &why) && !net_peer_left(&why);
        net_connection_cut(connection, vanished ? "it stopped answering" : NULL);
    }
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
    if (server->settings.ipv6_only && IN6_IS_ADDR_V4MAPPED(&peer.ipv6.sin6_addr)) {
        kt_close(&socket);
        return 0;
    }
    struct net_connection *connection = kt_allocate(1, sizeof *connection);
    connection->server = server;
    connection->next = server->connections;
    connection->serial = server->accept_count++;
    connection->peer = peer;
    connection->socket = socket;
    connection->second_socket = -1;
    connection->watch = (struct kt_watch){
        .descriptor = socket, .events = EPOLLIN, .ready = connection_ready, .owner = connection};
    server->connections = connection;
    server->connection_count++;
    net_connection_set_deadline(connection, server->settings.timeout_ns);
    struct kt_error why;
    connection->watched = kt_loop_add(server->loop, &connection->watch, &why) == 0;
    if (!connection->watched)
        net_connection_refuse(connection, &why);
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
            net_connection_refuse(each, &why);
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
        else if (count == NET_IPERF_HELLO_BYTES) /* its content differs between releases */
            net_iperf_take_hello(watch->owner, &source);
    }
    return 0;
}
