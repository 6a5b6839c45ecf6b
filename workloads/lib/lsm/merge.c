/* There are seldom more than a dozen sources, so a sorted array beats a heap: moving the first
 * source to its new place mispredicts one branch, not one for each level. */
#include "merge.h"

struct lsm_source {
    struct kt_lsm_change change;
    uint64_t words[2]; /* the start of its key */
    size_t age;
    struct lsm_memtable_cursor in_memory; /* used if it has a memtable */
    struct lsm_table_cursor on_disk;
};

static struct lsm_source *add_source(struct lsm_merge *merge)
{
    struct lsm_source *source = kt_allocate(1, sizeof *source);
    source->age = merge->source_count;
    *KT_APPEND(merge->sources, merge->source_count) = source;
    return source;
}

void lsm_merge_add_memtable(struct lsm_merge *merge, const struct lsm_memtable *memtable,
                            uint64_t before_sequence)
{
    add_source(merge)->in_memory = (struct lsm_memtable_cursor){memtable, before_sequence};
}

void lsm_merge_add_run(struct lsm_merge *merge, struct lsm_run run, unsigned level)
{
    size_t step = level ? run.count : 1;
    for (size_t i = 0; i < run.count; i += step) {
        struct lsm_table_cursor *cursor = &add_source(merge)->on_disk;
        cursor->tables = run.tables + i;
        cursor->table_count = step;
    }
}

void lsm_merge_free(struct lsm_merge *merge)
{
    for (size_t i = 0; i < merge->source_count; i++) {
        lsm_reader_free(&merge->sources[i]->on_disk.reader);
        free(merge->sources[i]);
    }
    free(merge->sources);
}

static inline bool same_key(const struct lsm_source *left, const struct lsm_source *right)
{
    return left->words[1] == right->words[1] && left->words[0] == right->words[0] &&
           lsm_compare(left->change.key, right->change.key) == 0;
}

static inline bool precedes(const struct lsm_source *left, const struct lsm_source *right)
{
    if (left->words[0] != right->words[0])
        return left->words[0] < right->words[0];
    if (left->words[1] != right->words[1])
        return left->words[1] < right->words[1];
    int order = lsm_compare(left->change.key, right->change.key);
    return order ? order < 0 : left->age < right->age;
}

/* Puts a source that has just moved (1), ended (0) or failed (-1) in its place. */
static inline int reorder(struct lsm_merge *merge, size_t position, int moved)
{
    struct lsm_source **sources = merge->sources, *source = sources[position];
    if (moved < 0) {
        merge->live_count = 0;
        return -1;
    }
    if (moved) {
        source->words[0] = lsm_key_word(source->change.key, 0);
        source->words[1] = lsm_key_word(source->change.key, 8);
    }
    for (; position + 1 < merge->live_count && (!moved || precedes(sources[position + 1], source));
         position++)
        sources[position] = sources[position + 1];
    sources[position] = source;
    merge->live_count -= !moved;
    return 0;
}

static inline int advance(struct lsm_merge *merge, size_t position, struct kt_error *error)
{
    struct lsm_source *source = merge->sources[position];
    return reorder(merge, position,
                   source->in_memory.memtable
                       ? lsm_memtable_next(&source->in_memory, &source->change)
                       : lsm_table_next(&source->on_disk, &source->change, error));
}

int lsm_merge_seek(struct lsm_merge *merge, struct kt_bytes key,
                   const struct kt_lsm_change **change, struct kt_error *error)
{
    merge->live_count = merge->source_count;
    for (size_t position = merge->source_count; position--;) {
        struct lsm_source *source = merge->sources[position];
        if (reorder(merge, position,
                    source->in_memory.memtable
                        ? lsm_memtable_seek(&source->in_memory, key, &source->change)
                        : lsm_table_seek(&source->on_disk, key, &source->change, error)))
            return -1;
    }
    *change = merge->live_count ? &merge->sources[0]->change : NULL;
    return 0;
}

int lsm_merge_next(struct lsm_merge *merge, const struct kt_lsm_change **change,
                   struct kt_error *error)
{
    /* Older changes to the key go first, while the first source still holds it. */
    while (merge->live_count > 1 && same_key(merge->sources[0], merge->sources[1]))
        if (advance(merge, 1, error))
            return -1;
    if (merge->live_count && advance(merge, 0, error))
        return -1;
    *change = merge->live_count ? &merge->sources[0]->change : NULL;
    return 0;
}
