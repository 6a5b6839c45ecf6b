#include "csv_header.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_HEADER_BYTES = 65536 };

/* A column's own name comes first, and beats the others. */
static const char *const names[CSV_COLUMNS][4] = {
    [CSV_LABEL] = {"label", "system", "configuration", "variant"},
    [CSV_TEST] = {"test", "benchmark", "testname"},
    [CSV_UNIT] = {"unit", "units", "scale"},
    [CSV_BETTER] = {"better", "direction", "proportion"},
    [CSV_VALUE] = {"value", "result", "score"},
    [CSV_METRIC] = {"metric"},
};

/* Whether the cell is the name, apart from case, spaces and punctuation. */
static bool is_name(const char *cell, const char *name)
{
    for (; *cell; cell++)
        if (isalnum((unsigned char)*cell) && tolower((unsigned char)*cell) != *name++)
            return false;
    return !*name;
}

/* Returns how many of the columns it found, and a column that stands twice in *repeated. */
static unsigned match_columns(const struct csv_reader *reader, struct csv_header *header,
                              const char **repeated)
{
    unsigned found = 0;

    *header = (struct csv_header){
        .line = reader->line, .cell_count = reader->cell_count, .separator = reader->separator};
    *repeated = NULL;
    for (size_t column = 0; column < CSV_COLUMNS; column++) {
        size_t *position = &header->positions[column];

        *position = CSV_ABSENT;
        for (size_t n = 0; n < KT_LENGTH(*names) && names[column][n] && *position == CSV_ABSENT;
             n++)
            for (size_t i = 0; i < reader->cell_count; i++) {
                if (!is_name(reader->cells[i], names[column][n]))
                    continue;
                if (*position != CSV_ABSENT)
                    *repeated = names[column][n];
                *position = i;
            }
        found += *position != CSV_ABSENT;
    }

    size_t value = header->positions[CSV_VALUE];

    header->unnamed_after_value =
        value != CSV_ABSENT && (value + 1 == reader->cell_count || !*reader->cells[value + 1]);
    return found;
}

static const char *missing_column(const struct csv_header *header)
{
    for (size_t column = 0; column < CSV_COLUMNS; column++)
        if (header->positions[column] == CSV_ABSENT && column != CSV_UNIT && column != CSV_METRIC)
            return names[column][0];
    return NULL;
}

static int check_header(const struct csv_header *header, const char *repeated,
                        struct kt_error *error)
{
    if (missing_column(header))
        return kt_usage(error,
                        "line %zu: the header has no column \"%s\"; it should be "
                        "label,test,unit,better,value",
                        header->line, missing_column(header));
    if (repeated)
        return kt_usage(error, "line %zu: the header has two columns \"%s\"", header->line,
                        repeated);
    return 1;
}

int csv_next_header(const struct csv_reader *reader, struct csv_header *header,
                    struct kt_error *error)
{
    struct csv_header candidate;
    const char *repeated;

    if (match_columns(reader, &candidate, &repeated) < 4)
        return 0;
    *header = candidate;
    return check_header(header, repeated, error);
}

int csv_find_header(const char *text, struct csv_header *header, struct kt_error *error)
{
    unsigned most_found = 1;
    const char *best_repeated = NULL;
    size_t title_lines = 0;

    for (size_t line = 1; *text && title_lines < CSV_MAX_TITLE_LINES; line++) {
        size_t length = strcspn(text, "\n");
        const char *next = text + length + (text[length] == '\n');
        /* A line at a time, so that a stray quote in a title cannot swallow the header. */
        char *copy = length && length <= MAX_HEADER_BYTES ? kt_copy_bytes(text, length) : NULL;
        bool is_comment = *text == '#' && strchr(copy ? copy : "", ':');

        for (const char *separator = ",;\t|"; copy && !is_comment && *separator; separator++) {
            struct csv_reader reader = {.at = copy, .separator = *separator, .next_line = line};
            struct csv_header candidate;
            const char *repeated;
            unsigned found = csv_read_record(&reader, error) == 1
                                 ? match_columns(&reader, &candidate, &repeated)
                                 : 0;

            if (found && !missing_column(&candidate))
                found += CSV_COLUMNS;
            if (found > most_found) {
                most_found = found;
                best_repeated = repeated;
                *header = candidate;
                header->start = text;
            }
            kt_text_free(&reader.storage);
        }
        free(copy);
        if (most_found > CSV_COLUMNS)
            break;
        title_lines += length > 0;
        text = next;
    }
    return most_found > 1 ? check_header(header, best_repeated, error) : 0;
}
