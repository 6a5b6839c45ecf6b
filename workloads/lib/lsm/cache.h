/* Verified, inflated blocks, in a set-associative cache like a CPU's. Nobody ever waits for it:
 * a set that is being written counts as a miss, and one that is being read takes nothing in. */
#ifndef LSM_CACHE_H
#define LSM_CACHE_H

#include "bytes.h"

struct lsm_cache_set;

/* With no sets, it holds nothing. */
struct lsm_cache {
    struct lsm_cache_set *sets;
    uint8_t *slots;
    size_t set_count, slot_bytes;
};

int lsm_cache_create(struct lsm_cache *cache, size_t capacity_bytes, size_t slot_bytes,
                     struct kt_error *error);
void lsm_cache_free(struct lsm_cache *cache);

/* A tag is any number but 0. On a hit, the bytes last until the returned set is unpinned. */
struct lsm_cache_set *lsm_cache_pin(const struct lsm_cache *cache, uint64_t tag,
                                    struct kt_bytes *block);
void lsm_cache_unpin(struct lsm_cache_set *set);

/* Whether to insert a block that has just missed. */
bool lsm_cache_wants(const struct lsm_cache *cache, size_t size_bytes, struct kt_random *random);
/* The block is the two parts together. */
void lsm_cache_insert(const struct lsm_cache *cache, uint64_t tag, struct kt_bytes head,
                      struct kt_bytes values, struct kt_random *random);

#endif
