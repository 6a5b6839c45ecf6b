/* Other programs' result files. */
#ifndef HARNESS_RESULTS_IMPORT_IMPORT_H
#define HARNESS_RESULTS_IMPORT_IMPORT_H

#include "harness/results/loader.h"

#define IMPORT_ACCEPTED                                                                            \
    "ktoll reads its own JSON, CSV with the header label,test,unit,better,value, hyperfine's "     \
    "JSON, and Phoronix's composite.xml and its text, CSV and JSON exports"

enum { IMPORT_UNKNOWN = 1 };

/* Adds the file's runs to the loader, from its parsed `document` if it is JSON, and else from its
 * decoded `text`, which this overwrites. Returns 0, -1, or IMPORT_UNKNOWN for no known format. */
int result_import(struct loader *loader, char *text, const struct kt_json *document);

#endif
