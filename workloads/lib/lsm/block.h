/* A block: a run of ascending keys, then their values.
 *
 *     u32 CRC of the rest, up to the values | u32 CRC of the stored values | u32 size of the values
 *     u16 count | u16 prefix size | count * (u16 end of suffix, u32 end of value)
 *     shared prefix | suffixes | values, as LZ4 if that is smaller
 *
 * The top bit of a value's end marks a removal. Keys are not compressed and have their own CRC, so
 * a look-up searches them in place, leaves the values alone if it misses, and otherwise inflates
 * only as far as its own. */
#ifndef LSM_BLOCK_H
#define LSM_BLOCK_H

#include "bytes.h"

enum { LSM_BLOCK_HEADER_BYTES = 16, LSM_BLOCK_SLOT_BYTES = 6 };
#define LSM_BLOCK_REMOVAL (UINT32_C(1) << 31)

/* Points into the block's bytes. Here false means damage; no input leads outside those bytes. */
struct lsm_block {
    struct kt_bytes head; /* all before the values */
    struct kt_bytes prefix, suffixes, stored_values;
    size_t count, values_bytes;
};

/* Both check the layout only. The head needs only bytes that start with the block. */
bool lsm_block_parse_head(struct lsm_block *block, struct kt_bytes bytes);
bool lsm_block_parse(struct lsm_block *block, struct kt_bytes bytes);
bool lsm_block_keys_intact(const struct lsm_block *block, uint64_t table_number, uint64_t offset);
bool lsm_block_values_intact(const struct lsm_block *block);
/* Inflates at least the start of compressed values. `to` has room for all of them. */
bool lsm_block_inflate(const struct lsm_block *block, uint8_t *to, size_t wanted_bytes);

/* Finds the first entry that is not below the key (the count if none), and whether it equals it. */
bool lsm_block_find(const struct lsm_block *block, struct kt_bytes key, size_t *position,
                    bool *equal);

struct lsm_block_entry {
    struct kt_bytes suffix;
    size_t value_start, value_end;
    bool remove;
};

static inline bool lsm_block_entry(const struct lsm_block *block, size_t position,
                                   struct lsm_block_entry *entry)
{
    const uint8_t *slot =
        lsm_at(block->head, LSM_BLOCK_HEADER_BYTES + position * LSM_BLOCK_SLOT_BYTES);
    size_t start = position ? lsm_load16(slot - LSM_BLOCK_SLOT_BYTES) : 0, end = lsm_load16(slot);
    uint32_t value_end = lsm_load32(slot + 2);
    entry->value_start = position ? lsm_load32(slot - 4) & ~LSM_BLOCK_REMOVAL : 0;
    entry->value_end = value_end & ~LSM_BLOCK_REMOVAL;
    entry->remove = value_end & LSM_BLOCK_REMOVAL;
    if (start > end || end > block->suffixes.size ||
        block->prefix.size + end - start > KT_LSM_MAX_KEY_BYTES)
        return false;
    entry->suffix = (struct kt_bytes){lsm_at(block->suffixes, start), end - start};
    return entry->value_start <= entry->value_end && entry->value_end <= block->values_bytes;
}

/* Start from {0}. */
struct lsm_block_builder {
    struct lsm_buffer keys, values; /* whole keys */
    struct lsm_buffer ends;         /* for each entry, u32 end of key and u32 end of value */
    size_t count, prefix_bytes;
    struct kt_bytes first_key, last_key; /* while count is not 0 */
};

/* Returns 1, or 0 without adding if that would take a block with entries past the limit, or -1. */
int lsm_block_add(struct lsm_block_builder *builder, const struct kt_lsm_change *change,
                  size_t limit_bytes, struct kt_error *error);
/* Appends the block to the output, and empties the builder. `offset` is its place in the table. */
int lsm_block_finish(struct lsm_block_builder *builder, bool compress, uint64_t table_number,
                     uint64_t offset, struct lsm_buffer *output, struct kt_error *error);
void lsm_block_builder_free(struct lsm_block_builder *builder);

#endif
