#include "number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_NUMBER_BYTES = 128 };

/* A test's largest whole value below 1000, and its smallest that has a mark and three digits. */
struct number_test {
    double whole;
    struct number_example marked;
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
    return !*text || import_is_among(text, "-|--|\u2013|\u2014|n/a|#n/a|n.a.|na|nan|null|none");
}

void number_observe(struct import *import, struct number_marks *marks, const char *test,
                    const char *text, size_t line)
{
    double with_point = NAN, with_comma = NAN;
    bool point = number_parse(text, '.', &with_point), comma = number_parse(text, ',', &with_comma);
    struct number_example seen = {.line = line, .value = fmin(with_point, with_comma)};
    struct number_example *first = point ? &marks->point : &marks->comma;

    if (!point && !comma)
        return;
    snprintf(seen.text, sizeof seen.text, "%s", text);
    if (point && comma) {
        struct number_test *own = import_record(import, sizeof *own, "numbers %s", test);
        bool is_whole = with_point == with_comma;

        if (is_whole && seen.value < 1000 && seen.value > own->whole)
            own->whole = seen.value;
        if (!is_whole && (!own->marked.line || seen.value < own->marked.value))
            own->marked = seen;
        /* Beside 990, 1.090 is nearer as thousands than as decimals. */
        if (!marks->like_thousands && own->marked.line &&
            own->whole > own->marked.value * sqrt(1000))
            marks->like_thousands = &own->marked;
        if (is_whole)
            first = &marks->whole;
        else
            first = strchr(text, ',') ? &marks->maybe_comma : &marks->maybe_point;
    }
    if (!first->line)
        *first = seen;
}

int number_choose_mark(struct import *import, const struct number_marks *marks, char separator)
{
    /* Spreadsheets separate with semicolons where the comma is the decimal mark. */
    bool semicolons = separator == ';';
    const struct number_example *usual = semicolons ? &marks->maybe_comma : &marks->maybe_point;
    const struct number_example *other = semicolons ? &marks->maybe_point : &marks->maybe_comma;
    const struct number_example *doubtful = other->line ? other : marks->like_thousands;

    if (marks->point.line && marks->comma.line)
        return import_fail(import, marks->comma.line,
                           "\"%s\" has a decimal comma, but \"%s\" on line %zu has a decimal "
                           "point; use one of them throughout",
                           marks->comma.text, marks->point.text, marks->point.line);
    if (marks->point.line || marks->comma.line)
        import->decimal_mark = marks->point.line ? '.' : ',';
    /* Where every value has three decimals, the other reading would give the same ratios. */
    else if (semicolons && !usual->line && !marks->whole.line)
        import->decimal_mark = '.';
    else if (!doubtful)
        import->decimal_mark = semicolons ? ',' : '.';
    else
        return import_fail(
            import, doubtful->line,
            "\"%s\" is ambiguous: its mark may set off decimals or thousands; save "
            "the values without thousands separators, or give this one a fourth decimal",
            doubtful->text);
    return 0;
}
