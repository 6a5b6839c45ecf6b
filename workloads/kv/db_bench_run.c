/* Runs db_bench's benchmarks one after another on one store. */
#include "db_bench.h"

#include <inttypes.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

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
    {"fillseq", {kv_put, KV_ASCENDING, .writes = true}, .fresh = true},
    {"fillrandom", {kv_put, .writes = true}, .fresh = true},
    {"fillsync", {kv_put, .writes = true, .sync = true}, .fresh = true},
    {"overwrite", {kv_put, .writes = true}},
    {"deleteseq", {kv_delete, KV_ASCENDING, .writes = true}},
    {"deleterandom", {kv_delete, .writes = true}},
    {"readrandom", {kv_get}},
    {"readhot", {kv_get, KV_HOT}},
    {"readmissing", {kv_get_missing}},
    {"readseq", {kv_step, KV_ASCENDING, .one_walk = true}},
    {"readwhilewriting", {kv_get, .beside_writer = true}},
    {"flush", .command = flush},
    {"waitforcompaction", .command = wait_for_compaction},
    {"compact", .command = compact},
    {"stats", .command = db_bench_print_levels},
};

const struct db_bench_benchmark *db_bench_find(const char *name, struct kt_error *error)
{
    for (size_t i = 0; i < KT_LENGTH(benchmarks); i++)
        if (strcmp(benchmarks[i].name, name) == 0)
            return &benchmarks[i];
    struct kt_strings names = {0};
    for (size_t i = 0; i < KT_LENGTH(benchmarks); i++)
        kt_strings_add(&names, benchmarks[i].name);
    kt_error_set(error, KT_USAGE, 0,
                 "unknown benchmark '%s'; did you mean '%s'? ktoll-kv db-bench --help lists them",
                 name, kt_nearest(name, &names));
    kt_strings_free(&names);
    return NULL;
}

/* A descriptor's setup has no argument but its run, so the job in hand lives here. */
static struct job {
    const struct db_bench_settings *settings;
    const struct kt_strings *names;
    const struct db_bench_benchmark *benchmark;
    const char *directory;
    struct kv_store store;
    bool written;
} job;

static uint64_t count_for_each_thread(const struct kv_plan *plan)
{
    double given = plan->writes ? job.settings->writes : job.settings->reads;
    uint64_t key_count = job.settings->store.key_count;
    if (given > 0)
        return (uint64_t)given;
    return plan->sync ? (key_count + 999) / 1000 : key_count;
}

static int setup(struct kt_run *run)
{
    struct kv_state *state = run->state;
    struct kv_plan plan = job.benchmark->plan;
    state->settings = job.settings->store;
    run->fixed_ops = count_for_each_thread(&plan) * run->worker_count;
    plan.sync |= job.settings->sync;
    return kv_begin(run, &plan, &job.store);
}

static int measure(const struct db_bench_benchmark *benchmark, size_t position,
                   struct kt_outcome *outcome, struct kt_error *error)
{
    const struct db_bench_settings *settings = job.settings;
    bool timed = settings->duration_ns && benchmark->plan.choice != KV_ASCENDING;
    struct kt_test test = {
        .name = benchmark->name,
        KV_FUNCTIONS,
        .flags = timed ? 0 : KT_FIXED_WORK,
        .defaults = "placement=free warmup=0",
        .metrics = benchmark->plan.writes ? kv_write_metrics : kv_read_metrics,
        .setup = setup,
    };
    struct kt_strings arguments = {0};
    kt_strings_printf(&arguments, "--threads=%" PRIu64, settings->threads);
    /* With one seed for all, readrandom would ask for exactly the keys that fillrandom wrote. */
    size_t stream = position * KT_LENGTH(benchmarks) + (size_t)(benchmark - benchmarks);
    kt_strings_printf(&arguments, "--seed=%" PRIu32,
                      (uint32_t)kt_random_seeded(settings->seed, stream).state);
    if (timed)
        kt_strings_printf(&arguments, "--time=%" PRIu64 "us",
                          settings->duration_ns / KT_MICROSECOND);
    job.benchmark = benchmark;
    int result = kt_measure(&test, &arguments, NULL, outcome, error);
    if (result == 0)
        db_bench_print_result(settings, benchmark, &test, outcome);
    kt_strings_free(&arguments);
    return result;
}

static int run_command(const struct db_bench_benchmark *benchmark, struct kt_outcome *outcome,
                       struct kt_error *error)
{
    uint64_t start_ns = kt_now_ns();
    if (benchmark->command(&job.store, error))
        return -1;
    *outcome = (struct kt_outcome){.ops = 1, .elapsed_ns = kt_now_ns() - start_ns};
    if (benchmark->command != db_bench_print_levels)
        db_bench_print_result(job.settings, benchmark, NULL, outcome);
    return 0;
}

static int open_store(struct kt_error *error)
{
    const struct db_bench_settings *settings = job.settings;
    struct kt_lsm_options options =
        kv_engine_options(&settings->store, settings->style == DB_BENCH_ROCKSDB);
    options.must_exist = settings->use_existing;
    options.start_empty = !settings->use_existing;
    options.disposable = !settings->directory;
    job.written = false;
    return kv_store_open(&job.store, job.directory, &options, error);
}

/* A kept store goes on with the keys of the style that filled it. */
static int adopt_keys(struct kv_store *store, struct kt_error *error)
{
    struct kt_lsm_entry first;
    struct kt_lsm_cursor *cursor = kt_lsm_cursor_open(store->session);
    int found = kt_lsm_seek(cursor, (struct kt_bytes){0}, &first, error);
    store->data.inherited = found > 0;
    if (found > 0 && first.key.size)
        store->data.binary_keys = *(const uint8_t *)first.key.data == 0;
    kt_lsm_cursor_close(cursor);
    return found < 0 ? -1 : 0;
}

static int run_one(size_t position, struct kt_outcome *outcome, struct kt_error *error)
{
    const struct db_bench_benchmark *benchmark = db_bench_find(job.names->items[position], error);
    if (benchmark->fresh && job.settings->use_existing) {
        printf("%-12s : skipped (--use_existing_db is true)\n", benchmark->name);
        return 0;
    }
    if (benchmark->fresh && job.written) {
        if (kv_store_close(&job.store, error) || open_store(error))
            return -1;
        kv_data_forget(&job.store.data);
    }
    if (benchmark->command)
        return run_command(benchmark, outcome, error);
    if (!benchmark->plan.writes && !job.written && !job.store.data.inherited)
        fprintf(stderr, "ktoll-kv: %s starts with an empty store; put fillseq before it\n",
                benchmark->name);
    job.written |= benchmark->plan.writes || benchmark->plan.beside_writer;
    return measure(benchmark, position, outcome, error);
}

static int run_all(struct kt_outcome *outcome, struct kt_error *error)
{
    const struct db_bench_settings *settings = job.settings;
    bool rocksdb = settings->style == DB_BENCH_ROCKSDB;
    struct rlimit files;
    /* Tables that are not mapped stay open, and their number is not known yet. */
    if (rocksdb && getrlimit(RLIMIT_NOFILE, &files) == 0 &&
        kt_need_descriptors(files.rlim_max, error))
        return -1;
    if (kv_store_prepare(&job.store, &settings->store, rocksdb, error) || open_store(error) ||
        adopt_keys(&job.store, error))
        return -1;
    uint64_t dropped_bytes = kt_lsm_statistics(job.store.engine).dropped_log_bytes;
    if (dropped_bytes)
        fprintf(stderr, "ktoll-kv: dropped %" PRIu64 " unreadable bytes from the end of the log\n",
                dropped_bytes);
    db_bench_print_header(settings);
    for (size_t i = 0; i < job.names->count && !kt_stopping(); i++) {
        fflush(stdout);
        if (run_one(i, outcome, error))
            return kt_fail_within(error, "%s", job.names->items[i]);
    }
    return 0;
}

static int supervised(void *argument, const char *scratch, struct kt_error *error)
{
    struct kt_error closing;
    struct kt_outcome *outcome = kt_allocate(1, sizeof *outcome);
    (void)argument;
    job.directory = job.settings->directory ? job.settings->directory : scratch;
    int result = run_all(outcome, error);
    if (kv_store_close(&job.store, result ? &closing : error))
        result = -1;
    kv_data_free(&job.store.data);
    free(outcome);
    return result;
}

int db_bench_run(const struct db_bench_settings *settings, const struct kt_strings *names,
                 struct kt_error *error)
{
    job = (struct job){settings, names};
    return kt_supervise(supervised, NULL, settings->directory ? 0 : KT_USES_FILES, NULL, error);
}
