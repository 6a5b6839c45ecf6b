#include "table.h"

#include "sorter.h"

struct embedded_field embedded_key(struct embedded_record *record,
                                   const struct embedded_table *table, unsigned tree,
                                   const struct embedded_row *row)
{
    struct embedded_field key = embedded_encode(record, table->orders[tree], row);
    return tree ? embedded_encode_more(record, table->orders[EMBEDDED_BY_KEY], row) : key;
}

static void decode_row(struct embedded_db *db, const struct embedded_table *table,
                       struct embedded_cell cell, struct embedded_row *row)
{
    row->d = db->header.tables[table->number].added_default;
    embedded_decode(&cell.key, table->orders[EMBEDDED_BY_KEY], row);
    embedded_decode(&cell.value, table->values, row);
    if (cell.value.size)
        embedded_decode(&cell.value, "d", row);
}

void embedded_create_table(struct embedded_db *db, const struct embedded_table *table)
{
    embedded_roots(db, table)[EMBEDDED_BY_KEY] = embedded_tree_create(db);
}

static void add_entry(struct embedded_db *db, uint32_t root, struct embedded_field key)
{
    struct embedded_cursor cursor;
    if (embedded_seek(&cursor, db, root, key))
        embedded_fail(db, 0, "an index has an entry for a row that did not exist");
    embedded_insert_at(&cursor, (struct embedded_cell){key});
}

static void remove_entry(struct embedded_db *db, uint32_t root, struct embedded_field key)
{
    struct embedded_cursor cursor;
    if (!embedded_seek(&cursor, db, root, key))
        embedded_fail(db, 0, "an index has no entry for a row");
    embedded_remove_at(&cursor);
}

void embedded_create_index(struct embedded_db *db, const struct embedded_table *table,
                           unsigned tree)
{
    struct embedded_sorter sorter = {0};
    struct embedded_record key;
    struct embedded_scan scan;
    for (embedded_scan_open(&scan, db, table, EMBEDDED_BY_KEY, NULL, NULL);
         embedded_scan_next(&scan);)
        embedded_sorter_add(db, &sorter, embedded_key(&key, table, tree, &scan.row));
    embedded_sorter_sort(db, &sorter);
    uint32_t root = embedded_roots(db, table)[tree] = embedded_tree_create(db);
    for (size_t i = 0; i < sorter.count; i++)
        add_entry(db, root, embedded_sorted(&sorter, i));
    embedded_sorter_free(&sorter);
}

void embedded_add_column(struct embedded_db *db, const struct embedded_table *table,
                         uint32_t preset)
{
    db->header.tables[table->number].has_added_column = true;
    db->header.tables[table->number].added_default = preset;
}

void embedded_clear(struct embedded_db *db, const struct embedded_table *table)
{
    const uint32_t *roots = embedded_roots(db, table);
    for (unsigned tree = 0; tree < EMBEDDED_TREES_PER_TABLE; tree++)
        if (roots[tree])
            embedded_tree_clear(db, roots[tree]);
}

/* Either row may be NULL. An entry that stays the same is left alone. */
static void update_indexes(struct embedded_db *db, const struct embedded_table *table,
                           const struct embedded_row *before, const struct embedded_row *after)
{
    const uint32_t *roots = embedded_roots(db, table);
    for (unsigned tree = 1; tree < EMBEDDED_TREES_PER_TABLE; tree++) {
        if (!roots[tree])
            continue;
        struct embedded_record records[2];
        struct embedded_field from = {0}, to = {0};
        if (before)
            from = embedded_key(&records[0], table, tree, before);
        if (after)
            to = embedded_key(&records[1], table, tree, after);
        if (before && after && embedded_compare(from, to) == 0)
            continue;
        if (before)
            remove_entry(db, roots[tree], from);
        if (after)
            add_entry(db, roots[tree], to);
    }
}

static bool seek_row(struct embedded_cursor *cursor, struct embedded_db *db,
                     const struct embedded_table *table, struct embedded_row *row)
{
    struct embedded_record key;
    if (!embedded_seek(cursor, db, embedded_roots(db, table)[EMBEDDED_BY_KEY],
                       embedded_key(&key, table, EMBEDDED_BY_KEY, row)))
        return false;
    decode_row(db, table, cursor->cell, row);
    return true;
}

bool embedded_find(struct embedded_db *db, const struct embedded_table *table,
                   struct embedded_row *row)
{
    struct embedded_cursor cursor;
    return seek_row(&cursor, db, table, row);
}

bool embedded_replace(struct embedded_db *db, const struct embedded_table *table,
                      const struct embedded_row *row)
{
    struct embedded_record key, value;
    struct embedded_cell cell = {embedded_key(&key, table, EMBEDDED_BY_KEY, row),
                                 embedded_encode(&value, table->values, row)};
    if (db->header.tables[table->number].has_added_column)
        cell.value = embedded_encode_more(&value, "d", row);
    struct embedded_cursor cursor;
    struct embedded_row old;
    bool existed = embedded_seek(&cursor, db, embedded_roots(db, table)[EMBEDDED_BY_KEY], cell.key);
    if (existed) {
        decode_row(db, table, cursor.cell, &old);
        embedded_replace_at(&cursor, cell);
    } else {
        embedded_insert_at(&cursor, cell);
    }
    update_indexes(db, table, existed ? &old : NULL, row);
    return existed;
}

void embedded_insert(struct embedded_db *db, const struct embedded_table *table,
                     const struct embedded_row *row)
{
    if (embedded_replace(db, table, row))
        embedded_fail(db, 0, "a key is inserted into %s twice", table->name);
}

bool embedded_delete(struct embedded_db *db, const struct embedded_table *table,
                     struct embedded_row *row)
{
    struct embedded_cursor cursor;
    if (!seek_row(&cursor, db, table, row))
        return false;
    embedded_remove_at(&cursor);
    update_indexes(db, table, row, NULL);
    return true;
}

void embedded_scan_open(struct embedded_scan *scan, struct embedded_db *db,
                        const struct embedded_table *table, unsigned tree,
                        const struct embedded_row *low, const struct embedded_row *high)
{
    const char first_column[] = {table->orders[tree][0], '\0'};
    scan->db = db;
    scan->table = table;
    scan->tree = tree;
    scan->started = false;
    scan->row = (struct embedded_row){0};
    embedded_encode(&scan->position, low ? first_column : "", low);
    embedded_encode(&scan->high, high ? first_column : "", high);
}

/* After a change, it finds its place again from the last key. */
static bool advance(struct embedded_scan *scan)
{
    struct embedded_cursor *cursor = &scan->cursor;
    if (scan->started && scan->edits_seen == scan->db->edits)
        return embedded_next(cursor);
    bool found = embedded_seek(cursor, scan->db, embedded_roots(scan->db, scan->table)[scan->tree],
                               embedded_field_of(&scan->position));
    bool seen_before = found && scan->started;
    scan->started = true;
    scan->edits_seen = scan->db->edits;
    return seen_before ? embedded_next(cursor) : embedded_settle(cursor);
}

bool embedded_scan_next(struct embedded_scan *scan)
{
    const struct embedded_table *table = scan->table;
    if (!advance(scan))
        return false;
    struct embedded_field key = scan->cursor.cell.key;
    struct embedded_field head = {key.data,
                                  key.size < scan->high.size ? key.size : scan->high.size};
    if (embedded_compare(head, embedded_field_of(&scan->high)) > 0)
        return false;
    memcpy(scan->position.bytes, key.data, key.size);
    scan->position.size = key.size;
    if (scan->tree == EMBEDDED_BY_KEY) {
        decode_row(scan->db, table, scan->cursor.cell, &scan->row);
        return true;
    }
    embedded_decode(&key, table->orders[scan->tree], &scan->row);
    embedded_decode(&key, table->orders[EMBEDDED_BY_KEY], &scan->row);
    return embedded_find(scan->db, table, &scan->row) ||
           embedded_fail(scan->db, 0, "an index of %s leads to no row", table->name);
}
