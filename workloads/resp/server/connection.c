#include "connection.h"

#include <ktoll/clock.h>
#include <unistd.h>

enum {
    READ_BYTES = 16 << 10,
    /* Buffers up to this size are never refused, so small requests work whatever others hold. */
    ALLOWANCE_BYTES = 128 << 10,
    /* A client that sends a long pipeline before it reads needs its requests taken meanwhile. */
    MAX_BACKLOG_BYTES = RESP_MAX_REQUEST_BYTES,
};

struct resp_connection {
    struct kt_watch watch;
    struct resp_pool *pool;
    struct resp_session session;
    LIST_ENTRY(resp_connection) membership;
    struct resp_connection *next_answered;
    size_t charged_bytes;
    uint64_t progress_ns; /* the last sweep that saw progress */
    bool progressed;      /* since the last sweep */
    bool paused;          /* requests wait for the replies to be read */
    bool peer_finished;   /* the client will send no more */
    bool lingering;       /* all is said, and our side is shut down */
};

/* With the pool's lock held. */
static void discard(struct resp_connection *connection)
{
    struct resp_shared *shared = connection->pool->shared;
    LIST_REMOVE(connection, membership);
    shared->buffer_bytes -= connection->charged_bytes;
    shared->client_count--;
    close(connection->watch.descriptor);
    resp_session_free(&connection->session);
    free(connection);
}

static void close_locked(struct resp_connection *connection)
{
    kt_loop_remove(connection->pool->loop, &connection->watch);
    discard(connection);
}

static void close_connection(struct resp_connection *connection)
{
    struct resp_pool *pool = connection->pool;
    pthread_mutex_lock(&pool->lock);
    close_locked(connection);
    pthread_mutex_unlock(&pool->lock);
}

static void send_final_error(int socket, const char *line)
{
    send(socket, line, strlen(line), MSG_NOSIGNAL);
}

/* Updates the shared count. False if this connection's growth took it past the limit. */
static bool charge_buffers(struct resp_connection *connection)
{
    const struct resp_session *session = &connection->session;
    struct resp_shared *shared = connection->pool->shared;
    size_t held = session->input.capacity + session->output.capacity +
                  session->request.capacity * sizeof(struct resp_span);
    size_t charge = held > ALLOWANCE_BYTES ? held : 0, before = connection->charged_bytes;
    if (charge == before)
        return true;
    connection->charged_bytes = charge;
    size_t total = atomic_fetch_add(&shared->buffer_bytes, charge - before) + charge - before;
    return charge < before || total <= shared->limits.buffer_bytes;
}

static int receive(struct resp_connection *connection)
{
    struct resp_session *session = &connection->session;
    /* Asking for little room lets a request of the largest size fit a buffer of that size. */
    ssize_t count = kt_buffer_receive(&session->input, connection->watch.descriptor,
                                      session->input.end ? 1 : READ_BYTES);
    if (count < 0)
        return errno == EAGAIN ? 0 : -1;
    connection->peer_finished = count == 0;
    if (session->ended)
        kt_buffer_consume(&session->input, kt_buffer_length(&session->input));
    else if (!kt_buffer_length(&session->output))
        connection->progressed = true; /* more requests do not excuse unread replies */
    return 0;
}

/* One turn is one read and a bounded amount of replies, so no client keeps the thread for long.
 * As in Redis, the replies go out once every ready connection has had its turn. */
static int take_turn(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    (void)error;
    struct resp_connection *connection = watch->owner;
    struct resp_pool *pool = connection->pool;
    if (events & EPOLLERR || (events & (EPOLLIN | EPOLLHUP) && receive(connection) != 0)) {
        close_connection(connection);
        return 0;
    }
    connection->paused = resp_session_serve(&connection->session, pool->shared->store);
    if (!charge_buffers(connection)) {
        if (!kt_buffer_length(&connection->session.output))
            send_final_error(watch->descriptor, "-ERR the server's --max-buffers is used up\r\n");
        close_connection(connection);
        return 0;
    }
    connection->next_answered = pool->answered;
    pool->answered = connection;
    return 0;
}

static bool is_unfinished(const struct resp_connection *connection)
{
    const struct resp_session *session = &connection->session;
    return kt_buffer_length(&session->input) || kt_buffer_length(&session->output) ||
           session->ended;
}

/* Sends, and chooses what to wait for. Returns -1 when the connection is over. */
static int flush(struct resp_connection *connection)
{
    struct resp_session *session = &connection->session;
    int socket = connection->watch.descriptor;
    size_t unsent = kt_buffer_length(&session->output);
    if (kt_buffer_send(&session->output, socket) != 0)
        return -1;
    connection->progressed |= kt_buffer_length(&session->output) < unsent;
    bool writes = kt_buffer_length(&session->output) || connection->paused;
    bool reads = !connection->peer_finished &&
                 (!writes || kt_buffer_length(&session->input) < MAX_BACKLOG_BYTES);
    if (!reads && !writes)
        return -1;
    /* Closing with unread input would reset the connection, and lose the last reply. */
    if (session->ended && !writes && !connection->lingering) {
        connection->lingering = true;
        shutdown(socket, SHUT_WR);
    }
    connection->pool->needs_sweep |= is_unfinished(connection) || connection->charged_bytes;
    struct kt_error ignored;
    return kt_loop_change(connection->pool->loop, &connection->watch,
                          (reads ? EPOLLIN : 0U) | (writes ? EPOLLOUT : 0U), &ignored);
}

void resp_pool_flush(struct resp_pool *pool)
{
    while (pool->answered) {
        struct resp_connection *connection = pool->answered;
        pool->answered = connection->next_answered;
        if (flush(connection) != 0)
            close_connection(connection);
    }
}

void resp_pool_adopt(struct resp_pool *pool, int socket)
{
    struct resp_shared *shared = pool->shared;
    struct resp_connection *connection = NULL;
    if (shared->client_count < shared->limits.clients)
        connection = calloc(1, sizeof *connection);
    if (!connection) {
        send_final_error(socket, "-ERR max number of clients reached\r\n");
        close(socket);
        return;
    }
    shared->client_count++;
    connection->pool = pool;
    connection->session.id = ++shared->clients_ever;
    connection->watch = (struct kt_watch){socket, EPOLLIN, take_turn, connection};
    struct kt_error ignored;
    pthread_mutex_lock(&pool->lock);
    LIST_INSERT_HEAD(&pool->members, connection, membership);
    if (kt_socket_no_delay(socket, &ignored) != 0 ||
        kt_loop_add(pool->loop, &connection->watch, &ignored) != 0)
        discard(connection);
    pthread_mutex_unlock(&pool->lock);
}

static void sweep(struct resp_connection *connection, uint64_t now_ns)
{
    struct resp_pool *pool = connection->pool;
    if (connection->progressed) {
        connection->progressed = false;
        connection->progress_ns = now_ns;
    } else if (!is_unfinished(connection) && connection->charged_bytes) {
        resp_session_free(&connection->session);
        charge_buffers(connection);
    } else if (is_unfinished(connection) &&
               now_ns - connection->progress_ns >= pool->shared->limits.stall_ns) {
        close_locked(connection);
        return;
    }
    pool->needs_sweep |= is_unfinished(connection) || connection->charged_bytes;
}

void resp_pool_sweep(struct resp_pool *pool, uint64_t now_ns)
{
    pool->needs_sweep = false;
    pthread_mutex_lock(&pool->lock);
    for (struct resp_connection *each = LIST_FIRST(&pool->members), *next; each; each = next) {
        next = LIST_NEXT(each, membership);
        sweep(each, now_ns);
    }
    pthread_mutex_unlock(&pool->lock);
}

void resp_pool_close_all(struct resp_pool *pool)
{
    for (struct resp_connection *each = LIST_FIRST(&pool->members), *next; each; each = next) {
        next = LIST_NEXT(each, membership);
        close_connection(each);
    }
}
