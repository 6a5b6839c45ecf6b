/* The logarithmic axis of a plot of ratios, on which half as fast lies as far from no change as
 * twice as fast. Each row of a plot is an SVG element whose coordinates are percentages, so that it
 * fits any width without scaling its text. */
#ifndef HARNESS_REPORT_HTML_AXIS_H
#define HARNESS_REPORT_HTML_AXIS_H

#include "harness/compare/comparison.h"

/* Start from its number and margin, and widen it for every ratio before drawing. */
struct html_axis {
    size_t number; /* unique on the page */
    double margin; /* of the shaded band around no change; 0 for none */
    /* Logarithms: the extremes of the estimates, and of their intervals. */
    double low, high, outer_low, outer_high;
};

/* For an estimate alone, and for one with its interval. */
void html_axis_include(struct html_axis *axis, double ratio);
void html_axis_widen(struct html_axis *axis, struct comparison_ratio ratio);
/* A percentage of the width, from 0 to 100. */
double html_axis_place(const struct html_axis *axis, double ratio);
/* The contents of the heading's SVG element: the scale. It must precede the rows. */
void html_axis_scale(struct kt_text *marks, const struct html_axis *axis);
/* The grid behind a row's marks. */
void html_axis_grid(struct kt_text *marks, const struct html_axis *axis);
/* The scale and grid of a plot in which ratios rise upwards. Its labels stand to the left of it. */
void html_axis_upright(struct kt_text *marks, const struct html_axis *axis);

#endif
