#include "key_index.h"

#include <ktoll/memory.h>

void lsm_key_index_allocate(struct lsm_key_index *index, size_t count)
{
    *index = (struct lsm_key_index){
        .keys = kt_allocate(count, sizeof *index->keys),
        .words = kt_allocate(count, sizeof *index->words),
        .count = count,
    };
}

void lsm_key_index_finish(struct lsm_key_index *index)
{
    if (!index->count)
        return;
    index->prefix = index->keys[0];
    index->prefix.size = lsm_shared_prefix(index->keys[0], index->keys[index->count - 1]);
    for (size_t i = 0; i < index->count; i++)
        index->words[i] = lsm_key_word(index->keys[i], index->prefix.size);
}

void lsm_key_index_free(struct lsm_key_index *index)
{
    free(index->keys);
    free(index->words);
}

size_t lsm_key_index_find(const struct lsm_key_index *index, struct kt_bytes key)
{
    if (!index->count)
        return 0;
    if (lsm_shared_prefix(key, index->prefix) < index->prefix.size)
        return lsm_compare(key, index->prefix) < 0 ? 0 : index->count;

    /* Without branches: a random key would mispredict every other step. */
    uint64_t word = lsm_key_word(key, index->prefix.size);
    size_t low = 0;
    for (size_t span = index->count; span > 1; span -= span / 2)
        low += (index->words[low + span / 2 - 1] < word) * (span / 2);
    low += index->words[low] < word;
    if (low == index->count || index->words[low] != word)
        return low;

    for (size_t high = index->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (index->words[middle] == word && lsm_compare(index->keys[middle], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
