/* The parts of the page, each in the file of its name. */
#ifndef HARNESS_REPORT_HTML_SECTIONS_H
#define HARNESS_REPORT_HTML_SECTIONS_H

#include "sheet.h"

void html_style(FILE *page);

/* changes.c: every label's geometric mean, and one label's families and tests, as sorted plots. */
void html_overview(FILE *page, const struct comparison *comparison);
void html_changes(FILE *page, const struct comparison *comparison, size_t label_index);

/* For a single label, in place of the changes. */
void html_scores(FILE *page, const struct html_sheet *sheet);

void html_attribution(FILE *page, const struct comparison *comparison);

void html_tests(FILE *page, const struct html_sheet *sheet);
/* The test's name, as a link to its part of html_tests. */
void html_test_link(FILE *page, const struct result_set *set, const char *id);

/* systems.c: what differs from the baseline, and the baseline's system with the list of runs. */
void html_differences(FILE *page, const struct comparison *comparison,
                      const struct comparison_label *label);
void html_systems(FILE *page, const struct comparison *comparison);

#endif
