#include "csv_reader.h"

#include <ctype.h>
#include <string.h>

static const char *skip_padding(const char *at, char separator)
{
    return at + strspn(at, separator == '\t' ? " " : " \t");
}

static int store(struct csv_reader *reader, const char *bytes, size_t length,
                 struct kt_error *error)
{
    if (reader->storage.length + length > CSV_MAX_RECORD_BYTES)
        return kt_usage(error, "line %zu: the row is longer than the limit of %d MiB", reader->line,
                        CSV_MAX_RECORD_BYTES >> 20);
    kt_text_add_bytes(&reader->storage, bytes, length);
    return 0;
}

/* Starts after the opening quote. */
static int read_quoted(struct csv_reader *reader, const char *at, struct kt_error *error)
{
    size_t opening_line = reader->next_line;

    for (bool doubled = true; doubled;) {
        const char *quote = strchr(at, '"');

        if (!quote)
            return kt_usage(error, "line %zu: a quote is never closed", opening_line);
        doubled = quote[1] == '"';
        if (store(reader, at, (size_t)(quote - at) + doubled, error) != 0)
            return -1;
        for (; at < quote; at++)
            reader->next_line += *at == '\n';
        at += 1 + doubled;
    }
    at = skip_padding(at, reader->separator);
    if (*at && *at != '\n' && *at != reader->separator)
        return kt_usage(error,
                        "line %zu: text follows the end of a quoted cell; inside one, write a "
                        "quote as \"\"",
                        opening_line);
    reader->at = at;
    return 0;
}

static int read_cell(struct csv_reader *reader, struct kt_error *error)
{
    const char *start = skip_padding(reader->at, reader->separator);
    size_t length = strcspn(start, (const char[]){reader->separator, '\n', '\0'});

    if (*start == '"')
        return read_quoted(reader, start + 1, error);
    reader->at = start + length;
    return store(reader, start, length, error);
}

int csv_read_record(struct csv_reader *reader, struct kt_error *error)
{
    size_t offsets[CSV_MAX_COLUMNS], count = 0;

    if (!*reader->at)
        return 0;
    reader->line = reader->next_line;
    reader->storage.length = 0;
    for (bool more = true; more;) {
        size_t offset = reader->storage.length;

        if (read_cell(reader, error) != 0)
            return -1;
        if (count < CSV_MAX_COLUMNS)
            offsets[count++] = offset;
        else if (reader->storage.length > offset)
            return kt_usage(error, "line %zu: there are more columns than the limit of %d",
                            reader->line, CSV_MAX_COLUMNS);
        if (store(reader, "", 1, error) != 0)
            return -1;
        more = *reader->at == reader->separator;
        reader->at += *reader->at != '\0';
    }
    reader->next_line++;
    reader->width = count;
    reader->cell_count = 0;
    for (size_t i = 0; i < count; i++) {
        reader->cells[i] = kt_trim(reader->storage.data + offsets[i]);
        if (*reader->cells[i])
            reader->cell_count = i + 1;
    }
    return 1;
}

bool csv_may_be_split(const struct csv_reader *row, size_t cell, size_t header_width)
{
    return row->separator == ',' && row->width > header_width && cell + 1 < row->cell_count &&
           !strpbrk(row->cells[cell], ".,") && isdigit((unsigned char)row->cells[cell + 1][0]);
}

void csv_reader_free(struct csv_reader *reader)
{
    kt_text_free(&reader->storage);
}
