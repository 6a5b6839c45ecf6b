/* One page of a B+tree: sorted offsets at the front, cells at the back. A cell is the key's length,
 * the value's length, the key and the value.
 *
 * Above the leaves a value is a child's page number, and its key is the child's lower bound. The
 * first cell has its key too, so both kinds of node split and merge alike. */
#ifndef DB_EMBEDDED_NODE_H
#define DB_EMBEDDED_NODE_H

#include "journal.h"
#include <endian.h>
#include <string.h>

enum { EMBEDDED_MAX_FIELD_BYTES = 255, EMBEDDED_NODE_HEADER_BYTES = 12 };
enum { EMBEDDED_NODE_ROOM = EMBEDDED_PAGE_BYTES - EMBEDDED_NODE_HEADER_BYTES };

struct embedded_node {
    uint32_t checksum;
    uint16_t height, count; /* a leaf has height 0 */
    uint16_t heap_bytes;    /* at the back, gaps included */
    uint16_t used_bytes;    /* by cells and their offsets */
    uint16_t offsets[EMBEDDED_NODE_ROOM / sizeof(uint16_t)];
};

/* Borrowed bytes: a key or a value. */
struct embedded_field {
    const uint8_t *data;
    size_t size;
};

struct embedded_cell {
    struct embedded_field key, value;
};

static inline int embedded_compare(struct embedded_field left, struct embedded_field right)
{
    /* Most keys start with a number, and most comparisons end there. */
    uint32_t heads[2];
    if (left.size >= sizeof *heads && right.size >= sizeof *heads) {
        memcpy(&heads[0], left.data, sizeof *heads);
        memcpy(&heads[1], right.data, sizeof *heads);
        if (heads[0] != heads[1])
            return be32toh(heads[0]) < be32toh(heads[1]) ? -1 : 1;
    }
    size_t shared = left.size < right.size ? left.size : right.size;
    int order = left.size && right.size ? memcmp(left.data, right.data, shared) : 0;
    return order ? order : (int)left.size - (int)right.size;
}

static inline struct embedded_cell embedded_cell_at(const struct embedded_node *node,
                                                    unsigned index)
{
    const uint8_t *cell = (const uint8_t *)node + node->offsets[index];
    return (struct embedded_cell){{cell + 2, cell[0]}, {cell + 2 + cell[0], cell[1]}};
}

static inline uint32_t embedded_child_at(const struct embedded_node *node, unsigned index)
{
    uint32_t child;
    memcpy(&child, embedded_cell_at(node, index).value.data, sizeof child);
    return child;
}

/* With its offset. */
static inline size_t embedded_cell_bytes(struct embedded_cell cell)
{
    return sizeof(uint16_t) + 2 + cell.key.size + cell.value.size;
}

/* The first cell whose key is not below this one; `equal` says whether it is the same. */
unsigned embedded_node_search(const struct embedded_node *node, struct embedded_field key,
                              bool *equal);
/* False if there is no room. The cell must not point into the node. */
bool embedded_node_insert(struct embedded_node *node, unsigned index, struct embedded_cell cell);
void embedded_node_remove(struct embedded_node *node, unsigned index);
void embedded_node_reset(struct embedded_node *node, unsigned height);
/* Appends cells first to end - 1 of another node. They must fit. */
void embedded_node_append(struct embedded_node *node, const struct embedded_node *source,
                          unsigned first, unsigned end);

#endif
