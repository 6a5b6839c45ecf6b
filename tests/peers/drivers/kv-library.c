/* db_bench's loops over the real LevelDB and RocksDB, with fills timed until no compaction is owed.
 * Debian has no db_bench for LevelDB, and RocksDB's sleeps five seconds before it waits.
 * Values are not checked here, which favours the peer.
 *
 * Links with: -lleveldb -lrocksdb
 *
 * Prints "NAME OPERATIONS SECONDS" for each benchmark: fillseq, fillrandom, fillsync, overwrite,
 * readrandom, or load, which writes every key once. */
#include <dirent.h>
#include <endian.h>
#include <inttypes.h>
#include <ktoll/clock.h>
#include <ktoll/options.h>
#include <ktoll/random.h>
#include <leveldb/c.h>
#include <pthread.h>
#include <rocksdb/c.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_BYTES = 16, VALUE_BYTES = 100, POOL_VALUES = 10486, MAX_THREADS = 64 };
enum { CACHE_BYTES = 8 << 20, BLOOM_BITS = 10 };

static struct settings {
    bool rocksdb, rocksdb_shape;
    char *benchmarks;
    uint64_t key_count, threads, writes, reads;
} settings;

static const struct kt_option options[] = {
    {"rocksdb", KT_FLAG(struct settings, rocksdb)},
    {"rocksdb-shape", KT_FLAG(struct settings, rocksdb_shape)},
    {"benchmarks", KT_TEXT(struct settings, benchmarks), .preset = "fillseq"},
    {"num", KT_COUNT(struct settings, key_count), .preset = "1M", .min = 1},
    {"threads", KT_COUNT(struct settings, threads), .preset = "1", .min = 1, .max = MAX_THREADS},
    {"writes", KT_COUNT(struct settings, writes), .preset = "1M", .min = 1},
    {"reads", KT_COUNT(struct settings, reads), .preset = "1M", .min = 1},
    {0},
};

static char pool[POOL_VALUES][VALUE_BYTES], directory[32];
static leveldb_t *level;
static leveldb_writeoptions_t *level_write;
static leveldb_readoptions_t *level_read;
static rocksdb_t *rocks;
static rocksdb_writeoptions_t *rocks_write;
static rocksdb_readoptions_t *rocks_read;

static void check(const char *problem)
{
    if (!problem)
        return;
    fprintf(stderr, "kv-library: %s\n", problem);
    _Exit(1);
}

static size_t write_buffer_bytes(void)
{
    return settings.rocksdb_shape ? 64 << 20 : 4 << 20;
}

static size_t table_bytes(void)
{
    return settings.rocksdb_shape ? 64 << 20 : 2 << 20;
}

static void open_leveldb(bool sync)
{
    char *problem = NULL;
    leveldb_options_t *chosen = leveldb_options_create();
    leveldb_options_set_create_if_missing(chosen, 1);
    leveldb_options_set_write_buffer_size(chosen, write_buffer_bytes());
    leveldb_options_set_max_file_size(chosen, table_bytes());
    leveldb_options_set_cache(chosen, leveldb_cache_create_lru(CACHE_BYTES));
    leveldb_options_set_filter_policy(chosen, leveldb_filterpolicy_create_bloom(BLOOM_BITS));
    leveldb_options_set_compression(chosen, settings.rocksdb_shape ? leveldb_no_compression
                                                                   : leveldb_snappy_compression);
    leveldb_options_set_paranoid_checks(chosen, 1); /* so that compaction verifies checksums */
    level = leveldb_open(chosen, directory, &problem);
    check(problem);
    level_write = leveldb_writeoptions_create();
    leveldb_writeoptions_set_sync(level_write, sync);
    level_read = leveldb_readoptions_create();
    leveldb_readoptions_set_verify_checksums(level_read, 1);
}

static void open_rocksdb(bool sync)
{
    char *problem = NULL;
    rocksdb_options_t *chosen = rocksdb_options_create();
    rocksdb_block_based_table_options_t *tables = rocksdb_block_based_options_create();
    rocksdb_block_based_options_set_block_cache(tables, rocksdb_cache_create_lru(CACHE_BYTES));
    rocksdb_block_based_options_set_filter_policy(
        tables, rocksdb_filterpolicy_create_bloom_full(BLOOM_BITS));
    rocksdb_options_set_block_based_table_factory(chosen, tables);
    rocksdb_options_set_create_if_missing(chosen, 1);
    rocksdb_options_set_write_buffer_size(chosen, write_buffer_bytes());
    rocksdb_options_set_target_file_size_base(chosen, table_bytes());
    rocksdb_options_set_max_bytes_for_level_base(chosen,
                                                 settings.rocksdb_shape ? 256 << 20 : 10 << 20);
    rocksdb_options_set_compression(chosen, settings.rocksdb_shape ? rocksdb_no_compression
                                                                   : rocksdb_lz4_compression);
    rocksdb_options_set_enable_pipelined_write(chosen, 1); /* as db_bench does */
    rocks = rocksdb_open(chosen, directory, &problem);
    check(problem);
    rocks_write = rocksdb_writeoptions_create();
    rocksdb_writeoptions_set_sync(rocks_write, sync);
    rocks_read = rocksdb_readoptions_create();
}

static void close_store(void)
{
    if (level)
        leveldb_close(level);
    if (rocks)
        rocksdb_close(rocks);
}

static void open_fresh_store(size_t number, bool sync)
{
    close_store();
    snprintf(directory, sizeof directory, "store-%zu", number);
    if (settings.rocksdb)
        open_rocksdb(sync);
    else
        open_leveldb(sync);
}

static bool rocksdb_owes(void)
{
    static const char *const properties[] = {
        "rocksdb.num-immutable-mem-table", "rocksdb.num-running-flushes",
        "rocksdb.compaction-pending", "rocksdb.num-running-compactions"};
    for (size_t i = 0; i < KT_LENGTH(properties); i++) {
        uint64_t value;
        if (rocksdb_property_int(rocks, properties[i], &value))
            check("RocksDB lacks a property");
        if (value)
            return true;
    }
    return false;
}

/* A second log exists until its memtable has been flushed. */
static bool leveldb_is_flushing(void)
{
    unsigned logs = 0;
    DIR *listing = opendir(directory);
    check(listing ? NULL : "cannot list the store");
    for (const struct dirent *entry; (entry = readdir(listing));)
        logs += strstr(entry->d_name, ".log") != NULL;
    closedir(listing);
    return logs > 1;
}

/* LevelDB does not say what it owes, so this applies its rule to its list of tables, whose lines
 * are "--- level 1 ---" and " NUMBER:SIZE[KEYS]". */
static bool leveldb_owes(void)
{
    if (leveldb_is_flushing())
        return true;
    char *list = leveldb_property_value(level, "leveldb.sstables"), *rest = list;
    uint64_t limit = 0, used = 0;
    bool owes = false;
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (line[0] == '-') {
            limit = !limit ? 4 : limit == 4 ? 10 << 20 : limit * 10;
            used = 0;
        } else if (strchr(line, ':')) {
            used += limit == 4 ? 1 : strtoull(strchr(line, ':') + 1, NULL, 10);
            owes |= used >= limit;
        }
    }
    leveldb_free(list);
    return owes;
}

struct worker {
    _Alignas(KT_CACHE_LINE) pthread_t thread;
    struct kt_random random;
    uint64_t count, found;
    bool reads, ascending;
};

static void make_key(uint64_t number, char *key)
{
    memset(key, '0', KEY_BYTES);
    if (settings.rocksdb_shape)
        memcpy(key, &(uint64_t){htobe64(number)}, sizeof number);
    else
        for (char *digit = key + KEY_BYTES; number; number /= 10)
            *--digit = (char)('0' + number % 10);
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    char key[KEY_BYTES], *problem = NULL;
    size_t size;
    for (uint64_t done = 0; done < worker->count; done++) {
        const char *value = pool[done % POOL_VALUES];
        make_key(worker->ascending ? done : kt_random_below(&worker->random, settings.key_count),
                 key);
        if (worker->reads) {
            char *found = rocks ? rocksdb_get(rocks, rocks_read, key, KEY_BYTES, &size, &problem)
                                : leveldb_get(level, level_read, key, KEY_BYTES, &size, &problem);
            worker->found += found != NULL;
            free(found);
        } else if (rocks) {
            rocksdb_put(rocks, rocks_write, key, KEY_BYTES, value, VALUE_BYTES, &problem);
        } else {
            leveldb_put(level, level_write, key, KEY_BYTES, value, VALUE_BYTES, &problem);
        }
        check(problem);
    }
    return NULL;
}

static void run_benchmark(const char *name, size_t number)
{
    static struct worker workers[MAX_THREADS];
    bool reads = strcmp(name, "readrandom") == 0;
    bool loads = strcmp(name, "load") == 0;
    size_t threads = loads ? 1 : settings.threads;
    if (loads || kt_starts_with(name, "fill"))
        open_fresh_store(number, strcmp(name, "fillsync") == 0);
    check(level || rocks ? NULL : "the first benchmark must be a fill");
    uint64_t count = loads ? settings.key_count : reads ? settings.reads : settings.writes;
    uint64_t start_ns = kt_now_ns();
    for (size_t i = 0; i < threads; i++) {
        workers[i] = (struct worker){.random = kt_random_seeded(number, i),
                                     .count = count,
                                     .reads = reads,
                                     .ascending = loads || strcmp(name, "fillseq") == 0};
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]))
            check("cannot start a thread");
    }
    for (size_t i = 0; i < threads; i++) {
        pthread_join(workers[i].thread, NULL);
        check(!reads || workers[i].found ? NULL : "no key was found");
    }
    while (!reads && (rocks ? rocksdb_owes() : leveldb_owes()))
        kt_sleep_ns(2 * KT_MILLISECOND);
    printf("%s %" PRIu64 " %.6f\n", name, count * threads, (double)(kt_now_ns() - start_ns) / 1e9);
}

int main(int argc, char **argv)
{
    struct kt_options bound = {0};
    struct kt_error error;
    if (kt_options_bind(&bound, options, &settings, &error) ||
        kt_options_parse(&bound, (size_t)argc - 1, argv + 1, NULL, &error))
        check(error.message);
    struct kt_random random = {0};
    for (size_t i = 0; i < POOL_VALUES; i++)
        for (size_t j = 0; j < VALUE_BYTES / 2; j++)
            pool[i][j] = pool[i][j + VALUE_BYTES / 2] = (char)(' ' + kt_random_below(&random, 95));
    struct kt_strings names = {0};
    kt_strings_split(&names, settings.benchmarks, ",");
    for (size_t i = 0; i < names.count; i++)
        run_benchmark(names.items[i], i);
    close_store();
    return 0;
}
