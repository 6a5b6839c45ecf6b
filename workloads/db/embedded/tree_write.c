#include "free_list.h"
#include "tree.h"

enum { SPARSE_BYTES = EMBEDDED_NODE_ROOM / 3 };

uint32_t embedded_tree_create(struct embedded_db *db)
{
    uint32_t root;
    return embedded_page_allocate(db, &root) ? root : 0;
}

static void release_below(struct embedded_db *db, uint32_t page)
{
    const struct embedded_node *node = embedded_page(db, page);
    if (!node || !node->height)
        return;
    const struct embedded_node copy = *node;
    for (unsigned i = 0; i < copy.count; i++) {
        if (copy.height > 1)
            release_below(db, embedded_child_at(&copy, i));
        embedded_page_release(db, embedded_child_at(&copy, i));
    }
}

void embedded_tree_clear(struct embedded_db *db, uint32_t root)
{
    release_below(db, root);
    struct embedded_node *node = embedded_page_edit(db, root);
    if (node)
        embedded_node_reset(node, 0);
}

static struct embedded_cell link_cell(struct embedded_field key, const uint32_t *child)
{
    return (struct embedded_cell){key, {(const uint8_t *)child, sizeof *child}};
}

/* Moves the root's cells to a new only child, which becomes step 1. */
static bool deepen(struct embedded_cursor *cursor)
{
    uint32_t page;
    if (cursor->leaf + 1 == EMBEDDED_MAX_DEPTH)
        return embedded_fail(cursor->db, 0, "a tree has reached its limit of depth");
    struct embedded_node *child = embedded_page_allocate(cursor->db, &page);
    struct embedded_node *root = embedded_page_edit(cursor->db, cursor->steps[0].page);
    if (!child || !root)
        return false;
    *child = *root;
    embedded_node_reset(root, child->height + 1U);
    embedded_node_insert(root, 0, link_cell((struct embedded_field){0}, &page));
    memmove(cursor->steps + 1, cursor->steps, ++cursor->leaf * sizeof *cursor->steps);
    cursor->steps[0].index = 0;
    cursor->steps[1].page = page;
    return true;
}

static unsigned middle_of(const struct embedded_node *node)
{
    unsigned index = 0;
    for (size_t bytes = 0; bytes < node->used_bytes / 2U; index++)
        bytes += embedded_cell_bytes(embedded_cell_at(node, index));
    return index;
}

static void split(struct embedded_node *left, struct embedded_node *right, unsigned index,
                  struct embedded_cell cell, bool appends)
{
    embedded_node_reset(right, left->height);
    if (appends) {
        embedded_node_insert(right, 0, cell);
        return;
    }
    const struct embedded_node old = *left;
    unsigned middle = middle_of(&old);
    embedded_node_reset(left, old.height);
    embedded_node_append(left, &old, 0, middle);
    embedded_node_append(right, &old, middle, old.count);
    if (index <= middle)
        embedded_node_insert(left, index, cell);
    else
        embedded_node_insert(right, index - middle, cell);
}

/* Keys that arrive in order leave full nodes behind them, not half-empty ones. */
static bool is_at_tree_end(const struct embedded_cursor *cursor, unsigned level)
{
    for (unsigned i = 0; i <= level; i++) {
        const struct embedded_node *node = embedded_page(cursor->db, cursor->steps[i].page);
        if (!node || cursor->steps[i].index + (i < level) != node->count)
            return false;
    }
    return true;
}

static void insert(struct embedded_cursor *cursor, unsigned level, struct embedded_cell cell)
{
    struct embedded_db *db = cursor->db;
    struct embedded_node *node = embedded_page_edit(db, cursor->steps[level].page);
    if (!node || embedded_node_insert(node, cursor->steps[level].index, cell))
        return;
    if (level == 0 && !deepen(cursor))
        return;
    level += level == 0;
    bool appends = is_at_tree_end(cursor, level);
    uint32_t page;
    struct embedded_node *right = embedded_page_allocate(db, &page);
    struct embedded_node *left = embedded_page_edit(db, cursor->steps[level].page);
    if (!left || !right)
        return;
    split(left, right, cursor->steps[level].index, cell, appends);

    uint8_t bound[EMBEDDED_MAX_FIELD_BYTES];
    struct embedded_field first = embedded_cell_at(right, 0).key;
    first.data = memcpy(bound, first.data, first.size);
    cursor->steps[level - 1].index++;
    insert(cursor, level - 1, link_cell(first, &page));
}

void embedded_insert_at(struct embedded_cursor *cursor, struct embedded_cell cell)
{
    insert(cursor, cursor->leaf, cell);
}

void embedded_replace_at(struct embedded_cursor *cursor, struct embedded_cell cell)
{
    struct embedded_step step = cursor->steps[cursor->leaf];
    struct embedded_node *node = embedded_page_edit(cursor->db, step.page);
    if (!node)
        return;
    if (embedded_cell_at(node, step.index).value.size != cell.value.size) {
        embedded_node_remove(node, step.index);
        insert(cursor, cursor->leaf, cell);
    } else if (cell.value.size) {
        memcpy((uint8_t *)node + node->offsets[step.index] + 2 + cell.key.size, cell.value.data,
               cell.value.size);
    }
}

/* Empties a parent's child into the one on its left, if they fit one page. */
static bool merge(struct embedded_db *db, uint32_t parent_page, unsigned index)
{
    const struct embedded_node *parent = embedded_page(db, parent_page);
    if (!parent || index == 0 || index >= parent->count)
        return false;
    uint32_t left_page = embedded_child_at(parent, index - 1);
    uint32_t right_page = embedded_child_at(parent, index);
    const struct embedded_node *left = embedded_page(db, left_page);
    const struct embedded_node *right = embedded_page(db, right_page);
    if (!left || !right || left->used_bytes + right->used_bytes > EMBEDDED_NODE_ROOM)
        return false;
    struct embedded_node *receiver = embedded_page_edit(db, left_page);
    struct embedded_node *above = embedded_page_edit(db, parent_page);
    if (!receiver || !above)
        return false;
    embedded_node_append(receiver, right, 0, right->count);
    embedded_node_remove(above, index);
    embedded_page_release(db, right_page);
    return true;
}

static void shorten(struct embedded_db *db, uint32_t root_page)
{
    struct embedded_node *root;
    while ((root = embedded_page_edit(db, root_page)) && root->height && root->count == 1) {
        uint32_t page = embedded_child_at(root, 0);
        const struct embedded_node *child = embedded_page(db, page);
        if (child)
            *root = *child;
        embedded_page_release(db, page);
    }
}

void embedded_remove_at(struct embedded_cursor *cursor)
{
    struct embedded_db *db = cursor->db;
    const struct embedded_step *step = &cursor->steps[cursor->leaf];
    struct embedded_node *leaf = embedded_page_edit(db, step->page);
    if (!leaf)
        return;
    embedded_node_remove(leaf, step->index);
    for (; step > cursor->steps; step--) {
        const struct embedded_node *node = embedded_page(db, step->page);
        const struct embedded_step *above = step - 1;
        if (!node || node->used_bytes >= SPARSE_BYTES ||
            !(merge(db, above->page, above->index) || merge(db, above->page, above->index + 1)))
            return;
    }
    shorten(db, step->page);
}
