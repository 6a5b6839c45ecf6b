/* The db-bench command: the flags of LevelDB's and RocksDB's db_bench. */
#include "db_bench.h"

#include <math.h>
#include <string.h>

#define SETTING(type, field) KT_##type(struct db_bench_settings, field)

/* The first two are text, to take the -1 by which db_bench means its default. */
struct command_line {
    char *cache_size, *bloom_bits;
    struct db_bench_settings settings;
};

static const struct kt_option run_options[] = {
    {"benchmarks", SETTING(TEXT, benchmarks), .value_name = "LIST",
     .preset =
         "fillseq,fillsync,fillrandom,overwrite,readrandom,readseq,compact,readrandom,readseq",
     .help = "what to run, in order, with commas between"},
    {"db", SETTING(TEXT, directory), .value_name = "DIR",
     .help = "keep the store here: a new or empty directory, or one that ktoll made"},
    {"use-existing-db", SETTING(FLAG, use_existing), .help = "keep what the store in --db holds"},
    {"reads", SETTING(REAL, reads), .preset = "-1", .min = -1, .max = 1e12, .value_name = "N",
     .help = "for each thread; -1 for --num"},
    {"threads", SETTING(COUNT, threads), .preset = "1", .min = 1, .max = 4096,
     .help = "each does the whole count"},
    {"settle", SETTING(FLAG, store.settle), .preset = "true",
     .help = "time writes until no compaction is owed, which db_bench does not"},
    {"seed", SETTING(COUNT, seed), .preset = "1000", .help = "of the choice of keys"},
    {"style", KT_CHOICE(struct db_bench_settings, style, "leveldb|rocksdb"),
     .help = "whose engine and result lines; rocksdb if a flag or benchmark is only its own"},
    {0},
};

/* Those that only RocksDB's db_bench has, but for --compression_type and --seed. */
static const struct kt_option rocksdb_options[] = {
    {"writes", SETTING(REAL, writes), .preset = "-1", .min = -1, .max = 1e12, .value_name = "N",
     .help = "puts of each thread; -1 for --num, or a thousandth of it in LevelDB's fillsync"},
    {"deletes", SETTING(REAL, deletes), .preset = "-1", .min = -1, .max = 1e12, .value_name = "N",
     .help = "deletions of each thread; -1 for --num"},
    {"duration", SETTING(DURATION, duration_ns), .max = 86400e9,
     .help = "run the random benchmarks for this long, not for a count"},
    {"sync", SETTING(FLAG, sync), .help = "sync every write"},
    {"disable-wal", SETTING(FLAG, skip_log),
     .help = "write no log; a store in --db is flushed at the end"},
    {"key-size", SETTING(BYTES, key_bytes), .preset = "16", .min = 1, .max = KV_MAX_KEY_BYTES,
     .help = "bytes in a key"},
    {"batch-size", SETTING(COUNT, store.batch_size), .preset = "1", .min = 1, .max = 1e6,
     .help = "puts or deletions in one write of the fills, overwrite and the deletes"},
    {"seek-nexts", SETTING(COUNT, store.seek_nexts), .help = "steps after each seek of seekrandom"},
    {"readwritepercent", SETTING(COUNT, store.read_percent), .preset = "90", .max = 100,
     .help = "gets in a hundred operations of readrandomwriterandom"},
    {"target-file-size-base", SETTING(BYTES, store.table_bytes), .min = 1 << 10, .max = 1 << 30,
     .help = "RocksDB's name for --max-file-size"},
    {"max-bytes-for-level-base", SETTING(BYTES, level1_bytes), .preset = "10M", .min = 1 << 10,
     .max = 0x1p40, .help = "size of level 1; 256M in RocksDB's style"},
    {"mmap-read", SETTING(FLAG, map_tables), .preset = "true",
     .help = "read tables through mmap, not pread; off in RocksDB's style"},
    {"allow-concurrent-memtable-write", SETTING(FLAG, concurrent_inserts),
     .help = "each writer inserts its own put; on in RocksDB's style"},
    {0},
};

static const struct kt_option options[] = {
    KT_INCLUDE(run_options, struct command_line, settings),
    KT_INCLUDE(rocksdb_options, struct command_line, settings),
    KT_INCLUDE(kv_data_options, struct command_line, settings.store),
    {"cache-size", KT_TEXT(struct command_line, cache_size), .value_name = "SIZE", .preset = "-1",
     .help = "of the block cache; -1 for 8M"},
    {"bloom-bits", KT_TEXT(struct command_line, bloom_bits), .value_name = "N", .preset = "-1",
     .help = "of Bloom filter for each key; 0 or -1 for none"},
    {0},
};

static int set_cache_and_filter(struct command_line *line, struct kt_error *error)
{
    struct kt_options bound = {0};
    int result = kt_options_bind(&bound, kv_lookup_options, &line->settings.store, error);
    line->settings.store.bloom_bits = 0;
    if (result == 0 && strcmp(line->cache_size, "-1") != 0)
        result = kt_options_set(&bound, "cache-size", line->cache_size, error);
    if (result == 0 && strcmp(line->bloom_bits, "-1") != 0)
        result = kt_options_set(&bound, "bloom-bits", line->bloom_bits, error);
    kt_options_free(&bound);
    return result;
}

static bool is_for_rocksdb(const struct kt_invocation *call, const struct kt_strings *names)
{
    for (const struct kt_option *option = rocksdb_options; option->name; option++)
        if (kt_given(call, option->name))
            return true;
    for (size_t i = 0; i < names->count; i++) {
        const struct db_bench_benchmark *benchmark = db_bench_find(names->items[i]);
        if (benchmark && benchmark->only_rocksdb)
            return true;
    }
    return kt_given(call, "compression-type");
}

static void choose_style(const struct kt_invocation *call, const struct kt_strings *names,
                         struct db_bench_settings *settings)
{
    if (!kt_given(call, "style") && is_for_rocksdb(call, names))
        settings->style = DB_BENCH_ROCKSDB;
    if (settings->style != DB_BENCH_ROCKSDB)
        return;
    struct kt_lsm_options usual = kt_lsm_rocksdb_options();
    if (!kt_given(call, "write-buffer-size"))
        settings->store.write_buffer_bytes = usual.write_buffer_bytes;
    if (!kt_given(call, "max-file-size") && !kt_given(call, "target-file-size-base"))
        settings->store.table_bytes = usual.table_bytes;
    if (!kt_given(call, "compression-type"))
        settings->store.compression = usual.compress;
    if (!kt_given(call, "max-bytes-for-level-base"))
        settings->level1_bytes = usual.level1_bytes;
    if (!kt_given(call, "mmap-read"))
        settings->map_tables = usual.map_tables;
    if (!kt_given(call, "allow-concurrent-memtable-write"))
        settings->concurrent_inserts = usual.concurrent_inserts;
}

static int check_count(const char *name, double count, struct kt_error *error)
{
    if (count != 0 && count == floor(count))
        return 0;
    return kt_usage(error, "--%s takes a whole number above 0, or -1 for --num, not %g", name,
                    count);
}

/* Before anything is run or emptied. */
static int check(const struct db_bench_settings *settings, const struct kt_strings *names,
                 struct kt_error *error)
{
    if (check_count("reads", settings->reads, error) ||
        check_count("writes", settings->writes, error) ||
        check_count("deletes", settings->deletes, error))
        return -1;
    if (settings->duration_ns && settings->duration_ns < KT_MILLISECOND)
        return kt_usage(error, "--duration must be 0, or at least 1ms");
    if (settings->directory && !settings->directory[0])
        return kt_usage(error, "--db needs a directory");
    if (settings->use_existing && !settings->directory)
        return kt_usage(error, "--use_existing_db needs --db: without it, no store is kept");
    return db_bench_check(settings, names, error);
}

static int run(struct kt_invocation *call)
{
    struct command_line *line = call->settings;
    struct kt_strings names = {0};
    kt_strings_split(&names, line->settings.benchmarks, ", \t\r\n");
    choose_style(call, &names, &line->settings);
    int result =
        set_cache_and_filter(line, call->error) || check(&line->settings, &names, call->error)
            ? -1
            : db_bench_run(&line->settings, &names, call->error);
    kt_strings_free(&names);
    return result;
}

static int translate(struct kt_strings *arguments, struct kt_error *error)
{
    struct command_line unused = {0};
    struct kt_options known = {0};
    bool rocksdb = false;
    int result = kt_options_bind(&known, options, &unused, error)
                     ? -1
                     : db_bench_translate(arguments, &known, &rocksdb, error);
    kt_options_free(&known);
    /* First, so that the user's own --style overrides it. */
    struct kt_strings all = {0};
    if (rocksdb)
        kt_strings_add(&all, "--style=rocksdb");
    kt_strings_add_all(&all, arguments);
    kt_strings_free(arguments);
    *arguments = all;
    return result;
}

/* Flags without a test's name before them. */
static bool claims(size_t count, char *const *arguments)
{
    return count && arguments[0][0] == '-';
}

KT_COMMAND(db_bench) = {
    .name = "db-bench",
    .summary = "run db_bench's command line and print its result lines",
    .description =
        "The word db-bench may be left out, and flags may be spelled as db_bench spells them.\n"
        "The benchmarks are fillseq, fillbatch, fillrandom, fillsync, overwrite, deleteseq, "
        "deleterandom, readrandom, readhot, readmissing, readseq, seekrandom, updaterandom, "
        "readwhilewriting, readrandomwriterandom, flush, waitforcompaction, compact, stats and "
        "levelstats. The fills start with an empty store, and the others use what "
        "came before them. Without --use_existing_db, a store in --db is emptied first.\n"
        "These flags are accepted with these values, which describe what ktoll "
        "does: " DB_BENCH_FIXED_IN_BOTH " " DB_BENCH_FIXED_IN_ROCKSDB ".",
    .examples = "ktoll-kv --benchmarks=fillseq,readrandom --num=200000\n"
                "ktoll-kv --benchmarks=fillrandom --threads=2 --duration=1 --histogram=1",
    .options = options,
    .settings_size = sizeof(struct command_line),
    .claims = claims,
    .translate = translate,
    .run = run,
};
