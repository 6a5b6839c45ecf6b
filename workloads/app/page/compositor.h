/* The link to a second process that keeps the scene on display. The page sends only the items that
 * changed, and the compositor answers with the checksum of the whole scene as it now has it. */
#ifndef APP_PAGE_COMPOSITOR_H
#define APP_PAGE_COMPOSITOR_H

#include "layout.h"

#include "../buffer.h"

/* The page's end. Start from {0} with the socket set. */
struct page_link {
    int socket;
    struct page_scene sent;
    struct app_buffer message;
};

int page_present(struct page_link *link, const struct page_scene *scene, uint32_t *checksum,
                 struct kt_error *error);
void page_link_close(struct page_link *link);

/* The compositor's end: serves until the socket closes. */
int page_composite(int socket, struct kt_error *error);

#endif
