/* Printing a comparison. The caller checks the stream for write errors. */
#ifndef HARNESS_REPORT_REPORT_H
#define HARNESS_REPORT_REPORT_H

#include "harness/compare/comparison.h"

enum report_format {
    REPORT_TEXT,
    REPORT_JSON,
    REPORT_CSV,
    REPORT_MARKDOWN,
    REPORT_HTML,
    REPORT_PHORONIX,
    REPORT_BENCHSTAT
};

struct report_settings {
    struct comparison_settings comparison;
    unsigned format; /* enum report_format */
    bool details;    /* text and Markdown: where the time went, and both estimates */
};

/* Over a struct report_settings, for KT_INCLUDE: --format, --details and comparison_options. */
extern const struct kt_option report_options[];

/* Compares the set's sides and prints the result. Returns the exit code (an enum
 * comparison_gate), or -1 with the error filled, as a command does. */
int report_compare(FILE *stream, const struct result_set *set,
                   const struct report_settings *settings, struct kt_error *error);

/* One run's scores by family, the tests without a score, and what made the run noisy. */
void report_scores(FILE *stream, const struct result_run *run);

void report_text(FILE *stream, const struct comparison *comparison, bool details);
void report_markdown(FILE *stream, const struct comparison *comparison, bool details);
void report_json(FILE *stream, const struct comparison *comparison);
void report_csv(FILE *stream, const struct comparison *comparison);
/* One self-contained page. It also takes the comparison of a set with a single label. */
void report_html(FILE *stream, const struct comparison *comparison);

#endif
