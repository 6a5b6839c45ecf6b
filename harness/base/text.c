/* Growing strings, and numbers as people read them. */
#include <ktoll/text.h>

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static char *room_for(struct kt_text *text, size_t length)
{
    size_t needed = text->length + length + 1;
    if (needed > text->capacity) {
        text->capacity = needed + needed / 2 + 16;
        text->data = kt_reallocate(text->data, text->capacity, 1);
    }
    return text->data + text->length;
}

void kt_text_add_bytes(struct kt_text *text, const void *bytes, size_t length)
{
    char *end = room_for(text, length);
    if (length)
        memcpy(end, bytes, length);
    end[length] = '\0';
    text->length += length;
}

void kt_text_add(struct kt_text *text, const char *string)
{
    kt_text_add_bytes(text, string, strlen(string));
}

void kt_text_vprintf(struct kt_text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int measured = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t length = measured > 0 ? (size_t)measured : 0;
    vsnprintf(room_for(text, length), length + 1, format, arguments);
    text->length += length;
}

void kt_text_printf(struct kt_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    kt_text_vprintf(text, format, arguments);
    va_end(arguments);
}

void kt_text_add_shell_word(struct kt_text *text, const char *word)
{
    bool plain = *word != '\0';
    for (const char *at = word; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || strchr("_-+=.,:/@%", *at));
    if (plain) {
        kt_text_add(text, word);
        return;
    }
    kt_text_add(text, "'");
    for (const char *at = word; *at; at++) {
        if (*at == '\'')
            kt_text_add(text, "'\\''");
        else
            kt_text_add_bytes(text, at, 1);
    }
    kt_text_add(text, "'");
}

char *kt_text_take(struct kt_text *text)
{
    char *string = text->data ? text->data : kt_copy("");
    *text = (struct kt_text){0};
    return string;
}

void kt_text_free(struct kt_text *text)
{
    free(text->data);
    *text = (struct kt_text){0};
}

bool kt_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

char *kt_trim(char *string)
{
    size_t start = strspn(string, " \t\r\n\v\f");
    size_t length = strlen(string + start);
    while (length && isspace((unsigned char)string[start + length - 1]))
        length--;
    memmove(string, string + start, length);
    string[length] = '\0';
    return string;
}

struct kt_short_text kt_number(double value)
{
    struct kt_short_text result = {"-"};
    double size = fabs(value);
    if (isnan(value))
        return result;
    if (size < 1e-6 || size >= 1e15) {
        snprintf(result.text, sizeof result.text, "%.4g", value);
        return result;
    }
    /* The factor makes 9.9996 count as the 10.00 that it rounds to. */
    int decimals = 3 - (int)floor(log10(size * 1.00005));
    snprintf(result.text, sizeof result.text, "%.*f", decimals > 0 ? decimals : 0, value);
    return result;
}

struct kt_short_text kt_duration(double seconds)
{
    struct kt_short_text result;
    double whole = round(seconds), minutes = round(seconds / 60);
    if (seconds < 0.9995)
        snprintf(result.text, sizeof result.text, "%.0f ms", seconds * 1000);
    else if (whole < 60)
        snprintf(result.text, sizeof result.text, "%.0f s", whole);
    else if (whole < 3600)
        snprintf(result.text, sizeof result.text, "%.0f min %02.0f s", floor(whole / 60),
                 fmod(whole, 60));
    else
        snprintf(result.text, sizeof result.text, "%.0f h %02.0f min", floor(minutes / 60),
                 fmod(minutes, 60));
    return result;
}
