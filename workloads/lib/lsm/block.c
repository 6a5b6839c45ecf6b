#include "block.h"

#include "log.h"

#include "workloads/lib/checksum.h"
#include <lz4.h>

enum { VALUES_CRC = 4, VALUES_SIZE = 8, COUNT = 12, PREFIX_SIZE = 14 };

bool lsm_block_parse_head(struct lsm_block *block, struct kt_bytes bytes)
{
    if (bytes.size < LSM_BLOCK_HEADER_BYTES)
        return false;
    block->count = lsm_load16(lsm_at(bytes, COUNT));
    block->values_bytes = lsm_load32(lsm_at(bytes, VALUES_SIZE));
    size_t slots_end = LSM_BLOCK_HEADER_BYTES + block->count * LSM_BLOCK_SLOT_BYTES;
    if (!block->count || slots_end > bytes.size)
        return false;
    size_t prefix_bytes = lsm_load16(lsm_at(bytes, PREFIX_SIZE));
    size_t suffix_bytes = lsm_load16(lsm_at(bytes, slots_end - LSM_BLOCK_SLOT_BYTES));
    size_t head_bytes = slots_end + prefix_bytes + suffix_bytes;
    if (head_bytes > bytes.size || prefix_bytes > KT_LSM_MAX_KEY_BYTES)
        return false;
    block->head = (struct kt_bytes){bytes.data, head_bytes};
    block->prefix = (struct kt_bytes){lsm_at(bytes, slots_end), prefix_bytes};
    block->suffixes = (struct kt_bytes){lsm_at(block->prefix, prefix_bytes), suffix_bytes};
    return true;
}

bool lsm_block_parse(struct lsm_block *block, struct kt_bytes bytes)
{
    if (!lsm_block_parse_head(block, bytes))
        return false;
    block->stored_values =
        (struct kt_bytes){lsm_at(bytes, block->head.size), bytes.size - block->head.size};
    return block->stored_values.size <= block->values_bytes &&
           block->values_bytes <= KT_LSM_MAX_VALUE_BYTES;
}

static uint32_t keys_checksum(struct kt_bytes head, uint64_t table_number, uint64_t offset)
{
    return lsm_checksum_at(table_number, offset, lsm_at(head, VALUES_CRC), head.size - VALUES_CRC);
}

bool lsm_block_keys_intact(const struct lsm_block *block, uint64_t table_number, uint64_t offset)
{
    return lsm_load32(block->head.data) == keys_checksum(block->head, table_number, offset);
}

bool lsm_block_values_intact(const struct lsm_block *block)
{
    return lsm_load32(lsm_at(block->head, VALUES_CRC)) ==
           kt_crc32c(0, block->stored_values.data, block->stored_values.size);
}

bool lsm_block_inflate(const struct lsm_block *block, uint8_t *to, size_t wanted_bytes)
{
    const char *packed = block->stored_values.data;
    int packed_bytes = (int)block->stored_values.size, all = (int)block->values_bytes;
    int wanted = (int)wanted_bytes;
    if (wanted == all)
        return LZ4_decompress_safe(packed, (char *)to, packed_bytes, all) == all;
    return LZ4_decompress_safe_partial(packed, (char *)to, packed_bytes, wanted, all) >= wanted;
}

bool lsm_block_find(const struct lsm_block *block, struct kt_bytes key, size_t *position,
                    bool *equal)
{
    *equal = false;
    if (lsm_shared_prefix(key, block->prefix) < block->prefix.size) {
        *position = lsm_compare(key, block->prefix) < 0 ? 0 : block->count;
        return true;
    }
    struct kt_bytes rest = key;
    if (block->prefix.size)
        rest = (struct kt_bytes){lsm_at(key, block->prefix.size), key.size - block->prefix.size};
    uint64_t word = lsm_key_word(key, block->prefix.size);

    size_t low = 0;
    for (size_t span = block->count; span;) {
        size_t half = span / 2;
        struct lsm_block_entry entry;
        if (!lsm_block_entry(block, low + half, &entry))
            return false;
        /* Reading the suffix as the end of a longer string takes one load, however short it is. */
        size_t start = (size_t)(lsm_at(entry.suffix, 0) - lsm_at(block->head, 0));
        uint64_t own =
            lsm_key_word((struct kt_bytes){block->head.data, start + entry.suffix.size}, start);
        size_t below = own < word;
        if (own == word) {
            int order = lsm_compare(entry.suffix, rest);
            if (order == 0) {
                *equal = true;
                low += half;
                break;
            }
            below = order < 0;
        }
        low += below * (half + 1);
        span = half - (below & ~span & 1);
    }
    *position = low;
    return true;
}

static size_t head_bytes(size_t count, size_t key_bytes, size_t prefix_bytes)
{
    return LSM_BLOCK_HEADER_BYTES + count * LSM_BLOCK_SLOT_BYTES + key_bytes -
           (count - 1) * prefix_bytes;
}

int lsm_block_add(struct lsm_block_builder *builder, const struct kt_lsm_change *change,
                  size_t limit_bytes, struct kt_error *error)
{
    struct kt_bytes key = change->key;
    size_t prefix_bytes = key.size;
    if (builder->count) {
        /* Among ascending keys it can only shrink; a forged table's need not ascend. */
        prefix_bytes = lsm_min(builder->prefix_bytes, lsm_shared_prefix(builder->first_key, key));
        size_t total_bytes =
            head_bytes(builder->count + 1, builder->keys.size + key.size, prefix_bytes) +
            builder->values.size + change->value.size;
        if (total_bytes > limit_bytes)
            return 0;
    }
    if (lsm_append(&builder->keys, key, error) ||
        lsm_append(&builder->values, change->value, error) ||
        lsm_reserve(&builder->ends, 8 * (builder->count + 1), error))
        return -1;
    uint8_t *ends = builder->ends.data + 8 * builder->count;
    lsm_store32(ends, builder->keys.size);
    lsm_store32(ends + 4, builder->values.size | (change->remove ? LSM_BLOCK_REMOVAL : 0));
    builder->first_key = (struct kt_bytes){builder->keys.data, lsm_load32(builder->ends.data)};
    builder->last_key =
        (struct kt_bytes){builder->keys.data + builder->keys.size - key.size, key.size};
    builder->prefix_bytes = prefix_bytes;
    builder->count++;
    return 1;
}

static void write_keys(const struct lsm_block_builder *builder, uint8_t *block)
{
    uint8_t *slot = block + LSM_BLOCK_HEADER_BYTES;
    uint8_t *suffixes = lsm_copy(slot + builder->count * LSM_BLOCK_SLOT_BYTES,
                                 (struct kt_bytes){builder->keys.data, builder->prefix_bytes});
    uint8_t *to = suffixes;
    size_t key_start = 0;
    for (size_t i = 0; i < builder->count; i++, slot += LSM_BLOCK_SLOT_BYTES) {
        const uint8_t *ends = builder->ends.data + 8 * i;
        size_t start = key_start + builder->prefix_bytes, end = lsm_load32(ends);
        to = lsm_copy(to, (struct kt_bytes){builder->keys.data + start, end - start});
        lsm_store16(slot, (size_t)(to - suffixes));
        lsm_store32(slot + 2, lsm_load32(ends + 4));
        key_start = end;
    }
}

/* Compression has to save an eighth to be worth inflating. */
static size_t write_values(struct kt_bytes values, bool compress, uint8_t *to)
{
    if (compress && values.size) {
        int size = (int)values.size;
        int packed = LZ4_compress_default(values.data, (char *)to, size, LZ4_COMPRESSBOUND(size));
        if (packed > 0 && packed < size - size / 8)
            return (size_t)packed;
    }
    lsm_copy(to, values);
    return values.size;
}

int lsm_block_finish(struct lsm_block_builder *builder, bool compress, uint64_t table_number,
                     uint64_t offset, struct lsm_buffer *output, struct kt_error *error)
{
    size_t head_size = head_bytes(builder->count, builder->keys.size, builder->prefix_bytes);
    if (lsm_reserve(output, output->size + head_size + LZ4_COMPRESSBOUND(builder->values.size),
                    error))
        return -1;
    uint8_t *block = output->data + output->size;
    write_keys(builder, block);
    size_t stored_bytes = write_values(lsm_contents(&builder->values), compress, block + head_size);
    lsm_store32(block + VALUES_CRC, kt_crc32c(0, block + head_size, stored_bytes));
    lsm_store32(block + VALUES_SIZE, builder->values.size);
    lsm_store16(block + COUNT, builder->count);
    lsm_store16(block + PREFIX_SIZE, builder->prefix_bytes);
    lsm_store32(block, keys_checksum((struct kt_bytes){block, head_size}, table_number, offset));
    output->size += head_size + stored_bytes;
    builder->count = builder->keys.size = builder->values.size = 0;
    return 0;
}

void lsm_block_builder_free(struct lsm_block_builder *builder)
{
    free(builder->keys.data);
    free(builder->values.data);
    free(builder->ends.data);
}
