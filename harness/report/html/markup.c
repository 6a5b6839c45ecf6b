#include "markup.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

static void write_escaped(FILE *page, const char *text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    char *printable = kt_printable(text);

    /* XML forbids U+FFFE and U+FFFF. */
    for (char *at = printable; (at = strstr(at, "\xef\xbf")); at += 2)
        if (at[2] == '\xbe' || at[2] == '\xbf')
            at[2] = '\xbd';
    for (const char *at = printable; *at;) {
        size_t length = strcspn(at, special);

        fwrite(at, 1, length, page);
        at += length;
        if (*at)
            fputs(entities[strchr(special, *at++) - special], page);
    }
    free(printable);
}

void html_printf(FILE *page, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    for (const char *percent; (percent = strchr(format, '%'));) {
        const char *conversion = percent + 1 + strspn(percent + 1, "z.0123456789");

        fwrite(format, 1, (size_t)(percent - format), page);
        if (*conversion == 's')
            write_escaped(page, va_arg(arguments, const char *));
        else if (*conversion == 'u')
            fprintf(page, "%zu", va_arg(arguments, size_t));
        else if (*conversion == 'f')
            fprintf(page, "%.*f", conversion[-1] - '0', va_arg(arguments, double));
        else if (*conversion == 'g')
            fprintf(page, "%g", va_arg(arguments, double));
        else
            fputc('%', page);
        format = conversion + 1;
    }
    fputs(format, page);
    va_end(arguments);
}

FILE *html_open_buffer(char **text, size_t *size_bytes)
{
    FILE *stream = open_memstream(text, size_bytes);
    if (!stream)
        err(KT_FAILED, "allocate");
    return stream;
}

void html_sentence(FILE *page, const char *class_name, char *text)
{
    if (*text)
        html_printf(page, "<p class=\"%s\">%s</p>\n", class_name, text);
    free(text);
}

void html_list(FILE *page, const char *class_name, struct kt_strings *items)
{
    if (!items->count)
        return;
    html_printf(page, "<ul class=\"%s\">\n", class_name);
    for (size_t i = 0; i < items->count; i++)
        html_printf(page, "<li>%s</li>\n", items->items[i]);
    fputs("</ul>\n", page);
    kt_strings_free(items);
}
