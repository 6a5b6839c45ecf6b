/* The connections of one server thread, and the limits that keep each from hurting the others. */
#ifndef RESP_CONNECTION_H
#define RESP_CONNECTION_H

#include "server.h"
#include "session.h"

#include "workloads/lib/event_loop.h"
#include <ktoll/memory.h>
#include <pthread.h>
#include <sys/queue.h>

/* What all threads share. */
struct resp_shared {
    struct resp_store *store;
    struct resp_limits limits;
    atomic_size_t client_count, clients_ever, buffer_bytes;
};

/* Belongs to its thread, except that any may call resp_pool_adopt. */
struct resp_pool {
    struct resp_shared *shared;
    struct kt_loop *loop;
    pthread_mutex_t lock; /* of `members` */
    LIST_HEAD(, resp_connection) members;
    struct resp_connection *answered; /* in this step of the loop */
    bool needs_sweep;                 /* some connection is unfinished, or holds large buffers */
    char apart[KT_CACHE_LINE];        /* from the next thread's pool */
};

/* Takes over a new socket. Past the limit on clients it says so and closes it. */
void resp_pool_adopt(struct resp_pool *pool, int socket);
/* Call it after each step of the loop: sends the replies. */
void resp_pool_flush(struct resp_pool *pool);
/* Closes the connections that have stalled, and frees the large buffers of idle ones. */
void resp_pool_sweep(struct resp_pool *pool, uint64_t now_ns);
void resp_pool_close_all(struct resp_pool *pool);

#endif
