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
    {"writes", SETTING(REAL, writes), .preset = "-1", .min = -1, .max = 1e12, .value_name = "N",
     .help = "for each thread; -1 for --num, or a thousandth of it in fillsync"},
    {"threads", SETTING(COUNT, threads), .preset = "1", .min = 1, .max = 4096,
     .help = "each does the whole count"},
    {"duration", SETTING(DURATION, duration_ns), .max = 86400e9,
     .help = "run the random benchmarks for this long, not for a count"},
    {"sync", SETTING(FLAG, sync), .help = "sync every write"},
    {"settle", SETTING(FLAG, store.settle), .preset = "true",
     .help = "time writes until no compaction is owed, which db_bench does not"},
    {"seed", SETTING(COUNT, seed), .preset = "1000", .help = "of the choice of keys"},
    {"style", KT_CHOICE(struct db_bench_settings, style, "leveldb|rocksdb"),
     .help =
         "whose engine and result lines; rocksdb if a flag that only its db_bench has is given"},
    {0},
};

static const struct kt_option options[] = {
    KT_INCLUDE(run_options, struct command_line, settings),
    KT_INCLUDE(kv_data_options, struct command_line, settings.store),
    {"cache-size", KT_TEXT(struct command_line, cache_size), .value_name = "SIZE", .preset = "-1",
     .help = "of the block cache; -1 for 8M"},
    {"bloom-bits", KT_TEXT(struct command_line, bloom_bits), .value_name = "N", .preset = "-1",
     .help = "of Bloom filter for each key; 0 or -1 for none"},
    {0},
};

static int set_lookup_aids(struct command_line *line, struct kt_error *error)
{
    struct kt_options aids = {0};
    int result = kt_options_bind(&aids, kv_lookup_options, &line->settings.store, error);
    line->settings.store.bloom_bits = 0;
    if (result == 0 && strcmp(line->cache_size, "-1") != 0)
        result = kt_options_set(&aids, "cache-size", line->cache_size, error);
    if (result == 0 && strcmp(line->bloom_bits, "-1") != 0)
        result = kt_options_set(&aids, "bloom-bits", line->bloom_bits, error);
    kt_options_free(&aids);
    return result;
}

static void choose_style(const struct kt_invocation *call, struct db_bench_settings *settings)
{
    if (!kt_given(call, "style") && (kt_given(call, "duration") || kt_given(call, "writes") ||
                                     kt_given(call, "compression-type") || kt_given(call, "sync")))
        settings->style = DB_BENCH_ROCKSDB;
    if (settings->style != DB_BENCH_ROCKSDB)
        return;
    struct kt_lsm_options usual = kt_lsm_rocksdb_options();
    if (!kt_given(call, "write-buffer-size"))
        settings->store.write_buffer_bytes = usual.write_buffer_bytes;
    if (!kt_given(call, "max-file-size"))
        settings->store.table_bytes = usual.table_bytes;
    if (!kt_given(call, "compression-type"))
        settings->store.compression = usual.compress;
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
        check_count("writes", settings->writes, error))
        return -1;
    if (settings->duration_ns && settings->duration_ns < KT_MILLISECOND)
        return kt_usage(error, "--duration must be 0, or at least 1ms");
    if (settings->directory && !settings->directory[0])
        return kt_usage(error, "--db needs a directory");
    if (settings->use_existing && !settings->directory)
        return kt_usage(error, "--use_existing_db needs --db: without it, no store is kept");
    if (!names->count)
        return kt_usage(error, "--benchmarks names nothing to run");
    for (size_t i = 0; i < names->count; i++)
        if (!db_bench_find(names->items[i], error))
            return -1;
    return 0;
}

static int run(struct kt_invocation *call)
{
    struct command_line *line = call->settings;
    struct kt_strings names = {0};
    kt_strings_split(&names, line->settings.benchmarks, ", \t\r\n");
    choose_style(call, &line->settings);
    int result = set_lookup_aids(line, call->error) || check(&line->settings, &names, call->error)
                     ? -1
                     : db_bench_run(&line->settings, &names, call->error);
    kt_strings_free(&names);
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
        "The benchmarks are fillseq, fillrandom, fillsync, overwrite, deleteseq, deleterandom, "
        "readrandom, readhot, readmissing, readseq, readwhilewriting, flush, waitforcompaction, "
        "compact and stats. The three fills start with an empty store, and the others use what "
        "came before them. Without --use_existing_db, a store in --db is emptied first.",
    .examples = "ktoll-kv --benchmarks=fillseq,readrandom --num=200000\n"
                "ktoll-kv --benchmarks=fillrandom --threads=2 --duration=1 --histogram=1",
    .options = options,
    .settings_size = sizeof(struct command_line),
    .claims = claims,
    .run = run,
};
