#include "server_parts.h"

#include "workloads/lib/event_loop.h"
#include "workloads/lib/socket/socket.h"
#include <stdlib.h>

struct reading {
    struct rows_server *server;
    struct kt_loop *loop;
    size_t open_count;
};

struct connection {
    struct kt_watch watch;
    struct reading *reading;
    struct rows_call call;
    size_t received_bytes;
};

static int read_call(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    (void)events;
    struct connection *connection = watch->owner;
    struct reading *reading = connection->reading;
    struct rows_request *request = &connection->call.request;
    ssize_t count = recv(watch->descriptor, (char *)request + connection->received_bytes,
                         sizeof *request - connection->received_bytes, MSG_DONTWAIT);
    if (count < 0)
        return errno == EAGAIN || errno == EINTR ? 0 : kt_fail_errno(error, "receive a call");
    if (count == 0) {
        kt_loop_remove(reading->loop, watch);
        reading->open_count--;
        return 0;
    }
    connection->received_bytes += (size_t)count;
    if (connection->received_bytes < sizeof *request)
        return 0;
    connection->received_bytes = 0;
    if (!rows_queue_put(&reading->server->calls, &connection->call))
        return kt_fail(error, "the server got more calls at once than it has clients");
    return 0;
}

int rows_read_calls(void *argument, struct kt_error *error)
{
    const struct rows_reader *reader = argument;
    size_t count = reader->end - reader->first;
    struct reading reading = {reader->server, kt_loop_create(error), count};
    if (!reading.loop)
        return -1;
    struct connection *connections = kt_allocate(count, sizeof *connections);
    int result = 0;
    for (size_t i = 0; i < count && result == 0; i++) {
        int socket = reader->sockets[reader->first + i];
        connections[i] =
            (struct connection){{socket, EPOLLIN, read_call, &connections[i]}, &reading, {socket}};
        result = kt_loop_add(reading.loop, &connections[i].watch, error);
    }
    while (result >= 0 && reading.open_count)
        result = kt_loop_step(reading.loop, -1, error);
    kt_loop_free(reading.loop);
    free(connections);
    return result < 0 ? -1 : 0;
}
