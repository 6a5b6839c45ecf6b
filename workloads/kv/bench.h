/* What the kv tests share. A test is a plan and a descriptor; db_bench's command line runs the same
 * plans, one after another, on a store of its own. */
#ifndef KV_BENCH_H
#define KV_BENCH_H

#include "data.h"

#include <ktoll/workload.h>
#include <pthread.h>

struct kv_settings {
    uint64_t key_count, value_bytes;
    double compression_ratio;
    uint64_t write_buffer_bytes, table_bytes, block_bytes, cache_bytes, bloom_bits;
    unsigned compression; /* 0 for none */
    bool latency;
    /* For tests that write. */
    uint64_t write_count;
    bool settle;
    /* Only db_bench's command line sets these. */
    uint64_t batch_size, seek_nexts, read_percent;
};

struct kv_plan {
    /* One operation, on the key of this number. Returns 0, -1, or 1 if there is none left to do. */
    int (*operate)(struct kt_worker *worker, uint64_t number);
    enum { KV_UNIFORM, KV_ASCENDING, KV_HOT } choice;
    bool writes, sync;  /* an operation that writes may read as well */
    bool preload;       /* starts with every key in tables */
    bool beside_writer; /* one more thread overwrites keys meanwhile */
    bool one_walk;      /* a cursor stops at the store's end */
    bool rocksdb;       /* the engine's shape and the keys' format */
};

struct kv_store {
    struct kt_lsm *engine;
    struct kt_lsm_session *session; /* the main thread's, for untimed work */
    struct kv_data data;
};

/* The thread that writes beside the readers, and sleeps between their windows. */
struct kv_extra_writer {
    struct kt_helper *helper;
    pthread_mutex_t lock;
    pthread_cond_t woken;
    atomic_bool wanted;
    bool due, stopped; /* under the lock */
    _Alignas(KT_CACHE_LINE) _Atomic uint64_t writes;
};

struct kv_state {
    struct kv_settings settings;
    struct kv_plan plan;
    struct kv_store *store, own_store;
    uint64_t choice_count;           /* keys are chosen below this */
    uint64_t live_keys;              /* at the start */
    struct kt_lsm_statistics before; /* the timed work */
    uint64_t owed_bytes;             /* at the last operation */
    struct kv_extra_writer extra_writer;
};

struct kv_tally {
    uint64_t reads, found, writes;
};

struct kv_worker {
    struct kt_lsm_session *session;
    struct kt_lsm_cursor *cursor;
    struct kv_walk walk;
    uint64_t next_number;
    struct kv_tally tally;
    /* The batch that is being filled, if batch_size is above 1. */
    struct kt_lsm_change *changes;
    uint8_t *keys;
    size_t change_count;
};

/* options.c */
extern const struct kt_option kv_data_options[], kv_lookup_options[]; /* over kv_settings */
extern const struct kt_option kv_write_options[], kv_read_options[];
extern const struct kt_metric kv_write_metrics[], kv_read_metrics[];
extern const struct kt_metric kv_rocks_write_metrics[], kv_rocks_read_metrics[];
#define KV_ROCKSDB_SHAPE "write-buffer-size=64M max-file-size=64M compression-type=none "

/* store.c. Close a store even after it failed to open. */
struct kt_lsm_options kv_engine_options(const struct kv_settings *settings, bool rocksdb);
int kv_store_open(struct kv_store *store, const char *directory,
                  const struct kt_lsm_options *options, struct kt_error *error);
int kv_store_close(struct kv_store *store, struct kt_error *error);
/* Opens a disposable store in the run's directory, and preloads it if the plan says so. */
int kv_store_make_own(struct kt_run *run, const struct kv_plan *plan);

/* operations.c */
int kv_put(struct kt_worker *worker, uint64_t number);
int kv_delete(struct kt_worker *worker, uint64_t number);
int kv_get(struct kt_worker *worker, uint64_t number);
int kv_get_missing(struct kt_worker *worker, uint64_t number);
int kv_step(struct kt_worker *worker, uint64_t number);
int kv_seek(struct kt_worker *worker, uint64_t number);
int kv_update(struct kt_worker *worker, uint64_t number);
/* In each hundred operations, read_percent gets and then puts. */
int kv_get_or_put(struct kt_worker *worker, uint64_t number);
/* Puts the latest version of a key, and records it. */
int kv_write_key(struct kv_data *data, struct kt_lsm_session *session, uint64_t number, bool sync,
                 struct kt_error *error);

/* extra_writer.c */
int kv_extra_writer_start(struct kt_run *run);
void kv_extra_writer_wake(struct kv_extra_writer *writer);
int kv_extra_writer_stop(struct kv_extra_writer *writer, struct kt_error *error);

/* bench.c: a descriptor's functions. Its setup calls kv_setup, or kv_begin with an open store. */
int kv_setup(struct kt_run *run, const struct kv_plan *plan);
int kv_begin(struct kt_run *run, const struct kv_plan *plan, struct kv_store *store);
int kv_prepare(struct kt_worker *worker);
int kv_run(struct kt_worker *worker, uint64_t count);
int kv_settle(struct kt_run *run);
int kv_reset(struct kt_run *run);
struct kv_tally kv_total(const struct kt_run *run);
int kv_verify(struct kt_run *run);
void kv_teardown(struct kt_run *run);

#define KV_FUNCTIONS                                                                               \
    .state_size = sizeof(struct kv_state), .worker_size = sizeof(struct kv_worker),                \
    .prepare = kv_prepare, .run = kv_run, .settle = kv_settle, .reset = kv_reset,                  \
    .verify = kv_verify, .teardown = kv_teardown
#define KV_WRITE_TEST                                                                              \
    KV_FUNCTIONS, .flags = KT_FIXED_WORK | KT_USES_FILES, .options = kv_write_options
#define KV_STEPS .steps = 200, .step_multiple = 250
#define KV_SYNCED_STEPS .steps = 40, .step_multiple = 15
#define KV_READ_TEST KV_FUNCTIONS, .options = kv_read_options

#endif
