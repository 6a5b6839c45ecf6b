/* The two background threads: one flushes frozen memtables, so that writers never wait behind a
 * long merge, and one compacts. */
#include "store.h"

enum { STACK_BYTES = 512 << 10 };

int lsm_fail(struct kt_lsm *store, const struct kt_error *error)
{
    pthread_mutex_lock(&store->lock);
    if (!atomic_load(&store->failed)) {
        store->failure = *error;
        atomic_store(&store->failed, true);
        pthread_cond_broadcast(&store->changed);
    }
    pthread_mutex_unlock(&store->lock);
    return -1;
}

int lsm_check_failure(const struct kt_lsm *store, struct kt_error *error)
{
    if (!atomic_load(&store->failed))
        return 0;
    *error = store->failure;
    return -1;
}

/* Under the lock. A running compaction may be writing across the table's keys on any level. */
static void choose_flush_level(struct kt_lsm *store, struct lsm_edit *edit)
{
    if (!store->options.deep_flushes || !edit->added_count || store->busy_threads > 1)
        return;
    edit->added[0].level = lsm_flush_level(store->view->levels, edit->added[0].table);
    store->flushing_deep = edit->added[0].level;
}

/* Makes an edit durable, then shows it to readers. A flush also moves the checkpoint, and retires
 * the frozen memtable and its log. */
static int commit(struct kt_lsm *store, struct lsm_edit *edit, bool is_flush,
                  struct kt_error *error)
{
    pthread_mutex_lock(&store->commit_lock);
    uint64_t old_log_number = store->checkpoint.log_number;
    pthread_mutex_lock(&store->lock);
    const struct lsm_levels *base = store->view->levels; /* only a commit replaces them */
    if (is_flush) {
        store->checkpoint = store->after_frozen;
        choose_flush_level(store, edit);
    }
    pthread_mutex_unlock(&store->lock);

    struct lsm_view *old = NULL;
    struct lsm_levels *levels =
        lsm_check_failure(store, error) ? NULL : lsm_levels_apply(base, edit, error);
    int result = levels ? lsm_manifest_commit(&store->manifest, store->options.files, levels,
                                              store->checkpoint, error)
                        : -1;
    if (result) {
        /* Before the other thread can append to a manifest that may be torn. */
        lsm_fail(store, error);
    } else {
        pthread_mutex_lock(&store->lock);
        store->flushing_deep = false;
        old = lsm_view_replace(store, store->view->active, is_flush ? NULL : store->view->frozen,
                               levels);
        pthread_mutex_unlock(&store->lock);
    }
    pthread_mutex_unlock(&store->commit_lock);
    lsm_levels_release(levels);
    lsm_view_release(old);
    if (is_flush && result == 0)
        lsm_file_discard(store->options.files, old_log_number, LSM_LOG);
    return result;
}

/* The view holds the memtable until this commits. */
static int flush(struct kt_lsm *store, const struct lsm_memtable *frozen, struct kt_error *error)
{
    struct lsm_edit edit = {0};
    int result = lsm_write_memtable(store, frozen, &edit, error);
    if (result == 0)
        result = commit(store, &edit, true, error);
    lsm_edit_free(&edit);
    return result;
}

static int compact(struct kt_lsm *store, const struct lsm_levels *levels, bool everything,
                   bool *moved, struct kt_error *error)
{
    struct lsm_edit edit = {0};
    int result = lsm_compact(store, levels, everything, &edit, moved, error);
    if (result == 0)
        result = commit(store, &edit, false, error);
    /* Readers that still use these tables have them open. */
    for (unsigned level = 0; result == 0 && !*moved && level < KT_LSM_LEVELS; level++)
        for (size_t i = 0; i < edit.removed[level].count; i++)
            lsm_file_discard(store->options.files, edit.removed[level].tables[i]->number,
                             LSM_TABLE);
    lsm_edit_free(&edit);
    return result;
}

static bool flush_owed(const struct kt_lsm *store)
{
    return store->view->frozen;
}

static bool compaction_owed(const struct kt_lsm *store)
{
    return !store->flushing_deep &&
           (store->compact_all || lsm_owed_bytes(&store->options, store->view->levels));
}

/* Returns with the lock held and the thread counted as busy, or false when it should end. */
static bool begin_job(struct kt_lsm *store, bool (*owed)(const struct kt_lsm *))
{
    pthread_mutex_lock(&store->lock);
    while (!atomic_load(&store->closing) && !atomic_load(&store->failed)) {
        if (owed(store) && !atomic_load(&store->paused)) {
            store->busy_threads++;
            return true;
        }
        pthread_cond_wait(&store->changed, &store->lock);
    }
    pthread_mutex_unlock(&store->lock);
    return false;
}

static void end_job(struct kt_lsm *store, int result, uint64_t *counter,
                    const struct kt_error *error)
{
    if (result && error->code != ECANCELED)
        lsm_fail(store, error);
    pthread_mutex_lock(&store->lock);
    *counter += result == 0;
    store->busy_threads--;
    pthread_cond_broadcast(&store->changed);
    pthread_mutex_unlock(&store->lock);
}

static void *run_flusher(void *argument)
{
    struct kt_lsm *store = argument;
    struct kt_error error = {0};
    while (begin_job(store, flush_owed)) {
        const struct lsm_memtable *frozen = store->view->frozen;
        pthread_mutex_unlock(&store->lock);
        end_job(store, flush(store, frozen, &error), &store->statistics.flushes, &error);
    }
    return NULL;
}

static void *run_compactor(void *argument)
{
    struct kt_lsm *store = argument;
    struct kt_error error = {0};
    while (begin_job(store, compaction_owed)) {
        struct lsm_levels *levels = lsm_levels_retain(store->view->levels);
        bool everything = store->compact_all, moved = false;
        store->compact_all = false;
        pthread_mutex_unlock(&store->lock);
        int result = compact(store, levels, everything, &moved, &error);
        lsm_levels_release(levels);
        end_job(store, result, moved ? &store->statistics.moves : &store->statistics.compactions,
                &error);
    }
    return NULL;
}

int lsm_start_background(struct kt_lsm *store, struct kt_error *error)
{
    void *(*const bodies[])(void *) = {run_flusher, run_compactor};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int code = 0;
    for (size_t i = 0; i < KT_LENGTH(bodies) && !code; i++) {
        code = pthread_create(&store->threads[i], &attributes, bodies[i], store);
        store->thread_count += !code;
    }
    pthread_attr_destroy(&attributes);
    return code ? kt_fail_to_start(error, code, "start a background thread") : 0;
}

void lsm_stop_background(struct kt_lsm *store)
{
    pthread_mutex_lock(&store->lock);
    atomic_store(&store->closing, true);
    pthread_cond_broadcast(&store->changed);
    pthread_mutex_unlock(&store->lock);
    for (; store->thread_count; store->thread_count--)
        pthread_join(store->threads[store->thread_count - 1], NULL);
}

void lsm_wait_while_paused(struct kt_lsm *store)
{
    pthread_mutex_lock(&store->lock);
    store->paused_threads++;
    pthread_cond_broadcast(&store->changed);
    while (atomic_load(&store->paused) && !atomic_load(&store->closing))
        pthread_cond_wait(&store->changed, &store->lock);
    store->paused_threads--;
    pthread_mutex_unlock(&store->lock);
}

void kt_lsm_pause_background(struct kt_lsm *store)
{
    pthread_mutex_lock(&store->lock);
    atomic_store(&store->paused, true);
    while (store->busy_threads > store->paused_threads)
        pthread_cond_wait(&store->changed, &store->lock);
    pthread_mutex_unlock(&store->lock);
}

void kt_lsm_resume_background(struct kt_lsm *store)
{
    pthread_mutex_lock(&store->lock);
    atomic_store(&store->paused, false);
    if (store->paused_threads || flush_owed(store) || compaction_owed(store))
        pthread_cond_broadcast(&store->changed);
    pthread_mutex_unlock(&store->lock);
}

int kt_lsm_settle(struct kt_lsm *store, struct kt_error *error)
{
    pthread_mutex_lock(&store->lock);
    while (!atomic_load(&store->failed) &&
           (store->busy_threads || flush_owed(store) || compaction_owed(store)))
        pthread_cond_wait(&store->changed, &store->lock);
    pthread_mutex_unlock(&store->lock);
    return lsm_check_failure(store, error);
}

int kt_lsm_compact(struct kt_lsm_session *session, struct kt_error *error)
{
    struct kt_lsm *store = session->store;
    if (kt_lsm_flush(session, error))
        return -1;
    pthread_mutex_lock(&store->lock);
    store->compact_all = true;
    pthread_cond_broadcast(&store->changed);
    pthread_mutex_unlock(&store->lock);
    return kt_lsm_settle(store, error);
}
