/* What the Phoronix Test Suite's formats share. */
#ifndef HARNESS_RESULTS_IMPORT_PHORONIX_H
#define HARNESS_RESULTS_IMPORT_PHORONIX_H

#include "collect.h"

/* Start from {.import}, and end with phoronix_finish. */
struct phoronix {
    struct import *import;
    struct import_place place; /* of the open result; its test is NULL if that is passed over */
    struct kt_strings ids;
    struct name_index id_by_key, ids_taken, entry_lines;
    size_t result_line, graph_count;
};

/* The text and CSV exports lack the first three, and leave them NULL. */
struct phoronix_result {
    const char *profile, *arguments, *display;
    const char *title, *version, *description, *scale, *proportion;
};

/* Its strings must last through its entries. */
int phoronix_open_result(struct phoronix *phoronix, const struct phoronix_result *result,
                         size_t line);
/* `raw` holds the samples between colons, and is overwritten. It, the mean `value` and the
 * `details` may be NULL. */
int phoronix_add_entry(struct phoronix *phoronix, const char *label, const char *value, char *raw,
                       const struct kt_json *details, size_t line);
void phoronix_finish(struct phoronix *phoronix);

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
