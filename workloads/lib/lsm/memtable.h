/* Recent changes in memory: a skip list that any number of threads may fill and read at once,
 * without locks. It is ordered by key, then newest first, and nothing ever leaves it. */
#ifndef LSM_MEMTABLE_H
#define LSM_MEMTABLE_H

#include "bytes.h"

#include <ktoll/memory.h>
#include <stdatomic.h>

struct lsm_node;

enum { LSM_TIERS = 3, LSM_MAX_HEIGHT = 13 };

struct lsm_memtable {
    /* Nodes lie in three tiers, the tallest first, and values grow down from the end of the last.
     * So most steps of a search stay within a few pages that hold nothing but tall nodes. */
    uint8_t *arena;
    _Atomic uint64_t *filter; /* lets most look-ups of absent keys skip the search */
    size_t filter_words;
    size_t capacity_bytes;
    atomic_uint height;
    atomic_uint references;

    _Alignas(KT_CACHE_LINE) atomic_uint tier_ends[LSM_TIERS];
    unsigned tier_limits[LSM_TIERS];
    atomic_uint values_start;
    size_t charged_bytes;     /* kept by the leading writer, which never lets it pass capacity */
    _Atomic uint64_t visible; /* readers ignore this sequence and later ones */
    atomic_uint inserting;    /* writers that were promised room and have not finished */

    /* A node that was the last of its level when it came, or 0. */
    _Alignas(KT_CACHE_LINE) atomic_uint last[LSM_MAX_HEIGHT];
};

struct lsm_memtable *lsm_memtable_new(size_t capacity_bytes, struct kt_error *error);
/* Both take NULL. */
struct lsm_memtable *lsm_memtable_retain(struct lsm_memtable *memtable);
void lsm_memtable_release(struct lsm_memtable *memtable);

/* The capacity that a change takes. */
size_t lsm_memtable_charge(const struct kt_lsm_change *change);
/* Inserts an encoded batch whose charge has been made, numbering its changes from `sequence`. */
void lsm_memtable_insert(struct lsm_memtable *memtable, struct kt_bytes batch, uint64_t sequence);

/* The value lasts as long as the memtable. */
enum lsm_answer lsm_memtable_get(const struct lsm_memtable *memtable, struct kt_bytes key,
                                 uint64_t hash, struct kt_bytes *value);

/* Visits the newest change to each key among those before a sequence. */
struct lsm_memtable_cursor {
    const struct lsm_memtable *memtable;
    uint64_t before;
    const struct lsm_node *node;
};

/* Both are false at the end. */
bool lsm_memtable_seek(struct lsm_memtable_cursor *cursor, struct kt_bytes key,
                       struct kt_lsm_change *change);
bool lsm_memtable_next(struct lsm_memtable_cursor *cursor, struct kt_lsm_change *change);

#endif
