/* The handler threads, and the log thread that writes for them. */
#include "server_parts.h"

#include "workloads/lib/checksum.h"
#include "workloads/lib/socket/socket.h"
#include <stdlib.h>
#include <string.h>

struct handler {
    struct rows_server *server;
    struct kt_lsm_session *session;
    struct rows_receipt receipt;
    struct rows_reply reply;
};

static int get(struct handler *handler, struct kt_bytes key, struct kt_error *error)
{
    struct kt_bytes value;
    int found = kt_lsm_get(handler->session, key, &value, error);
    if (found <= 0)
        return found;
    if (value.size > sizeof handler->reply.value)
        return kt_fail(error, "a row of %zu bytes does not fit a reply", value.size);
    memcpy(handler->reply.value, value.data, value.size);
    handler->reply.header.value_bytes = (uint32_t)value.size;
    return 0;
}

static int increment_locked(struct handler *handler, struct kt_bytes key, struct kt_error *error)
{
    struct rows_reply *reply = &handler->reply;
    uint64_t count = 0;
    if (get(handler, key, error) < 0)
        return -1;
    if (reply->header.value_bytes && reply->header.value_bytes != sizeof count)
        return kt_fail(error, "the row to increment is not a counter");
    memcpy(&count, reply->value, reply->header.value_bytes);
    count++;
    memcpy(reply->value, &count, sizeof count);
    reply->header.value_bytes = sizeof count;

    /* The queue has a place for every handler. */
    struct rows_write write = {{key, {reply->value, sizeof count}}, &handler->receipt};
    rows_queue_put(&handler->server->writes, &write);
    while (sem_wait(&handler->receipt.ready) != 0) {
    }
    if (!handler->receipt.failure)
        return 0;
    *error = *handler->receipt.failure;
    return -1;
}

static int increment(struct handler *handler, struct kt_bytes key, struct kt_error *error)
{
    pthread_mutex_t *lock =
        &handler->server->row_locks[kt_crc32c(0, key.data, key.size) % ROWS_LOCKS];
    pthread_mutex_lock(lock);
    int result = increment_locked(handler, key, error);
    pthread_mutex_unlock(lock);
    return result;
}

static int handle(struct handler *handler, const struct rows_call *call, struct kt_error *error)
{
    const struct rows_request *request = &call->request;
    struct rows_reply *reply = &handler->reply;
    struct kt_bytes key = {request->key, sizeof request->key};
    reply->header = (struct rows_reply_header){.call = request->call};
    if (request->method > ROWS_INCREMENT)
        return kt_fail(error, "the server got an unknown call");
    if ((request->method == ROWS_GET && get(handler, key, error) < 0) ||
        (request->method == ROWS_INCREMENT && increment(handler, key, error) < 0))
        return -1;
    return kt_send_all(call->socket, reply, sizeof reply->header + reply->header.value_bytes,
                       error);
}

int rows_handle_calls(void *argument, struct kt_error *error)
{
    struct rows_server *server = argument;
    struct handler handler = {server, kt_lsm_session_open(server->store)};
    struct rows_call call;
    int result = 0;
    sem_init(&handler.receipt.ready, 0, 0);
    while (result == 0 && rows_queue_take(&server->calls, &call, 1))
        result = handle(&handler, &call, error);
    sem_destroy(&handler.receipt.ready);
    kt_lsm_session_close(handler.session);
    return result;
}

/* After a failure it keeps answering, so that no handler is left asleep. They report the error. */
int rows_write_log(void *argument, struct kt_error *error)
{
    (void)error;
    struct rows_server *server = argument;
    struct kt_lsm_session *session = kt_lsm_session_open(server->store);
    size_t limit = server->options->handlers;
    struct rows_write *writes = kt_allocate(limit, sizeof *writes);
    struct kt_lsm_change *changes = kt_allocate(limit, sizeof *changes);
    bool failed = false;
    for (size_t count; (count = rows_queue_take(&server->writes, writes, limit));) {
        for (size_t i = 0; i < count; i++)
            changes[i] = writes[i].change;
        failed = failed || kt_lsm_write(session, changes, count, server->options->sync,
                                        &server->log_error) < 0;
        for (size_t i = 0; i < count; i++) {
            writes[i].receipt->failure = failed ? &server->log_error : NULL;
            sem_post(&writes[i].receipt->ready);
        }
    }
    free(changes);
    free(writes);
    kt_lsm_session_close(session);
    return 0;
}
