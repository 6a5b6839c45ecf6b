/* The integrity check. It trusts nothing that it reads. */
#include "free_list.h"
#include "table.h"

#include <stdlib.h>

enum { ANY_HEIGHT = EMBEDDED_MAX_DEPTH };

struct census {
    struct embedded_db *db;
    bool *used;
};

static bool claim(struct census *census, uint32_t page)
{
    if (page >= census->db->header.page_count)
        return embedded_fail(census->db, 0, "page %u is in use but does not exist", page);
    if (census->used[page])
        return embedded_fail(census->db, 0, "page %u is used twice", page);
    census->used[page] = true;
    return true;
}

static bool cells_fit(const struct embedded_node *node)
{
    size_t offset_bytes = node->count * sizeof *node->offsets, used_bytes = 0;
    if (offset_bytes + node->heap_bytes > EMBEDDED_NODE_ROOM || (node->height && !node->count))
        return false;
    for (unsigned i = 0; i < node->count; i++) {
        size_t offset = node->offsets[i];
        if (offset + node->heap_bytes < EMBEDDED_PAGE_BYTES || offset + 2 > EMBEDDED_PAGE_BYTES)
            return false;
        const uint8_t *lengths = (const uint8_t *)node + offset;
        if (offset + 2 + lengths[0] + lengths[1] > EMBEDDED_PAGE_BYTES ||
            (node->height && lengths[1] != sizeof(uint32_t)))
            return false;
        used_bytes += embedded_cell_bytes(embedded_cell_at(node, i));
    }
    return used_bytes == node->used_bytes && used_bytes <= offset_bytes + node->heap_bytes;
}

static bool keys_ascend(const struct embedded_node *node, struct embedded_field low,
                        const struct embedded_field *high)
{
    for (unsigned i = 0; i < node->count; i++) {
        struct embedded_field key = embedded_cell_at(node, i).key;
        int order = embedded_compare(low, key);
        bool right = i > 0 ? order < 0 : node->height ? order == 0 : order <= 0;
        if (!right)
            return false;
        low = key;
    }
    return !high || embedded_compare(low, *high) < 0;
}

static void check_node(struct census *census, uint32_t page, unsigned height,
                       struct embedded_field low, const struct embedded_field *high)
{
    const struct embedded_node *cached =
        claim(census, page) ? embedded_page(census->db, page) : NULL;
    if (!cached)
        return;
    const struct embedded_node node = *cached;
    if (height == ANY_HEIGHT ? node.height >= EMBEDDED_MAX_DEPTH : node.height != height)
        embedded_fail(census->db, 0, "page %u is at the wrong height", page);
    else if (!cells_fit(&node))
        embedded_fail(census->db, 0, "the cells of page %u are malformed", page);
    else if (!keys_ascend(&node, low, high))
        embedded_fail(census->db, 0, "the keys of page %u are out of order", page);
    for (unsigned i = 0; node.height && i < node.count && !census->db->failed; i++) {
        bool last = i + 1 == node.count;
        struct embedded_field next = embedded_cell_at(&node, last ? i : i + 1).key;
        check_node(census, embedded_child_at(&node, i), node.height - 1U,
                   embedded_cell_at(&node, i).key, last ? high : &next);
    }
}

static void check_free_list(struct census *census)
{
    const struct embedded_trunk *trunk;
    for (uint32_t page = census->db->header.free_list;
         page && claim(census, page) && (trunk = embedded_page(census->db, page));
         page = trunk->next) {
        if (trunk->count > KT_LENGTH(trunk->pages))
            embedded_fail(census->db, 0, "the free list on page %u is malformed", page);
        for (uint32_t i = 0; i < trunk->count && !census->db->failed; i++)
            claim(census, trunk->pages[i]);
    }
}

void embedded_check_pages(struct embedded_db *db)
{
    struct census census = {db, calloc(db->header.page_count, sizeof(bool))};
    if (!census.used) {
        embedded_fail(db, ENOMEM, "check the database");
        return;
    }
    claim(&census, 0);
    for (unsigned table = 0; table < EMBEDDED_MAX_TABLES; table++) {
        const uint32_t *roots = db->header.tables[table].roots;
        for (unsigned tree = 0; tree < EMBEDDED_TREES_PER_TABLE; tree++)
            if (roots[tree])
                check_node(&census, roots[tree], ANY_HEIGHT, (struct embedded_field){0}, NULL);
    }
    check_free_list(&census);
    for (uint32_t page = 0; page < db->header.page_count && !db->failed; page++)
        if (!census.used[page])
            embedded_fail(db, 0, "page %u is never used", page);
    free(census.used);
}

static uint64_t count_cells(struct embedded_db *db, uint32_t root)
{
    struct embedded_cursor cursor;
    uint64_t count = 0;
    embedded_seek(&cursor, db, root, (struct embedded_field){0});
    for (bool more = embedded_settle(&cursor); more; more = embedded_next(&cursor))
        count++;
    return count;
}

void embedded_check_indexes(struct embedded_db *db, const struct embedded_table *table)
{
    const uint32_t *roots = embedded_roots(db, table);
    for (unsigned tree = 1; tree < EMBEDDED_TREES_PER_TABLE; tree++) {
        if (!roots[tree])
            continue;
        struct embedded_scan scan;
        struct embedded_cursor cursor;
        struct embedded_record key;
        uint64_t rows = 0;
        for (embedded_scan_open(&scan, db, table, EMBEDDED_BY_KEY, NULL, NULL);
             embedded_scan_next(&scan); rows++)
            if (!embedded_seek(&cursor, db, roots[tree],
                               embedded_key(&key, table, tree, &scan.row)))
                embedded_fail(db, 0, "a row of %s is missing from its index on %s", table->name,
                              table->orders[tree]);
        if (count_cells(db, roots[tree]) != rows)
            embedded_fail(db, 0, "the index of %s on %s has entries for no row", table->name,
                          table->orders[tree]);
    }
}
