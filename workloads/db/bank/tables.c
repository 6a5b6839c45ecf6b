#include "tables.h"

#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>

const char *const bank_file_names[BANK_FILES] = {
    "accounts",      "tellers",        "branches", "accounts.index",
    "tellers.index", "branches.index", "history"};

/* A link leads to a row's place from a leaf, and otherwise to the page whose least id it has. */
struct link {
    uint32_t id, target;
};

enum { FANOUT = BANK_PAGE_BYTES / sizeof(struct link) - 1, ROOT = 0 };

struct index_page {
    uint32_t height, count; /* a leaf has height 0 */
    struct link links[FANOUT];
};

/* Page by page, as a server writes them: larger writes would give the kernel larger folios. */
static int write_page(const struct bank_file *file, uint64_t number, const void *page,
                      struct kt_error *error)
{
    if (kt_pwrite_all(file->descriptor, page, BANK_PAGE_BYTES, number * BANK_PAGE_BYTES) < 0)
        return kt_fail_errno(error, "write %s", file->name);
    return 0;
}

static int load_heap(const struct bank_file *file, const struct bank_shape *shape,
                     enum bank_table table, struct kt_error *error)
{
    uint64_t count = bank_row_count(shape, table), per_branch = count / shape->branches;
    for (uint64_t place = 0, number = 0; place < count; number++) {
        union {
            char bytes[BANK_PAGE_BYTES];
            struct bank_row rows[BANK_ROWS_PER_PAGE];
        } page = {0};
        for (unsigned i = 0; i < BANK_ROWS_PER_PAGE && place < count; i++, place++) {
            struct bank_row *row = &page.rows[i];
            row->id = (uint32_t)place + 1;
            row->branch = (uint32_t)(place / per_branch) + 1;
            row->balance = bank_opening_balance(table, row->id);
            memset(row->filler, ' ', sizeof row->filler);
        }
        if (write_page(file, number, &page, error) < 0)
            return -1;
    }
    return 0;
}

/* Builds level upon level. Link i of a level leads to target `first + i`, and covers `span` ids. */
static int load_index(const struct bank_file *file, uint64_t count, struct kt_error *error)
{
    uint64_t first = 0, span = 1, next_page = ROOT + 1;
    for (uint32_t height = 0;; height++) {
        uint64_t level_start = next_page;
        for (uint64_t i = 0; i < count;) {
            struct index_page page = {.height = height};
            for (; i < count && page.count < FANOUT; i++)
                page.links[page.count++] =
                    (struct link){(uint32_t)(i * span + 1), (uint32_t)(first + i)};
            if (write_page(file, count <= FANOUT ? ROOT : next_page++, &page, error) < 0)
                return -1;
        }
        if (count <= FANOUT)
            return 0;
        first = level_start;
        count = next_page - level_start;
        span *= FANOUT;
    }
}

int bank_tables_load(const struct bank_file *files, const struct bank_shape *shape,
                     struct kt_error *error)
{
    for (enum bank_table table = 0; table < BANK_TABLES; table++)
        if (load_heap(&files[table], shape, table, error) < 0 ||
            load_index(&files[BANK_FIRST_INDEX + table], bank_row_count(shape, table), error) < 0)
            return -1;
    return 0;
}

/* The last link whose id is not above the wanted one, or the first. */
static struct link search(const struct index_page *page, uint32_t id)
{
    uint32_t low = 0;
    for (uint32_t count = page->count < FANOUT ? page->count : FANOUT; count > 1;) {
        uint32_t half = count / 2;
        low += page->links[low + half].id <= id ? half : 0;
        count -= half;
    }
    return page->links[low];
}

int bank_find_row(struct bank_pool *pool, enum bank_table table, uint32_t id, uint32_t *place,
                  struct kt_error *error)
{
    struct link link = {.target = ROOT};
    for (uint32_t height = UINT32_MAX; height > 0;) {
        const struct index_page *page =
            bank_pool_hold(pool, BANK_FIRST_INDEX + table, link.target, BANK_READ, error);
        if (!page)
            return -1;
        bool descends = page->height < height;
        height = page->height;
        link = search(page, id);
        bank_pool_release(pool, page);
        if (!descends)
            return kt_fail(error, "the index of %s is damaged", bank_file_names[table]);
    }
    *place = link.target;
    return link.id == id ? 0 : kt_fail(error, "%s has no row %u", bank_file_names[table], id);
}

static int access_balance(struct bank_pool *pool, enum bank_table table, uint32_t id,
                          uint32_t place, enum bank_access access, int64_t *balance,
                          struct kt_error *error)
{
    struct bank_row *rows = bank_pool_hold(pool, table, place / BANK_ROWS_PER_PAGE, access, error);
    if (!rows)
        return -1;
    struct bank_row *row = &rows[place % BANK_ROWS_PER_PAGE];
    bool matches = row->id == id;
    if (matches && access == BANK_WRITE)
        row->balance = *balance;
    *balance = row->balance;
    bank_pool_release(pool, rows);
    return matches ? 0 : kt_fail(error, "row %u of %s is damaged", id, bank_file_names[table]);
}

int bank_read_balance(struct bank_pool *pool, enum bank_table table, uint32_t id, uint32_t place,
                      int64_t *balance, struct kt_error *error)
{
    return access_balance(pool, table, id, place, BANK_READ, balance, error);
}

int bank_write_balance(struct bank_pool *pool, enum bank_table table, uint32_t id, uint32_t place,
                       int64_t balance, struct kt_error *error)
{
    return access_balance(pool, table, id, place, BANK_WRITE, &balance, error);
}

int bank_write_entry(struct bank_pool *pool, uint64_t place, const struct bank_entry *entry,
                     struct kt_error *error)
{
    struct bank_entry *entries =
        bank_pool_hold(pool, BANK_HISTORY, place / BANK_ENTRIES_PER_PAGE, BANK_WRITE, error);
    if (!entries)
        return -1;
    entries[place % BANK_ENTRIES_PER_PAGE] = *entry;
    bank_pool_release(pool, entries);
    return 0;
}
