/* The buffer pool: pages of several files, cached in memory that all server processes share. */
#ifndef DB_BANK_POOL_H
#define DB_BANK_POOL_H

#include <ktoll/error.h>
#include <stdbool.h>
#include <stdint.h>

enum { BANK_PAGE_BYTES = 8192, BANK_POOL_WAYS = 8, BANK_MAX_FILES = 8 };

struct bank_file {
    int descriptor;
    const char *name;
    bool grows; /* pages past its end read as zeros */
};

/* Create it before forking. The files stay the caller's. */
struct bank_pool *bank_pool_create(const struct bank_file *files, unsigned file_count,
                                   uint64_t size_bytes, struct kt_error *error);
/* Takes NULL. Writes nothing. */
void bank_pool_free(struct bank_pool *pool);

enum bank_access { BANK_READ, BANK_WRITE };

/* Returns the page, latched until it is released, or NULL. Hold one page at a time. */
void *bank_pool_hold(struct bank_pool *pool, unsigned file, uint64_t page, enum bank_access access,
                     struct kt_error *error);
void bank_pool_release(struct bank_pool *pool, const void *page);

/* Makes every change from before the call durable. */
int bank_pool_flush(struct bank_pool *pool, struct kt_error *error);
/* Pages read from the files so far. */
uint64_t bank_pool_misses(const struct bank_pool *pool);

#endif
