/* Writing HTML. Strings reach the page only through html_printf, so users' text stays text. */
#ifndef HARNESS_REPORT_HTML_MARKUP_H
#define HARNESS_REPORT_HTML_MARKUP_H

#include <ktoll/text.h>

/* Adds the text as XML allows it, with an entity for each of `special`, which are among &<>"'. */
void markup_escape(struct kt_text *markup, const char *text, const char *special);
/* The format is markup, and every %s in it is escaped, for content or a quoted attribute. The
 * other conversions are %zu, %g, %.0f to %.9f, and %%. */
void html_printf(struct kt_text *html, const char *format, ...) KT_PRINTF(2);

/* A paragraph of that class, whose text it frees; nothing for "". */
void html_sentence(struct kt_text *html, const char *class_name, char *text);
/* A list of that class, or nothing if there are no items. */
void html_list(struct kt_text *html, const char *class_name, const struct kt_strings *items);

/* Marks in a row of a chart, at percentages of its width: along its middle, and across it. */
void html_line(struct kt_text *marks, const char *class_name, double from, double to);
void html_rule(struct kt_text *marks, const char *class_name, double at);

#endif
