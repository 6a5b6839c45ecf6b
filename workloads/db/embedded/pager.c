#include "pager.h"

#include "workloads/lib/checksum.h"
#include <fcntl.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAGE_BYTES = EMBEDDED_PAGE_BYTES, MAX_PAGES = 1 << 30 };

bool embedded_fail(struct embedded_db *db, int code, const char *format, ...)
{
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!db->failed)
        kt_error_set(&db->error, KT_FAILED, code, "%s", message);
    db->failed = true;
    return false;
}

/* It starts from the number, so that a page in the wrong place is damaged too. */
static uint32_t checksum_of(const char *page, uint32_t number)
{
    return kt_crc32c(number, page + sizeof(uint32_t), PAGE_BYTES - sizeof(uint32_t));
}

static bool write_frame(struct embedded_db *db, uint32_t index)
{
    struct embedded_frame *frame = &db->frames[index];
    char *page = db->memory + (size_t)index * PAGE_BYTES;
    if (frame->page < db->committed_pages &&
        embedded_journal_secure(&db->journal, &db->error) < 0) {
        db->failed = true;
        return false;
    }
    uint32_t checksum = checksum_of(page, frame->page);
    memcpy(page, &checksum, sizeof checksum);
    if (kt_pwrite_all(db->file, page, PAGE_BYTES, (uint64_t)frame->page * PAGE_BYTES) < 0)
        return embedded_fail(db, errno, "write page %u of the database", frame->page);
    db->writes++;
    frame->dirty = false;
    return true;
}

static bool reserve_place(struct embedded_db *db, uint32_t number)
{
    if (number < db->place_count)
        return true;
    size_t count = 2 * (size_t)number + 1;
    struct embedded_place *places = realloc(db->places, count * sizeof *places);
    if (!places)
        return embedded_fail(db, ENOMEM, "allocate the page table");
    memset(places + db->place_count, 0, (count - db->place_count) * sizeof *places);
    db->places = places;
    db->place_count = count;
    return true;
}

/* The clock algorithm, passing over the pages that callers may still point to. */
static uint32_t choose_victim(struct embedded_db *db)
{
    for (;;) {
        uint32_t index = db->hand;
        struct embedded_frame *frame = &db->frames[index];
        db->hand = index + 1 < db->frame_count ? index + 1 : 0;
        if (!frame->filled ||
            (!frame->referenced && db->uses - frame->last_use >= EMBEDDED_PAGE_LIFETIME))
            return index;
        frame->referenced = false;
    }
}

/* Gives the page a frame, if it has none, without filling it. */
static char *claim_frame(struct embedded_db *db, uint32_t number)
{
    if (db->failed || !reserve_place(db, number))
        return NULL;
    if (!db->places[number].frame) {
        uint32_t index = choose_victim(db);
        struct embedded_frame *frame = &db->frames[index];
        if (frame->dirty && !write_frame(db, index))
            return NULL;
        if (frame->filled)
            db->places[frame->page].frame = 0;
        *frame = (struct embedded_frame){.page = number, .filled = true};
        db->places[number].frame = index + 1;
    }
    return embedded_use_frame(db, db->places[number].frame - 1);
}

const void *embedded_page_load(struct embedded_db *db, uint32_t number)
{
    if (number >= db->header.page_count)
        embedded_fail(db, 0, "the database has no page %u", number);
    char *page = claim_frame(db, number);
    if (!page)
        return NULL;
    db->reads++;
    ssize_t length = kt_pread_all(db->file, page, PAGE_BYTES, (uint64_t)number * PAGE_BYTES);
    uint32_t checksum;
    memcpy(&checksum, page, sizeof checksum);
    if (length < 0)
        embedded_fail(db, errno, "read page %u of the database", number);
    else if (length < PAGE_BYTES || checksum != checksum_of(page, number))
        embedded_fail(db, 0, "page %u of the database is damaged", number);
    return db->failed ? NULL : page;
}

static void *mark_dirty(struct embedded_db *db, uint32_t number)
{
    uint32_t index = db->places[number].frame - 1;
    db->frames[index].dirty = true;
    db->edits++;
    return db->memory + (size_t)index * PAGE_BYTES;
}

void *embedded_page_edit(struct embedded_db *db, uint32_t number)
{
    const void *page = embedded_page(db, number);
    if (!page)
        return NULL;
    struct embedded_place *place = &db->places[number];
    if (number < db->committed_pages && place->journaled_in != db->transaction) {
        place->journaled_in = db->transaction;
        db->failed = embedded_journal_add(&db->journal, number, page, &db->error) < 0;
    }
    return db->failed ? NULL : mark_dirty(db, number);
}

void *embedded_page_append(struct embedded_db *db, uint32_t *number)
{
    if (db->header.page_count >= MAX_PAGES)
        embedded_fail(db, 0, "the database has reached its limit of %d pages", MAX_PAGES);
    *number = db->header.page_count++;
    /* A page that this transaction has cut off must still come back in a rollback. */
    bool ready = *number < db->committed_pages ? embedded_page_edit(db, *number) != NULL
                                               : claim_frame(db, *number) != NULL;
    return ready ? memset(mark_dirty(db, *number), 0, PAGE_BYTES) : NULL;
}

static void store_header(struct embedded_db *db)
{
    const struct embedded_header *stored = embedded_page(db, 0);
    if (!stored)
        return;
    db->header.checksum = stored->checksum;
    if (memcmp(stored, &db->header, sizeof *stored) == 0)
        return;
    struct embedded_header *page = embedded_page_edit(db, 0);
    if (page)
        *page = db->header;
}

static void write_dirty_pages(struct embedded_db *db)
{
    for (size_t number = 0; number < db->place_count && !db->failed; number++) {
        uint32_t frame = db->places[number].frame;
        if (frame && db->frames[frame - 1].dirty)
            write_frame(db, frame - 1);
    }
    if (!db->failed && db->journal.sync && fdatasync(db->file) < 0)
        embedded_fail(db, errno, "sync the database");
}

int embedded_commit(struct embedded_db *db, struct kt_error *error)
{
    store_header(db);
    if (db->edits != db->committed_edits)
        write_dirty_pages(db);
    if (!db->failed)
        db->failed = embedded_journal_discard(&db->journal, &db->error) < 0;
    if (!db->failed && db->header.page_count < db->committed_pages &&
        ftruncate(db->file, (off_t)db->header.page_count * PAGE_BYTES) < 0)
        embedded_fail(db, errno, "shorten the database");
    if (db->failed) {
        *error = db->error;
        return -1;
    }
    db->committed_pages = db->header.page_count;
    db->committed_edits = db->edits;
    db->transaction++;
    return 0;
}

static int load_header(struct embedded_db *db, struct kt_error *error)
{
    off_t size_bytes = lseek(db->file, 0, SEEK_END);
    if (size_bytes < 0)
        return kt_fail_errno(error, "seek in %s", db->path);
    if (size_bytes == 0) {
        uint32_t number;
        embedded_page_append(db, &number);
    } else {
        db->header.page_count = 1;
        const struct embedded_header *stored = embedded_page(db, 0);
        if (stored)
            db->header = *stored;
        db->committed_pages = db->header.page_count;
    }
    return embedded_commit(db, error);
}

static int open_parts(struct embedded_db *db, uint64_t cache_bytes, struct kt_error *error)
{
    uint64_t count = cache_bytes / PAGE_BYTES;
    db->frame_count =
        (uint32_t)(count > EMBEDDED_MIN_CACHE_PAGES ? count : EMBEDDED_MIN_CACHE_PAGES);
    db->frames = calloc(db->frame_count, sizeof *db->frames);
    db->memory = aligned_alloc(PAGE_BYTES, (size_t)db->frame_count * PAGE_BYTES);
    if (!db->frames || !db->memory)
        return kt_fail_code(error, ENOMEM, "allocate the page cache");
    db->file = open(db->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (db->file < 0)
        return kt_fail_errno(error, "open %s", db->path);
    if (embedded_journal_roll_back(&db->journal, db->file, error) < 0)
        return -1;
    return load_header(db, error);
}

struct embedded_db *embedded_open(const char *directory, const char *name, uint64_t cache_bytes,
                                  bool sync, struct kt_error *error)
{
    struct embedded_db *db = kt_allocate(1, sizeof *db);
    db->path = kt_format("%s/%s", directory, name);
    db->file = -1;
    db->transaction = 1;
    embedded_journal_init(&db->journal, directory, name, sync);
    if (open_parts(db, cache_bytes, error) == 0)
        return db;
    embedded_close(db);
    return NULL;
}

void embedded_close(struct embedded_db *db)
{
    if (!db)
        return;
    embedded_journal_free(&db->journal);
    kt_close(&db->file);
    free(db->memory);
    free(db->frames);
    free(db->places);
    free(db->path);
    free(db);
}
