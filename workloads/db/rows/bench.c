#include "bench.h"

#include "workloads/lib/socket/socket.h"
#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CONNECT_TIMEOUT_NS (10 * KT_SECOND)
enum { SPARE_DESCRIPTORS = 64, ROWS_PER_TABLE = 50000 };

const struct kt_option rows_options[] = {
    {"rows", KT_COUNT(struct rows_bench, rows), .preset = "400", .min = 1, .max = 1e8,
     .help = "rows for each client; --threads is the number of clients"},
    {"readers", KT_COUNT(struct rows_bench, server.readers), .preset = "10", .min = 1, .max = 1024,
     .help = "server threads that read calls from the sockets"},
    {"handlers", KT_COUNT(struct rows_bench, server.handlers), .preset = "30", .min = 1,
     .max = 1024, .help = "server threads that carry calls out"},
    {"cache", KT_BYTES(struct rows_bench, server.cache_bytes), .preset = "2M", .max = 0x1p40,
     .help = "the server's block cache"},
    {"sync", KT_FLAG(struct rows_bench, server.sync),
     .help = "the log thread calls fdatasync after each write"},
    {0},
};

const struct kt_metric rows_metrics[] = {
    {"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_HIGHER},
    {"latency", KT_LATENCY_MEAN, KT_US, KT_LOWER},
    KT_LATENCY_PERCENTILES,
    {0},
};

static int connect_client(struct kt_run *run, int listener, const struct kt_address *address)
{
    struct rows_bench *bench = run->state;
    struct rows_client *client = run->workers[bench->connected_count].local;
    client->socket = kt_connect(address, SOCK_STREAM, CONNECT_TIMEOUT_NS, run->error);
    if (client->socket < 0)
        return -1;
    int *accepted = &bench->server_sockets[bench->connected_count++];
    struct kt_address own, peer;
    *accepted = -1;
    if (kt_socket_address(client->socket, &own, run->error) < 0)
        return -1;
    /* Something else on this machine, a port scanner say, may have got in first. */
    do {
        kt_close(accepted);
        *accepted = kt_accept(listener, 0, &peer);
        if (*accepted < 0)
            return kt_fail_errno(run->error, "accept a client");
    } while (kt_address_port(&peer) != kt_address_port(&own) || !kt_address_same_host(&peer, &own));
    if (kt_socket_no_delay(client->socket, run->error) < 0)
        return -1;
    return kt_socket_no_delay(*accepted, run->error);
}

static int connect_clients(struct kt_run *run)
{
    struct rows_bench *bench = run->state;
    uint64_t tables = bench->rows * run->worker_count / ROWS_PER_TABLE;
    if (kt_need_descriptors(2 * (run->worker_count + bench->server.readers) + tables +
                                SPARE_DESCRIPTORS,
                            run->error) < 0)
        return -1;
    struct kt_address address = kt_address_loopback();
    int listener = kt_listen(&address, SOCK_STREAM, run->error), result = 0;
    if (listener < 0)
        return -1;
    bench->server_sockets = kt_allocate(run->worker_count, sizeof *bench->server_sockets);
    while (result == 0 && bench->connected_count < run->worker_count)
        result = connect_client(run, listener, &address);
    close(listener);
    return result;
}

static void close_client_ends(struct kt_run *run)
{
    const struct rows_bench *bench = run->state;
    for (size_t i = 0; i < bench->connected_count; i++)
        kt_close(&((struct rows_client *)run->workers[i].local)->socket);
}

static void close_server_ends(struct rows_bench *bench)
{
    for (size_t i = 0; i < bench->connected_count; i++)
        kt_close(&bench->server_sockets[i]);
}

static int serve(void *argument, struct kt_error *error)
{
    struct kt_run *run = argument;
    const struct rows_bench *bench = run->state;
    close_client_ends(run);
    return rows_serve(run, &bench->server, bench->server_sockets, bench->connected_count, error);
}

static int start(struct kt_run *run, uint64_t loaded_rows)
{
    struct rows_bench *bench = run->state;
    if (connect_clients(run) < 0 ||
        (loaded_rows && rows_load(run->directory, loaded_rows, run->error) < 0))
        return -1;
    bench->process = kt_process_start(run, KT_UNPINNED, serve, run, run->error);
    close_server_ends(bench);
    return bench->process ? 0 : -1;
}

int rows_start_empty(struct kt_run *run)
{
    return start(run, 0);
}

int rows_start_loaded(struct kt_run *run)
{
    const struct rows_bench *bench = run->state;
    return start(run, bench->rows * run->worker_count);
}

int rows_stop(struct kt_run *run)
{
    struct rows_bench *bench = run->state;
    close_client_ends(run);
    return kt_helper_wait(&bench->process, run->error);
}

void rows_teardown(struct kt_run *run)
{
    struct rows_bench *bench = run->state;
    kt_helper_end(&bench->process);
    close_client_ends(run);
    close_server_ends(bench);
    free(bench->server_sockets);
}
