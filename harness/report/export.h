/* A set's samples in other programs' formats. The caller checks the stream for write errors. */
#ifndef HARNESS_REPORT_EXPORT_H
#define HARNESS_REPORT_EXPORT_H

#include "harness/compare/comparison.h"

/* A composite.xml, with one system for each label. */
void report_phoronix(FILE *stream, const struct result_set *set,
                     const struct comparison_settings *settings);
/* Go's benchmark format, for `benchstat -col label`. The baseline is a label, and goes first. */
void report_benchstat(FILE *stream, const struct result_set *set,
                      const struct comparison_settings *settings, const char *baseline);

/* The options that differ on purpose, for the caller to free. */
struct kt_strings export_varied(const struct result_set *set,
                                const struct comparison_settings *settings);

#endif
