/* A blocking client: one send, and usually one receive, for each call. */
#include "bench.h"

#include "workloads/lib/socket/socket.h"
#include <string.h>

static int receive_reply(struct rows_client *client, struct kt_error *error)
{
    const struct rows_reply_header *header = &client->reply.header;
    char *bytes = (char *)&client->reply;
    ssize_t count = recv(client->socket, bytes, sizeof client->reply, 0);
    if (count < 0 && errno != EINTR)
        return kt_fail_errno(error, "receive");
    size_t received = count < 0 ? 0 : (size_t)count;
    if (received < sizeof *header) {
        if (kt_receive_all(client->socket, bytes + received, sizeof *header - received, error) < 0)
            return -1;
        received = sizeof *header;
    }
    size_t total = sizeof *header + header->value_bytes;
    if (header->call != client->call || header->value_bytes > ROWS_VALUE_BYTES || received > total)
        return kt_fail(error, "the reply is not the one to call %u", client->call);
    return kt_receive_all(client->socket, bytes + received, total - received, error);
}

static int call(struct kt_worker *worker, enum rows_method method, uint64_t row)
{
    struct rows_client *client = worker->local;
    struct rows_request request = {++client->call, (uint16_t)method};
    rows_make_key(row, request.key);
    if (kt_send_all(client->socket, &request, sizeof request, worker->error) < 0 ||
        receive_reply(client, worker->error) < 0)
        return kt_fail_within(worker->error, "call the row server");
    return 0;
}

int rows_prepare(struct kt_worker *worker)
{
    return call(worker, ROWS_PING, 0);
}

static int timed_call(struct kt_worker *worker, enum rows_method method, uint64_t row,
                      size_t value_bytes)
{
    const struct rows_client *client = worker->local;
    uint64_t began_ns = kt_now_ns();
    if (call(worker, method, row) < 0)
        return -1;
    kt_histogram_add(worker->latency, kt_now_ns() - began_ns);
    if (client->reply.header.value_bytes != value_bytes)
        return kt_fail(worker->error, "row %ju has %u bytes, not %zu", (uintmax_t)row,
                       client->reply.header.value_bytes, value_bytes);
    worker->ops++;
    return 0;
}

int rows_get(struct kt_worker *worker, uint64_t row)
{
    const struct rows_client *client = worker->local;
    char expected[ROWS_VALUE_BYTES];
    if (timed_call(worker, ROWS_GET, row, sizeof expected) < 0)
        return -1;
    rows_make_value(row, expected);
    if (memcmp(client->reply.value, expected, sizeof expected) != 0)
        return kt_fail(worker->error, "row %ju has the wrong value", (uintmax_t)row);
    return 0;
}

int rows_increment(struct kt_worker *worker, uint64_t row, uint64_t *count)
{
    const struct rows_client *client = worker->local;
    if (timed_call(worker, ROWS_INCREMENT, row, sizeof *count) < 0)
        return -1;
    memcpy(count, client->reply.value, sizeof *count);
    return 0;
}
