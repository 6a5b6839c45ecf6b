/* From the bytes of a saved file to plain text. */
#ifndef HARNESS_RESULTS_DECODE_H
#define HARNESS_RESULTS_DECODE_H

#include <ktoll/text.h>

/* Returns UTF-8 with \n line ends and no byte-order mark or NUL, for the caller to free. Reads
 * UTF-8 and UTF-16 with its mark, and takes other bytes for Windows-1252: static glibc converts
 * neither. Archives and other binary files give NULL and an error that says what they are. */
char *result_decode(const void *bytes, size_t length, struct kt_error *error);

#endif
