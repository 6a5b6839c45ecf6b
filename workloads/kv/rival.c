/* The writer of readwhilewriting. It overwrites random keys as fast as it can while the readers'
 * window is open, and at least once for each window. */
#include "bench.h"

static bool await_window(struct kv_rival *rival)
{
    pthread_mutex_lock(&rival->lock);
    while (!rival->due && !rival->dismissed)
        pthread_cond_wait(&rival->woken, &rival->lock);
    bool due = rival->due;
    rival->due = false;
    pthread_mutex_unlock(&rival->lock);
    return due;
}

static int write_beside_readers(void *argument, struct kt_error *error)
{
    struct kt_run *run = argument;
    struct kv_state *state = run->state;
    struct kv_data *data = &state->store->data;
    struct kt_random random = kt_random_seeded(run->seed, run->worker_count);
    struct kt_lsm_session *session = kt_lsm_session_open(state->store->engine);
    int result = 0;
    while (result == 0 && await_window(&state->rival)) {
        do {
            uint64_t number = kt_random_below(&random, data->key_count);
            result = kv_write_key(data, session, number, false, error);
            atomic_fetch_add(&state->rival.writes, 1);
        } while (result == 0 && atomic_load(&state->rival.wanted));
    }
    kt_lsm_session_close(session);
    return result;
}

int kv_rival_start(struct kt_run *run)
{
    struct kv_rival *rival = &((struct kv_state *)run->state)->rival;
    pthread_mutex_init(&rival->lock, NULL);
    pthread_cond_init(&rival->woken, NULL);
    rival->helper = kt_thread_start(run, KT_UNPINNED, write_beside_readers, run, run->error);
    return rival->helper ? 0 : -1;
}

static void announce(struct kv_rival *rival, bool *flag)
{
    pthread_mutex_lock(&rival->lock);
    *flag = true;
    pthread_mutex_unlock(&rival->lock);
    pthread_cond_signal(&rival->woken);
}

void kv_rival_wake(struct kv_rival *rival)
{
    if (!atomic_load(&rival->wanted) && !atomic_exchange(&rival->wanted, true))
        announce(rival, &rival->due);
}

int kv_rival_dismiss(struct kv_rival *rival, struct kt_error *error)
{
    if (!rival->helper)
        return 0;
    atomic_store(&rival->wanted, false);
    announce(rival, &rival->dismissed);
    return kt_helper_wait(&rival->helper, error);
}
