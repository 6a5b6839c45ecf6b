/* One operation of each kind. Every answer is checked against the record of what was written. */
#include "bench.h"

int kv_write_key(struct kv_data *data, struct kt_lsm_session *session, uint64_t number, bool sync,
                 struct kt_error *error)
{
    uint8_t room[KV_KEY_BYTES];
    __builtin_prefetch((const void *)&data->versions[number], 1);
    if (kt_lsm_put(session, kv_key(data, number, room), kv_value(data, number, data->version), sync,
                   error))
        return -1;
    atomic_store_explicit(&data->versions[number], data->version, memory_order_release);
    return 0;
}

int kv_put(struct kt_worker *worker, uint64_t number)
{
    const struct kv_state *state = worker->state;
    const struct kv_worker *local = worker->local;
    struct kv_data *data = &state->store->data;
    worker->bytes += KV_KEY_BYTES + data->value_bytes;
    return kv_write_key(data, local->session, number, state->plan.sync, worker->error);
}

int kv_delete(struct kt_worker *worker, uint64_t number)
{
    const struct kv_state *state = worker->state;
    const struct kv_worker *local = worker->local;
    struct kv_data *data = &state->store->data;
    uint8_t room[KV_KEY_BYTES];
    atomic_store_explicit(&data->versions[number], KV_DELETED, memory_order_relaxed);
    worker->bytes += KV_KEY_BYTES;
    return kt_lsm_delete(local->session, kv_key(data, number, room), state->plan.sync,
                         worker->error);
}

int kv_get(struct kt_worker *worker, uint64_t number)
{
    const struct kv_state *state = worker->state;
    struct kv_worker *local = worker->local;
    const struct kv_data *data = &state->store->data;
    uint8_t room[KV_KEY_BYTES];
    struct kt_bytes value;
    /* Read first: a write that had been acknowledged by then must show. */
    unsigned version = atomic_load_explicit(&data->versions[number], memory_order_acquire);
    __builtin_prefetch(kv_value(data, number, version).data);
    int found = kt_lsm_get(local->session, kv_key(data, number, room), &value, worker->error);
    if (found < 0)
        return -1;
    const struct kt_bytes *answer = found ? &value : NULL;
    if (!kv_agrees(data, number, version, answer) &&
        !(state->plan.beside_writer && kv_agrees(data, number, data->version, answer)))
        return kv_wrong_answer(number, version, answer, worker->error);
    local->found += (unsigned)found;
    worker->bytes += found ? KV_KEY_BYTES + value.size : 0;
    return 0;
}

/* The key sorts just after a real one, so no table's range rules it out. */
int kv_get_missing(struct kt_worker *worker, uint64_t number)
{
    const struct kv_state *state = worker->state;
    const struct kv_worker *local = worker->local;
    uint8_t room[KV_KEY_BYTES + 1] = {[KV_KEY_BYTES] = '.'};
    struct kt_bytes value;
    kv_key(&state->store->data, number, room);
    int found =
        kt_lsm_get(local->session, (struct kt_bytes){room, sizeof room}, &value, worker->error);
    return found > 0 ? kt_fail(worker->error, "a key that was never written has a value") : found;
}

int kv_step(struct kt_worker *worker, uint64_t number)
{
    const struct kv_state *state = worker->state;
    struct kv_worker *local = worker->local;
    struct kt_lsm_entry entry;
    (void)number;
    int more = local->cursor ? kt_lsm_next(local->cursor, &entry, worker->error) : 0;
    if (more == 0) {
        if (!local->cursor)
            local->cursor = kt_lsm_cursor_open(local->session);
        else if (kv_walk_finish(&local->walk, state->live_keys, worker->error))
            return -1;
        else if (state->plan.one_walk)
            return 1;
        local->walk = (struct kv_walk){0};
        more = kt_lsm_seek(local->cursor, (struct kt_bytes){0}, &entry, worker->error);
    }
    if (more <= 0)
        return more ? -1 : kt_fail(worker->error, "the store is empty");
    local->found++;
    worker->bytes += entry.key.size + entry.value.size;
    return kv_walk_check(&local->walk, &state->store->data, &entry, worker->error);
}
