/* The other columns of a table. One that splits a test's rows into settings, as `threads` does,
 * becomes part of the test's name: get[threads=8]. */
#ifndef HARNESS_RESULTS_IMPORT_CSV_SETTINGS_H
#define HARNESS_RESULTS_IMPORT_CSV_SETTINGS_H

#include "collect.h"
#include "csv_header.h"

/* Start from {0}. Observe every row, choose, and then name each row's test. */
struct csv_settings {
    struct csv_other_column *columns;
    struct name_index index;
    size_t column_of[CSV_MAX_COLUMNS]; /* under the present header, or CSV_ABSENT */
    struct kt_text test;
};

void csv_settings_read_header(struct csv_settings *settings, const struct csv_header *header,
                              const struct csv_reader *row);
void csv_settings_observe(struct csv_settings *settings, const struct csv_reader *row,
                          const struct import_place *place);
void csv_settings_choose(struct csv_settings *settings, struct loader *loader);
/* Valid until the next call. */
const char *csv_settings_name(struct csv_settings *settings, const struct csv_reader *row,
                              const char *test);
void csv_settings_free(struct csv_settings *settings);

#endif
