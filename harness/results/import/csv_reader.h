/* Splits decoded text into records and cells, as RFC 4180 does with any separator. */
#ifndef HARNESS_RESULTS_IMPORT_CSV_READER_H
#define HARNESS_RESULTS_IMPORT_CSV_READER_H

#include <ktoll/text.h>

enum { CSV_MAX_COLUMNS = 256, CSV_MAX_TITLE_LINES = 100, CSV_MAX_RECORD_BYTES = 1 << 20 };

/* Start from the first three members. */
struct csv_reader {
    const char *at;
    char separator;
    size_t next_line;

    /* The last record read. Its cells are trimmed, and empty ones at its end are not counted. */
    size_t line;
    char *cells[CSV_MAX_COLUMNS];
    size_t cell_count;
    size_t width; /* with those empty ones */
    struct kt_text storage;
};

/* Returns 1 for a record, 0 at the end, or -1 with an error that names the line. */
int csv_read_record(struct csv_reader *reader, struct kt_error *error);
/* Whether this cell and the next may be the halves of an unquoted 12,5, which has made the row
 * wider than its header. */
bool csv_may_be_split(const struct csv_reader *row, size_t cell, size_t header_width);
void csv_reader_free(struct csv_reader *reader);

#endif
