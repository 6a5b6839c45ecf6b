/* Opening and closing a store, its options and its statistics. */
#include "store.h"

#include <inttypes.h>
#include <ktoll/clock.h>

struct kt_lsm_options kt_lsm_leveldb_options(void)
{
    return (struct kt_lsm_options){
        .write_buffer_bytes = 4 << 20,
        .table_bytes = 2 << 20,
        .level1_bytes = 10 << 20,
        .block_bytes = 4 << 10,
        .cache_bytes = 8 << 20,
        .bloom_bits = 10,
        .compress = true,
        .map_tables = true,
        .deep_flushes = true,
    };
}

struct kt_lsm_options kt_lsm_rocksdb_options(void)
{
    return (struct kt_lsm_options){
        .write_buffer_bytes = 64 << 20,
        .table_bytes = 64 << 20,
        .level1_bytes = 256 << 20,
        .block_bytes = 4 << 10,
        .cache_bytes = 8 << 20,
        .bloom_bits = 10,
        .spin_ns = 3 * KT_MICROSECOND,
        .yield_ns = 100 * KT_MICROSECOND,
        .concurrent_inserts = true,
    };
}

static int check_options(const struct kt_lsm_options *options, struct kt_error *error)
{
    const struct {
        const char *name;
        uint64_t value, least, most;
    } bounds[] = {
        {"write buffer size", options->write_buffer_bytes, 1 << 10, 1 << 30},
        {"table size", options->table_bytes, 1 << 10, 1 << 30},
        {"size of level 1", options->level1_bytes, 1 << 10, UINT64_C(1) << 40},
        {"block size", options->block_bytes, 128, 32 << 10},
        {"cache size", options->cache_bytes, 0, UINT64_C(1) << 40},
        {"Bloom filter's bits per key", options->bloom_bits, 0, 64},
    };
    for (size_t i = 0; i < KT_LENGTH(bounds); i++)
        if (bounds[i].value < bounds[i].least || bounds[i].value > bounds[i].most)
            return kt_usage(error, "the %s must be from %" PRIu64 " to %" PRIu64 ", not %" PRIu64,
                            bounds[i].name, bounds[i].least, bounds[i].most, bounds[i].value);
    return 0;
}

static void free_store(struct kt_lsm *store)
{
    for (struct kt_lsm_session *session = store->sessions, *next; session; session = next) {
        next = session->next;
        kt_lsm_session_close(session);
    }
    lsm_view_release(store->view);
    lsm_memtable_release(store->memtable);
    lsm_cache_free(&store->cache);
    lsm_file_close(&store->log.file);
    lsm_file_close(&store->manifest.log.file);
    lsm_file_close(&store->marker);
    if (store->directory.context)
        lsm_directory_close(&store->directory);
    for (unsigned level = 0; level < KT_LSM_LEVELS; level++)
        free(store->compacted_to[level].data);
    pthread_cond_destroy(&store->changed);
    pthread_mutex_destroy(&store->lock);
    pthread_mutex_destroy(&store->commit_lock);
    free(store->group);
    free(store);
}

static int start(struct kt_lsm *store, const char *directory, struct kt_error *error)
{
    struct kt_lsm_options *options = &store->options;
    pthread_mutex_init(&store->commit_lock, NULL);
    pthread_mutex_init(&store->lock, NULL);
    pthread_cond_init(&store->changed, NULL);
    store->group = malloc(LSM_GROUP_BYTES);
    if (!store->group)
        return kt_fail_code(error, ENOMEM, "allocate the log's buffer");
    if (lsm_cache_create(&store->cache, options->cache_bytes, options->block_bytes, error))
        return -1;
    if (!options->files) {
        if (lsm_directory_open(&store->directory, directory, !options->must_exist, error))
            return -1;
        options->files = &store->directory;
    }
    return lsm_recover(store, error) ? -1 : lsm_start_background(store, error);
}

struct kt_lsm *kt_lsm_open(const char *directory, const struct kt_lsm_options *options,
                           struct kt_error *error)
{
    if (check_options(options, error))
        return NULL;
    struct kt_lsm *store = aligned_alloc(KT_CACHE_LINE, sizeof *store);
    if (!store) {
        kt_error_set(error, KT_FAILED, ENOMEM, "allocate a store");
        return NULL;
    }
    *store = (struct kt_lsm){.options = *options};
    if (start(store, directory, error) == 0)
        return store;
    kt_error_prefix(error, "%s", directory);
    lsm_stop_background(store);
    free_store(store);
    return NULL;
}

/* After this, damage anywhere in the logs is an error, since none can be a torn write. */
static int seal_logs(struct kt_lsm *store, struct kt_error *error)
{
    if (store->log.durable < store->sequence && lsm_sync_logs(store, error))
        return -1;
    return lsm_log_seal(&store->log, store->sequence, error);
}

int kt_lsm_close(struct kt_lsm *store, struct kt_error *error)
{
    if (!store)
        return 0;
    bool kept = !store->options.disposable;
    /* Its failure is the store's, which the next step reports. */
    if (kept && store->options.skip_log)
        (void)kt_lsm_flush(kt_lsm_session_open(store), error);
    lsm_stop_background(store);
    int result = lsm_check_failure(store, error);
    if (result == 0 && kept)
        result = seal_logs(store, error);
    free_store(store);
    return result;
}

struct kt_lsm_statistics kt_lsm_statistics(struct kt_lsm *store)
{
    pthread_mutex_lock(&store->lock);
    struct kt_lsm_statistics statistics = store->statistics;
    const struct lsm_view *view = store->view;
    statistics.owed_bytes = lsm_owed_bytes(&store->options, view->levels) +
                            (view->frozen ? view->frozen->charged_bytes : 0);
    for (unsigned level = 0; level < KT_LSM_LEVELS; level++) {
        statistics.level_tables[level] = view->levels->level[level].run.count;
        statistics.level_bytes[level] = view->levels->level[level].size_bytes;
    }
    pthread_mutex_unlock(&store->lock);
    statistics.user_bytes = atomic_load(&store->user_bytes);
    statistics.log_bytes = atomic_load(&store->log_bytes);
    statistics.log_writes = atomic_load(&store->log_writes);
    statistics.log_syncs = atomic_load(&store->log_syncs);
    statistics.table_bytes_written = atomic_load(&store->table_bytes_written);
    return statistics;
}
