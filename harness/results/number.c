#include "number.h"

#include "decode.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_NUMBER_BYTES = 128 };

/* Spells typographic signs, spaces and full-width digits in ASCII. */
static bool to_ascii(const char *text, char ascii[MAX_NUMBER_BYTES])
{
    size_t length = strnlen(text, MAX_NUMBER_BYTES), count = 0;

    if (length == MAX_NUMBER_BYTES)
        return false;
    for (size_t at = 0, used; at < length; at += used) {
        uint32_t character;

        used = kt_utf8_decode(text + at, length - at, &character);
        if (!used)
            return false;
        if (result_space_length(text + at) || character == '\'' || character == 0x2019)
            character = ' ';
        else if (character == 0x2212)
            character = '-';
        else if (character >= 0xff01 && character <= 0xff5e)
            character -= 0xff01 - '!';
        if (character >= 0x80)
            return false;
        ascii[count++] = (char)character;
    }
    ascii[count] = '\0';
    return true;
}

static size_t copy_digits(const char **from, char **to)
{
    size_t count = 0;

    for (; isdigit((unsigned char)**from); count++)
        *(*to)++ = *(*from)++;
    return count;
}

bool result_parse_number(const char *text, char mark, double *value)
{
    char ascii[MAX_NUMBER_BYTES] = {0}, plain[MAX_NUMBER_BYTES];
    const char *from = ascii;
    char *to = plain;

    if (!to_ascii(text, ascii))
        return false;
    if (*from == '-' || *from == '+')
        *to++ = *from++;

    bool leading_zero = *from == '0';
    size_t digits = copy_digits(&from, &to);
    char grouping = *from;

    if (grouping == ' ' || grouping == (mark == '.' ? ',' : '.')) {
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

bool result_is_missing_value(const char *text)
{
    static const char *const words[] = {"",     "-",    "--", "\u2013", "\u2014", "n/a",
                                        "#n/a", "n.a.", "na", "nan",    "null",   "none"};

    for (size_t i = 0; !isdigit((unsigned char)*text) && i < KT_LENGTH(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}
