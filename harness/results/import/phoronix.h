/* What the Phoronix Test Suite's formats share. */
#ifndef HARNESS_RESULTS_IMPORT_PHORONIX_H
#define HARNESS_RESULTS_IMPORT_PHORONIX_H

#include "collect.h"

struct phoronix_result {
    size_t line;
    const char *profile, *arguments, *display; /* NULL in the text and CSV exports */
    const char *title, *version, *description, *scale, *proportion;
};

/* One label's figures for a result. `raw` holds the samples between colons, and is overwritten.
 * It, the mean `value` and the `details` may be NULL. */
struct phoronix_entry {
    size_t line;
    const char *label, *value;
    char *raw;
    const struct kt_json *details;
};

/* Gives the result's place, which points into its strings and has no test if it is passed over. */
int phoronix_open_result(struct import *import, const struct phoronix_result *result,
                         struct import_place *place);
int phoronix_add_entry(struct import *import, const struct import_place *result,
                       struct phoronix_entry entry);

/* The label's system record, made if need be and kept by the set. NULL on an error. */
struct kt_json *phoronix_system(struct import *import, const char *label, const char *started,
                                size_t line);
/* Adds a part such as "Kernel" and "6.1.0 (x86_64)", overwriting the value. */
void phoronix_add_part(struct kt_json *system, const char *key, char *value);
/* Adds prose such as "Processor: AMD Ryzen 5 (6 Cores / 12 Threads), Memory: 16GB". */
void phoronix_describe(struct kt_json *system, const char *prose);
/* Adds the governor, the microcode, the mitigations and the like. */
void phoronix_add_details(struct kt_json *system, const struct kt_json *details);

#endif
