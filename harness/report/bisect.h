/* Printing what `ktoll bisect` found. */
#ifndef HARNESS_REPORT_BISECT_H
#define HARNESS_REPORT_BISECT_H

#include "harness/compare/bisect.h"

/* What the experiments said of themselves. */
struct bisect_subject {
    char *test;
    bool emulated;
    struct kt_strings warnings;
};

void report_bisect_candidate(FILE *stream, const struct bisect *bisect,
                             const struct bisect_candidate *candidate);
void report_bisect_text(FILE *stream, const struct bisect *bisect,
                        const struct bisect_subject *subject);
void report_bisect_json(FILE *stream, const struct bisect *bisect,
                        const struct bisect_subject *subject);

#endif
