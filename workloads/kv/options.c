/* The options and metrics of the kv tests. Options have db_bench's names. */
#include "bench.h"

#define SETTING(type, field) KT_##type(struct kv_settings, field)

const struct kt_option kv_data_options[] = {
    {"num", SETTING(COUNT, key_count), .preset = "1M", .min = 1, .max = 4e9,
     .help = "keys to choose from"},
    {"value-size", SETTING(BYTES, value_bytes), .preset = "100", .max = KT_LSM_MAX_VALUE_BYTES,
     .help = "bytes in a value"},
    {"compression-ratio", SETTING(REAL, compression_ratio), .preset = "0.5", .max = 1,
     .help = "the share of a value that is random"},
    /* Snappy is accepted for db_bench's scripts. */
    {"compression-type", KT_CHOICE(struct kv_settings, compression, "none|lz4|snappy"),
     .preset = "lz4", .help = "of tables; snappy means lz4"},
    {"write-buffer-size", SETTING(BYTES, write_buffer_bytes), .preset = "4M", .min = 1 << 10,
     .max = 1 << 30, .help = "of one memtable"},
    {"max-file-size", SETTING(BYTES, table_bytes), .preset = "2M", .min = 1 << 10, .max = 1 << 30,
     .help = "of the tables that compaction writes"},
    {"block-size", SETTING(BYTES, block_bytes), .preset = "4K", .min = 128, .max = 32 << 10,
     .help = "of a table's blocks, before compression"},
    /* One setting, which defines the work under the name that results have for it. */
    {"latency", SETTING(FLAG, latency), .incidental = true,
     .help = "time every operation, and report percentiles"},
    {"histogram", SETTING(FLAG, latency), .help = "db_bench's name for --latency"},
    {0},
};

const struct kt_option kv_lookup_options[] = {
    {"cache-size", SETTING(BYTES, cache_bytes), .preset = "8M", .max = 0x1p40,
     .help = "of the block cache"},
    {"bloom-bits", SETTING(COUNT, bloom_bits), .preset = "10", .max = 64,
     .help = "of Bloom filter for each key; 0 for none"},
    {0},
};

const struct kt_option kv_read_options[] = {
    KT_INCLUDE(kv_data_options, struct kv_state, settings),
    KT_INCLUDE(kv_lookup_options, struct kv_state, settings),
    {0},
};

const struct kt_option kv_write_options[] = {
    KT_INCLUDE(kv_data_options, struct kv_state, settings),
    KT_INCLUDE(kv_lookup_options, struct kv_state, settings),
    {"writes", KT_COUNT(struct kv_state, settings.write_count), .max = 1e12,
     .help = "operations, of all workers together; 0 for --num"},
    {"settle", KT_FLAG(struct kv_state, settings.settle), .preset = "true",
     .help = "keep the clock running until no compaction is owed"},
    {0},
};

/* clang-format off */
#define TIME {"time", KT_TIME_PER_OP, KT_US_PER_OP, KT_LOWER}
#define RATE {"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_HIGHER}
#define BANDWIDTH {"bandwidth", KT_BYTES_RATE, KT_MIB_PER_S, KT_HIGHER}
#define HIT_RATE {"hit-rate", KT_REPORTED, KT_PERCENTAGE, KT_NEITHER}
#define WRITER_RATE {"writer-rate", KT_REPORTED, KT_OPS_PER_S, KT_NEITHER}
#define DIAGNOSTICS                                                                                \
    {"write-amplification", KT_REPORTED, KT_TIMES, KT_NEITHER},                                    \
    {"stall", KT_REPORTED, KT_MS, KT_NEITHER},                                                     \
    {"compaction-owed", KT_REPORTED, KT_MIB, KT_NEITHER},                                          \
    {"log-writes", KT_REPORTED, KT_PER_OP, KT_NEITHER},                                            \
    {"log-syncs", KT_REPORTED, KT_PER_OP, KT_NEITHER},                                             \
    KT_LATENCY_PERCENTILES
/* clang-format on */

/* The headline is the original's: LevelDB publishes times, and RocksDB rates. */
const struct kt_metric kv_write_metrics[] = {TIME, RATE, BANDWIDTH, DIAGNOSTICS, {0}};
const struct kt_metric kv_read_metrics[] = {TIME, RATE, HIT_RATE, WRITER_RATE, DIAGNOSTICS, {0}};
const struct kt_metric kv_rocks_write_metrics[] = {RATE, TIME, BANDWIDTH, DIAGNOSTICS, {0}};
const struct kt_metric kv_rocks_read_metrics[] = {
    RATE, TIME, HIT_RATE, KT_LATENCY_PERCENTILES, {0}};
