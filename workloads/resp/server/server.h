/* The server: one event loop for each thread over one store. Thread 0 also accepts, and deals the
 * connections out in turn. The caller supplies the threads. */
#ifndef RESP_SERVER_H
#define RESP_SERVER_H

#include <ktoll/error.h>
#include <stdint.h>

/* Descriptors beyond one for each client. */
enum { RESP_DESCRIPTORS_PER_THREAD = 2, RESP_SPARE_DESCRIPTORS = 16 };

struct resp_limits {
    uint64_t clients;
    uint64_t data_bytes;
    uint64_t buffer_bytes; /* the large buffers of all clients together */
    uint64_t stall_ns;     /* without progress on unread replies or on an unfinished request */
};

struct resp_server;

/* The listener does not block, and stays the caller's. Returns NULL on failure. */
struct resp_server *resp_server_create(int listener, unsigned thread_count,
                                       const struct resp_limits *limits, uint64_t seed,
                                       struct kt_error *error);
/* Call it once for each index, each on its own thread. A failure stops the others. */
int resp_server_run(struct resp_server *server, unsigned index, struct kt_error *error);
/* Safe from any thread and in a signal handler. */
void resp_server_stop(struct resp_server *server);
/* Once every thread has returned. */
void resp_server_free(struct resp_server *server);

#endif
