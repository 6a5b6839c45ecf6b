/* The pager: a file of checksummed pages, a cache of them, and atomic transactions through a
 * rollback journal. One thread uses it.
 *
 * The first error sticks. From then on every page is NULL, nothing is written, and all that is
 * built on the pager finds and changes nothing, so callers need only check the commit. */
#ifndef DB_EMBEDDED_PAGER_H
#define DB_EMBEDDED_PAGER_H

#include "journal.h"

enum {
    EMBEDDED_MAX_TABLES = 8,
    EMBEDDED_TREES_PER_TABLE = 4,
    /* A pointer to a page lasts while this many more pages are asked for. */
    EMBEDDED_PAGE_LIFETIME = 24,
    EMBEDDED_MIN_CACHE_PAGES = 32,
};

struct embedded_catalogue_entry {
    uint32_t roots[EMBEDDED_TREES_PER_TABLE]; /* the table's, then its indexes'; 0 for none */
    uint32_t has_added_column, added_default;
};

/* Page 0. Every page starts with its checksum, which belongs to the pager. */
struct embedded_header {
    uint32_t checksum, page_count, free_list;
    struct embedded_catalogue_entry tables[EMBEDDED_MAX_TABLES];
};

struct embedded_frame {
    uint32_t page;
    bool filled, dirty, referenced;
    uint64_t last_use;
};

struct embedded_db {
    struct embedded_header header; /* change it freely: a commit stores it */
    bool failed;
    struct kt_error error;
    uint64_t edits; /* rises whenever a page may have changed */
    uint64_t reads, writes;

    char *path;
    int file;
    struct embedded_journal journal;
    uint32_t committed_pages, transaction;
    uint64_t committed_edits;
    struct embedded_place {
        uint32_t frame;        /* plus 1, or 0 if not cached */
        uint32_t journaled_in; /* a transaction */
    } * places;
    size_t place_count;
    struct embedded_frame *frames;
    char *memory;
    uint32_t frame_count, hand;
    uint64_t uses;
};

/* Opens or creates DIRECTORY/NAME, and rolls back what a crash left unfinished. With `sync`,
 * commits also survive a power cut. Returns NULL on failure. */
struct embedded_db *embedded_open(const char *directory, const char *name, uint64_t cache_bytes,
                                  bool sync, struct kt_error *error);
/* Takes NULL. Abandons what is not committed, as a crash would. */
void embedded_close(struct embedded_db *db);
/* Ends the transaction; the next change starts another. Reports the sticky error. */
int embedded_commit(struct embedded_db *db, struct kt_error *error);

/* Sets the sticky error, unless there is one. Returns false. */
bool embedded_fail(struct embedded_db *db, int code, const char *format, ...) KT_PRINTF(3);

/* The slow path of embedded_page. */
const void *embedded_page_load(struct embedded_db *db, uint32_t number);

static inline void *embedded_use_frame(struct embedded_db *db, uint32_t index)
{
    db->frames[index].referenced = true;
    db->frames[index].last_use = ++db->uses;
    return db->memory + (size_t)index * EMBEDDED_PAGE_BYTES;
}

static inline const void *embedded_page(struct embedded_db *db, uint32_t number)
{
    if (db->failed || number >= db->place_count || !db->places[number].frame)
        return embedded_page_load(db, number);
    return embedded_use_frame(db, db->places[number].frame - 1);
}

/* The same page, to be changed. */
void *embedded_page_edit(struct embedded_db *db, uint32_t number);
/* A zeroed page at the end of the file, to be changed. */
void *embedded_page_append(struct embedded_db *db, uint32_t *number);

#endif
