/* Sessions and their views. A session keeps a reference to the current view between reads, in a
 * slot of its own, so a read writes to no shared cache line. Whoever replaces the view empties
 * every slot; a reader that finds its slot emptied releases the view itself. */
#include "store.h"

/* In the slot while its view is borrowed. */
static struct lsm_view borrowed;

static void empty_slot(struct kt_lsm_session *session)
{
    struct lsm_view *view = atomic_exchange(&session->view, NULL);
    if (view != &borrowed)
        lsm_view_release(view);
}

struct lsm_view *lsm_view_replace(struct kt_lsm *store, struct lsm_memtable *active,
                                  struct lsm_memtable *frozen, struct lsm_levels *levels)
{
    struct lsm_view *old = store->view;
    store->view = kt_allocate(1, sizeof *store->view);
    *store->view = (struct lsm_view){lsm_memtable_retain(active), lsm_memtable_retain(frozen),
                                     lsm_levels_retain(levels), 1};
    for (struct kt_lsm_session *session = store->sessions; session; session = session->next)
        empty_slot(session);
    pthread_cond_broadcast(&store->changed);
    return old;
}

void lsm_view_release(struct lsm_view *view)
{
    if (!view || atomic_fetch_sub(&view->references, 1) > 1)
        return;
    lsm_memtable_release(view->active);
    lsm_memtable_release(view->frozen);
    lsm_levels_release(view->levels);
    free(view);
}

struct lsm_view *lsm_view_borrow(struct kt_lsm_session *session)
{
    struct lsm_view *view = atomic_exchange(&session->view, &borrowed);
    if (!view) {
        pthread_mutex_lock(&session->store->lock);
        view = session->store->view;
        atomic_fetch_add(&view->references, 1);
        pthread_mutex_unlock(&session->store->lock);
    }
    return view;
}

void lsm_view_give_back(struct kt_lsm_session *session, struct lsm_view *view)
{
    struct lsm_view *expected = &borrowed;
    if (!atomic_compare_exchange_strong(&session->view, &expected, view))
        lsm_view_release(view);
}

struct kt_lsm_session *kt_lsm_session_open(struct kt_lsm *store)
{
    uint8_t *memory = kt_allocate(1, sizeof(struct kt_lsm_session) + KT_CACHE_LINE);
    struct kt_lsm_session *session = (void *)(memory + -(uintptr_t)memory % KT_CACHE_LINE);
    session->allocation = memory;
    session->store = store;
    pthread_mutex_lock(&store->lock);
    session->reader.random = kt_random_seeded(0, store->sessions_opened++);
    session->link = &store->sessions;
    session->next = store->sessions;
    if (session->next)
        session->next->link = &session->next;
    store->sessions = session;
    pthread_mutex_unlock(&store->lock);
    return session;
}

void kt_lsm_session_close(struct kt_lsm_session *session)
{
    if (!session)
        return;
    pthread_mutex_lock(&session->store->lock);
    *session->link = session->next;
    if (session->next)
        session->next->link = session->link;
    pthread_mutex_unlock(&session->store->lock);
    empty_slot(session);
    lsm_reader_free(&session->reader);
    free(session->writer.record.data);
    free(session->allocation);
}
