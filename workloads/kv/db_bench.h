/* db_bench's command line: what its parts share. */
#ifndef KV_DB_BENCH_H
#define KV_DB_BENCH_H

#include "bench.h"

#include <ktoll/runner.h>

enum db_bench_style { DB_BENCH_LEVELDB, DB_BENCH_ROCKSDB };

struct db_bench_settings {
    struct kv_settings store;
    char *benchmarks, *directory;
    double reads, writes; /* negative for --num */
    uint64_t threads, duration_ns, seed;
    unsigned style;
    bool use_existing, sync;
};

struct db_bench_benchmark {
    const char *name;
    struct kv_plan plan;
    bool fresh; /* starts with an empty store */
    /* In place of a plan: one call that acts on the whole store. */
    int (*command)(struct kv_store *store, struct kt_error *error);
};

/* db_bench_run.c. NULL, with a usage error, for an unknown name. */
const struct db_bench_benchmark *db_bench_find(const char *name, struct kt_error *error);
int db_bench_run(const struct db_bench_settings *settings, const struct kt_strings *names,
                 struct kt_error *error);

/* db_bench_print.c */
void db_bench_print_header(const struct db_bench_settings *settings);
void db_bench_print_result(const struct db_bench_settings *settings,
                           const struct db_bench_benchmark *benchmark, const struct kt_test *test,
                           const struct kt_outcome *outcome);
int db_bench_print_levels(struct kv_store *store, struct kt_error *error);

#endif
