#include "markup.h"

#include <string.h>

void markup_escape(struct kt_text *markup, const char *text, const char *special)
{
    static const char characters[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    KT_SCOPED_MEMORY char *printable = kt_printable(text);

    /* XML forbids U+FFFE and U+FFFF. */
    for (char *at = printable; (at = strstr(at, "\xef\xbf")); at += 2)
        if (at[2] == '\xbe' || at[2] == '\xbf')
            at[2] = '\xbd';
    for (const char *at = printable; *at;) {
        size_t length = strcspn(at, special);

        kt_text_add_bytes(markup, at, length);
        at += length;
        if (*at)
            kt_text_add(markup, entities[strchr(characters, *at++) - characters]);
    }
}

void html_printf(struct kt_text *html, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    for (const char *percent; (percent = strchr(format, '%'));) {
        const char *conversion = percent + 1 + strspn(percent + 1, "z.0123456789");

        kt_text_add_bytes(html, format, (size_t)(percent - format));
        if (*conversion == 's')
            markup_escape(html, va_arg(arguments, const char *), "&<>\"'");
        else if (*conversion == 'u')
            kt_text_printf(html, "%zu", va_arg(arguments, size_t));
        else if (*conversion == 'f')
            kt_text_printf(html, "%.*f", conversion[-1] - '0', va_arg(arguments, double));
        else if (*conversion == 'g')
            kt_text_printf(html, "%g", va_arg(arguments, double));
        else
            kt_text_add(html, "%");
        format = conversion + 1;
    }
    kt_text_add(html, format);
    va_end(arguments);
}

void html_sentence(struct kt_text *html, const char *class_name, char *text)
{
    if (*text)
        html_printf(html, "<p class=\"%s\">%s</p>\n", class_name, text);
    free(text);
}

void html_list(struct kt_text *html, const char *class_name, const struct kt_strings *items)
{
    if (!items->count)
        return;
    html_printf(html, "<ul class=\"%s\">\n", class_name);
    for (size_t i = 0; i < items->count; i++)
        html_printf(html, "<li>%s</li>\n", items->items[i]);
    kt_text_add(html, "</ul>\n");
}

void html_line(struct kt_text *marks, const char *class_name, double from, double to)
{
    html_printf(marks, "<line class=\"%s\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"50%%\" y2=\"50%%\"/>",
                class_name, from, to);
}

void html_rule(struct kt_text *marks, const char *class_name, double at)
{
    html_printf(marks, "<rect class=\"%s\" x=\"%.2f%%\" width=\"1\" height=\"100%%\"/>", class_name,
                at);
}
