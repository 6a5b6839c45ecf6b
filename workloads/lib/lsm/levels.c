#include "levels.h"

void lsm_edit_add(struct lsm_edit *edit, struct lsm_table *table, unsigned level)
{
    *KT_APPEND(edit->added, edit->added_count) = (struct lsm_placement){table, level};
}

void lsm_edit_free(struct lsm_edit *edit)
{
    for (size_t i = 0; i < edit->added_count; i++)
        lsm_table_release(edit->added[i].table);
    free(edit->added);
    *edit = (struct lsm_edit){0};
}

static int newest_first(const void *left, const void *right)
{
    uint64_t left_number = (*(struct lsm_table *const *)left)->number;
    uint64_t right_number = (*(struct lsm_table *const *)right)->number;
    return (left_number < right_number) - (left_number > right_number);
}

static int ascending(const void *left, const void *right)
{
    return lsm_compare((*(struct lsm_table *const *)left)->first_key,
                       (*(struct lsm_table *const *)right)->first_key);
}

static void keep(struct lsm_level *level, struct lsm_table *table)
{
    *KT_APPEND(level->run.tables, level->run.count) = lsm_table_retain(table);
    level->size_bytes += table->size_bytes;
}

static void fill_level(struct lsm_level *level, unsigned depth, struct lsm_run old,
                       const struct lsm_edit *edit)
{
    /* Tables may have been added since the edit was made, but its run is still in one piece. */
    struct lsm_run removed = edit->removed[depth];
    for (size_t i = 0; i < old.count; i++) {
        if (removed.count && old.tables[i] == removed.tables[0])
            i += removed.count - 1;
        else
            keep(level, old.tables[i]);
    }
    for (size_t i = 0; i < edit->added_count; i++)
        if (edit->added[i].level == depth)
            keep(level, edit->added[i].table);
    if (level->run.count)
        qsort(level->run.tables, level->run.count, sizeof(struct lsm_table *),
              depth ? ascending : newest_first);
}

static int index_level(struct lsm_level *level, struct kt_error *error)
{
    struct lsm_table **tables = level->run.tables;
    lsm_key_index_allocate(&level->last_keys, level->run.count);
    for (size_t i = 0; i < level->run.count; i++) {
        if (i && lsm_compare(tables[i - 1]->last_key, tables[i]->first_key) >= 0)
            return lsm_damaged(error, "the store is damaged: %s overlaps %s",
                               tables[i - 1]->file.name.text, tables[i]->file.name.text);
        level->last_keys.keys[i] = tables[i]->last_key;
    }
    lsm_key_index_finish(&level->last_keys);
    return 0;
}

struct lsm_levels *lsm_levels_apply(const struct lsm_levels *base, const struct lsm_edit *edit,
                                    struct kt_error *error)
{
    struct lsm_levels *levels = kt_allocate(1, sizeof *levels);
    atomic_init(&levels->references, 1);
    for (unsigned depth = 0; depth < KT_LSM_LEVELS; depth++) {
        struct lsm_level *level = &levels->level[depth];
        fill_level(level, depth, base ? base->level[depth].run : (struct lsm_run){0}, edit);
        if (depth && index_level(level, error)) {
            lsm_levels_release(levels);
            return NULL;
        }
    }
    return levels;
}

struct lsm_levels *lsm_levels_retain(struct lsm_levels *levels)
{
    atomic_fetch_add(&levels->references, 1);
    return levels;
}

void lsm_levels_release(struct lsm_levels *levels)
{
    if (!levels || atomic_fetch_sub(&levels->references, 1) > 1)
        return;
    for (unsigned depth = 0; depth < KT_LSM_LEVELS; depth++) {
        struct lsm_level *level = &levels->level[depth];
        for (size_t i = 0; i < level->run.count; i++)
            lsm_table_release(level->run.tables[i]);
        free(level->run.tables);
        lsm_key_index_free(&level->last_keys);
    }
    free(levels);
}

struct lsm_run lsm_levels_overlap(const struct lsm_levels *levels, unsigned level,
                                  struct kt_bytes first, struct kt_bytes last)
{
    struct lsm_run all = levels->level[level].run;
    size_t start = lsm_tables_find(all.tables, all.count, first), end = start;
    while (end < all.count && lsm_compare(all.tables[end]->first_key, last) <= 0)
        end++;
    return (struct lsm_run){end > start ? all.tables + start : NULL, end - start};
}

enum lsm_answer lsm_levels_get(const struct lsm_levels *levels, const struct lsm_cache *cache,
                               struct lsm_reader *reader, struct kt_bytes key, uint64_t hash,
                               struct kt_bytes *value, struct kt_error *error)
{
    enum lsm_answer answer = LSM_ABSENT;
    struct lsm_run top = levels->level[0].run;
    for (size_t i = 0; i < top.count && answer == LSM_ABSENT; i++)
        answer = lsm_table_get(top.tables[i], cache, reader, key, hash, value, error);
    for (unsigned depth = 1; depth < KT_LSM_LEVELS && answer == LSM_ABSENT; depth++) {
        const struct lsm_level *level = &levels->level[depth];
        if (!level->run.count)
            continue;
        size_t found = lsm_key_index_find(&level->last_keys, key);
        if (found < level->run.count)
            answer =
                lsm_table_get(level->run.tables[found], cache, reader, key, hash, value, error);
    }
    return answer;
}
