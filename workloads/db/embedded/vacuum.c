/* As in SQLite, the packed copy goes back through the journal, so a vacuum is a transaction. */
#include "table.h"

#include <unistd.h>

static uint32_t copy_tree(struct embedded_db *to, struct embedded_db *from, uint32_t root)
{
    struct embedded_cursor source, target;
    uint32_t copy = embedded_tree_create(to);
    embedded_seek(&source, from, root, (struct embedded_field){0});
    for (bool more = embedded_settle(&source); more; more = embedded_next(&source)) {
        embedded_seek(&target, to, copy, source.cell.key);
        embedded_insert_at(&target, source.cell);
    }
    return copy;
}

static void pack(struct embedded_db *packed, struct embedded_db *db)
{
    for (unsigned table = 0; table < EMBEDDED_MAX_TABLES; table++) {
        struct embedded_catalogue_entry *entry = &packed->header.tables[table];
        *entry = db->header.tables[table];
        for (unsigned tree = 0; tree < EMBEDDED_TREES_PER_TABLE; tree++)
            if (entry->roots[tree])
                entry->roots[tree] = copy_tree(packed, db, entry->roots[tree]);
    }
}

static void copy_back(struct embedded_db *db, struct embedded_db *packed)
{
    for (uint32_t number = 1, appended; number < packed->header.page_count; number++) {
        const void *from = embedded_page(packed, number);
        void *to = number < db->header.page_count ? embedded_page_edit(db, number)
                                                  : embedded_page_append(db, &appended);
        if (!from || !to)
            return;
        memcpy(to, from, EMBEDDED_PAGE_BYTES);
    }
    db->header = packed->header;
}

void embedded_vacuum(struct embedded_db *db)
{
    if (db->failed)
        return;
    struct embedded_db *packed =
        embedded_open(db->journal.directory, "vacuum",
                      (uint64_t)db->frame_count * EMBEDDED_PAGE_BYTES, false, &db->error);
    if (!packed) {
        db->failed = true;
        return;
    }
    /* It is never committed, so it needs no name. */
    if (unlink(packed->path) < 0)
        embedded_fail(db, errno, "remove the temporary database");
    pack(packed, db);
    copy_back(db, packed);
    if (packed->failed && !db->failed) {
        db->failed = true;
        db->error = packed->error;
    }
    db->reads += packed->reads;
    db->writes += packed->writes;
    embedded_close(packed);
}
