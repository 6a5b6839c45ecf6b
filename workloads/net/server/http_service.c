/* An HTTP connection on a shared loop. It reads only while it has nothing to send, which bounds
 * both of its buffers. */
#include "internal.h"
#include "workloads/net/http/site.h"

#include <stdlib.h>

enum { HEAD_ROOM_BYTES = 4 << 10, SMALL_BODY_ROOM_BYTES = 32 << 10, BODY_ROOM_BYTES = 128 << 10 };

struct exchange {
    struct net_connection *connection;
    struct kt_loop *loop;
    struct kt_watch watch;
    struct net_http_session session;
    bool half_closed;
};

/* Each step returns 1 when the connection has come to an ordinary end. */
static int receive(struct exchange *exchange, struct kt_error *error)
{
    struct net_http_session *session = &exchange->session;
    size_t room_bytes = !session->in_body                                  ? HEAD_ROOM_BYTES
                        : session->body.left_bytes < SMALL_BODY_ROOM_BYTES ? SMALL_BODY_ROOM_BYTES
                                                                           : BODY_ROOM_BYTES;
    ssize_t count = kt_buffer_receive(&session->input, exchange->watch.descriptor, room_bytes);
    if (count < 0)
        return errno == EAGAIN ? 0 : kt_fail_errno(error, "receive");
    if (session->closing)
        kt_buffer_consume(&session->input, kt_buffer_length(&session->input));
    return count == 0;
}

static int answer(struct exchange *exchange, struct kt_error *error)
{
    struct net_http_session *session = &exchange->session;
    struct net_connection *connection = exchange->connection;
    const struct net_server_settings *settings = &connection->server->settings;
    uint64_t answered = session->answered;
    if (net_http_answer(session, time(NULL)))
        return kt_fail_code(error, ENOMEM, "answer a request");
    if (kt_buffer_send(&session->output, connection->socket))
        return kt_fail_errno(error, "send");
    bool progress = session->answered > answered, waiting = kt_buffer_length(&session->output);
    /* Only whole requests extend a connection's life, so a trickle of bytes cannot hold it. */
    if (progress)
        net_connection_set_deadline(connection,
                                    session->closing ? settings->timeout_ns : settings->idle_ns);
    /* Closing at once could reset the connection under the answer, so the client closes last. */
    if (session->closing && !waiting && !exchange->half_closed) {
        exchange->half_closed = true;
        shutdown(connection->socket, SHUT_WR);
    }
    /* Requests left in the input get their turn after the loop's other connections. */
    bool more = waiting || (progress && !session->closing && kt_buffer_length(&session->input));
    return kt_loop_change(exchange->loop, &exchange->watch, more ? EPOLLOUT : EPOLLIN, error);
}

static int ready(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    (void)events;
    struct exchange *exchange = watch->owner;
    struct net_http_session *session = &exchange->session;
    int result = 0;
    if (watch->events == EPOLLIN)
        result = receive(exchange, error);
    else if (kt_buffer_send(&session->output, watch->descriptor))
        result = kt_fail_errno(error, "send");
    if (result == 0 && !kt_buffer_length(&session->output))
        result = answer(exchange, error);
    if (result) {
        kt_loop_remove(exchange->loop, watch);
        net_connection_finish(exchange->connection, result < 0 ? error : NULL);
    }
    return 0;
}

static void free_exchange(void *state)
{
    struct exchange *exchange = state;
    net_http_session_free(&exchange->session);
    free(exchange);
}

int net_start_http(struct net_connection *connection, struct kt_error *error)
{
    struct net_server *server = connection->server;
    struct kt_loop *loop = net_shared_loop(server, server->next_loop++, error);
    if (!loop)
        return -1;
    struct exchange *exchange = kt_allocate(1, sizeof *exchange);
    *exchange = (struct exchange){.connection = connection,
                                  .loop = loop,
                                  .watch = {.descriptor = connection->socket,
                                            .events = EPOLLIN,
                                            .ready = ready,
                                            .owner = exchange}};
    connection->state = exchange;
    connection->free_state = free_exchange;
    net_connection_set_deadline(connection, server->settings.idle_ns);
    return kt_loop_add(loop, &exchange->watch, error);
}
