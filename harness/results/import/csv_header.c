#include "csv.h"

#include <ctype.h>
#include <string.h>

enum { MAX_HEADER_BYTES = 65536 };

/* A column's own name comes first, and beats the others. */
static const char *const names[CSV_COLUMNS][5] = {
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

static struct csv_header match_columns(const struct csv_reader *row)
{
    struct csv_header header = {
        .line = row->line, .cell_count = row->cell_count, .width = row->width};

    for (size_t column = 0; column < CSV_COLUMNS; column++) {
        size_t position = CSV_ABSENT;

        for (const char *const *name = names[column]; *name && position == CSV_ABSENT; name++)
            for (size_t i = 0; i < row->cell_count; i++) {
                if (!is_name(row->cells[i], *name))
                    continue;
                if (position != CSV_ABSENT)
                    header.repeated = *name;
                position = i;
            }
        header.positions[column] = position;
        if (position != CSV_ABSENT)
            header.found++;
        else if (!header.missing && column != CSV_UNIT && column != CSV_METRIC)
            header.missing = names[column][0];
    }

    size_t value = header.positions[CSV_VALUE];

    header.unnamed_after_value =
        value != CSV_ABSENT && (value + 1 == row->cell_count || !*row->cells[value + 1]);
    return header;
}

static int check_header(const struct csv_header *header, struct kt_error *error)
{
    if (header->missing)
        return kt_usage(error,
                        "line %zu: the header has no column \"%s\"; it should be "
                        "label,test,unit,better,value",
                        header->line, header->missing);
    if (header->repeated)
        return kt_usage(error, "line %zu: the header has two columns \"%s\"", header->line,
                        header->repeated);
    return 1;
}

int csv_next_header(const struct csv_reader *row, struct csv_header *header, struct kt_error *error)
{
    struct csv_header candidate = match_columns(row);

    if (candidate.found < 4)
        return 0;
    *header = candidate;
    return check_header(header, error);
}

/* A line at a time, so that a stray quote in a title cannot swallow the header. */
static struct csv_header match_line(const char *text, size_t length, char separator, size_t line)
{
    KT_SCOPED_MEMORY char *copy = kt_copy_bytes(text, length);
    KT_SCOPED(csv_reader_free)
    struct csv_reader row = {.at = copy, .separator = separator, .next_line = line};
    struct kt_error ignored;
    bool is_comment = *copy == '#' && strchr(copy, ':');

    return !is_comment && csv_read_record(&row, &ignored) > 0 ? match_columns(&row)
                                                              : (struct csv_header){0};
}

static unsigned likeness(const struct csv_header *header)
{
    return header->found && !header->missing ? header->found + CSV_COLUMNS : header->found;
}

int csv_find_header(const char *text, struct csv_reader *start, struct kt_error *error)
{
    struct csv_header best = {0};
    size_t title_lines = 0;

    for (size_t line = 1;
         *text && title_lines < CSV_MAX_TITLE_LINES && likeness(&best) <= CSV_COLUMNS; line++) {
        size_t length = strcspn(text, "\n");

        for (const char *separator = ",;\t|"; length && length <= MAX_HEADER_BYTES && *separator;
             separator++) {
            struct csv_header candidate = match_line(text, length, *separator, line);

            if (likeness(&candidate) > likeness(&best)) {
                best = candidate;
                *start =
                    (struct csv_reader){.at = text, .separator = *separator, .next_line = line};
            }
        }
        title_lines += length > 0;
        text += length + (text[length] == '\n');
    }
    return best.found > 1 ? check_header(&best, error) : 0;
}
