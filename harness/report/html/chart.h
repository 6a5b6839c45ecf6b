/* A chart: rows of a name, a plot and up to three figures. The marks of a plot are SVG elements
 * whose coordinates are percentages, so that they fit any width without scaling any text. */
#ifndef HARNESS_REPORT_HTML_CHART_H
#define HARNESS_REPORT_HTML_CHART_H

#include "harness/report/wording.h"
#include "markup.h"

enum { CHART_COLUMNS = 3, CHART_COLORS = 12 };

/* The page that is being written. */
struct html_page {
    struct kt_text *html;
    const struct comparison *comparison;
    struct html_files *files; /* NULL unless the charts are wanted as files too */
    size_t axis_count;
};

/* The names of the colours. */
struct chart_legend {
    struct kt_strings names;
    bool has_remainder; /* the last of them is grey */
};

/* Fill in the first part, and begin it. Then for each row draw into `marks`, and add the row. What
 * is drawn before it begins, such as a scale, stands among the headings. */
struct chart {
    struct html_page *page;
    const char *title, *subtitle;       /* of its file; without a title it has none */
    const struct chart_legend *legend;  /* or NULL */
    const char *class_name;             /* NULL for one large plot in place of rows */
    const char *columns[CHART_COLUMNS]; /* the classes of the figures; NULL past the last */
    const char *subject;                /* the heading of the names; NULL for no headings */
    const char *headings[CHART_COLUMNS];
    const char *caption; /* or NULL */

    struct kt_text marks;
    struct svg {
        struct kt_text body;
        double left, right, bottom;
    } svg;
};

/* Whatever is NULL is left out. */
struct chart_row {
    const char *class_name;
    const char *name, *note, *warning;
    const char *link; /* the id on the page that the name leads to */
    const char *figures[CHART_COLUMNS];
    const char *figure_notes[CHART_COLUMNS];
    const char *status, *absence; /* in place of the plot, and with a status of the figures too */
    bool is_heading;
};

void chart_begin(struct chart *chart);
void chart_add(struct chart *chart, struct chart_row row);
/* A line of text across all columns. */
void chart_add_line(struct chart *chart, const char *class_name, const char *text);
void chart_end(struct chart *chart);

void chart_write_legend(struct kt_text *html, const struct chart_legend *legend);
struct kt_short_text chart_legend_color(const struct chart_legend *legend, size_t index);

/* "test-3": the id of the test's part of the page. */
struct kt_short_text chart_test_link(const struct html_page *page, const char *id);
/* The class of the colour with that number. */
struct kt_short_text chart_color(size_t number);

/* axis.c: the logarithmic axis of a plot of ratios, on which half as fast lies as far from no
 * change as twice as fast. Widen it for every ratio before drawing. */
struct html_axis {
    size_t number; /* unique on the page */
    double margin; /* of the shaded band around no change; 0 for none */
    /* Logarithms: the extremes of the estimates, and of their intervals. */
    double low, high, outer_low, outer_high;
};

struct html_axis html_axis_new(struct html_page *page, double margin);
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

/* svg.c: the chart as a file of its own. chart.c calls these beside writing the page. */
void svg_add(struct svg *svg, const struct chart_row *row, const char *const *columns,
             size_t column_count, const char *marks);
void svg_add_line(struct svg *svg, const char *class_name, const char *text);
/* Adds the file to the page's. */
void svg_end(struct chart *chart);

#endif
