/* A double-ended list of strings, packed into chunks of up to 8 KiB as in Redis, so that a push
 * rarely allocates and the list takes about as many page faults. Start from {0}. Not locked. */
#ifndef RESP_LIST_H
#define RESP_LIST_H

#include "../protocol.h"
#include "account.h"

enum resp_end { RESP_LEFT, RESP_RIGHT };

struct resp_list {
    struct resp_chunk *ends[2];
    size_t length;
};

/* Returns -1 when memory runs out. */
int resp_list_push(struct resp_list *list, enum resp_end end, struct resp_bytes item,
                   struct resp_account *account);
/* Both need a list that is not empty. */
struct resp_bytes resp_list_peek(const struct resp_list *list, enum resp_end end);
void resp_list_drop(struct resp_list *list, enum resp_end end, struct resp_account *account);
void resp_list_clear(struct resp_list *list, struct resp_account *account);

/* Reads from left to right, while the list stays unchanged. */
struct resp_cursor {
    const struct resp_chunk *chunk;
    size_t offset;
};

/* The index is below the length, and the caller reads no further than the last item. */
struct resp_cursor resp_list_seek(const struct resp_list *list, size_t index);
struct resp_bytes resp_cursor_next(struct resp_cursor *cursor);

#endif
