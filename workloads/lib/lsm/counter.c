/* Counters: a read and a write under a lock on the key, as a row store does them. */
#include "store.h"

static int add_locked(struct kt_lsm_session *session, struct kt_bytes key, int64_t amount,
                      bool sync, int64_t *sum, struct kt_error *error)
{
    uint8_t stored[sizeof(uint64_t)];
    struct kt_bytes value;
    int found = kt_lsm_get(session, key, &value, error);
    if (found < 0)
        return -1;
    if (found && value.size != sizeof stored)
        return kt_fail(error, "cannot add to a value of %zu bytes: a counter has 8", value.size);
    uint64_t total = (found ? lsm_load64(value.data) : 0) + (uint64_t)amount;
    lsm_store64(stored, total);
    if (sum)
        *sum = (int64_t)total;
    return kt_lsm_put(session, key, (struct kt_bytes){stored, sizeof stored}, sync, error);
}

int kt_lsm_add(struct kt_lsm_session *session, struct kt_bytes key, int64_t amount, bool sync,
               int64_t *sum, struct kt_error *error)
{
    uint8_t copy[LSM_KEY_COPY_BYTES];
    key = lsm_copy_key(copy, key);
    pthread_mutex_t *lock = &session->store->key_locks[lsm_hash(key) % LSM_KEY_LOCKS];
    pthread_mutex_lock(lock);
    int result = add_locked(session, key, amount, sync, sum, error);
    pthread_mutex_unlock(lock);
    return result;
}
