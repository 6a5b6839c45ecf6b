/* From the bytes of a saved file to plain text. */
#ifndef HARNESS_RESULTS_DECODE_H
#define HARNESS_RESULTS_DECODE_H

#include <ktoll/text.h>

/* Returns UTF-8 with \n line ends and no byte-order mark or NUL, for the caller to free. Reads
 * UTF-8, UTF-16 and UTF-32 with or without a mark, and takes other bytes for Windows-1252. Archives
 * and other binary files give NULL and an error that says what they are. */
char *result_decode(const void *bytes, size_t length, struct kt_error *error);

/* The length of the space that starts here, counting no-break and zero-width ones; else 0. */
size_t result_space_length(const char *text);
/* Cuts such spaces from both ends, in place, and returns the new start. */
char *result_trim(char *text);
/* Turns no-break spaces, which text copied from a page has, into plain ones, in place. */
void result_plain_spaces(char *text);

/* What is left of a name without its case, the kind of its accents, the width of its letters,
 * repeated spaces and a final stop. The caller frees it. */
KT_ALLOCATES char *result_outline(const char *name);

#endif
