/* What Phoronix's XML files and text exports share. */
#ifndef HARNESS_RESULTS_PHORONIX_H
#define HARNESS_RESULTS_PHORONIX_H

#include "import.h"

/* The label's system record, made if need be and kept by the set. NULL on an error. */
struct kt_json *phoronix_system(struct import *import, const char *label, size_t line);
/* Adds prose such as "Processor: AMD Ryzen 5 (6 Cores / 12 Threads), Memory: 16GB". */
void phoronix_describe(struct kt_json *system, const char *prose);
/* Adds what a system's JSON element says: the governor, the microcode, the mitigations. */
void phoronix_add_details(struct kt_json *system, const char *json);

/* "LevelDB 1.22: Benchmark: Overwrite", for the caller to free. */
KT_ALLOCATES char *phoronix_test_id(const char *title, const char *description);

#endif
