/* The parts of reading a table of label,test,unit,better,value. */
#ifndef HARNESS_RESULTS_IMPORT_CSV_H
#define HARNESS_RESULTS_IMPORT_CSV_H

#include "collect.h"
#include "csv_reader.h"

/* csv_header.c */

enum csv_column { CSV_LABEL, CSV_TEST, CSV_UNIT, CSV_BETTER, CSV_VALUE, CSV_METRIC, CSV_COLUMNS };

#define CSV_ABSENT SIZE_MAX

struct csv_header {
    size_t line, cell_count, width;
    size_t positions[CSV_COLUMNS]; /* of each column's cell, or CSV_ABSENT */
    bool unnamed_after_value;
    unsigned found;                 /* how many of the columns it has */
    const char *missing, *repeated; /* a column's name, or NULL */
};

/* Starts the reader at the header, below any title rows, and with its separator. Returns 1 if there
 * is one, 0 if nothing is like one, or -1 with what the likeliest lacks. */
int csv_find_header(const char *text, struct csv_reader *start, struct kt_error *error);
/* Whether the record is a header; if so, it takes the place of this one. */
int csv_next_header(const struct csv_reader *row, struct csv_header *header,
                    struct kt_error *error);

/* csv_settings.c: the other columns. One that splits a test's rows into settings, as `threads`
 * does, becomes part of the test's name: get[threads=8]. */

/* Start from {0}. Observe every row, choose, and then name each row's test. */
struct csv_settings {
    struct csv_other_column *columns;
    struct name_index index;
    size_t column_of[CSV_MAX_COLUMNS]; /* under the present header, or CSV_ABSENT */
};

void csv_settings_read_header(struct csv_settings *settings, const struct csv_header *header,
                              const struct csv_reader *row);
void csv_settings_observe(struct csv_settings *settings, const struct csv_reader *row,
                          const struct import_place *place);
void csv_settings_choose(struct csv_settings *settings, struct loader *loader);
KT_ALLOCATES char *csv_settings_name(const struct csv_settings *settings,
                                     const struct csv_reader *row, const char *test);
void csv_settings_free(struct csv_settings *settings);

#endif
