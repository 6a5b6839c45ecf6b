/* Merges memtables and tables into one ascending stream with the newest change to each key,
 * removals included. It borrows its sources. */
#ifndef LSM_MERGE_H
#define LSM_MERGE_H

#include "levels.h"
#include "memtable.h"

struct lsm_source;

/* Start from {0}, and add the sources from newest to oldest. */
struct lsm_merge {
    struct lsm_source **sources;
    size_t source_count;
    size_t live_count; /* the first sources, which are kept in order of their next change */
};

void lsm_merge_add_memtable(struct lsm_merge *merge, const struct lsm_memtable *memtable,
                            uint64_t before_sequence);
void lsm_merge_add_run(struct lsm_merge *merge, struct lsm_run run, unsigned level);
void lsm_merge_free(struct lsm_merge *merge);

/* Both give a change that lasts until the next call, or NULL at the end. After a failure, only seek
 * makes sense. */
int lsm_merge_seek(struct lsm_merge *merge, struct kt_bytes key,
                   const struct kt_lsm_change **change, struct kt_error *error);
int lsm_merge_next(struct lsm_merge *merge, const struct kt_lsm_change **change,
                   struct kt_error *error);

#endif
