#include "server.h"

#include "connection.h"
#include <ktoll/clock.h>

#define SWEEP_INTERVAL_NS (100 * KT_MILLISECOND)

enum { ACCEPTS_PER_TURN = 64 };

struct resp_server {
    struct resp_shared shared;
    struct kt_watch listener;
    struct resp_pool *pools;
    unsigned pool_count, next_pool;
};

static int accept_clients(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    (void)events;
    struct resp_server *server = watch->owner;
    for (int turn = 0; turn < ACCEPTS_PER_TURN; turn++) {
        int socket = kt_accept(watch->descriptor, SOCK_NONBLOCK, NULL);
        if (socket >= 0) {
            resp_pool_adopt(&server->pools[server->next_pool], socket);
            server->next_pool = (server->next_pool + 1) % server->pool_count;
        } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
            /* The listener stays ready, so asking again before the next sweep would spin. */
            server->pools[0].needs_sweep = true;
            return kt_loop_change(server->pools[0].loop, watch, 0, error);
        } else {
            return errno == EAGAIN ? 0 : kt_fail_errno(error, "accept a client");
        }
    }
    return 0;
}

struct resp_server *resp_server_create(int listener, unsigned thread_count,
                                       const struct resp_limits *limits, uint64_t seed,
                                       struct kt_error *error)
{
    struct resp_server *server = kt_allocate(1, sizeof *server);
    server->shared.limits = *limits;
    server->shared.store = resp_store_create(limits->data_bytes, seed);
    server->listener = (struct kt_watch){listener, EPOLLIN, accept_clients, server};
    server->pools = kt_allocate(thread_count, sizeof *server->pools);
    for (; server->pool_count < thread_count; server->pool_count++) {
        struct resp_pool *pool = &server->pools[server->pool_count];
        pool->shared = &server->shared;
        pthread_mutex_init(&pool->lock, NULL);
        pool->loop = kt_loop_create(error);
        if (!pool->loop)
            break;
    }
    if (server->pool_count == thread_count &&
        kt_loop_add(server->pools[0].loop, &server->listener, error) == 0)
        return server;
    resp_server_free(server);
    return NULL;
}

int resp_server_run(struct resp_server *server, unsigned index, struct kt_error *error)
{
    struct resp_pool *pool = &server->pools[index];
    uint64_t sweep_ns = 0;
    int result = 0;
    while (result >= 0 && !kt_loop_stopped(pool->loop)) {
        int timeout_ms = pool->needs_sweep ? kt_milliseconds_until(sweep_ns) : -1;
        result = kt_loop_step(pool->loop, timeout_ms, error);
        resp_pool_flush(pool);
        if (result >= 0 && pool->needs_sweep && kt_now_ns() >= sweep_ns) {
            resp_pool_sweep(pool, kt_now_ns());
            sweep_ns = kt_now_ns() + SWEEP_INTERVAL_NS;
            if (index == 0)
                result = kt_loop_change(pool->loop, &server->listener, EPOLLIN, error);
        }
    }
    resp_server_stop(server);
    return result < 0 ? -1 : 0;
}

void resp_server_stop(struct resp_server *server)
{
    for (unsigned i = 0; i < server->pool_count; i++)
        kt_loop_stop(server->pools[i].loop);
}

void resp_server_free(struct resp_server *server)
{
    for (unsigned i = 0; i < server->pool_count; i++) {
        resp_pool_close_all(&server->pools[i]);
        kt_loop_free(server->pools[i].loop);
    }
    resp_store_free(server->shared.store);
    free(server->pools);
    free(server);
}
