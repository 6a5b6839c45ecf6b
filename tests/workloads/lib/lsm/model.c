#include "model.h"

enum { KEY_ROOM = 64, MAX_VALUE_BYTES = 3000 };

static uint8_t key_bytes[MODEL_MAX_KEYS][KEY_ROOM];
static struct kt_bytes keys[MODEL_MAX_KEYS];

/* The order is memcmp's, not the engine's own comparison. */
static int compare_keys(const void *left_item, const void *right_item)
{
    const struct kt_bytes *left = left_item, *right = right_item;
    int order = memcmp(left->data, right->data, lsm_min(left->size, right->size));
    return order ? order : (left->size > right->size) - (left->size < right->size);
}

/* Keys are prefixes of one another, end in zeros, and differ around the ends of 8-byte words. */
__attribute__((constructor)) static void make_keys(void)
{
    static const uint8_t letters[] = {0, 1, 'k', 0x80, 0xff};
    static const size_t stems[] = {0, 0, 5, 7, 13, 15, 22, 50};
    struct kt_random random = kt_random_seeded(1, 0);
    keys[0] = (struct kt_bytes){key_bytes[0], 0};
    for (size_t count = 1; count < MODEL_MAX_KEYS;) {
        size_t stem = stems[kt_random_below(&random, KT_LENGTH(stems))];
        size_t size = stem + kt_random_below(&random, 5), same = 0;
        for (size_t i = 0; i < size; i++)
            key_bytes[count][i] =
                i < stem ? 'k' : letters[kt_random_below(&random, sizeof letters)];
        keys[count] = (struct kt_bytes){key_bytes[count], size};
        while (compare_keys(&keys[same], &keys[count]) != 0)
            same++;
        count += same == count;
    }
    qsort(keys, MODEL_MAX_KEYS, sizeof *keys, compare_keys);
}

struct kt_bytes model_key(size_t index)
{
    return keys[index];
}

/* Mostly short, sometimes empty or larger than a memtable; half of them compress. */
static struct kt_bytes value_for(uint64_t stamp, uint8_t *room)
{
    struct kt_random random = {stamp};
    size_t size = kt_random_below(&random, kt_random_below(&random, 200) ? 90 : MAX_VALUE_BYTES);
    size_t period = kt_random_below(&random, 2) ? size : lsm_min(size, 8);
    kt_random_fill(&random, room, period);
    for (size_t i = period; i < size; i++)
        room[i] = room[i - period];
    return (struct kt_bytes){room, size};
}

bool model_value_is(uint64_t stamp, struct kt_bytes value)
{
    uint8_t room[MAX_VALUE_BYTES];
    return stamp && value_for(stamp, room).size == value.size &&
           (!value.size || memcmp(room, value.data, value.size) == 0);
}

struct model_write model_choose_write(const struct model *model, struct kt_random *random)
{
    struct model_write write = {.count = 1, .sync = kt_random_below(random, 8) == 0};
    if (kt_random_below(random, 4) == 0)
        write.count += kt_random_below(random, MODEL_MAX_CHANGES);
    for (size_t i = 0; i < write.count; i++) {
        write.keys[i] = kt_random_below(random, model->key_count);
        write.stamps[i] = kt_random_below(random, 4) ? kt_random_next(random) | 1 : 0;
    }
    return write;
}

void model_apply(struct model *model, const struct model_write *write)
{
    for (size_t i = 0; i < write->count; i++)
        model->stamps[write->keys[i]] = write->stamps[i];
}

int model_send(struct kt_lsm_session *session, const struct model_write *write,
               struct kt_error *error)
{
    uint8_t values[MODEL_MAX_CHANGES][MAX_VALUE_BYTES];
    struct kt_lsm_change changes[MODEL_MAX_CHANGES];
    for (size_t i = 0; i < write->count; i++)
        changes[i] = (struct kt_lsm_change){
            keys[write->keys[i]], value_for(write->stamps[i], values[i]), !write->stamps[i]};
    return kt_lsm_write(session, changes, write->count, write->sync, error);
}

int model_agrees_on_key(const struct model *model, struct kt_lsm_session *session, size_t index,
                        struct kt_error *error)
{
    struct kt_bytes value;
    int found = kt_lsm_get(session, keys[index], &value, error);
    if (found < 0)
        return -1;
    return found ? model_value_is(model->stamps[index], value) : !model->stamps[index];
}

int model_agrees_on_walk(const struct model *model, struct kt_lsm_cursor *cursor, size_t index,
                         struct kt_error *error)
{
    struct kt_lsm_entry entry;
    int more = kt_lsm_seek(cursor, keys[index], &entry, error);
    for (; more >= 0 && index < model->key_count; index++) {
        if (!model->stamps[index])
            continue;
        if (!more || compare_keys(&entry.key, &keys[index]) != 0 ||
            !model_value_is(model->stamps[index], entry.value))
            return 0;
        more = kt_lsm_next(cursor, &entry, error);
    }
    return more < 0 ? -1 : !more;
}

int model_agrees(const struct model *model, struct kt_lsm_session *session, struct kt_error *error)
{
    int result = 1;
    for (size_t index = 0; result == 1 && index < model->key_count; index++)
        result = model_agrees_on_key(model, session, index, error);
    if (result != 1)
        return result;
    struct kt_lsm_cursor *cursor = kt_lsm_cursor_open(session);
    result = model_agrees_on_walk(model, cursor, 0, error);
    kt_lsm_cursor_close(cursor);
    return result;
}

struct kt_lsm *must_open(const char *directory, const struct kt_lsm_options *options)
{
    struct kt_error error;
    struct kt_lsm *store = kt_lsm_open(directory, options, &error);
    require(store, "open: %s", error.message);
    return store;
}

void must_close(struct kt_lsm *store)
{
    struct kt_error error;
    require(kt_lsm_close(store, &error) == 0, "close: %s", error.message);
}
