/* Writing a table. */
#include "log.h"
#include "table.h"

enum { WRITE_BYTES = 64 << 10 };

int lsm_table_begin(struct lsm_table_builder *builder, _Atomic uint64_t *next_number,
                    struct kt_error *error)
{
    builder->output.size = builder->index.size = builder->hashes.size = builder->block_count = 0;
    builder->number =
        lsm_file_create(&builder->file, builder->options->files, next_number, LSM_TABLE, error);
    return builder->number ? 0 : -1;
}

static int append_key(struct lsm_buffer *index, struct kt_bytes key, struct kt_error *error)
{
    uint8_t size[2];
    lsm_store16(size, key.size);
    if (lsm_append(index, (struct kt_bytes){size, sizeof size}, error))
        return -1;
    return lsm_append(index, key, error);
}

static int write_output(struct lsm_table_builder *builder, struct kt_error *error)
{
    struct kt_bytes bytes = lsm_contents(&builder->output);
    builder->output.size = 0;
    return lsm_file_append(&builder->file, bytes, error);
}

static int end_block(struct lsm_table_builder *builder, struct kt_error *error)
{
    struct lsm_buffer *index = &builder->index;
    if (!builder->block_count++ && append_key(index, builder->block.first_key, error))
        return -1;
    size_t size_position = index->size;
    uint64_t offset = lsm_table_bytes_so_far(builder);
    index->size += 4;
    if (append_key(index, builder->block.last_key, error) ||
        lsm_block_finish(&builder->block, builder->options->compress, builder->number, offset,
                         &builder->output, error))
        return -1;
    lsm_store32(index->data + size_position, lsm_table_bytes_so_far(builder) - offset);
    return builder->output.size < WRITE_BYTES ? 0 : write_output(builder, error);
}

int lsm_table_add(struct lsm_table_builder *builder, const struct kt_lsm_change *change,
                  struct kt_error *error)
{
    int added;
    while (!(added = lsm_block_add(&builder->block, change, builder->options->block_bytes, error)))
        if (end_block(builder, error))
            return -1;
    if (added < 0)
        return -1;
    if (!builder->options->bloom_bits)
        return 0;
    uint64_t hash = lsm_hash(change->key);
    return lsm_append(&builder->hashes, (struct kt_bytes){&hash, sizeof hash}, error);
}

static int append_tail(struct lsm_table_builder *builder, struct kt_error *error)
{
    size_t key_count = builder->hashes.size / sizeof(uint64_t);
    size_t bits_per_key = builder->options->bloom_bits, line_bits = 8 * LSM_BLOOM_LINE_BYTES;
    struct lsm_bloom bloom = {
        .lines = (key_count * bits_per_key + line_bits - 1) / line_bits,
        .probes = (unsigned)lsm_min((bits_per_key * 6 + 9) / 10, LSM_BLOOM_MAX_PROBES),
    };
    size_t bloom_bytes = bloom.lines * LSM_BLOOM_LINE_BYTES;
    size_t tail_bytes = bloom_bytes + builder->index.size + LSM_FOOTER_BYTES;
    uint64_t blocks_end = lsm_table_bytes_so_far(builder);
    if (lsm_reserve(&builder->output, builder->output.size + tail_bytes, error))
        return -1;
    uint8_t *tail = builder->output.data + builder->output.size;
    builder->output.size += tail_bytes;

    bloom.bits = memset(tail, 0, bloom_bytes);
    for (size_t i = 0; i < key_count; i++) {
        uint64_t hash;
        memcpy(&hash, builder->hashes.data + i * sizeof hash, sizeof hash);
        lsm_bloom_add(&bloom, hash);
    }
    uint8_t *footer = lsm_copy(tail + bloom_bytes, lsm_contents(&builder->index));
    lsm_store64(footer, blocks_end);
    lsm_store32(footer + LSM_FOOTER_BLOCKS, builder->block_count);
    lsm_store32(footer + LSM_FOOTER_LINES, bloom.lines);
    lsm_store32(footer + LSM_FOOTER_PROBES, bloom.probes);
    lsm_store32(footer + LSM_FOOTER_FORMAT, LSM_FORMAT);
    lsm_store32(footer + LSM_FOOTER_CRC,
                lsm_checksum_at(builder->number, blocks_end, tail, tail_bytes - 4));
    return 0;
}

struct lsm_table *lsm_table_finish(struct lsm_table_builder *builder, struct kt_error *error)
{
    if (end_block(builder, error) || append_tail(builder, error) || write_output(builder, error) ||
        lsm_file_sync(&builder->file, error))
        return NULL;
    lsm_file_close(&builder->file);
    struct lsm_table *table = lsm_table_open(builder->options, builder->number, error);
    if (table)
        builder->number = 0;
    return table;
}

void lsm_table_builder_free(struct lsm_table_builder *builder)
{
    lsm_file_close(&builder->file);
    if (builder->number)
        lsm_file_discard(builder->options->files, builder->number, LSM_TABLE);
    lsm_block_builder_free(&builder->block);
    free(builder->output.data);
    free(builder->index.data);
    free(builder->hashes.data);
}
