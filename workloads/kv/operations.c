/* One operation of each kind. Every answer is checked against the record of what was written. */
#include "bench.h"

#include <string.h>

int kv_write_key(struct kv_data *data, struct kt_lsm_session *session, uint64_t number, bool sync,
                 struct kt_error *error)
{
    uint8_t room[KV_MAX_KEY_BYTES];
    __builtin_prefetch((const void *)&data->versions[number], 1);
    if (kt_lsm_put(session, kv_key(data, number, room), kv_value(data, number, data->version), sync,
                   error))
        return -1;
    atomic_store_explicit(&data->versions[number], data->version, memory_order_release);
    return 0;
}

/* The record is ahead of the store until the batch is full, and nothing reads meanwhile. */
static int add_to_batch(struct kt_worker *worker, uint64_t number, bool remove)
{
    const struct kv_state *state = worker->state;
    struct kv_worker *local = worker->local;
    struct kv_data *data = &state->store->data;
    uint8_t *room = local->keys + local->change_count * data->key_bytes;
    local->changes[local->change_count] =
        (struct kt_lsm_change){.key = kv_key(data, number, room),
                               .value = kv_value(data, number, data->version),
                               .remove = remove};
    atomic_store_explicit(&data->versions[number], remove ? KV_DELETED : data->version,
                          memory_order_relaxed);
    if (++local->change_count < state->settings.batch_size)
        return 0;
    local->change_count = 0;
    return kt_lsm_write(local->session, local->changes, state->settings.batch_size,
                        state->plan.sync, worker->error);
}

int kv_put(struct kt_worker *worker, uint64_t number)
{
    const struct kv_state *state = worker->state;
    struct kv_worker *local = worker->local;
    struct kv_data *data = &state->store->data;
    local->tally.writes++;
    worker->bytes += data->key_bytes + data->value_bytes;
    if (local->changes)
        return add_to_batch(worker, number, false);
    return kv_write_key(data, local->session, number, state->plan.sync, worker->error);
}

int kv_delete(struct kt_worker *worker, uint64_t number)
{
    const struct kv_state *state = worker->state;
    struct kv_worker *local = worker->local;
    struct kv_data *data = &state->store->data;
    uint8_t room[KV_MAX_KEY_BYTES];
    local->tally.writes++;
    worker->bytes += data->key_bytes;
    if (local->changes)
        return add_to_batch(worker, number, true);
    atomic_store_explicit(&data->versions[number], KV_DELETED, memory_order_relaxed);
    return kt_lsm_delete(local->session, kv_key(data, number, room), state->plan.sync,
                         worker->error);
}

int kv_get(struct kt_worker *worker, uint64_t number)
{
    const struct kv_state *state = worker->state;
    struct kv_worker *local = worker->local;
    const struct kv_data *data = &state->store->data;
    uint8_t room[KV_MAX_KEY_BYTES];
    struct kt_bytes value;
    /* Read first: a write that had been acknowledged by then must show. */
    unsigned version = atomic_load_explicit(&data->versions[number], memory_order_acquire);
    __builtin_prefetch(kv_value(data, number, version).data);
    int found = kt_lsm_get(local->session, kv_key(data, number, room), &value, worker->error);
    if (found < 0)
        return -1;
    const struct kt_bytes *answer = found ? &value : NULL;
    bool may_be_newer =
        state->plan.beside_writer || (state->plan.writes && worker->run->worker_count > 1);
    if (!kv_agrees(data, number, version, answer) &&
        !(may_be_newer && kv_agrees(data, number, data->version, answer)))
        return kv_wrong_answer(number, version, answer, worker->error);
    local->tally.reads++;
    local->tally.found += (unsigned)found;
    worker->bytes += found ? data->key_bytes + value.size : 0;
    return 0;
}

int kv_update(struct kt_worker *worker, uint64_t number)
{
    return kv_get(worker, number) ? -1 : kv_put(worker, number);
}

int kv_get_or_put(struct kt_worker *worker, uint64_t number)
{
    const struct kv_state *state = worker->state;
    const struct kv_tally *tally = &((const struct kv_worker *)worker->local)->tally;
    return (tally->reads + tally->writes) % 100 < state->settings.read_percent
               ? kv_get(worker, number)
               : kv_put(worker, number);
}

/* The key sorts just after a real one, so no table's range rules it out. */
int kv_get_missing(struct kt_worker *worker, uint64_t number)
{
    const struct kv_state *state = worker->state;
    struct kv_worker *local = worker->local;
    uint8_t room[KV_MAX_KEY_BYTES + 1];
    struct kt_bytes key = kv_key(&state->store->data, number, room), value;
    room[key.size++] = '.';
    local->tally.reads++;
    int found = kt_lsm_get(local->session, key, &value, worker->error);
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
    local->tally.reads++;
    local->tally.found++;
    worker->bytes += entry.key.size + entry.value.size;
    return kv_walk_check(&local->walk, &state->store->data, &entry, worker->error);
}

static int seek_and_step(struct kt_worker *worker, struct kt_lsm_cursor *cursor, uint64_t number)
{
    const struct kv_state *state = worker->state;
    struct kv_worker *local = worker->local;
    const struct kv_data *data = &state->store->data;
    uint8_t room[KV_MAX_KEY_BYTES];
    struct kt_lsm_entry entry;
    struct kv_walk walk = {.next_number = number};
    int more = kt_lsm_seek(cursor, kv_key(data, number, room), &entry, worker->error);
    local->tally.reads++;
    local->tally.found += more > 0 && entry.key.size == data->key_bytes &&
                          memcmp(entry.key.data, room, entry.key.size) == 0;
    for (uint64_t steps = 0; more >= 0; steps++) {
        if (kv_walk_check_gap(data, walk.next_number, more ? &entry : NULL, worker->error) ||
            (more && kv_walk_check(&walk, data, &entry, worker->error)))
            return -1;
        if (!more || steps == state->settings.seek_nexts)
            return 0;
        worker->bytes += entry.key.size + entry.value.size;
        more = kt_lsm_next(cursor, &entry, worker->error);
    }
    return -1;
}

/* As in db_bench, each seek has a new cursor. */
int kv_seek(struct kt_worker *worker, uint64_t number)
{
    struct kt_lsm_cursor *cursor = kt_lsm_cursor_open(((struct kv_worker *)worker->local)->session);
    int result = seek_and_step(worker, cursor, number);
    kt_lsm_cursor_close(cursor);
    return result;
}
