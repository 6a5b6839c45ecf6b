/* Writing HTML. Strings reach the page only through html_printf, so users' text stays text. */
#ifndef HARNESS_REPORT_HTML_MARKUP_H
#define HARNESS_REPORT_HTML_MARKUP_H

#include <ktoll/text.h>

/* The format is markup, and every %s in it is escaped, for content or a quoted attribute. The
 * other conversions are %zu, %g, %.0f to %.9f, and %%. */
void html_printf(FILE *page, const char *format, ...) KT_PRINTF(2);

/* As open_memstream, but it ends the program without memory, as kt_allocate does. */
FILE *html_open_buffer(char **text, size_t *size_bytes);

/* A paragraph of that class, whose text it frees; nothing for "". */
void html_sentence(FILE *page, const char *class_name, char *text);
/* A list of that class, or nothing if there are no items. It frees them. */
void html_list(FILE *page, const char *class_name, struct kt_strings *items);

#endif
