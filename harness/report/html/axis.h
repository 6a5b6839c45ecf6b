/* The logarithmic axis of a plot of ratios, on which half as fast lies as far from no change as
 * twice as fast. Each row of a plot is an SVG element whose coordinates are percentages, so that it
 * fits any width without scaling its text. */
#ifndef HARNESS_REPORT_HTML_AXIS_H
#define HARNESS_REPORT_HTML_AXIS_H

#include "harness/compare/comparison.h"

/* Start from {number, margin}, and widen it for every ratio before drawing. */
struct html_axis {
    size_t number; /* unique on the page */
    double margin; /* of the shaded band around no change; 0 for none */
    /* Logarithms: the extremes of the estimates, and of their intervals. */
    double low, high, outer_low, outer_high;
};

void html_axis_widen(struct html_axis *axis, struct comparison_ratio ratio);
/* A percentage of the width, from 0 to 100. */
double html_axis_place(const struct html_axis *axis, double ratio);
/* The heading cell with the scale. It must precede the rows. */
void html_axis_heading(FILE *page, const struct html_axis *axis);
/* Opens a row's cell and its SVG element, and draws the grid. */
void html_axis_open_cell(FILE *page, const struct html_axis *axis);
void html_axis_close_cell(FILE *page);

#endif
