/* Man pages and shell completions, written from what a program answers to --describe. */
#ifndef HARNESS_PACKAGING_MANUALS_H
#define HARNESS_PACKAGING_MANUALS_H

#include <ktoll/json.h>

struct manual {
    const char *program;
    const struct kt_json *description;
    const struct kt_json *families; /* an array of the workload programs' descriptions */
};

void manual_write_man(FILE *stream, const struct manual *manual);
void manual_write_bash(FILE *stream, const struct manual *manual);
void manual_write_zsh(FILE *stream, const struct manual *manual);

/* offer.c: what a shell may put in one place of a command line. */

struct offer {
    enum { OFFER_WORDS, OFFER_FILES, OFFER_DIRECTORIES, OFFER_COMMANDS } kind;
    char *words; /* separated by spaces, and perhaps none; the caller frees it */
};

struct offer offer_for_value(const struct kt_json *option);
struct offer offer_for_operands(const struct manual *manual, const struct kt_json *topic);
/* The program's tests and commands, as one array for the caller to free. */
struct kt_json *manual_topics(const struct manual *manual);

#endif
