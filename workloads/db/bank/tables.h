/* The files of the tables: a heap of rows and a B+tree on the id for each, and the history. */
#ifndef DB_BANK_TABLES_H
#define DB_BANK_TABLES_H

#include "pool.h"
#include "schema.h"

/* A table's heap is the file with the table's number. */
enum { BANK_FIRST_INDEX = BANK_TABLES, BANK_HISTORY = 2 * BANK_TABLES, BANK_FILES };
enum {
    BANK_ROWS_PER_PAGE = BANK_PAGE_BYTES / sizeof(struct bank_row),
    BANK_ENTRIES_PER_PAGE = BANK_PAGE_BYTES / sizeof(struct bank_entry),
};

extern const char *const bank_file_names[BANK_FILES];

/* Fills the empty files with the opening rows and their indexes. */
int bank_tables_load(const struct bank_file *files, const struct bank_shape *shape,
                     struct kt_error *error);

/* The place of a row in its heap, from the index. An absent id is an error. */
int bank_find_row(struct bank_pool *pool, enum bank_table table, uint32_t id, uint32_t *place,
                  struct kt_error *error);
/* Both fail unless the row in that place has the id. */
int bank_read_balance(struct bank_pool *pool, enum bank_table table, uint32_t id, uint32_t place,
                      int64_t *balance, struct kt_error *error);
int bank_write_balance(struct bank_pool *pool, enum bank_table table, uint32_t id, uint32_t place,
                       int64_t balance, struct kt_error *error);
int bank_write_entry(struct bank_pool *pool, uint64_t place, const struct bank_entry *entry,
                     struct kt_error *error);

#endif
