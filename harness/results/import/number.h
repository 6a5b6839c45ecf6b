/* Numbers as programs and spreadsheets write them. */
#ifndef HARNESS_RESULTS_IMPORT_NUMBER_H
#define HARNESS_RESULTS_IMPORT_NUMBER_H

#include "collect.h"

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
    struct number_example whole;                    /* 12 */
    const struct number_example *like_thousands;    /* 1.090 in a test that has 990; or NULL */
};

void number_observe(struct import *import, struct number_marks *marks, const char *test,
                    const char *text, size_t line);
/* Sets the import's decimal mark for a table with this separator, or fails where it is in doubt. */
int number_choose_mark(struct import *import, const struct number_marks *marks, char separator);

#endif
