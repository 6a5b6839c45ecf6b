/* A plan's directory, with the boots counted so far. A boot counts exactly when its result file
 * exists, and that appears atomically: there is no other state for a kill to leave wrong. */
#ifndef HARNESS_BOOTS_LEDGER_H
#define HARNESS_BOOTS_LEDGER_H

#include "harness/results/result.h"
#include "plan.h"

#define LEDGER_NONE SIZE_MAX /* in place of a position */

struct ledger_boot {
    struct kt_json *system; /* NULL while the position is open */
    size_t failed_tests;
    double seconds; /* that its run took; NaN if unknown */
};

struct ledger {
    struct plan plan;
    struct ledger_boot *counted; /* by position; use ledger_boot_at */
    size_t counted_length, counted_count;
    char *work; /* an empty directory, for a writer only */
    int lock;
    struct kt_warnings warnings; /* of the boots counted since it was opened */
};

/* A writer locks the directory, counts a run that finished just before its command was killed, and
 * clears away the rest. Close the ledger even after an error. */
int ledger_open(struct ledger *ledger, const char *directory, bool as_writer,
                struct kt_error *error);
void ledger_close(struct ledger *ledger);

/* NULL for an open position. */
const struct ledger_boot *ledger_boot_at(const struct ledger *ledger, size_t position);
/* The first open position of a side, or of any for NULL. */
size_t ledger_open_position(const struct ledger *ledger, const struct plan_side *side);
/* Where the boot of this system record was counted. */
size_t ledger_position_of(const struct ledger *ledger, const struct kt_json *record);

/* A fresh path for a run to write to, and from which a later writer can count it. */
KT_ALLOCATES char *ledger_pending_path(const struct ledger *ledger, size_t position);

/* Checks a run (see boots_check_boot), adds the plan's warnings to it and stores it. It refuses a
 * run that is unfinished or gave no score, and a boot that has been counted. */
int ledger_count(struct ledger *ledger, size_t position, struct result_run *run,
                 struct kt_error *error);
/* Stores a further boot of the baseline, which took turns with the one for that open position. */
int ledger_store_partner(struct ledger *ledger, size_t position, struct result_run *run,
                         struct kt_error *error);
int ledger_count_file(struct ledger *ledger, size_t position, const char *path,
                      struct kt_error *error);

#endif
