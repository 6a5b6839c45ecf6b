/* What select, tpcb and tpcb-contended share: everything but the script and the load. */
#ifndef DB_BANK_BENCH_H
#define DB_BANK_BENCH_H

#include "clients.h"

struct bank_counters {
    uint64_t misses, lock_waits;
    struct bank_log_counts log;
};

struct bank_bench {
    struct bank_shape shape;
    struct bank bank;
    struct kt_helper **servers; /* the checkpointer, then one for each client */
    size_t server_count;
    struct bank_counters after_warmup;
};

extern const struct kt_option bank_options[];
extern const struct kt_metric bank_select_metrics[], bank_tpcb_metrics[];

int bank_setup_select(struct kt_run *run);
int bank_setup_tpcb(struct kt_run *run);
int bank_settle(struct kt_run *run);
int bank_reset(struct kt_run *run);
int bank_verify(struct kt_run *run);
void bank_teardown(struct kt_run *run);

/* The fields that the three descriptors have in common. */
#define BANK_TEST_FIELDS                                                                           \
    .options = bank_options, .state_size = sizeof(struct bank_bench),                              \
    .worker_size = sizeof(struct bank_clients), .prepare = bank_clients_greet,                     \
    .run = bank_clients_run, .drain = bank_clients_drain, .settle = bank_settle,                   \
    .reset = bank_reset, .verify = bank_verify, .teardown = bank_teardown,                         \
    .quick = "accounts=4000 buffers=1M log=1M",                                                    \
    .full = "time=60s accounts=100k buffers=128M log=256M placement=free"

#endif
