/* Numbers as programs and spreadsheets write them. */
#ifndef HARNESS_RESULTS_NUMBER_H
#define HARNESS_RESULTS_NUMBER_H

#include <stdbool.h>

/* Reads the whole text as a finite decimal number whose decimal mark is `mark`, '.' or ','. The
 * other mark, spaces and apostrophes may set off thousands. */
bool result_parse_number(const char *text, char mark, double *value);

/* Whether it is empty, or one of the usual ways to write that there is no figure: n/a, #N/A, -. */
bool result_is_missing_value(const char *text);

#endif
