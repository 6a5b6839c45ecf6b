/* Writing HTML. Strings reach the page only through html_printf, so users' text stays text. */
#ifndef HARNESS_REPORT_HTML_MARKUP_H
#define HARNESS_REPORT_HTML_MARKUP_H

#include <ktoll/text.h>

/* The format is markup, and every %s in it is escaped, for content or a quoted attribute. The
 * other conversions are %zu, %g, %.0f to %.9f, and %%. */
void html_printf(FILE *page, const char *format, ...) KT_PRINTF(2);

/* A list of that class, or nothing if there are no items. */
void html_list(FILE *page, const char *class_name, const struct kt_strings *items);

/* The ending of an English plural. */
static inline const char *html_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
