/* The writer of readwhilewriting. It overwrites random keys as fast as it can while the readers'
 * window is open, and at least once for each window. */
#include "bench.h"

static bool await_window(struct kv_extra_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    while (!writer->due && !writer->stopped)
        pthread_cond_wait(&writer->woken, &writer->lock);
    bool due = writer->due;
    writer->due = false;
    pthread_mutex_unlock(&writer->lock);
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
    while (result == 0 && await_window(&state->extra_writer)) {
        do {
            uint64_t number = kt_random_below(&random, data->key_count);
            result = kv_write_key(data, session, number, false, error);
            atomic_fetch_add(&state->extra_writer.writes, 1);
        } while (result == 0 && atomic_load(&state->extra_writer.wanted));
    }
    kt_lsm_session_close(session);
    return result;
}

int kv_extra_writer_start(struct kt_run *run)
{
    struct kv_extra_writer *writer = &((struct kv_state *)run->state)->extra_writer;
    pthread_mutex_init(&writer->lock, NULL);
    pthread_cond_init(&writer->woken, NULL);
    writer->helper = kt_thread_start(run, KT_UNPINNED, write_beside_readers, run, run->error);
    return writer->helper ? 0 : -1;
}

static void announce(struct kv_extra_writer *writer, bool *flag)
{
    pthread_mutex_lock(&writer->lock);
    *flag = true;
    pthread_mutex_unlock(&writer->lock);
    pthread_cond_signal(&writer->woken);
}

void kv_extra_writer_wake(struct kv_extra_writer *writer)
{
    if (!atomic_load(&writer->wanted) && !atomic_exchange(&writer->wanted, true))
        announce(writer, &writer->due);
}

int kv_extra_writer_stop(struct kv_extra_writer *writer, struct kt_error *error)
{
    if (!writer->helper)
        return 0;
    atomic_store(&writer->wanted, false);
    announce(writer, &writer->stopped);
    return kt_helper_wait(&writer->helper, error);
}
