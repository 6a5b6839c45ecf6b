/* The sentences of a comparison, which every format shares. The caller frees what they return. They
 * hold users' text: escape it. */
#ifndef HARNESS_REPORT_SENTENCES_H
#define HARNESS_REPORT_SENTENCES_H

#include "harness/compare/comparison.h"

/* sentences.c */

/* The side's result, to quote. */
KT_ALLOCATES char *sentence_result(const struct comparison *comparison,
                                   const struct comparison_side *side);
/* The same for all of comparison->sides, of which there is at least one. */
KT_ALLOCATES char *sentence_answer(const struct comparison *comparison);
/* What a report leads with: that, or for a grid sentence_machines. */
KT_ALLOCATES char *sentence_headline(const struct comparison *comparison);
/* What the side's intervals rest on, and what was set aside; "" without a test. */
KT_ALLOCATES char *sentence_method(const struct comparison *comparison,
                                   const struct comparison_side *side);
/* What a ranking of the sides rests on. */
KT_ALLOCATES char *sentence_ranking(const struct comparison_side *sides, size_t count);

/* grid.c: what the settings did for each machine. */
KT_ALLOCATES char *sentence_machines(const struct comparison *comparison);

/* warnings.c */

KT_ALLOCATES char *sentence_warning(const struct comparison_warning *warning);
/* The same after the name of the test. */
KT_ALLOCATES char *sentence_left_out(const struct comparison_warning *warning);
void sentences_of_warnings(struct kt_strings *lines, const struct comparison_warnings *warnings);
/* Whether its CPU was emulated, and whether it is exploratory. */
void sentences_of_marks(struct kt_strings *lines, bool emulated, bool exploratory);
/* For the first lines, the weightiest first: all warnings, but where sides are many, none that
 * singles one out. */
void sentences_of_shared_warnings(struct kt_strings *lines, const struct comparison *comparison);
/* The side's other warnings. */
void sentences_of_own_warnings(struct kt_strings *lines, const struct comparison *comparison,
                               const struct comparison_side *side);
void sentences_of_left_out(struct kt_strings *lines, const struct comparison_side *side);

/* gate.c: what --fail-slower found. It adds a line for each cause of a failure or a doubt. */
KT_ALLOCATES char *sentence_gate(const struct comparison *comparison, struct kt_strings *causes);

#endif
