#include "batch.h"

#include "log.h"

enum { CHANGE_HEADER_BYTES = 6 };
#define REMOVAL UINT32_MAX

int lsm_batch_encode(struct lsm_buffer *record, const struct kt_lsm_change *changes, size_t count,
                     struct kt_error *error)
{
    record->size = LSM_RECORD_HEADER_BYTES;
    for (size_t i = 0; i < count; i++) {
        struct kt_bytes key = changes[i].key;
        struct kt_bytes value = changes[i].remove ? (struct kt_bytes){0} : changes[i].value;
        if (key.size > KT_LSM_MAX_KEY_BYTES)
            return kt_fail(error, "a key of %zu bytes is over the limit of 4 KiB", key.size);
        if (value.size > KT_LSM_MAX_VALUE_BYTES)
            return kt_fail(error, "a value of %zu bytes is over the limit of 16 MiB", value.size);
        size_t end = record->size + CHANGE_HEADER_BYTES + key.size + value.size;
        if (end > KT_LSM_MAX_WRITE_BYTES)
            return kt_fail(error, "a batch of %zu changes is over the limit of 64 MiB", count);
        if (lsm_reserve(record, end, error))
            return -1;
        uint8_t *to = record->data + record->size;
        lsm_store16(to, key.size);
        lsm_store32(to + 2, changes[i].remove ? REMOVAL : value.size);
        lsm_copy(lsm_copy(to + CHANGE_HEADER_BYTES, key), value);
        record->size = end;
    }
    return 0;
}

bool lsm_batch_next(struct kt_bytes *batch, struct kt_lsm_change *change)
{
    if (batch->size < CHANGE_HEADER_BYTES)
        return false;
    size_t key_bytes = lsm_load16(batch->data), value_bytes = lsm_load32(lsm_at(*batch, 2));
    change->remove = value_bytes == REMOVAL;
    if (change->remove)
        value_bytes = 0;
    size_t end = CHANGE_HEADER_BYTES + key_bytes + value_bytes;
    if (key_bytes > KT_LSM_MAX_KEY_BYTES || value_bytes > KT_LSM_MAX_VALUE_BYTES ||
        end > batch->size)
        return false;
    change->key = (struct kt_bytes){lsm_at(*batch, CHANGE_HEADER_BYTES), key_bytes};
    change->value = (struct kt_bytes){lsm_at(change->key, key_bytes), value_bytes};
    *batch = (struct kt_bytes){lsm_at(*batch, end), batch->size - end};
    return true;
}
