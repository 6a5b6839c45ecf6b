/* How wide a result's intervals are, without where they lie: all that may size an experiment. */
#ifndef HARNESS_COMPARE_WIDTHS_H
#define HARNESS_COMPARE_WIDTHS_H

#include "harness/compare/comparison.h"

/* For each test of an ab document, in its order: half of the 95% interval of the log speed-up, on
 * the side where that is widest; NaN if there is none. */
void comparison_half_widths(const struct comparison_settings *settings,
                            const struct kt_json *document, double *half_widths);

#endif
