/* The parts of the page, each in the file of its name. */
#ifndef HARNESS_REPORT_HTML_SECTIONS_H
#define HARNESS_REPORT_HTML_SECTIONS_H

#include "chart.h"
#include "harness/report/sentences.h"

/* style.c: the style sheets of the page, and of a chart's own file. */
void html_style(struct kt_text *html);
void html_svg_style(struct kt_text *html);

/* changes.c: sorted plots of the sides' means, and of one side's tests and families; and the
 * means of a grid's lines. */
void html_ranking(struct html_page *page, const struct comparison_side *sides, size_t count);
void html_changes(struct html_page *page, const struct comparison_side *side);
void html_grid_lines(struct html_page *page, const struct grid_lines *lines, const char *title);

/* scores.c: for a single side, in place of the changes. */
void html_scores(struct html_page *page);
/* The metric that the user chose, or else the headline; NULL if the test has no score. */
const struct result_metric *html_shown_metric(const struct comparison *comparison,
                                              const struct result_test *test);
/* Of the metric's samples; all zero for NULL. */
struct stats_summary html_summary(const struct side_test *test, const struct result_metric *metric);
/* Leaves at most so many samples to draw: evenly spaced ranks, with both extremes. */
enum { HTML_MAX_DOTS = 100 };
size_t html_thin_samples(struct side_score *score);

void html_grid(struct html_page *page);
void html_sweeps(struct html_page *page);
void html_explanations(struct html_page *page, const struct comparison_side *side);
void html_attribution(struct html_page *page);
void html_tests(struct html_page *page);

/* systems.c: what differs from the baseline, and the baseline's system with the list of runs. */
void html_differences(struct kt_text *html, const struct comparison_side *side);
void html_systems(struct kt_text *html, const struct comparison *comparison);

#endif
