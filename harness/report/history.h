/* Printing a history. The caller checks the stream for write errors. A title may be NULL. */
#ifndef HARNESS_REPORT_HISTORY_H
#define HARNESS_REPORT_HISTORY_H

#include "harness/compare/history.h"

void report_history_text(FILE *stream, const struct history *history, const char *title,
                         bool markdown);
void report_history_json(FILE *stream, const struct history *history);
void report_history_html(FILE *stream, const struct history *history, const char *title);

/* The words that the formats share, for the caller to free. */
KT_ALLOCATES char *history_summary(const struct history *history);
KT_ALLOCATES char *history_method(const struct history *history);
/* Between which runs it happened; it leads up to the differences. */
KT_ALLOCATES char *history_event_range(const struct history *history,
                                       const struct history_event *event);
/* Adds a line for each test that trips the gate. */
KT_ALLOCATES char *history_gate_sentence(const struct history *history, struct kt_strings *tests);
/* Adds a line for each difference. */
void history_list_differences(const struct history_event *event, struct kt_strings *lines);
/* Its label, and its day unless the label has that. */
KT_ALLOCATES char *history_run_name(const struct result_run *run);
/* The test's id or "Geometric mean", with the track if there are several. */
KT_ALLOCATES char *history_series_name(const struct history *history, const char *id, size_t track);

#endif
