/* Opening a table: its footer, filter and index. */
#include "log.h"
#include "table.h"

static bool take_key(struct kt_bytes *rest, struct kt_bytes *key)
{
    if (rest->size < 2)
        return false;
    *key = (struct kt_bytes){lsm_at(*rest, 2), lsm_load16(rest->data)};
    if (key->size > rest->size - 2 || key->size > KT_LSM_MAX_KEY_BYTES)
        return false;
    *rest = (struct kt_bytes){lsm_at(*key, key->size), rest->size - 2 - key->size};
    return true;
}

static bool parse_index(struct lsm_table *table, struct kt_bytes rest, size_t block_count,
                        uint64_t blocks_end)
{
    if (!block_count || block_count > rest.size / 6 || !take_key(&rest, &table->first_key))
        return false;
    lsm_key_index_allocate(&table->last_keys, block_count);
    table->offsets = kt_allocate(block_count + 1, sizeof *table->offsets);
    struct kt_bytes *keys = table->last_keys.keys;
    for (size_t i = 0; i < block_count; i++) {
        if (rest.size < 4)
            return false;
        uint64_t end = (uint64_t)table->offsets[i] + lsm_load32(rest.data);
        rest = (struct kt_bytes){lsm_at(rest, 4), rest.size - 4};
        if (end > blocks_end || !take_key(&rest, &keys[i]) ||
            (i && lsm_compare(keys[i - 1], keys[i]) >= 0))
            return false;
        table->offsets[i + 1] = (uint32_t)end;
    }
    lsm_key_index_finish(&table->last_keys);
    table->last_key = keys[block_count - 1];
    return !rest.size && table->offsets[block_count] == blocks_end &&
           lsm_compare(table->first_key, keys[0]) <= 0;
}

static int load_tail(struct lsm_table *table, struct kt_error *error)
{
    const char *name = table->file.name.text;
    uint8_t footer[LSM_FOOTER_BYTES];
    if (table->size_bytes < sizeof footer || table->size_bytes > UINT32_MAX)
        return lsm_damaged(error, "%s is damaged: no table has its size", name);
    uint64_t footer_offset = table->size_bytes - sizeof footer;
    if (lsm_file_read(&table->file, footer, sizeof footer, footer_offset, error))
        return -1;
    uint64_t blocks_end = lsm_load64(footer);
    if (blocks_end > footer_offset || lsm_load32(footer + LSM_FOOTER_FORMAT) != LSM_FORMAT)
        return lsm_damaged(error, "%s is damaged: its footer is wrong", name);

    size_t body_bytes = footer_offset - blocks_end, tail_bytes = body_bytes + sizeof footer;
    void *tail;
    if (posix_memalign(&tail, LSM_BLOOM_LINE_BYTES, tail_bytes))
        return kt_fail_code(error, ENOMEM, "allocate the index of %s", name);
    table->tail = tail;
    if (lsm_file_read(&table->file, tail, tail_bytes, blocks_end, error))
        return -1;
    table->bloom = (struct lsm_bloom){tail, lsm_load32(footer + LSM_FOOTER_LINES),
                                      lsm_load32(footer + LSM_FOOTER_PROBES)};
    size_t bloom_bytes = table->bloom.lines * LSM_BLOOM_LINE_BYTES;
    if (lsm_load32(footer + LSM_FOOTER_CRC) !=
            lsm_checksum_at(table->number, blocks_end, tail, body_bytes + LSM_FOOTER_CRC) ||
        bloom_bytes > body_bytes || table->bloom.probes > LSM_BLOOM_MAX_PROBES ||
        !parse_index(table, (struct kt_bytes){table->tail + bloom_bytes, body_bytes - bloom_bytes},
                     lsm_load32(footer + LSM_FOOTER_BLOCKS), blocks_end))
        return lsm_damaged(error, "%s is damaged in its index", name);
    return 0;
}

static int load(struct lsm_table *table, bool map, struct kt_error *error)
{
    const struct lsm_files *files = table->files;
    if (lsm_file_open(&table->file, files, lsm_file_name(table->number, LSM_TABLE).text, error))
        return -1;
    table->size_bytes = table->file.size_bytes;
    if (load_tail(table, error))
        return -1;
    if (map) {
        table->mapping = files->map(files->context, table->file.handle, table->size_bytes);
        if (!table->mapping)
            return kt_fail_errno(error, "map %s", table->file.name.text);
        lsm_file_close(&table->file);
    }
    return 0;
}

struct lsm_table *lsm_table_open(const struct kt_lsm_options *options, uint64_t number,
                                 struct kt_error *error)
{
    struct lsm_table *table = kt_allocate(1, sizeof *table);
    *table = (struct lsm_table){.number = number, .files = options->files, .references = 1};
    if (load(table, options->map_tables, error) == 0)
        return table;
    lsm_table_release(table);
    return NULL;
}

struct lsm_table *lsm_table_retain(struct lsm_table *table)
{
    atomic_fetch_add(&table->references, 1);
    return table;
}

void lsm_table_release(struct lsm_table *table)
{
    if (atomic_fetch_sub(&table->references, 1) > 1)
        return;
    if (table->mapping)
        table->files->unmap(table->files->context, table->mapping, table->size_bytes);
    lsm_file_close(&table->file);
    lsm_key_index_free(&table->last_keys);
    free(table->offsets);
    free(table->tail);
    free(table);
}
