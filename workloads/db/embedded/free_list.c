#include "free_list.h"

#include <string.h>

void *embedded_page_allocate(struct embedded_db *db, uint32_t *number)
{
    *number = db->header.free_list;
    if (!*number)
        return embedded_page_append(db, number);
    struct embedded_trunk *trunk = embedded_page_edit(db, *number);
    if (!trunk)
        return NULL;
    if (trunk->count)
        *number = trunk->pages[--trunk->count];
    else
        db->header.free_list = trunk->next;
    void *page = embedded_page_edit(db, *number);
    return page ? memset(page, 0, EMBEDDED_PAGE_BYTES) : NULL;
}

void embedded_page_release(struct embedded_db *db, uint32_t number)
{
    uint32_t first = db->header.free_list;
    struct embedded_trunk *trunk = first ? embedded_page_edit(db, first) : NULL;
    if (trunk && trunk->count < KT_LENGTH(trunk->pages)) {
        trunk->pages[trunk->count++] = number;
    } else if ((trunk = embedded_page_edit(db, number))) {
        *trunk = (struct embedded_trunk){.next = first};
        db->header.free_list = number;
    }
}
