/* Tables and their secondary indexes. A table is a tree from its key columns to the others. An
 * index is a tree of its own columns followed by the table's key, and is kept up from the moment
 * that it is built. */
#ifndef DB_EMBEDDED_TABLE_H
#define DB_EMBEDDED_TABLE_H

#include "row.h"
#include "tree.h"

/* Tree 0 is the table itself; the others are its indexes. */
enum { EMBEDDED_BY_KEY = 0 };

struct embedded_table {
    const char *name;
    unsigned number; /* in the catalogue */
    const char *values;
    const char *orders[EMBEDDED_TREES_PER_TABLE]; /* the columns that each tree is sorted by */
};

static inline uint32_t *embedded_roots(struct embedded_db *db, const struct embedded_table *table)
{
    return db->header.tables[table->number].roots;
}

/* The row's key in one of the trees. */
struct embedded_field embedded_key(struct embedded_record *record,
                                   const struct embedded_table *table, unsigned tree,
                                   const struct embedded_row *row);

void embedded_create_table(struct embedded_db *db, const struct embedded_table *table);
void embedded_create_index(struct embedded_db *db, const struct embedded_table *table,
                           unsigned tree);
/* Adds the column d without touching a row: those stored without it have the default. */
void embedded_add_column(struct embedded_db *db, const struct embedded_table *table,
                         uint32_t preset);
void embedded_clear(struct embedded_db *db, const struct embedded_table *table);

/* Fills in the row that has this one's key. */
bool embedded_find(struct embedded_db *db, const struct embedded_table *table,
                   struct embedded_row *row);
/* Inserts the row, or replaces the one with its key. Returns whether there was one. */
bool embedded_replace(struct embedded_db *db, const struct embedded_table *table,
                      const struct embedded_row *row);
/* A duplicate key is an error. */
void embedded_insert(struct embedded_db *db, const struct embedded_table *table,
                     const struct embedded_row *row);
/* Deletes the row that has this one's key, and fills it in. */
bool embedded_delete(struct embedded_db *db, const struct embedded_table *table,
                     struct embedded_row *row);

/* Rows in the order of one tree. The database may be changed between them. */
struct embedded_scan {
    struct embedded_db *db;
    const struct embedded_table *table;
    unsigned tree;
    struct embedded_cursor cursor;
    struct embedded_record position, high;
    bool started;
    uint64_t edits_seen;
    struct embedded_row row;
};

/* The bounds are inclusive, apply to the tree's first column, and may be NULL. */
void embedded_scan_open(struct embedded_scan *scan, struct embedded_db *db,
                        const struct embedded_table *table, unsigned tree,
                        const struct embedded_row *low, const struct embedded_row *high);
/* Fills in scan->row. */
bool embedded_scan_next(struct embedded_scan *scan);

/* Rewrites the database without gaps or free pages, through a temporary one beside it. */
void embedded_vacuum(struct embedded_db *db);

/* Both set the sticky error at the first fault. The first checks every node, and that each page has
 * exactly one use; the second, that a table's indexes hold exactly its rows. */
void embedded_check_pages(struct embedded_db *db);
void embedded_check_indexes(struct embedded_db *db, const struct embedded_table *table);

#endif
