/* What the three row tests share. Each worker is one client, with a connection of its own. */
#ifndef DB_ROWS_BENCH_H
#define DB_ROWS_BENCH_H

#include "data.h"
#include "server.h"

struct rows_bench {
    uint64_t rows; /* for each client */
    struct rows_server_options server;
    struct kt_helper *process;
    int *server_sockets;
    size_t connected_count;
};

struct rows_client {
    int socket;
    uint32_t call;
    uint64_t next_row, count_sum;
    struct rows_reply reply;
};

extern const struct kt_option rows_options[];
extern const struct kt_metric rows_metrics[];

/* Connects the clients and starts the server, over an empty store or over everybody's rows. */
int rows_start_empty(struct kt_run *run);
int rows_start_loaded(struct kt_run *run);
/* Returns once the server answers. */
int rows_prepare(struct kt_worker *worker);
/* Hangs up, and waits for the server to close its store. */
int rows_stop(struct kt_run *run);
void rows_teardown(struct kt_run *run);

/* Each is one timed and counted operation. A get checks the whole value. */
int rows_get(struct kt_worker *worker, uint64_t row);
int rows_increment(struct kt_worker *worker, uint64_t row, uint64_t *count);

/* The fields that the three descriptors have in common. */
#define ROWS_TEST_FIELDS                                                                           \
    .options = rows_options, .state_size = sizeof(struct rows_bench),                              \
    .worker_size = sizeof(struct rows_client), .metrics = rows_metrics, .prepare = rows_prepare,   \
    .teardown = rows_teardown, .defaults = "threads=32 placement=free",                            \
    .quick = "rows=150 cache=1M", .full = "time=30s rows=200k cache=1G"

#endif
