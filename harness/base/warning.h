/* Warnings: a sentence for people, with a code and a value for programs. */
#ifndef HARNESS_BASE_WARNING_H
#define HARNESS_BASE_WARNING_H

#include <ktoll/text.h>
#include <math.h>

enum { KT_MAX_WARNINGS = 50 };

struct kt_warning {
    char *code;   /* "steal", "governor"; "" if unknown */
    double value; /* the figure that the text quotes, or NaN */
    char *text;
};

/* Start from {0}. */
struct kt_warnings {
    struct kt_warning *items;
    size_t count;
};

/* Repeats no text. Of those with one code and a value, the largest stays. Past the limit, it drops
 * the warning. */
void kt_warn(struct kt_warnings *warnings, const char *code, double value, const char *format, ...)
    KT_PRINTF(4);
void kt_warnings_add_all(struct kt_warnings *warnings, const struct kt_warnings *more);
bool kt_warnings_contain(const struct kt_warnings *warnings, const char *code);
/* Adds their sentences to the list. */
void kt_warnings_texts(const struct kt_warnings *warnings, struct kt_strings *texts);
void kt_warnings_free(struct kt_warnings *warnings);

#endif
