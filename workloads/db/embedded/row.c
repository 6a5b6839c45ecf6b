/* A number is four bytes, the most significant first. Text ends with a zero byte. */
#include "row.h"

static size_t offset_of(char column)
{
    return column == 'a'   ? offsetof(struct embedded_row, a)
           : column == 'b' ? offsetof(struct embedded_row, b)
           : column == 'd' ? offsetof(struct embedded_row, d)
                           : offsetof(struct embedded_row, rowid);
}

struct embedded_field embedded_encode_more(struct embedded_record *record, const char *columns,
                                           const struct embedded_row *row)
{
    uint8_t *end = record->bytes + record->size;
    for (; *columns; columns++) {
        if (*columns == 'c') {
            end = mempcpy(end, row->c, row->c_length + 1);
        } else {
            uint32_t number;
            memcpy(&number, (const char *)row + offset_of(*columns), sizeof number);
            number = htobe32(number);
            end = mempcpy(end, &number, sizeof number);
        }
    }
    record->size = (size_t)(end - record->bytes);
    return embedded_field_of(record);
}

struct embedded_field embedded_encode(struct embedded_record *record, const char *columns,
                                      const struct embedded_row *row)
{
    record->size = 0;
    return embedded_encode_more(record, columns, row);
}

void embedded_decode(struct embedded_field *field, const char *columns, struct embedded_row *row)
{
    for (; *columns; columns++) {
        uint32_t number;
        size_t size = sizeof number;
        if (*columns == 'c')
            size = strnlen((const char *)field->data, field->size) + 1;
        if (size > field->size || size > sizeof row->c)
            return;
        if (*columns == 'c') {
            memcpy(row->c, field->data, size);
            row->c_length = size - 1;
        } else {
            memcpy(&number, field->data, sizeof number);
            number = be32toh(number);
            memcpy((char *)row + offset_of(*columns), &number, sizeof number);
        }
        field->data += size;
        field->size -= size;
    }
}
