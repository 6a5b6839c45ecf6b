/* A chart as an SVG file of its own, in dark on white, which any viewer can show. chart.c calls
 * these beside writing the page. */
#ifndef HARNESS_REPORT_HTML_SVG_H
#define HARNESS_REPORT_HTML_SVG_H

#include "chart.h"

void svg_begin(struct chart *chart);
/* The chart's marks have been flushed. */
void svg_add(struct chart *chart, const struct chart_row *row, size_t column_count);
void svg_add_line(struct chart *chart, const char *class_name, const char *text);
/* Adds the file to the page's. */
void svg_end(struct chart *chart);

#endif
