/* Runs db_bench's benchmarks one after another on one store. */
#include "db_bench.h"

#include <inttypes.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* A descriptor's setup has no argument but its run, so the job in hand lives here. */
static struct job {
    const struct db_bench_settings *settings;
    const struct kt_strings *names;
    const struct db_bench_benchmark *benchmark;
    const char *directory;
    struct kv_store store;
    struct kv_tally tally; /* of the last benchmark */
    bool written;
} job;

static int setup(struct kt_run *run)
{
    struct kv_state *state = run->state;
    struct kv_plan plan = job.benchmark->plan;
    state->settings = db_bench_work(job.settings, job.benchmark);
    run->fixed_ops = state->settings.write_count * run->worker_count;
    plan.sync |= job.settings->sync;
    return kv_begin(run, &plan, &job.store);
}

static int verify(struct kt_run *run)
{
    job.tally = kv_total(run);
    return kv_verify(run);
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
    test.verify = verify;
    struct kt_strings arguments = {0};
    kt_strings_printf(&arguments, "--threads=%" PRIu64, settings->threads);
    /* With one seed for all, readrandom would ask for exactly the keys that fillrandom wrote. */
    uint64_t stream = (uint64_t)position << 32 | db_bench_index(benchmark);
    kt_strings_printf(&arguments, "--seed=%" PRIu32,
                      (uint32_t)kt_random_seeded(settings->seed, stream).state);
    if (timed)
        kt_strings_printf(&arguments, "--time=%" PRIu64 "us",
                          settings->duration_ns / KT_MICROSECOND);
    job.benchmark = benchmark;
    int result = kt_measure(&test, &arguments, NULL, outcome, error);
    if (result == 0)
        db_bench_print_result(settings, benchmark, &test, outcome, job.tally);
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
        db_bench_print_result(job.settings, benchmark, NULL, outcome, (struct kv_tally){0});
    return 0;
}

static int open_store(struct kt_error *error)
{
    const struct db_bench_settings *settings = job.settings;
    struct kt_lsm_options options =
        kv_engine_options(&settings->store, settings->style == DB_BENCH_ROCKSDB);
    options.level1_bytes = settings->level1_bytes;
    options.map_tables = settings->map_tables;
    options.concurrent_inserts = settings->concurrent_inserts;
    options.skip_log = settings->skip_log;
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
    if (found > 0 && first.key.size && store->data.key_bytes >= KV_USUAL_KEY_BYTES)
        store->data.binary_keys = *(const uint8_t *)first.key.data == 0;
    kt_lsm_cursor_close(cursor);
    return found < 0 ? -1 : 0;
}

static int run_one(size_t position, struct kt_outcome *outcome, struct kt_error *error)
{
    const struct db_bench_benchmark *benchmark = db_bench_find(job.names->items[position]);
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
    struct rlimit files;
    /* Tables that are not mapped stay open, and their number is not known yet. */
    if (!settings->map_tables && getrlimit(RLIMIT_NOFILE, &files) == 0 &&
        kt_need_descriptors(files.rlim_max, error))
        return -1;
    job.store.data = (struct kv_data){.key_count = db_bench_key_count(settings, job.names),
                                      .key_bytes = settings->key_bytes,
                                      .value_bytes = settings->store.value_bytes,
                                      .binary_keys = settings->style == DB_BENCH_ROCKSDB};
    if (kv_data_create(&job.store.data, settings->store.compression_ratio, error) ||
        open_store(error) || adopt_keys(&job.store, error))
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
    job = (struct job){.settings = settings, .names = names};
    return kt_supervise(supervised, NULL, settings->directory ? 0 : KT_USES_FILES, NULL, error);
}
