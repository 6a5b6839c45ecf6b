/* The set of files that PostMark works on, and its three phases: create, transact, delete. The
 * phases that loop return early, with 0, once kt_stopping() is true. */
#ifndef POSTMARK_SPOOL_H
#define POSTMARK_SPOOL_H

#include "contents.h"

#include <ktoll/random.h>
#include <limits.h>

enum pm_phase { PM_CREATION, PM_TRANSACTIONS, PM_DELETION, PM_PHASE_COUNT };

/* Completed work. */
struct pm_tally {
    uint64_t elapsed_ns, transactions;
    uint64_t created, read, appended, deleted, read_bytes, written_bytes;
    /* Creates in a full spool that became deletes, and deletes of the last file that became
     * creates. */
    uint64_t reversed;
};

/* Start from {0}; do not move. */
struct pm_spool {
    struct pm_settings settings;
    struct pm_contents contents;
    struct kt_random random;
    struct pm_file *files; /* room for twice settings.files */
    size_t file_count;
    uint64_t last_number, total_weight;
    struct pm_tally tallies[PM_PHASE_COUNT];
    char path[PATH_MAX + 32];
};

/* Refuses, as bad usage, settings that contradict each other. */
int pm_settings_check(const struct pm_settings *settings, struct kt_error *error);

/* The locations, at least one, must be empty scratch directories with absolute paths. The process
 * enters the first, so that its depth cannot move the score. */
int pm_spool_open(struct pm_spool *spool, const struct pm_settings *settings,
                  struct kt_error *error);
int pm_spool_create(struct pm_spool *spool, struct kt_error *error);
int pm_spool_transact(struct pm_spool *spool, uint64_t count, struct kt_error *error);
/* Untimed: checks the length and every byte of each file. */
int pm_spool_audit(struct pm_spool *spool, struct kt_error *error);
int pm_spool_delete(struct pm_spool *spool, struct kt_error *error);
/* Frees memory only: files left by a failure go with their scratch space. */
void pm_spool_close(struct pm_spool *spool);

/* A count of one phase or of all, per second. */
double pm_rate(uint64_t count, uint64_t elapsed_ns);

#endif
