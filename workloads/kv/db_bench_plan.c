/* db_bench's benchmarks, and how much work each does. */
#include "db_bench.h"

#include <inttypes.h>
#include <string.h>

#define MAX_KEYS UINT64_C(4000000000)

static int flush(struct kv_store *store, struct kt_error *error)
{
    return kt_lsm_flush(store->session, error);
}

static int wait_for_compaction(struct kv_store *store, struct kt_error *error)
{
    return kt_lsm_settle(store->engine, error);
}

static int compact(struct kv_store *store, struct kt_error *error)
{
    return kt_lsm_compact(store->session, error);
}

static const struct db_bench_benchmark benchmarks[] = {
    {"fillseq", {.operate = kv_put, .choice = KV_ASCENDING, .writes = true}, .fresh = true},
    {"fillrandom", {.operate = kv_put, .writes = true}, .fresh = true},
    {"fillsync", {.operate = kv_put, .writes = true, .sync = true}, .fresh = true},
    {"overwrite", {.operate = kv_put, .writes = true}},
    {"deleteseq", {.operate = kv_delete, .choice = KV_ASCENDING, .writes = true}},
    {"deleterandom", {.operate = kv_delete, .writes = true}},
    {"readrandom", {.operate = kv_get}},
    {"readhot", {.operate = kv_get, .choice = KV_HOT}},
    {"readmissing", {.operate = kv_get_missing}},
    {"readseq", {.operate = kv_step, .choice = KV_ASCENDING, .one_walk = true}},
    {"readwhilewriting", {.operate = kv_get, .beside_writer = true}},
    {"flush", .command = flush},
    {"waitforcompaction", .command = wait_for_compaction},
    {"compact", .command = compact},
    {"stats", .command = db_bench_print_levels},
    {"levelstats", .command = db_bench_print_levels, .only_rocksdb = true},
    {"fillbatch",
     {.operate = kv_put, .choice = KV_ASCENDING, .writes = true},
     .fresh = true,
     .batch_size = 1000},
    {"seekrandom", {.operate = kv_seek}},
    {"updaterandom", {.operate = kv_update, .writes = true}, .only_rocksdb = true},
    {"readrandomwriterandom", {.operate = kv_get_or_put, .writes = true}, .only_rocksdb = true},
};

const struct db_bench_benchmark *db_bench_find(const char *name)
{
    for (size_t i = 0; i < KT_LENGTH(benchmarks); i++)
        if (strcmp(benchmarks[i].name, name) == 0)
            return &benchmarks[i];
    return NULL;
}

uint64_t db_bench_index(const struct db_bench_benchmark *benchmark)
{
    return (uint64_t)(benchmark - benchmarks);
}

/* Negative for the default. */
static double given_count(const struct db_bench_settings *settings, const struct kv_plan *plan)
{
    if (plan->operate == kv_put)
        return settings->writes;
    if (plan->operate == kv_delete)
        return settings->deletes;
    return plan->writes && settings->writes > settings->reads ? settings->writes : settings->reads;
}

struct kv_settings db_bench_work(const struct db_bench_settings *settings,
                                 const struct db_bench_benchmark *benchmark)
{
    const struct kv_plan *plan = &benchmark->plan;
    struct kv_settings work = settings->store;
    double given = given_count(settings, plan);
    work.write_count = given > 0 ? (uint64_t)given : work.key_count;
    /* LevelDB's fillsync makes a thousandth of the writes, and RocksDB's uses that share of keys.
     */
    if (plan->sync && settings->style == DB_BENCH_ROCKSDB)
        work.key_count = (work.key_count + 999) / 1000;
    else if (plan->sync && given < 0)
        work.write_count = (work.key_count + 999) / 1000;
    if (benchmark->batch_size)
        work.batch_size = benchmark->batch_size;
    if (plan->operate != kv_put && plan->operate != kv_delete)
        work.batch_size = 1;
    /* RocksDB's leaves out a last batch that is not full, and LevelDB's fills it up. */
    if (settings->style == DB_BENCH_LEVELDB)
        work.write_count += work.batch_size - 1;
    work.write_count -= work.write_count % work.batch_size;
    return work;
}

uint64_t db_bench_key_count(const struct db_bench_settings *settings,
                            const struct kt_strings *names)
{
    uint64_t count = settings->store.key_count;
    for (size_t i = 0; i < names->count; i++) {
        const struct db_bench_benchmark *benchmark = db_bench_find(names->items[i]);
        uint64_t reached = db_bench_work(settings, benchmark).write_count;
        if (benchmark->plan.writes && benchmark->plan.choice == KV_ASCENDING && reached > count)
            count = reached;
    }
    return count;
}

static int check_names(const struct kt_strings *names, struct kt_error *error)
{
    struct kt_strings known = {0};
    struct kt_text unknown = {0};
    for (size_t i = 0; i < KT_LENGTH(benchmarks); i++)
        kt_strings_add(&known, benchmarks[i].name);
    for (size_t i = 0; i < names->count; i++)
        if (!db_bench_find(names->items[i]))
            kt_text_printf(&unknown, "unknown benchmark '%s'%s; ", names->items[i],
                           kt_did_you_mean("", names->items[i], &known).text);
    int result =
        unknown.data ? kt_usage(error, "%sktoll-kv db-bench --help lists them", unknown.data) : 0;
    kt_strings_free(&known);
    kt_text_free(&unknown);
    return names->count ? result : kt_usage(error, "--benchmarks names nothing to run");
}

static int check_work(const struct db_bench_settings *settings,
                      const struct db_bench_benchmark *benchmark, struct kt_error *error)
{
    enum { BYTES_AROUND_CHANGE = 8, BYTES_AROUND_BATCH = 32 };
    struct kv_settings work = db_bench_work(settings, benchmark);
    bool timed = settings->duration_ns && benchmark->plan.choice != KV_ASCENDING;
    if (settings->skip_log && (settings->sync || benchmark->plan.sync))
        return kt_usage(error, "writes cannot be synced under --disable_wal");
    if (!work.write_count && !timed)
        return kt_usage(error, "%s has less to write than one batch of %" PRIu64, benchmark->name,
                        work.batch_size);
    if (work.batch_size * (settings->key_bytes + work.value_bytes + BYTES_AROUND_CHANGE) >
        KT_LSM_MAX_WRITE_BYTES - BYTES_AROUND_BATCH)
        return kt_usage(error,
                        "a batch of %" PRIu64
                        " would be over the limit of 64 MiB; lower --batch_size or --value_size",
                        work.batch_size);
    return 0;
}

int db_bench_check(const struct db_bench_settings *settings, const struct kt_strings *names,
                   struct kt_error *error)
{
    if (check_names(names, error))
        return -1;
    for (size_t i = 0; i < names->count; i++)
        if (check_work(settings, db_bench_find(names->items[i]), error))
            return -1;
    uint64_t key_count = db_bench_key_count(settings, names);
    if (key_count > MAX_KEYS)
        return kt_usage(error, "%" PRIu64 " keys are over the limit of 4G", key_count);
    if (settings->style == DB_BENCH_LEVELDB && settings->key_bytes < KV_USUAL_KEY_BYTES)
        return kt_usage(error, "LevelDB's keys need a --key_size of at least 16");
    if (settings->key_bytes < 8 && (key_count - 1) >> 8 * settings->key_bytes)
        return kt_usage(error, "%" PRIu64 " keys do not fit in --key_size=%" PRIu64, key_count,
                        settings->key_bytes);
    return 0;
}
