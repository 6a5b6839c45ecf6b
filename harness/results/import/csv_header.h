/* Finds the header of a table of results, below any title rows, and with it the separator. */
#ifndef HARNESS_RESULTS_IMPORT_CSV_HEADER_H
#define HARNESS_RESULTS_IMPORT_CSV_HEADER_H

#include "csv_reader.h"

enum csv_column { CSV_LABEL, CSV_TEST, CSV_UNIT, CSV_BETTER, CSV_VALUE, CSV_METRIC, CSV_COLUMNS };

#define CSV_ABSENT SIZE_MAX

struct csv_header {
    const char *start; /* in the text */
    size_t line, cell_count;
    char separator;
    size_t positions[CSV_COLUMNS]; /* of each column's cell, or CSV_ABSENT */
    bool unnamed_after_value;
};

/* Returns 1 if there is one, 0 if nothing is like one, or -1 with what the likeliest lacks. */
int csv_find_header(const char *text, struct csv_header *header, struct kt_error *error);
/* Whether the reader's record is a header; if so, it takes the place of this one. */
int csv_next_header(const struct csv_reader *reader, struct csv_header *header,
                    struct kt_error *error);

#endif
