/* The results by test and then by label, with what the comparison says of each. A sheet borrows
 * from its comparison. */
#ifndef HARNESS_REPORT_HTML_SHEET_H
#define HARNESS_REPORT_HTML_SHEET_H

#include "harness/compare/comparison.h"
#include "harness/compare/pool.h"

/* One test under one label. */
struct html_cell {
    const char *label;
    bool is_baseline;
    const struct pool_test *runs;
    /* The first record with a score, or else the first. Runs of other work are not pooled. */
    const struct result_test *record;
    const struct comparison_test *compared; /* one for each metric compared */
    size_t compared_count;
    const char *left_out; /* the reason, or NULL */
};

struct html_row {
    struct html_cell *cells; /* at least one; the baseline's is first, if it has the test */
    size_t cell_count;
};

struct html_sheet {
    const struct comparison *comparison;
    struct html_row *rows; /* one for each of the set's test_ids */
    size_t row_count;
    struct pool pool;
};

/* In the order measured. Without any, the figures are NaN. */
struct html_samples {
    double *values;
    size_t count;
    double least, median, most;
    double spread;   /* the standard deviation over the mean */
    bool published;  /* the only one is a mean of samples that are not known */
    size_t unpooled; /* runs of the test that give no samples here */
};

void html_sheet_build(struct html_sheet *sheet, const struct comparison *comparison);
void html_sheet_free(struct html_sheet *sheet);

/* The first record with a score, or else the first. */
const struct result_test *html_row_record(const struct html_row *row);
/* The metric that the user chose, or else the headline; NULL if the record has no score. */
const struct result_metric *html_shown_metric(const struct html_sheet *sheet,
                                              const struct result_test *record);

/* Of the metric with that name and unit. The caller frees the values. */
struct html_samples html_cell_samples(const struct html_cell *cell,
                                      const struct result_metric *metric);
/* The mean per operation; NaN if it is not recorded. */
double html_cell_usage(const struct html_cell *cell, enum result_usage usage);
/* NULL unless that metric was compared with the baseline. */
const struct comparison_test *html_cell_compared(const struct html_cell *cell,
                                                 const struct result_metric *metric);

/* Leaves at most so many dots to draw: evenly spaced ranks, with both extremes. */
enum { HTML_MAX_DOTS = 100 };
void html_samples_thin(struct html_samples *samples);

#endif
