/* pgbench's side: each worker thread drives its share of the connections from one poll loop. */
#ifndef DB_BANK_CLIENTS_H
#define DB_BANK_CLIENTS_H

#include "backend.h"
#include <ktoll/workload.h>
#include <poll.h>

struct bank_statement {
    enum bank_verb verb;
    enum bank_table table;
};

struct bank_script {
    const struct bank_statement *statements;
    unsigned length;
    bool writes;
};

extern const struct bank_script bank_select_script, bank_tpcb_script;

/* A worker's local state. */
struct bank_clients {
    const struct bank_shape *shape;
    const struct bank_script *script;
    struct bank_client *clients;
    struct pollfd *sockets;
    size_t count, in_flight;
    struct bank_totals committed;
};

/* Takes the socket over, to close it in bank_clients_free. */
void bank_clients_add(struct bank_clients *group, int socket, struct kt_random random);
void bank_clients_free(struct bank_clients *group);

/* The workload contract's prepare, run and drain. */
int bank_clients_greet(struct kt_worker *worker);
int bank_clients_run(struct kt_worker *worker, uint64_t count);
int bank_clients_drain(struct kt_worker *worker);

#endif
