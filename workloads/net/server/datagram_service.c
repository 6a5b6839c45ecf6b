/* Counts a client's datagrams, or sends to it while it keeps asking. The socket is connected to the
 * address that proved itself with the hello, so it can reach and hear nobody else. */
#include "internal.h"
#include "workloads/net/wire/datagrams.h"
#include "workloads/net/wire/reader.h"
#include "workloads/net/wire/tuning.h"

#include <poll.h>
#include <stdlib.h>

enum { BURST = 64 };
#define CONTROL_CHECK_NS (200 * KT_MICROSECOND)

struct stream {
    struct net_connection *connection;
    struct net_sender sender;
    struct net_tally tally;
    bool open;         /* between a start and a mark */
    uint64_t lease_ns; /* sending stops here, unless the client asks again */
};

static int receive_datagrams(struct stream *stream, struct kt_error *error)
{
    struct net_connection *connection = stream->connection;
    uint8_t *room = stream->sender.datagram;
    while (!atomic_load_explicit(&connection->cut, memory_order_relaxed)) {
        ssize_t count = recv(connection->second_socket, room, stream->tally.message_bytes + 1, 0);
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return kt_fail_errno(error, "receive a datagram");
        if (net_tally_add(&stream->tally, room, (size_t)count, error))
            return -1;
        connection->messages = stream->tally.received;
        struct net_record mark = {.kind = NET_MARK,
                                  .received = stream->tally.received,
                                  .irregular = stream->tally.reordered};
        if (net_datagram_decode(NET_DATAGRAM_MARK, room, (size_t)count, &mark.sent) &&
            net_record_send(connection->socket, &mark, error))
            return -1;
    }
    return 0;
}

static int on_record(void *owner, const struct net_record *record, struct kt_error *error)
{
    struct stream *stream = owner;
    struct net_sender *sender = &stream->sender;
    if (record->kind == NET_START) {
        stream->lease_ns = kt_now_ns() + NET_LEASE_NS;
        if (stream->open)
            return 0;
        stream->open = true;
        net_pacer_start(&sender->pacer, sender->sent);
        /* At once, so that no window is empty, however soon its mark comes. */
        return net_sender_burst(sender, 1, error);
    }
    if (record->kind != NET_MARK)
        return kt_fail(error, "the client sent a control record out of turn");
    /* The end waits its turn, or until the client leaves. */
    struct kt_error waited;
    uint64_t due_ns = net_pacer_due_ns(&sender->pacer, sender->sent);
    if (due_ns > kt_now_ns() + 2 * KT_MILLISECOND)
        kt_socket_wait(stream->connection->socket, POLLRDHUP, due_ns - KT_MILLISECOND, &waited);
    if (due_ns < kt_now_ns() + 2 * KT_MILLISECOND)
        net_sleep_until(due_ns);
    stream->open = false;
    stream->lease_ns = 0;
    struct net_record mark = {.kind = NET_MARK, .sent = sender->sent};
    return net_record_send(stream->connection->socket, &mark, error);
}

static int send_datagrams(struct stream *stream, struct kt_error *error)
{
    struct net_connection *connection = stream->connection;
    struct net_sender *sender = &stream->sender;
    struct net_reader reader = {.on_record = on_record, .owner = stream};
    struct pollfd control = {.fd = connection->socket, .events = POLLIN};
    for (uint64_t check_ns = 0;;) {
        uint64_t now_ns = kt_now_ns(), due_ns = net_pacer_due_ns(&sender->pacer, sender->sent);
        bool leased = now_ns < stream->lease_ns;
        if (leased && now_ns >= due_ns && now_ns < check_ns) {
            if (net_sender_burst(sender, BURST, error))
                return -1;
            connection->messages = sender->sent;
            continue;
        }
        struct timespec wait = kt_timespec(due_ns > now_ns ? due_ns - now_ns : 0);
        uint8_t room[NET_RECORD_BYTES];
        if (ppoll(&control, 1, leased ? &wait : NULL, NULL) > 0 &&
            net_reader_receive(&reader, control.fd, MSG_DONTWAIT, room, sizeof room, error) < 0)
            return -1;
        check_ns = kt_now_ns() + CONTROL_CHECK_NS;
    }
}

static int serve(struct net_connection *connection, struct kt_error *error)
{
    if (net_record_send(connection->socket, &(struct net_record){.kind = NET_READY}, error))
        return -1;
    return connection->greeting.reverse ? send_datagrams(connection->state, error)
                                        : receive_datagrams(connection->state, error);
}

static void free_stream(void *state)
{
    struct stream *stream = state;
    free(stream->sender.datagram);
    free(stream);
}

int net_start_datagrams(struct net_connection *connection, const struct kt_address *source,
                        struct kt_error *error)
{
    struct stream *stream = kt_allocate(1, sizeof *stream);
    stream->connection = connection;
    stream->tally.message_bytes = connection->greeting.message_bytes;
    connection->state = stream;
    connection->free_state = free_stream;
    connection->serve = serve;
    int socket = connection->second_socket = net_connection_open_udp(connection, source, error);
    if (socket < 0 ||
        net_set_socket_buffers(socket, connection->greeting.socket_buffer_bytes, error) ||
        net_sender_open(&stream->sender, socket, NULL, &connection->greeting, error))
        return -1;
    return net_serve_on_thread(connection, error);
}
