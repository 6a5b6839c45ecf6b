/* The parts of the text and Markdown reports. */
#ifndef HARNESS_REPORT_SECTIONS_H
#define HARNESS_REPORT_SECTIONS_H

#include "harness/compare/comparison.h"
#include "harness/report/page.h"

/* tables.c */

/* The label's tests, then their means. */
void section_results(struct page *page, const struct comparison *comparison,
                     const struct comparison_label *label);
/* Every label's geometric mean. */
void section_overview(struct page *page, const struct comparison *comparison);
void section_differences(struct page *page, const struct comparison *comparison,
                         const struct comparison_label *label);
/* A test's id, with the metric where a test may have several rows. */
void section_test_cell(struct page *page, const struct comparison *comparison, const char *id,
                       const char *metric);

/* details.c: where the time went, and both estimates. */
void section_details(struct page *page, const struct comparison *comparison,
                     const struct comparison_label *label);

/* shares.c: each mitigation's share of the cost. */
void section_shares(struct page *page, const struct comparison *comparison);

#endif
