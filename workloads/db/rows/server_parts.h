/* What the server's three kinds of thread share. */
#ifndef DB_ROWS_SERVER_PARTS_H
#define DB_ROWS_SERVER_PARTS_H

#include "data.h"
#include "queue.h"
#include "server.h"
#include <semaphore.h>

enum { ROWS_LOCKS = 1024 };

struct rows_call {
    int socket;
    struct rows_request request;
};

struct rows_write {
    struct kt_lsm_change change;
    struct rows_receipt {
        sem_t ready;
        const struct kt_error *failure; /* NULL once written */
    } * receipt;
};

struct rows_server {
    const struct rows_server_options *options;
    struct kt_lsm *store;
    struct rows_queue calls, writes;
    struct kt_error log_error;
    pthread_mutex_t row_locks[ROWS_LOCKS];
};

struct rows_reader {
    struct rows_server *server;
    const int *sockets;
    size_t first, end; /* its share of them */
};

/* The threads' bodies. A reader gets its struct and ends with its last connection. The others get
 * the server, and end when their queue is closed. */
kt_helper_main rows_read_calls, rows_handle_calls, rows_write_log;

#endif
