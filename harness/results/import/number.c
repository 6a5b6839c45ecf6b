#include "number.h"

#include <ctype.h>
#include <ktoll/text.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_NUMBER_BYTES = 128 };

/* A test's largest whole value below 1000, and its smallest that has a mark and three digits. */
struct number_test {
    struct number_example whole, marked;
};

static size_t copy_digits(const char **from, char **to)
{
    size_t count = 0;

    for (; isdigit((unsigned char)**from); count++)
        *(*to)++ = *(*from)++;
    return count;
}

bool number_parse(const char *text, char mark, double *value)
{
    char plain[MAX_NUMBER_BYTES];
    const char *from = text;
    char *to = plain;

    if (strnlen(text, sizeof plain) == sizeof plain)
        return false;
    if (*from == '-' || *from == '+')
        *to++ = *from++;

    bool leading_zero = *from == '0';
    size_t digits = copy_digits(&from, &to);
    char grouping = *from;

    if (grouping == ' ' || grouping == '\'' || grouping == (mark == '.' ? ',' : '.')) {
        if (digits < 1 || digits > 3 || leading_zero)
            return false;
        while (*from == grouping) {
            from++;
            if (copy_digits(&from, &to) != 3)
                return false;
        }
        /* No one groups the digits of a mantissa: 1.234E+05 has a decimal point. */
        if (*from && *from != mark)
            return false;
    }
    if (*from == mark) {
        from++;
        *to++ = '.';
        digits += copy_digits(&from, &to);
    }
    if (*from == 'e' || *from == 'E') {
        *to++ = *from++;
        if (*from == '-' || *from == '+')
            *to++ = *from++;
        if (!copy_digits(&from, &to))
            return false;
    }
    *to = '\0';
    if (!digits || *from)
        return false;
    *value = strtod(plain, NULL);
    return isfinite(*value);
}

bool number_is_missing(const char *text)
{
    static const char *const words[] = {"",     "-",    "--", "\u2013", "\u2014", "n/a",
                                        "#n/a", "n.a.", "na", "nan",    "null",   "none"};

    for (size_t i = 0; !isdigit((unsigned char)*text) && i < KT_LENGTH(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}

void number_observe(struct number_marks *marks, const char *test, const char *text, size_t line)
{
    double with_point = NAN, with_comma = NAN;
    bool point = number_parse(text, '.', &with_point), comma = number_parse(text, ',', &with_comma);
    struct number_example seen = {.line = line, .value = fmin(with_point, with_comma)};
    struct number_example *first = point ? &marks->point : &marks->comma;

    if (!point && !comma)
        return;
    snprintf(seen.text, sizeof seen.text, "%s", text);
    if (point && comma) {
        size_t count = marks->test_index.count;
        size_t position = name_index_add(&marks->test_index, test, count);
        struct number_test *own =
            position == count ? KT_APPEND(marks->tests, count) : &marks->tests[position];

        if (with_point == with_comma) {
            marks->seen_whole = true;
            if (seen.value < 1000 && seen.value > own->whole.value)
                own->whole = seen;
            return;
        }
        if (!own->marked.line || seen.value < own->marked.value)
            own->marked = seen;
        first = strchr(text, ',') ? &marks->maybe_comma : &marks->maybe_point;
    }
    if (!first->line)
        *first = seen;
}

char number_choose_mark(const struct number_marks *marks, char separator, struct kt_error *error)
{
    /* Spreadsheets separate with semicolons where the comma is the decimal mark. */
    bool semicolons = separator == ';';
    const struct number_example *usual = semicolons ? &marks->maybe_comma : &marks->maybe_point;
    const struct number_example *doubtful = semicolons ? &marks->maybe_point : &marks->maybe_comma;

    if (marks->point.line && marks->comma.line) {
        kt_error_set(error, KT_USAGE, 0,
                     "line %zu: \"%s\" has a decimal comma, but \"%s\" on line %zu has a decimal "
                     "point; use one of them throughout",
                     marks->comma.line, marks->comma.text, marks->point.text, marks->point.line);
        return 0;
    }
    if (marks->point.line || marks->comma.line)
        return marks->point.line ? '.' : ',';
    /* Where every value has three decimals, the other reading would give the same ratios. */
    if (semicolons && !usual->line && !marks->seen_whole)
        return '.';
    /* Beside 990, 1.090 is nearer as thousands than as decimals. */
    for (size_t i = 0; i < marks->test_index.count && !doubtful->line; i++)
        if (marks->tests[i].whole.value > marks->tests[i].marked.value * sqrt(1000))
            doubtful = &marks->tests[i].marked;
    if (!doubtful->line)
        return semicolons ? ',' : '.';
    kt_error_set(error, KT_USAGE, 0,
                 "line %zu: \"%s\" is ambiguous: its mark may set off decimals or thousands; save "
                 "the values without thousands separators, or give this one a fourth decimal",
                 doubtful->line, doubtful->text);
    return 0;
}

void number_marks_free(struct number_marks *marks)
{
    free(marks->tests);
    name_index_free(&marks->test_index);
}
