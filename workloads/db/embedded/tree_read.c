#include "tree.h"

bool embedded_seek(struct embedded_cursor *cursor, struct embedded_db *db, uint32_t root,
                   struct embedded_field key)
{
    cursor->db = db;
    uint32_t page = root;
    for (unsigned level = 0; level < EMBEDDED_MAX_DEPTH; level++) {
        const struct embedded_node *node = embedded_page(db, page);
        bool equal = false;
        unsigned index = node ? embedded_node_search(node, key, &equal) : 0;
        cursor->leaf = level;
        cursor->steps[level] = (struct embedded_step){page, index};
        if (!node || !node->height) {
            if (equal)
                cursor->cell = embedded_cell_at(node, index);
            return equal;
        }
        if (!equal && index > 0)
            cursor->steps[level].index = --index;
        page = embedded_child_at(node, index);
    }
    return embedded_fail(db, 0, "the tree at page %u is too deep", root);
}

/* Climbs while a step is past its node's end, then descends along first cells. */
bool embedded_settle(struct embedded_cursor *cursor)
{
    for (unsigned level = cursor->leaf;;) {
        struct embedded_step *step = &cursor->steps[level];
        const struct embedded_node *node = embedded_page(cursor->db, step->page);
        if (!node || (step->index >= node->count && level == 0))
            return false;
        if (step->index >= node->count) {
            cursor->steps[--level].index++;
        } else if (level < cursor->leaf) {
            cursor->steps[++level] =
                (struct embedded_step){embedded_child_at(node, step->index), 0};
        } else {
            cursor->cell = embedded_cell_at(node, step->index);
            return true;
        }
    }
}

bool embedded_next(struct embedded_cursor *cursor)
{
    cursor->steps[cursor->leaf].index++;
    return embedded_settle(cursor);
}
