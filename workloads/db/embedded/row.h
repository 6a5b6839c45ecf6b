/* Rows, and their encoding as keys and values. A list of columns is a string of their letters. */
#ifndef DB_EMBEDDED_ROW_H
#define DB_EMBEDDED_ROW_H

#include "node.h"

enum { EMBEDDED_MAX_TEXT = 119 };

/* Every table has some of these columns. The letter of the rowid is r. */
struct embedded_row {
    uint32_t rowid, a, b, d;
    size_t c_length;
    char c[EMBEDDED_MAX_TEXT + 1]; /* terminated */
};

/* Encoded columns sort as the columns do. No list may hold more than one row's worth. */
struct embedded_record {
    size_t size;
    uint8_t bytes[EMBEDDED_MAX_FIELD_BYTES];
};

static inline struct embedded_field embedded_field_of(const struct embedded_record *record)
{
    return (struct embedded_field){record->bytes, record->size};
}

/* Both return the whole record. */
struct embedded_field embedded_encode(struct embedded_record *record, const char *columns,
                                      const struct embedded_row *row);
struct embedded_field embedded_encode_more(struct embedded_record *record, const char *columns,
                                           const struct embedded_row *row);
/* Takes the columns off the front of the field. Those that it is too short for stay as they are. */
void embedded_decode(struct embedded_field *field, const char *columns, struct embedded_row *row);

#endif
