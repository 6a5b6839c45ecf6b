/* Look-ups and cursors. */
#include "store.h"

int kt_lsm_get(struct kt_lsm_session *session, struct kt_bytes key, struct kt_bytes *value,
               struct kt_error *error)
{
    uint8_t copy[LSM_KEY_COPY_BYTES];
    key = lsm_copy_key(copy, key);
    uint64_t hash = lsm_hash(key);
    struct lsm_view *view = lsm_view_borrow(session);
    enum lsm_answer answer = lsm_memtable_get(view->active, key, hash, value);
    if (answer == LSM_ABSENT && view->frozen)
        answer = lsm_memtable_get(view->frozen, key, hash, value);
    if (answer == LSM_FOUND)
        answer = lsm_reader_keep(&session->reader, value, error);
    else if (answer == LSM_ABSENT)
        answer = lsm_levels_get(view->levels, &session->store->cache, &session->reader, key, hash,
                                value, error);
    lsm_view_give_back(session, view);
    return answer == LSM_ERROR ? -1 : answer == LSM_FOUND;
}

struct kt_lsm_cursor {
    struct lsm_view *view;
    struct lsm_merge merge;
};

/* Returns the current view with a reference, and the first sequence that does not show in it. */
static struct lsm_view *hold_view(struct kt_lsm_session *session, uint64_t *visible)
{
    struct lsm_view *view = lsm_view_borrow(session);
    *visible = atomic_load(&view->active->visible);
    atomic_fetch_add(&view->references, 1);
    lsm_view_give_back(session, view);
    return view;
}

struct kt_lsm_cursor *kt_lsm_cursor_open(struct kt_lsm_session *session)
{
    uint64_t visible;
    struct lsm_view *view = hold_view(session, &visible);
    /* Concurrent inserts arrive out of order, so only a pause gives a moment without gaps. */
    if (atomic_load(&view->active->inserting)) {
        lsm_view_release(view);
        lsm_pause_writes(session);
        view = hold_view(session, &visible);
        lsm_resume_writes(session);
    }

    struct kt_lsm_cursor *cursor = kt_allocate(1, sizeof *cursor);
    cursor->view = view;
    lsm_merge_add_memtable(&cursor->merge, view->active, visible);
    if (view->frozen)
        lsm_merge_add_memtable(&cursor->merge, view->frozen, UINT64_MAX);
    for (unsigned level = 0; level < KT_LSM_LEVELS; level++)
        lsm_merge_add_run(&cursor->merge, view->levels->level[level].run, level);
    return cursor;
}

void kt_lsm_cursor_close(struct kt_lsm_cursor *cursor)
{
    if (!cursor)
        return;
    lsm_merge_free(&cursor->merge);
    lsm_view_release(cursor->view);
    free(cursor);
}

static int skip_removals(struct kt_lsm_cursor *cursor, const struct kt_lsm_change *change,
                         struct kt_lsm_entry *entry, struct kt_error *error)
{
    while (change && change->remove)
        if (lsm_merge_next(&cursor->merge, &change, error))
            return -1;
    if (!change)
        return 0;
    *entry = (struct kt_lsm_entry){change->key, change->value};
    return 1;
}

int kt_lsm_seek(struct kt_lsm_cursor *cursor, struct kt_bytes key, struct kt_lsm_entry *entry,
                struct kt_error *error)
{
    uint8_t copy[LSM_KEY_COPY_BYTES];
    const struct kt_lsm_change *change;
    if (lsm_merge_seek(&cursor->merge, lsm_copy_key(copy, key), &change, error))
        return -1;
    return skip_removals(cursor, change, entry, error);
}

int kt_lsm_next(struct kt_lsm_cursor *cursor, struct kt_lsm_entry *entry, struct kt_error *error)
{
    const struct kt_lsm_change *change;
    if (lsm_merge_next(&cursor->merge, &change, error))
        return -1;
    return skip_removals(cursor, change, entry, error);
}
