/* The parts of the text and Markdown reports. */
#ifndef HARNESS_REPORT_SECTIONS_H
#define HARNESS_REPORT_SECTIONS_H

#include "harness/report/page.h"
#include "harness/report/sentences.h"
#include "harness/report/wording.h"

/* tables.c */

/* The side's tests, then their means. */
void section_results(struct page *page, const struct comparison_side *side);
/* The sides by the mean of their common tests, the fastest first. */
void section_ranking(struct page *page);
void section_differences(struct page *page, const struct comparison_side *side);
/* A test's id, with the metric where a test may have several rows. */
void section_test_cell(struct page *page, const char *id, const char *metric);

#define EFFECT_COLUMNS ">Speed|>95% interval|Verdict"
#define MEAN_COLUMNS ">Tests|" EFFECT_COLUMNS
/* Fills MEAN_COLUMNS. */
void section_mean_cells(struct page *page, const struct comparison_mean *mean);

/* grid.c: each machine against itself, and the machines against each other. */
void section_machines(struct page *page);

/* details.c: where the time went, both estimates, and what would settle a doubt. */
void section_details(struct page *page, const struct comparison_side *side);

/* explanation.c: what --explain found. */
void section_explanations(struct page *page, const struct comparison_side *side);

/* shares.c: each mitigation's share of the cost. */
void section_shares(struct page *page);

#endif
