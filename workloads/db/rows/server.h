/* The row store's server. Reader threads take calls off the sockets and queue them. Handler threads
 * carry them out and reply. A handler that writes holds its row's lock and sleeps until the log
 * thread has written its change, together with those of the others. */
#ifndef DB_ROWS_SERVER_H
#define DB_ROWS_SERVER_H

#include <ktoll/workload.h>

struct rows_server_options {
    uint64_t readers, handlers, cache_bytes;
    bool sync;
};

/* The whole life of a server process: serves the store in run->directory until every client has
 * hung up, then closes it. A client may have one call outstanding. */
int rows_serve(struct kt_run *run, const struct rows_server_options *options, const int *sockets,
               size_t socket_count, struct kt_error *error);

#endif
