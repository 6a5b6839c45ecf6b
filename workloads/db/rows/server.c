/* Starts the server's threads, and ends them in the order in which work flows through them. */
#include "server_parts.h"

#include <stdlib.h>

struct staff {
    struct kt_helper *logger, **handlers, **readers;
    struct rows_reader *shares;
    size_t handler_count, reader_count;
};

static int start_threads(struct kt_run *run, struct rows_server *server, struct staff *staff,
                         const int *sockets, size_t socket_count, struct kt_error *error)
{
    staff->logger = kt_thread_start(run, KT_UNPINNED, rows_write_log, server, error);
    if (!staff->logger)
        return -1;
    for (size_t i = 0; i < staff->handler_count; i++) {
        staff->handlers[i] = kt_thread_start(run, KT_UNPINNED, rows_handle_calls, server, error);
        if (!staff->handlers[i])
            return -1;
    }
    size_t count = staff->reader_count;
    for (size_t i = 0; i < count; i++) {
        struct rows_reader *share = &staff->shares[i];
        *share = (struct rows_reader){server, sockets, socket_count * i / count,
                                      socket_count * (i + 1) / count};
        staff->readers[i] = kt_thread_start(run, KT_UNPINNED, rows_read_calls, share, error);
        if (!staff->readers[i])
            return -1;
    }
    return 0;
}

static int await_threads(struct rows_server *server, struct staff *staff, struct kt_error *error)
{
    for (size_t i = 0; i < staff->reader_count; i++)
        if (kt_helper_wait(&staff->readers[i], error) < 0)
            return -1;
    rows_queue_close(&server->calls);
    for (size_t i = 0; i < staff->handler_count; i++)
        if (kt_helper_wait(&staff->handlers[i], error) < 0)
            return -1;
    rows_queue_close(&server->writes);
    return kt_helper_wait(&staff->logger, error);
}

int rows_serve(struct kt_run *run, const struct rows_server_options *options, const int *sockets,
               size_t socket_count, struct kt_error *error)
{
    /* Static, since after a failure threads go on using them until the process has ended. */
    static struct rows_server server;
    static struct staff staff;
    server.options = options;
    server.store = rows_open_store(run->directory, options->cache_bytes, error);
    if (!server.store)
        return -1;
    rows_queue_init(&server.calls, socket_count, sizeof(struct rows_call));
    rows_queue_init(&server.writes, options->handlers, sizeof(struct rows_write));
    for (size_t i = 0; i < ROWS_LOCKS; i++)
        pthread_mutex_init(&server.row_locks[i], NULL);
    staff.handler_count = options->handlers;
    staff.reader_count = options->readers < socket_count ? options->readers : socket_count;
    staff.handlers = kt_allocate(staff.handler_count, sizeof(struct kt_helper *));
    staff.readers = kt_allocate(staff.reader_count, sizeof(struct kt_helper *));
    staff.shares = kt_allocate(staff.reader_count, sizeof *staff.shares);
    if (start_threads(run, &server, &staff, sockets, socket_count, error) < 0 ||
        await_threads(&server, &staff, error) < 0)
        return -1;
    free(staff.shares);
    free(staff.readers);
    free(staff.handlers);
    rows_queue_free(&server.writes);
    rows_queue_free(&server.calls);
    return kt_lsm_close(server.store, error);
}
