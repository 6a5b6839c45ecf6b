/* Opening, preloading and closing the store under test. */
#include "bench.h"

#include <ktoll/file.h>

enum {
    PRELOAD_BATCH_KEYS = 256,
    PRELOAD_BATCH_BYTES = 256 << 10,
    ENTRY_OVERHEAD_BYTES = KV_USUAL_KEY_BYTES + 34, /* in a log, where it is largest */
    SPARE_DESCRIPTORS = 16,
};

struct kt_lsm_options kv_engine_options(const struct kv_settings *settings, bool rocksdb)
{
    struct kt_lsm_options options = rocksdb ? kt_lsm_rocksdb_options() : kt_lsm_leveldb_options();
    options.write_buffer_bytes = settings->write_buffer_bytes;
    options.table_bytes = settings->table_bytes;
    options.block_bytes = settings->block_bytes;
    options.cache_bytes = settings->cache_bytes;
    options.bloom_bits = settings->bloom_bits;
    options.compress = settings->compression != 0;
    return options;
}

int kv_store_open(struct kv_store *store, const char *directory,
                  const struct kt_lsm_options *options, struct kt_error *error)
{
    store->engine = kt_lsm_open(directory, options, error);
    if (!store->engine)
        return -1;
    store->session = kt_lsm_session_open(store->engine);
    return 0;
}

int kv_store_close(struct kv_store *store, struct kt_error *error)
{
    struct kt_lsm *engine = store->engine;
    store->engine = NULL;
    return kt_lsm_close(engine, error);
}

static int preload(struct kv_store *store, struct kt_error *error)
{
    struct kv_data *data = &store->data;
    uint8_t keys[PRELOAD_BATCH_KEYS][KV_USUAL_KEY_BYTES];
    struct kt_lsm_change changes[PRELOAD_BATCH_KEYS];
    size_t count = 0;
    kv_data_next_version(data);
    for (uint64_t number = 0; number < data->key_count && !kt_stopping(); number++) {
        changes[count] = (struct kt_lsm_change){.key = kv_key(data, number, keys[count]),
                                                .value = kv_value(data, number, data->version)};
        atomic_store_explicit(&data->versions[number], data->version, memory_order_relaxed);
        if (++count < PRELOAD_BATCH_KEYS && count * data->value_bytes < PRELOAD_BATCH_BYTES &&
            number + 1 < data->key_count)
            continue;
        if (kt_lsm_write(store->session, changes, count, false, error))
            return -1;
        count = 0;
    }
    return kt_lsm_flush(store->session, error);
}

static uint64_t least(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

/* A compaction holds its input and its output at once, beside two logs. */
static int check_room(const struct kt_run *run, const struct kv_plan *plan,
                      const struct kt_lsm_options *options)
{
    const struct kv_settings *settings = &((const struct kv_state *)run->state)->settings;
    uint64_t entries = plan->preload ? settings->key_count : 0;
    entries += plan->beside_writer ? settings->key_count : run->fixed_ops;
    uint64_t entry_bytes = settings->value_bytes + ENTRY_OVERHEAD_BYTES;
    uint64_t data_bytes = least(entries, 2 * settings->key_count) * entry_bytes;
    uint64_t log_bytes =
        least(least(entries, UINT32_MAX) * entry_bytes, options->write_buffer_bytes);
    uint64_t smallest_table = least(options->table_bytes, options->write_buffer_bytes);
    uint64_t open_tables = options->map_tables ? 0 : 2 * data_bytes / smallest_table;
    if (kt_need_space(run->directory, data_bytes + 2 * log_bytes, log_bytes, run->error))
        return -1;
    return kt_need_descriptors(SPARE_DESCRIPTORS + open_tables, run->error);
}

int kv_store_make_own(struct kt_run *run, const struct kv_plan *plan)
{
    struct kv_state *state = run->state;
    struct kv_store *store = &state->own_store;
    struct kt_lsm_options options = kv_engine_options(&state->settings, plan->rocksdb);
    options.disposable = true;
    /* Readers alone meet tables on level 0 too, as in a store that has been in use. */
    options.deep_flushes &= plan->writes || plan->beside_writer;
    store->data = (struct kv_data){.key_count = state->settings.key_count,
                                   .key_bytes = KV_USUAL_KEY_BYTES,
                                   .value_bytes = state->settings.value_bytes,
                                   .binary_keys = plan->rocksdb};
    if (check_room(run, plan, &options) ||
        kv_data_create(&store->data, state->settings.compression_ratio, run->error) ||
        kv_store_open(store, run->directory, &options, run->error))
        return -1;
    return plan->preload ? preload(store, run->error) : 0;
}
