/* Which tables a store has, by level. Never changed once built, so readers share it freely.
 * Level 0 runs from newest to oldest and may overlap; each deeper level ascends and does not. */
#ifndef LSM_LEVELS_H
#define LSM_LEVELS_H

#include "table.h"

/* Consecutive tables of one level. */
struct lsm_run {
    struct lsm_table **tables;
    size_t count;
};

struct lsm_levels {
    struct lsm_level {
        struct lsm_run run;
        struct lsm_key_index last_keys; /* of the tables; empty on level 0 */
        uint64_t size_bytes;
    } level[KT_LSM_LEVELS];
    atomic_uint references;
};

/* Changes to the levels. Start from {0}. Holds a reference to each table that it adds. */
struct lsm_edit {
    struct lsm_placement {
        struct lsm_table *table;
        unsigned level;
    } * added;
    size_t added_count;
    struct lsm_run removed[KT_LSM_LEVELS]; /* within the levels that the edit was made from */
};

/* Takes over the caller's reference. */
void lsm_edit_add(struct lsm_edit *edit, struct lsm_table *table, unsigned level);
void lsm_edit_free(struct lsm_edit *edit);

/* The base may be NULL. Fails where a level below 0 would overlap. */
struct lsm_levels *lsm_levels_apply(const struct lsm_levels *base, const struct lsm_edit *edit,
                                    struct kt_error *error);
struct lsm_levels *lsm_levels_retain(struct lsm_levels *levels);
/* Takes NULL. */
void lsm_levels_release(struct lsm_levels *levels);

/* The part of a level below 0 that has keys in [first, last]. */
struct lsm_run lsm_levels_overlap(const struct lsm_levels *levels, unsigned level,
                                  struct kt_bytes first, struct kt_bytes last);

enum lsm_answer lsm_levels_get(const struct lsm_levels *levels, const struct lsm_cache *cache,
                               struct lsm_reader *reader, struct kt_bytes key, uint64_t hash,
                               struct kt_bytes *value, struct kt_error *error);

#endif
