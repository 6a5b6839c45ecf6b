/* db_bench's command line: what its parts share. */
#ifndef KV_DB_BENCH_H
#define KV_DB_BENCH_H

#include "bench.h"

#include <ktoll/runner.h>

enum db_bench_style { DB_BENCH_LEVELDB, DB_BENCH_ROCKSDB };

struct db_bench_settings {
    struct kv_settings store;
    char *benchmarks, *directory;
    double reads, writes, deletes; /* negative for --num */
    uint64_t threads, duration_ns, seed, key_bytes, level1_bytes;
    unsigned style;
    bool use_existing, sync, skip_log, map_tables, concurrent_inserts;
};

struct db_bench_benchmark {
    const char *name;
    struct kv_plan plan;
    bool fresh;          /* starts with an empty store */
    bool only_rocksdb;   /* LevelDB's db_bench lacks it */
    uint64_t batch_size; /* in place of --batch_size */
    /* In place of a plan: one call that acts on the whole store. */
    int (*command)(struct kv_store *store, struct kt_error *error);
};

/* db_bench_flags.c. Settings that ktoll cannot change, with the values that describe it. */
#define DB_BENCH_FIXED_IN_BOTH "key_prefix=0 open_files=-1 reuse_logs=0"
#define DB_BENCH_FIXED_IN_ROCKSDB                                                                  \
    "benchmark_write_rate_limit=0 bytes_per_sync=0 cache_index_and_filter_blocks=0 "               \
    "compaction_style=0 disable_auto_compactions=0 enable_blob_files=0 keys_per_prefix=0 "         \
    "level0_file_num_compaction_trigger=4 level0_stop_writes_trigger=12 "                          \
    "level_compaction_dynamic_level_bytes=0 max_background_compactions=1 "                         \
    "max_background_flushes=1 max_background_jobs=2 max_bytes_for_level_multiplier=10 "            \
    "max_write_buffer_number=2 memtablerep=skip_list min_level_to_compress=0|-1 "                  \
    "min_write_buffer_number_to_merge=1 mmap_write=0 num_column_families=1 num_levels=7 "          \
    "prefix_size=0 rate_limiter_bytes_per_sec=0 report_interval_seconds=0 reverse_iterator=0 "     \
    "statistics=0 stats_interval=0 stats_interval_seconds=0 stats_per_interval=0 "                 \
    "subcompactions=1 target_file_size_multiplier=1 use_direct_io_for_flush_and_compaction=0 "     \
    "use_direct_reads=0 use_existing_keys=0 use_fsync=0 value_size_distribution_type=fixed "       \
    "verify_checksum=1 wal_bytes_per_sync=0"
/* Rewrites gflags' spellings as those of the options, and drops the fixed settings. Sets
 * `rocksdb` if one of those is only RocksDB's. One error names every other flag. */
int db_bench_translate(struct kt_strings *arguments, const struct kt_options *options,
                       bool *rocksdb, struct kt_error *error);

/* db_bench_plan.c. NULL for an unknown name. */
const struct db_bench_benchmark *db_bench_find(const char *name);
/* That each name is known, and has something to do with these settings. */
int db_bench_check(const struct db_bench_settings *settings, const struct kt_strings *names,
                   struct kt_error *error);
/* Tells the benchmarks apart, for their seeds. */
uint64_t db_bench_index(const struct db_bench_benchmark *benchmark);
/* The settings of one benchmark, with the count of each thread in write_count. */
struct kv_settings db_bench_work(const struct db_bench_settings *settings,
                                 const struct db_bench_benchmark *benchmark);
/* One more than the highest key that any of them uses. */
uint64_t db_bench_key_count(const struct db_bench_settings *settings,
                            const struct kt_strings *names);

/* db_bench_run.c */
int db_bench_run(const struct db_bench_settings *settings, const struct kt_strings *names,
                 struct kt_error *error);

/* db_bench_print.c */
void db_bench_print_header(const struct db_bench_settings *settings);
void db_bench_print_result(const struct db_bench_settings *settings,
                           const struct db_bench_benchmark *benchmark, const struct kt_test *test,
                           const struct kt_outcome *outcome, struct kv_tally tally);
int db_bench_print_levels(struct kv_store *store, struct kt_error *error);

#endif
