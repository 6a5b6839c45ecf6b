/* A table: an immutable file with at most one change for each of its keys.
 *
 *     blocks | Bloom filter | u16 size, first key | for each block: u32 size, u16 size, last key
 *     u64 end of the blocks | u32 blocks | u32 filter lines | u32 probes | u32 format | u32 CRC
 *
 * The last CRC covers everything after the blocks, which is kept in memory while the table is open.
 * Any number of threads may read a table. */
#ifndef LSM_TABLE_H
#define LSM_TABLE_H

#include "block.h"
#include "bloom.h"
#include "cache.h"
#include "files.h"
#include "key_index.h"

#include <stdatomic.h>

#define LSM_FORMAT 1

enum {
    LSM_FOOTER_BLOCKS = 8,
    LSM_FOOTER_LINES = 12,
    LSM_FOOTER_PROBES = 16,
    LSM_FOOTER_FORMAT = 20,
    LSM_FOOTER_CRC = 24,
    LSM_FOOTER_BYTES = 28,
};

struct lsm_table {
    struct kt_bytes first_key, last_key;
    struct lsm_bloom bloom;
    struct lsm_key_index last_keys; /* of the blocks */
    uint32_t *offsets;              /* of the blocks, and of their end */
    uint8_t *mapping;               /* or NULL, and then the file is open */
    uint64_t number, size_bytes;
    const struct lsm_files *files;
    struct lsm_file file;
    uint8_t *tail;
    atomic_uint references;
};

struct lsm_table *lsm_table_open(const struct kt_lsm_options *options, uint64_t number,
                                 struct kt_error *error);
struct lsm_table *lsm_table_retain(struct lsm_table *table);
void lsm_table_release(struct lsm_table *table);

/* One thread's working memory. Start from {0}. */
struct lsm_reader {
    struct lsm_buffer stored, values;
    struct kt_random random;
};

void lsm_reader_free(struct lsm_reader *reader);
/* Copies a value into the reader and points to the copy. */
enum lsm_answer lsm_reader_keep(struct lsm_reader *reader, struct kt_bytes *value,
                                struct kt_error *error);

/* The value is in the reader. */
enum lsm_answer lsm_table_get(const struct lsm_table *table, const struct lsm_cache *cache,
                              struct lsm_reader *reader, struct kt_bytes key, uint64_t hash,
                              struct kt_bytes *value, struct kt_error *error);

/* Among ascending tables, the first whose last key is not below this one, or the count. */
size_t lsm_tables_find(struct lsm_table *const *tables, size_t count, struct kt_bytes key);

/* Visits, in order, tables that do not overlap, without touching the cache. Set the first two
 * fields in a zeroed one, and free its reader at the end. */
struct lsm_table_cursor {
    struct lsm_table *const *tables;
    size_t table_count;
    size_t table_index, block_index, position;
    struct lsm_block block;
    const uint8_t *values;
    struct lsm_reader reader;
    uint8_t key[KT_LSM_MAX_KEY_BYTES];
};

/* Both return 1 with a change that lasts until the cursor moves, 0 at the end, or -1. */
int lsm_table_seek(struct lsm_table_cursor *cursor, struct kt_bytes key,
                   struct kt_lsm_change *change, struct kt_error *error);
int lsm_table_next(struct lsm_table_cursor *cursor, struct kt_lsm_change *change,
                   struct kt_error *error);

/* Writes one table after another. Set the options in a zeroed one. */
struct lsm_table_builder {
    const struct kt_lsm_options *options;
    uint64_t number; /* 0 between tables */
    struct lsm_file file;
    struct lsm_block_builder block;
    struct lsm_buffer output, index, hashes;
    size_t block_count;
};

int lsm_table_begin(struct lsm_table_builder *builder, _Atomic uint64_t *next_number,
                    struct kt_error *error);
/* Keys must ascend. */
int lsm_table_add(struct lsm_table_builder *builder, const struct kt_lsm_change *change,
                  struct kt_error *error);
/* Syncs the table, which must have an entry, and opens it. */
struct lsm_table *lsm_table_finish(struct lsm_table_builder *builder, struct kt_error *error);
/* Removes the file of an unfinished table. */
void lsm_table_builder_free(struct lsm_table_builder *builder);

static inline uint64_t lsm_table_bytes_so_far(const struct lsm_table_builder *builder)
{
    return builder->file.size_bytes + builder->output.size;
}

#endif
