/* Reading a table's blocks: look-ups and cursors. */
#include "table.h"

/* Enough for the keys of a usual block. */
enum { HEAD_PREFETCH_BYTES = 448, MAX_PREFETCH_BYTES = 4096 };

void lsm_reader_free(struct lsm_reader *reader)
{
    free(reader->stored.data);
    free(reader->values.data);
}

enum lsm_answer lsm_reader_keep(struct lsm_reader *reader, struct kt_bytes *value,
                                struct kt_error *error)
{
    reader->values.size = 0;
    if (lsm_append(&reader->values, *value, error))
        return LSM_ERROR;
    *value = lsm_contents(&reader->values);
    return LSM_FOUND;
}

static int damaged_block(const struct lsm_table *table, size_t index, struct kt_error *error)
{
    return lsm_damaged(error, "%s is damaged in the block at byte %u", table->file.name.text,
                       table->offsets[index]);
}

static inline void prefetch(struct kt_bytes bytes, size_t limit_bytes)
{
    for (size_t offset = 0; offset < lsm_min(bytes.size, limit_bytes); offset += 64)
        __builtin_prefetch(lsm_at(bytes, offset));
}

/* Verifies the keys, not the values. */
static int read_block(const struct lsm_table *table, size_t index, size_t prefetch_bytes,
                      struct lsm_reader *reader, struct lsm_block *block, struct kt_error *error)
{
    uint32_t offset = table->offsets[index];
    struct kt_bytes bytes = {NULL, table->offsets[index + 1] - offset};
    if (table->mapping) {
        bytes.data = table->mapping + offset;
        prefetch(bytes, prefetch_bytes);
    } else {
        if (lsm_reserve(&reader->stored, bytes.size, error) ||
            lsm_file_read(&table->file, reader->stored.data, bytes.size, offset, error))
            return -1;
        bytes.data = reader->stored.data;
    }
    if (!lsm_block_parse(block, bytes) || !lsm_block_keys_intact(block, table->number, offset))
        return damaged_block(table, index, error);
    return 0;
}

/* Verifies all the values, and returns at least the wanted start of them, or NULL. */
static const uint8_t *read_values(const struct lsm_table *table, size_t index,
                                  const struct lsm_block *block, size_t wanted_bytes,
                                  struct lsm_reader *reader, struct kt_error *error)
{
    if (lsm_block_values_intact(block)) {
        if (block->stored_values.size == block->values_bytes)
            return block->stored_values.data;
        if (lsm_reserve(&reader->values, block->values_bytes, error))
            return NULL;
        if (lsm_block_inflate(block, reader->values.data, wanted_bytes))
            return reader->values.data;
    }
    damaged_block(table, index, error);
    return NULL;
}

static enum lsm_answer find_entry(const struct lsm_block *block, struct kt_bytes key,
                                  struct lsm_block_entry *entry)
{
    size_t position;
    bool equal;
    if (!lsm_block_find(block, key, &position, &equal))
        return LSM_ERROR;
    if (!equal)
        return LSM_ABSENT;
    if (!lsm_block_entry(block, position, entry))
        return LSM_ERROR;
    return entry->remove ? LSM_REMOVED : LSM_FOUND;
}

static struct kt_bytes value_in(const uint8_t *values, const struct lsm_block_entry *entry)
{
    return (struct kt_bytes){values + entry->value_start, entry->value_end - entry->value_start};
}

static uint64_t cache_tag(const struct lsm_table *table, size_t index)
{
    return table->number << 32 | index;
}

static enum lsm_answer get_cached(const struct lsm_table *table, size_t index,
                                  struct kt_bytes cached, struct lsm_reader *reader,
                                  struct kt_bytes key, struct kt_bytes *value,
                                  struct kt_error *error)
{
    struct lsm_block block;
    struct lsm_block_entry entry;
    prefetch(cached, HEAD_PREFETCH_BYTES);
    enum lsm_answer answer =
        lsm_block_parse(&block, cached) ? find_entry(&block, key, &entry) : LSM_ERROR;
    if (answer == LSM_ERROR)
        return damaged_block(table, index, error);
    if (answer != LSM_FOUND)
        return answer;
    *value = value_in(block.stored_values.data, &entry);
    return lsm_reader_keep(reader, value, error);
}

static enum lsm_answer get_stored(const struct lsm_table *table, size_t index,
                                  const struct lsm_cache *cache, struct lsm_reader *reader,
                                  struct kt_bytes key, struct kt_bytes *value,
                                  struct kt_error *error)
{
    struct lsm_block block;
    struct lsm_block_entry entry;
    /* Past a filter the key is almost surely there, so its value is worth fetching at once. */
    if (read_block(table, index, table->bloom.lines ? MAX_PREFETCH_BYTES : HEAD_PREFETCH_BYTES,
                   reader, &block, error))
        return LSM_ERROR;
    enum lsm_answer answer = find_entry(&block, key, &entry);
    if (answer == LSM_ERROR)
        return damaged_block(table, index, error);

    /* A mapped block's keys are searched about as fast as a cached one's. */
    bool admit = (answer == LSM_FOUND || !table->mapping) &&
                 lsm_cache_wants(cache, block.head.size + block.values_bytes, &reader->random);
    if (answer != LSM_FOUND && !admit)
        return answer;
    if (table->mapping && !table->bloom.lines)
        prefetch(block.stored_values, MAX_PREFETCH_BYTES);
    const uint8_t *values = read_values(
        table, index, &block, admit ? block.values_bytes : entry.value_end, reader, error);
    if (!values)
        return LSM_ERROR;
    if (admit)
        lsm_cache_insert(cache, cache_tag(table, index), block.head,
                         (struct kt_bytes){values, block.values_bytes}, &reader->random);
    if (answer != LSM_FOUND)
        return answer;
    *value = value_in(values, &entry);
    bool in_mapping = table->mapping && values == block.stored_values.data;
    return in_mapping ? lsm_reader_keep(reader, value, error) : LSM_FOUND;
}

enum lsm_answer lsm_table_get(const struct lsm_table *table, const struct lsm_cache *cache,
                              struct lsm_reader *reader, struct kt_bytes key, uint64_t hash,
                              struct kt_bytes *value, struct kt_error *error)
{
    if (lsm_compare(key, table->first_key) < 0 || !lsm_bloom_admits(&table->bloom, hash))
        return LSM_ABSENT;
    size_t index = lsm_key_index_find(&table->last_keys, key);
    if (index == table->last_keys.count)
        return LSM_ABSENT;
    __builtin_prefetch(&table->offsets[index]);
    struct kt_bytes cached;
    struct lsm_cache_set *set = lsm_cache_pin(cache, cache_tag(table, index), &cached);
    if (!set)
        return get_stored(table, index, cache, reader, key, value, error);
    enum lsm_answer answer = get_cached(table, index, cached, reader, key, value, error);
    lsm_cache_unpin(set);
    return answer;
}

static int enter_block(struct lsm_table_cursor *cursor, struct kt_error *error)
{
    const struct lsm_table *table = cursor->tables[cursor->table_index];
    struct lsm_block *block = &cursor->block;
    if (read_block(table, cursor->block_index, MAX_PREFETCH_BYTES, &cursor->reader, block, error))
        return -1;
    cursor->values =
        read_values(table, cursor->block_index, block, block->values_bytes, &cursor->reader, error);
    if (!cursor->values)
        return -1;
    lsm_copy(cursor->key, block->prefix);
    cursor->position = 0;
    return 0;
}

/* Yields the entry at the cursor's position, or the first of the next block if it is past the last.
 */
static inline int yield(struct lsm_table_cursor *cursor, struct kt_lsm_change *change,
                        struct kt_error *error)
{
    const struct lsm_block *block = &cursor->block;
    if (cursor->position == block->count) {
        if (++cursor->block_index == cursor->tables[cursor->table_index]->last_keys.count) {
            cursor->block_index = 0;
            if (++cursor->table_index == cursor->table_count)
                return 0;
        }
        if (enter_block(cursor, error))
            return -1;
    }
    struct lsm_block_entry entry;
    if (!lsm_block_entry(block, cursor->position, &entry))
        return damaged_block(cursor->tables[cursor->table_index], cursor->block_index, error);
    lsm_copy(cursor->key + block->prefix.size, entry.suffix);
    *change = (struct kt_lsm_change){{cursor->key, block->prefix.size + entry.suffix.size},
                                     value_in(cursor->values, &entry),
                                     entry.remove};
    return 1;
}

int lsm_table_seek(struct lsm_table_cursor *cursor, struct kt_bytes key,
                   struct kt_lsm_change *change, struct kt_error *error)
{
    cursor->table_index = lsm_tables_find(cursor->tables, cursor->table_count, key);
    if (cursor->table_index == cursor->table_count)
        return 0;
    const struct lsm_table *table = cursor->tables[cursor->table_index];
    cursor->block_index = lsm_key_index_find(&table->last_keys, key);
    if (enter_block(cursor, error))
        return -1;
    bool equal;
    if (!lsm_block_find(&cursor->block, key, &cursor->position, &equal))
        return damaged_block(table, cursor->block_index, error);
    return yield(cursor, change, error);
}

int lsm_table_next(struct lsm_table_cursor *cursor, struct kt_lsm_change *change,
                   struct kt_error *error)
{
    cursor->position++;
    return yield(cursor, change, error);
}

size_t lsm_tables_find(struct lsm_table *const *tables, size_t count, struct kt_bytes key)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (lsm_compare(tables[middle]->last_key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
