/* B+trees over the pager. Keys sort as memcmp does, and keys and values have at most
 * EMBEDDED_MAX_FIELD_BYTES each. A tree is known by its root page, which never moves. */
#ifndef DB_EMBEDDED_TREE_H
#define DB_EMBEDDED_TREE_H

#include "node.h"
#include "pager.h"

enum { EMBEDDED_MAX_DEPTH = 16 };

/* The way from the root to a cell. Any change to the tree spoils it. */
struct embedded_cursor {
    struct embedded_db *db;
    unsigned leaf; /* the last step */
    struct embedded_step {
        uint32_t page, index;
    } steps[EMBEDDED_MAX_DEPTH];
    /* The cell it is on. It points into a page, and lasts as long as that pointer does. */
    struct embedded_cell cell;
};

/* Whether the key is there. If not, the cursor is on the place where it would go. */
bool embedded_seek(struct embedded_cursor *cursor, struct embedded_db *db, uint32_t root,
                   struct embedded_field key);
/* After a seek, moves to the first cell from there on. Both are false at the end of the tree. */
bool embedded_settle(struct embedded_cursor *cursor);
bool embedded_next(struct embedded_cursor *cursor);

/* These use the cursor up. Insert after a seek that failed; the others after one that succeeded.
 * The cell must not point into this database's pages. */
void embedded_insert_at(struct embedded_cursor *cursor, struct embedded_cell cell);
void embedded_replace_at(struct embedded_cursor *cursor, struct embedded_cell cell);
void embedded_remove_at(struct embedded_cursor *cursor);

/* Returns the root. */
uint32_t embedded_tree_create(struct embedded_db *db);
void embedded_tree_clear(struct embedded_db *db, uint32_t root);

#endif
