/* What the five tests share. A test's state is a resp_bench, and each worker's a resp_client. */
#ifndef RESP_BENCH_H
#define RESP_BENCH_H

#include "dataset.h"
#include "target.h"

#include "workloads/lib/event_loop.h"
#include "workloads/lib/fixed_rate.h"
#include <stdatomic.h>
#include <sys/queue.h>

struct resp_bench {
    /* Options. */
    uint64_t connections, pipeline, keys, value_bytes, requests_per_s;
    uint64_t requests; /* of the list tests */
    double fill;       /* of the string tests */
    char *ratio;
    struct resp_target target;

    const struct resp_traffic *traffic;
    struct resp_dataset data;
    struct resp_link link;
    uint64_t touched_keys; /* keys from this number on cannot exist */

    struct resp_template read, write;
    uint64_t sets, gets, loaded_keys;
    _Atomic uint64_t *written; /* a bit for each key */
    uint64_t loaded_digest;
};

/* One worker: an event loop and its connections. */
struct resp_client {
    struct kt_worker *worker;
    struct resp_bench *bench;
    struct kt_loop *loop;
    struct resp_stream *streams;
    size_t stream_count, busy_count;
    uint64_t budget; /* requests that may still be sent */
    struct kt_fixed_rate load;
    STAILQ_HEAD(, resp_stream) idle; /* at a fixed rate */

    /* For the traffic. */
    uint64_t sequence, lookups, hits, digest, length_sum;
};

/* What a test sends and expects. */
struct resp_traffic {
    /* Over the bench's link, before the test and after it. */
    int (*load)(struct kt_run *run);
    int (*verify)(struct kt_run *run);
    /* Appends a request, or returns -1 without memory. Its ticket comes back with its reply. */
    int (*request)(struct resp_client *client, struct kt_buffer *output, uint64_t *ticket);
    int (*check)(struct resp_client *client, uint64_t ticket, const struct resp_reply *reply);
};

/* bench.c */
extern const struct kt_option resp_common_options[];
extern const struct kt_metric resp_lookup_metrics[], resp_write_metrics[];
/* The traffic stores this many values. */
int resp_setup(struct kt_run *run, const struct resp_traffic *traffic, uint64_t value_count);
int resp_reset(struct kt_run *run);
int resp_verify(struct kt_run *run);
void resp_teardown(struct kt_run *run);

/* generator.c */
int resp_client_open(struct kt_worker *worker, struct kt_error *error);
/* Tells the server that no more comes, and waits until it has dealt with what was sent. */
void resp_client_hang_up(struct resp_client *client, uint64_t deadline_ns);
void resp_client_close(struct resp_client *client);
int resp_run(struct kt_worker *worker, uint64_t count);
int resp_drain(struct kt_worker *worker);

/* strings.c and lists.c */
extern const struct kt_option resp_string_options[], resp_list_options[];
int resp_setup_strings(struct kt_run *run, uint64_t sets, uint64_t gets);
int resp_setup_pushes(struct kt_run *run);
int resp_setup_pops(struct kt_run *run);

/* The part of a descriptor that is the same in all five. */
#define RESP_TEST_HOOKS                                                                            \
    .state_size = sizeof(struct resp_bench), .worker_size = sizeof(struct resp_client),            \
    .run = resp_run, .drain = resp_drain, .reset = resp_reset, .verify = resp_verify,              \
    .teardown = resp_teardown

#endif
