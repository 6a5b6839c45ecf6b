#include "node.h"

_Static_assert(sizeof(struct embedded_node) == EMBEDDED_PAGE_BYTES, "a node is one page");

unsigned embedded_node_search(const struct embedded_node *node, struct embedded_field key,
                              bool *equal)
{
    unsigned low = 0, high = node->count;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        int order = embedded_compare(embedded_cell_at(node, middle).key, key);
        if (order == 0) {
            *equal = true;
            return middle;
        }
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *equal = false;
    return low;
}

void embedded_node_reset(struct embedded_node *node, unsigned height)
{
    node->height = (uint16_t)height;
    node->count = node->heap_bytes = node->used_bytes = 0;
}

/* There must be room between the offsets and the heap. */
static void place(struct embedded_node *node, unsigned index, struct embedded_cell cell)
{
    size_t size_bytes = embedded_cell_bytes(cell);
    node->used_bytes = (uint16_t)(node->used_bytes + size_bytes);
    node->heap_bytes = (uint16_t)(node->heap_bytes + size_bytes - sizeof *node->offsets);
    if (index < node->count)
        memmove(node->offsets + index + 1, node->offsets + index,
                (node->count - index) * sizeof *node->offsets);
    node->count++;
    node->offsets[index] = (uint16_t)(EMBEDDED_PAGE_BYTES - node->heap_bytes);
    uint8_t *bytes = (uint8_t *)node + node->offsets[index];
    bytes[0] = (uint8_t)cell.key.size;
    bytes[1] = (uint8_t)cell.value.size;
    if (cell.key.size)
        memcpy(bytes + 2, cell.key.data, cell.key.size);
    if (cell.value.size)
        memcpy(bytes + 2 + cell.key.size, cell.value.data, cell.value.size);
}

static void close_gaps(struct embedded_node *node)
{
    struct embedded_node old = *node;
    embedded_node_reset(node, old.height);
    for (unsigned i = 0; i < old.count; i++)
        place(node, i, embedded_cell_at(&old, i));
}

bool embedded_node_insert(struct embedded_node *node, unsigned index, struct embedded_cell cell)
{
    size_t size_bytes = embedded_cell_bytes(cell);
    if (node->used_bytes + size_bytes > EMBEDDED_NODE_ROOM)
        return false;
    if (node->count * sizeof *node->offsets + node->heap_bytes + size_bytes > EMBEDDED_NODE_ROOM)
        close_gaps(node);
    place(node, index, cell);
    return true;
}

void embedded_node_remove(struct embedded_node *node, unsigned index)
{
    node->used_bytes =
        (uint16_t)(node->used_bytes - embedded_cell_bytes(embedded_cell_at(node, index)));
    node->count--;
    memmove(node->offsets + index, node->offsets + index + 1,
            (node->count - index) * sizeof *node->offsets);
}

void embedded_node_append(struct embedded_node *node, const struct embedded_node *source,
                          unsigned first, unsigned end)
{
    for (unsigned i = first; i < end; i++)
        embedded_node_insert(node, node->count, embedded_cell_at(source, i));
}
