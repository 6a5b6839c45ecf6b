/* Numbers as programs and spreadsheets write them. */
#ifndef HARNESS_RESULTS_IMPORT_NUMBER_H
#define HARNESS_RESULTS_IMPORT_NUMBER_H

#include "harness/results/name_index.h"

#include <ktoll/error.h>

/* Reads the whole text as a finite decimal number whose decimal mark is `mark`, '.' or ','. The
 * other mark, spaces and apostrophes may set off thousands. */
bool number_parse(const char *text, char mark, double *value);
/* Whether it is empty, or one of the usual ways to write that there is no figure: n/a, #N/A, -. */
bool number_is_missing(const char *text);

struct number_example {
    size_t line; /* 0 if there is none */
    char text[24];
    double value;
};

/* What the values of a table say about its decimal mark. Start from {0}. */
struct number_marks {
    struct number_example point, comma;             /* 12.5 and 12,5 */
    struct number_example maybe_point, maybe_comma; /* 1.234 and 1,234 */
    bool seen_whole;
    struct number_test *tests;
    struct name_index test_index;
};

void number_observe(struct number_marks *marks, const char *test, const char *text, size_t line);
/* The decimal mark of a table with this separator, or 0 with an error where it is in doubt. */
char number_choose_mark(const struct number_marks *marks, char separator, struct kt_error *error);
void number_marks_free(struct number_marks *marks);

#endif
