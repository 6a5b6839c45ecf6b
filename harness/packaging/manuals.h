/* Man pages and shell completions, written from what a program answers to --describe. */
#ifndef HARNESS_PACKAGING_MANUALS_H
#define HARNESS_PACKAGING_MANUALS_H

#include <ktoll/json.h>

struct manual {
    const char *program;
    const struct kt_json *description;
    const struct kt_json *families; /* an array of the workload programs' descriptions */
    const struct kt_json *specs;    /* an array of its tests and its commands */
};

void manual_write_man(FILE *stream, const struct manual *manual);
void manual_write_bash(FILE *stream, const struct manual *manual);
void manual_write_zsh(FILE *stream, const struct manual *manual);

/* completion.c: what a shell may put in one place of a command line. */

struct completion {
    enum { COMPLETE_WORDS, COMPLETE_FILES, COMPLETE_DIRECTORIES, COMPLETE_COMMANDS } kind;
    struct kt_strings words; /* perhaps none; the caller frees them */
};

struct completion completion_for_value(const struct kt_json *option);
struct completion completion_for_operands(const struct manual *manual, const struct kt_json *spec);

#endif
