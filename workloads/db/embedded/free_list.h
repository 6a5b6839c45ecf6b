/* Unused pages. They are listed in a chain of trunk pages, so that freeing one does not touch it.
 */
#ifndef DB_EMBEDDED_FREE_LIST_H
#define DB_EMBEDDED_FREE_LIST_H

#include "pager.h"

struct embedded_trunk {
    uint32_t checksum, next, count;
    uint32_t pages[EMBEDDED_PAGE_BYTES / sizeof(uint32_t) - 3];
};

/* A zeroed page, to be changed. */
void *embedded_page_allocate(struct embedded_db *db, uint32_t *number);
void embedded_page_release(struct embedded_db *db, uint32_t number);

#endif
