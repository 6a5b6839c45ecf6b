/* Levelled compaction: what to merge next, and writing the result. */
#include "store.h"

enum {
    LEVEL_GROWTH = 10,
    MAX_PICKED_TABLES = 8,
    /* New data that overlaps nothing skips level 1, which it would soon have to leave again. */
    DEEPEST_FIRST_MOVE = 2,
    /* But it stops short of more than this many tables, or its first compaction would be long. */
    MOST_TABLES_BELOW_FLUSH = 10,
};

static int copy_changes(struct kt_lsm *store, struct lsm_merge *merge, unsigned level,
                        bool drop_removals, struct lsm_table_builder *builder,
                        struct lsm_edit *edit, struct kt_error *error)
{
    uint64_t limit_bytes = level ? store->options.table_bytes : UINT64_MAX;
    const struct kt_lsm_change *change;
    if (lsm_merge_seek(merge, (struct kt_bytes){0}, &change, error))
        return -1;
    while (change) {
        if (atomic_load_explicit(&store->paused, memory_order_relaxed))
            lsm_wait_while_paused(store);
        if (atomic_load_explicit(&store->closing, memory_order_relaxed))
            return kt_fail_code(error, ECANCELED, "the store is closing");
        if (!change->remove || !drop_removals) {
            if (!builder->number && lsm_table_begin(builder, &store->next_file_number, error))
                return -1;
            if (lsm_table_add(builder, change, error))
                return -1;
        }
        if (lsm_merge_next(merge, &change, error))
            return -1;
        if (builder->number && (!change || lsm_table_bytes_so_far(builder) >= limit_bytes)) {
            struct lsm_table *table = lsm_table_finish(builder, error);
            if (!table)
                return -1;
            lsm_edit_add(edit, table, level);
            atomic_fetch_add(&store->table_bytes_written, table->size_bytes);
        }
    }
    return 0;
}

/* Frees the merge. On failure, removes every table that the edit adds. */
static int write_tables(struct kt_lsm *store, struct lsm_merge *merge, unsigned level,
                        bool drop_removals, struct lsm_edit *edit, struct kt_error *error)
{
    struct lsm_table_builder builder = {.options = &store->options};
    int result = copy_changes(store, merge, level, drop_removals, &builder, edit, error);
    for (size_t i = 0; result && i < edit->added_count; i++)
        lsm_file_discard(store->options.files, edit->added[i].table->number, LSM_TABLE);
    lsm_table_builder_free(&builder);
    lsm_merge_free(merge);
    return result;
}

int lsm_write_memtable(struct kt_lsm *store, const struct lsm_memtable *memtable,
                       struct lsm_edit *edit, struct kt_error *error)
{
    struct lsm_merge merge = {0};
    lsm_merge_add_memtable(&merge, memtable, UINT64_MAX);
    return write_tables(store, &merge, 0, false, edit, error);
}

static uint64_t limit_bytes(const struct kt_lsm_options *options, unsigned level)
{
    uint64_t limit = options->level1_bytes;
    while (--level)
        limit *= LEVEL_GROWTH;
    return limit;
}

static uint64_t excess_bytes(const struct kt_lsm_options *options, const struct lsm_levels *levels,
                             unsigned depth)
{
    const struct lsm_level *level = &levels->level[depth];
    if (depth == 0)
        return level->run.count >= LSM_LEVEL0_COMPACT_TABLES ? level->size_bytes : 0;
    uint64_t limit = limit_bytes(options, depth);
    return level->size_bytes > limit ? level->size_bytes - limit : 0;
}

/* The last level has no limit. */
uint64_t lsm_owed_bytes(const struct kt_lsm_options *options, const struct lsm_levels *levels)
{
    uint64_t owed_bytes = 0;
    for (unsigned depth = 0; depth + 1 < KT_LSM_LEVELS; depth++)
        owed_bytes += excess_bytes(options, levels, depth);
    return owed_bytes;
}

static unsigned fullest_level(const struct kt_lsm_options *options, const struct lsm_levels *levels)
{
    unsigned fullest = 0;
    double most = 0;
    for (unsigned depth = 0; depth + 1 < KT_LSM_LEVELS; depth++) {
        const struct lsm_level *level = &levels->level[depth];
        double fill = depth ? (double)level->size_bytes / (double)limit_bytes(options, depth)
                            : (double)level->run.count / LSM_LEVEL0_COMPACT_TABLES;
        if (fill > most && excess_bytes(options, levels, depth)) {
            most = fill;
            fullest = depth;
        }
    }
    return fullest;
}

/* All of level 0. Deeper levels go round their keys, taking enough neighbours to get back under the
 * limit, since neighbours share the tables at their edges below. */
static int pick_tables(struct kt_lsm *store, const struct lsm_levels *levels, unsigned depth,
                       struct lsm_run *picked, struct kt_error *error)
{
    struct lsm_run all = levels->level[depth].run;
    *picked = all;
    if (depth == 0)
        return 0;
    struct lsm_buffer *after = &store->compacted_to[depth];
    size_t start = 0;
    while (start < all.count && lsm_compare(all.tables[start]->last_key, lsm_contents(after)) <= 0)
        start++;
    if (start == all.count)
        start = 0;
    size_t limit = lsm_min(all.count - start, MAX_PICKED_TABLES);
    uint64_t wanted_bytes = excess_bytes(&store->options, levels, depth), taken_bytes = 0;
    *picked = (struct lsm_run){all.tables + start, 0};
    do
        taken_bytes += picked->tables[picked->count++]->size_bytes;
    while (picked->count < limit && taken_bytes < wanted_bytes);
    after->size = 0;
    return lsm_append(after, picked->tables[picked->count - 1]->last_key, error);
}

struct range {
    struct kt_bytes first, last;
};

static void widen(struct range *range, struct lsm_run run)
{
    for (size_t i = 0; i < run.count; i++) {
        if (lsm_compare(run.tables[i]->first_key, range->first) < 0)
            range->first = run.tables[i]->first_key;
        if (lsm_compare(run.tables[i]->last_key, range->last) > 0)
            range->last = run.tables[i]->last_key;
    }
}

/* The first level, from this one down, with keys in the range; KT_LSM_LEVELS if none has. */
static unsigned first_overlap(const struct lsm_levels *levels, unsigned depth, struct range range)
{
    while (depth < KT_LSM_LEVELS &&
           !lsm_levels_overlap(levels, depth, range.first, range.last).count)
        depth++;
    return depth;
}

static bool overlap(const struct lsm_table *left, const struct lsm_table *right)
{
    return lsm_compare(left->first_key, right->last_key) <= 0 &&
           lsm_compare(right->first_key, left->last_key) <= 0;
}

unsigned lsm_flush_level(const struct lsm_levels *levels, const struct lsm_table *table)
{
    struct lsm_run newest = levels->level[0].run;
    for (size_t i = 0; i < newest.count; i++)
        if (overlap(newest.tables[i], table))
            return 0;
    unsigned depth = 0;
    while (depth < DEEPEST_FIRST_MOVE &&
           !lsm_levels_overlap(levels, depth + 1, table->first_key, table->last_key).count &&
           lsm_levels_overlap(levels, depth + 2, table->first_key, table->last_key).count <=
               MOST_TABLES_BELOW_FLUSH)
        depth++;
    return depth;
}

static bool disjoint(struct lsm_run run)
{
    for (size_t i = 0; i < run.count; i++)
        for (size_t j = 0; j < i; j++)
            if (overlap(run.tables[i], run.tables[j]))
                return false;
    return true;
}

static int merge_removed(struct kt_lsm *store, unsigned target, bool drop_removals,
                         struct lsm_edit *edit, struct kt_error *error)
{
    struct lsm_merge merge = {0};
    for (unsigned depth = 0; depth <= target; depth++)
        lsm_merge_add_run(&merge, edit->removed[depth], depth);
    return write_tables(store, &merge, target, drop_removals, edit, error);
}

static int compact_everything(struct kt_lsm *store, const struct lsm_levels *levels,
                              struct lsm_edit *edit, struct kt_error *error)
{
    unsigned target = 1;
    uint64_t total_bytes = 0;
    for (unsigned depth = 0; depth < KT_LSM_LEVELS; depth++) {
        edit->removed[depth] = levels->level[depth].run;
        total_bytes += levels->level[depth].size_bytes;
        if (depth && edit->removed[depth].count)
            target = depth;
    }
    while (target + 1 < KT_LSM_LEVELS && limit_bytes(&store->options, target) < total_bytes)
        target++;
    return merge_removed(store, target, true, edit, error);
}

int lsm_compact(struct kt_lsm *store, const struct lsm_levels *levels, bool everything,
                struct lsm_edit *edit, bool *moved, struct kt_error *error)
{
    if (everything)
        return compact_everything(store, levels, edit, error);
    unsigned depth = fullest_level(&store->options, levels), target = depth + 1;
    if (pick_tables(store, levels, depth, &edit->removed[depth], error))
        return -1;
    struct lsm_run picked = edit->removed[depth];
    struct range range = {picked.tables[0]->first_key, picked.tables[0]->last_key};
    widen(&range, picked);

    unsigned obstacle = first_overlap(levels, target, range);
    *moved = obstacle > target && disjoint(picked);
    if (*moved) {
        if (depth == 0 && obstacle > DEEPEST_FIRST_MOVE)
            target = DEEPEST_FIRST_MOVE;
        for (size_t i = 0; i < picked.count; i++)
            lsm_edit_add(edit, lsm_table_retain(picked.tables[i]), target);
        return 0;
    }
    edit->removed[target] = lsm_levels_overlap(levels, target, range.first, range.last);
    widen(&range, edit->removed[target]);
    bool nothing_below = first_overlap(levels, target + 1, range) == KT_LSM_LEVELS;
    return merge_removed(store, target, nothing_below, edit, error);
}
