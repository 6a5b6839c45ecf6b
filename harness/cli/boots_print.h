/* Telling people and scripts where a plan stands. */
#ifndef HARNESS_CLI_BOOTS_PRINT_H
#define HARNESS_CLI_BOOTS_PRINT_H

#include "harness/boots/ledger.h"

#define BOOTS_EXPLORATORY_WARNING "The plan was extended after it began, so it is exploratory."

/* The caller frees it. README.md lists its keys. */
KT_ALLOCATES struct kt_json *boots_status_document(const struct ledger *ledger);

void boots_print_sides(FILE *stream, const struct ledger *ledger);
/* How long the plan will take, and what it can detect if boots deviate by that fraction. */
void boots_print_outlook(FILE *stream, const struct ledger *ledger, double noise);
/* The sides, the count of boots, the time left, and the guests' logs that need reading. */
void boots_print_progress(FILE *stream, const struct ledger *ledger);
/* What to boot next and how, or how to see the result. `directory` is as the user typed it. */
void boots_print_next_step(FILE *stream, const struct ledger *ledger, const char *directory);
/* The same for a plan that was just written. */
void boots_print_first_step(FILE *stream, const struct ledger *ledger, const char *directory);
void boots_print_warnings(FILE *stream, const struct kt_warnings *warnings);

#endif
