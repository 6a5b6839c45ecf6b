/* Searches ascending keys: the last of each block in a table, or of each table in a level. The
 * search runs over a dense array of the eight bytes after the keys' shared prefix, and reads whole
 * keys only where those tie. */
#ifndef LSM_KEY_INDEX_H
#define LSM_KEY_INDEX_H

#include "bytes.h"

/* Owns both arrays, but not the keys' bytes. */
struct lsm_key_index {
    struct kt_bytes *keys;
    uint64_t *words;
    size_t count;
    struct kt_bytes prefix;
};

/* Allocate, fill in the keys, then finish. */
void lsm_key_index_allocate(struct lsm_key_index *index, size_t count);
void lsm_key_index_finish(struct lsm_key_index *index);
void lsm_key_index_free(struct lsm_key_index *index);

/* The position of the first key that is not below this one, or the count. */
size_t lsm_key_index_find(const struct lsm_key_index *index, struct kt_bytes key);

#endif
