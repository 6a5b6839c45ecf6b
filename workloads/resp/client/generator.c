/* The load generator. Each connection sends a batch, and the next when the last reply is in: one
 * send and one receive for each batch, and epoll waits shared among the connections. At a
 * fixed rate, a batch is what is due when a connection is free, and they take turns. */
#include "bench.h"

#include <ktoll/file.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>

enum { READ_BYTES = 4096, STOP_CHECK_MS = 100 };

struct resp_stream {
    struct kt_watch watch;
    struct resp_client *client;
    struct kt_buffer input, output;
    uint64_t *tickets;
    size_t sent, answered; /* of the current batch */
    uint64_t sent_ns;
    uint64_t *due_ns; /* of each request of the batch, at a fixed rate; else NULL */
    STAILQ_ENTRY(resp_stream) next_idle;
};

static int flush(struct resp_stream *stream, struct kt_error *error)
{
    if (kt_buffer_send(&stream->output, stream->watch.descriptor) != 0)
        return kt_fail_errno(error, "send to the server");
    uint32_t events = kt_buffer_length(&stream->output) ? EPOLLIN | EPOLLOUT : EPOLLIN;
    return kt_loop_change(stream->client->loop, &stream->watch, events, error);
}

static uint64_t next_due_ns(struct resp_client *client)
{
    return client->budget ? kt_fixed_rate_due_ns(&client->load, client->worker) : KT_NOTHING_DUE;
}

/* Cuts the batch down to the requests that are due. */
static int take_due_requests(struct resp_stream *stream)
{
    struct resp_client *client = stream->client;
    uint64_t now_ns = kt_now_ns();
    size_t count = 0;
    for (; count < stream->sent && (stream->due_ns[count] = next_due_ns(client)) <= now_ns; count++)
        if (kt_fixed_rate_take(&client->load, client->worker, now_ns) != 0)
            return -1;
    stream->sent = count;
    if (count == 0)
        STAILQ_INSERT_TAIL(&client->idle, stream, next_idle);
    return 0;
}

static int start_batch(struct resp_stream *stream, struct kt_error *error)
{
    struct resp_client *client = stream->client;
    const struct resp_bench *bench = client->bench;
    stream->answered = 0;
    stream->sent = client->budget < bench->pipeline ? client->budget : bench->pipeline;
    if (stream->due_ns && take_due_requests(stream) != 0)
        return -1;
    if (stream->sent == 0)
        return 0;
    client->budget -= stream->sent;
    client->busy_count++;
    for (size_t i = 0; i < stream->sent; i++)
        if (bench->traffic->request(client, &stream->output, &stream->tickets[i]) != 0)
            return kt_fail_code(error, ENOMEM, "build a request");
    stream->sent_ns = kt_now_ns();
    return flush(stream, error);
}

static int check_replies(struct resp_stream *stream, struct kt_error *error)
{
    struct resp_client *client = stream->client;
    struct kt_buffer *input = &stream->input;
    while (kt_buffer_length(input)) {
        struct resp_reply reply;
        enum resp_progress progress =
            resp_reply_parse(&reply, kt_buffer_data(input), kt_buffer_length(input));
        if (progress == RESP_INVALID)
            return resp_fail_not_resp(error);
        if (stream->answered == stream->sent)
            return kt_fail(error, "the server sent more replies than there were requests");
        if (progress == RESP_INCOMPLETE)
            break;
        if (client->bench->traffic->check(client, stream->tickets[stream->answered], &reply) != 0)
            return -1;
        stream->answered++;
        kt_buffer_consume(input, reply.size_bytes);
    }
    return 0;
}

/* A request's latency runs from the sending of its batch, or from when it was due, to the arrival
 * of its own reply. */
static int receive(struct resp_stream *stream, struct kt_error *error)
{
    struct kt_worker *worker = stream->client->worker;
    ssize_t count = kt_buffer_receive(&stream->input, stream->watch.descriptor, READ_BYTES);
    if (count <= 0)
        return count < 0 && errno == EAGAIN ? 0 : resp_fail_receive(error, count);
    uint64_t now_ns = kt_now_ns();
    size_t before = stream->answered;
    if (check_replies(stream, error) != 0)
        return -1;
    if (stream->answered == before)
        return 0;
    if (stream->due_ns)
        for (size_t i = before; i < stream->answered; i++)
            kt_histogram_add(worker->latency, now_ns - stream->due_ns[i]);
    else
        kt_histogram_add_many(worker->latency, now_ns - stream->sent_ns, stream->answered - before);
    worker->ops += stream->answered - before;
    if (stream->answered < stream->sent)
        return 0;
    stream->client->busy_count--;
    return start_batch(stream, error);
}

static int stream_ready(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    struct resp_stream *stream = watch->owner;
    if (events != EPOLLOUT && receive(stream, error) != 0)
        return -1;
    return events & EPOLLOUT ? flush(stream, error) : 0;
}

/* Returns when the worker has completed that many requests, or has none in flight. */
static int await_replies(struct resp_client *client, uint64_t goal_ops)
{
    struct kt_worker *worker = client->worker;
    uint64_t silent_ns = 0;
    while (client->busy_count && worker->ops < goal_ops && !kt_stopping()) {
        int events = kt_loop_step(client->loop, STOP_CHECK_MS, worker->error);
        if (events < 0)
            return -1;
        silent_ns = events ? 0 : silent_ns + STOP_CHECK_MS * KT_MILLISECOND;
        if (silent_ns >= client->bench->target.timeout_ns)
            return resp_fail_silent(worker->error);
    }
    return 0;
}

/* Waits for replies until that time. A sleeper wakes late, so the last stretch is polled. */
static int step_until(struct resp_client *client, uint64_t time_ns, uint64_t now_ns)
{
    uint64_t wait_ms =
        time_ns > now_ns + KT_POLLING_NS ? (time_ns - now_ns - KT_POLLING_NS) / KT_MILLISECOND : 0;
    int events = kt_loop_step(client->loop, wait_ms < STOP_CHECK_MS ? (int)wait_ms : STOP_CHECK_MS,
                              client->worker->error);
    /* The server may share this CPU. */
    if (events == 0 && wait_ms == 0)
        sched_yield();
    return events;
}

/* Returns when the worker has completed that many requests, or all that the window has. */
static int follow_schedule(struct resp_client *client, uint64_t goal_ops)
{
    struct kt_worker *worker = client->worker;
    for (uint64_t heard_ns = kt_now_ns(); worker->ops < goal_ops && !kt_stopping();) {
        struct resp_stream *idle = STAILQ_FIRST(&client->idle);
        uint64_t due_ns = idle ? next_due_ns(client) : KT_NOTHING_DUE, now_ns = kt_now_ns();
        if (!client->busy_count)
            heard_ns = now_ns;
        if (idle && due_ns <= now_ns) {
            STAILQ_REMOVE_HEAD(&client->idle, next_idle);
            if (start_batch(idle, worker->error) != 0)
                return -1;
        } else if (client->busy_count) {
            int events = step_until(client, due_ns, now_ns);
            if (events < 0)
                return -1;
            if (events)
                heard_ns = kt_now_ns();
            else if (now_ns - heard_ns >= client->bench->target.timeout_ns)
                return resp_fail_silent(worker->error);
        } else if (due_ns != KT_NOTHING_DUE) {
            kt_wait_until(due_ns);
        } else {
            kt_wait_until(worker->deadline_ns);
            break;
        }
    }
    return 0;
}

static bool is_fixed_work(const struct kt_worker *worker)
{
    return worker->run->test->flags & KT_FIXED_WORK;
}

int resp_run(struct kt_worker *worker, uint64_t count)
{
    struct resp_client *client = worker->local;
    if (client->busy_count == 0)
        client->budget = is_fixed_work(worker) ? count : UINT64_MAX;
    if (client->bench->requests_per_s)
        return follow_schedule(client, worker->ops + count);
    if (client->busy_count == 0)
        for (size_t i = 0; i < client->stream_count; i++)
            if (start_batch(&client->streams[i], worker->error) != 0)
                return -1;
    return await_replies(client, worker->ops + count);
}

int resp_drain(struct kt_worker *worker)
{
    struct resp_client *client = worker->local;
    if (!client->bench->requests_per_s) {
        client->budget = 0;
        return await_replies(client, UINT64_MAX);
    }
    /* Fixed work has no deadline: its schedule ends with what it has sent. */
    if (is_fixed_work(worker))
        client->load.count = client->load.next - worker->index;
    else if (follow_schedule(client, UINT64_MAX) != 0)
        return -1;
    if (!kt_stopping())
        kt_fixed_rate_end(&client->load);
    return 0;
}

static int open_stream(struct resp_client *client, struct kt_error *error)
{
    struct resp_link link;
    int socket = -1;
    if (resp_target_link(&client->bench->target, &link, error) == 0) {
        socket = link.socket;
        link.socket = -1;
    }
    resp_link_close(&link);
    if (socket < 0)
        return -1;
    struct resp_stream *stream = &client->streams[client->stream_count++];
    *stream = (struct resp_stream){.watch = {socket, EPOLLIN, stream_ready, stream},
                                   .client = client,
                                   .tickets = calloc(client->bench->pipeline, sizeof(uint64_t))};
    if (client->bench->requests_per_s) {
        stream->due_ns = calloc(client->bench->pipeline, sizeof *stream->due_ns);
        STAILQ_INSERT_TAIL(&client->idle, stream, next_idle);
    }
    if (!stream->tickets || (client->bench->requests_per_s && !stream->due_ns))
        return kt_fail_code(error, ENOMEM, "allocate a pipeline");
    if (kt_socket_set_blocking(socket, false, error) != 0)
        return -1;
    return kt_loop_add(client->loop, &stream->watch, error);
}

int resp_client_open(struct kt_worker *worker, struct kt_error *error)
{
    struct resp_client *client = worker->local;
    client->worker = worker;
    client->bench = worker->state;
    client->load = kt_fixed_rate_for(worker->run, client->bench->requests_per_s);
    STAILQ_INIT(&client->idle);
    client->streams = kt_allocate(client->bench->connections, sizeof *client->streams);
    client->loop = kt_loop_create(error);
    if (!client->loop)
        return -1;
    while (client->stream_count < client->bench->connections && !kt_stopping())
        if (open_stream(client, error) != 0)
            return -1;
    return 0;
}

void resp_client_hang_up(struct resp_client *client, uint64_t deadline_ns)
{
    for (size_t i = 0; i < client->stream_count; i++)
        shutdown(client->streams[i].watch.descriptor, SHUT_WR);
    for (size_t i = 0; i < client->stream_count; i++) {
        int socket = client->streams[i].watch.descriptor;
        char discarded[READ_BYTES];
        struct kt_error ignored;
        while (kt_now_ns() < deadline_ns &&
               kt_socket_wait(socket, POLLIN, deadline_ns, &ignored) == 0 &&
               recv(socket, discarded, sizeof discarded, 0) > 0) {
        }
    }
}

void resp_client_close(struct resp_client *client)
{
    for (size_t i = 0; i < client->stream_count; i++) {
        struct resp_stream *stream = &client->streams[i];
        kt_close(&stream->watch.descriptor);
        kt_buffer_free(&stream->input);
        kt_buffer_free(&stream->output);
        free(stream->tickets);
        free(stream->due_ns);
    }
    free(client->streams);
    kt_loop_free(client->loop);
}
