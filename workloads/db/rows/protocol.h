/* The calls of the row store, and the rows that they are about. */
#ifndef DB_ROWS_PROTOCOL_H
#define DB_ROWS_PROTOCOL_H

#include <stdint.h>

enum { ROWS_KEY_BYTES = 26, ROWS_VALUE_BYTES = 1000 };

enum rows_method { ROWS_PING, ROWS_GET, ROWS_INCREMENT };

struct rows_request {
    uint32_t call; /* comes back in the reply */
    uint16_t method;
    char key[ROWS_KEY_BYTES];
};

/* Followed by the value: none for an absent row, and the new count after an increment. */
struct rows_reply_header {
    uint32_t call, value_bytes;
};

struct rows_reply {
    struct rows_reply_header header;
    char value[ROWS_VALUE_BYTES];
};

#endif
