/* db_bench's keys and values, and a record of what the store should hold, against which every read
 * is checked. A key is known by its number; its value follows from that and its version. */
#ifndef KV_DATA_H
#define KV_DATA_H

#include "workloads/lib/lsm/lsm.h"
#include <stdatomic.h>

/* The longest leaves room for the byte that readmissing adds. */
enum { KV_USUAL_KEY_BYTES = 16, KV_MAX_KEY_BYTES = KT_LSM_MAX_KEY_BYTES - 1 };

/* Each pass of writes has a version of its own, so a lost overwrite shows. */
enum { KV_UNTOUCHED, KV_DELETED, KV_FIRST_VERSION };

struct kv_data {
    uint64_t key_count;
    size_t key_bytes, value_bytes;
    bool binary_keys; /* RocksDB's; LevelDB's are decimal, and need at least 16 bytes */
    bool inherited;   /* an earlier process wrote the store: untouched keys may hold anything */
    uint8_t version;  /* of the latest pass */
    _Atomic uint8_t *versions; /* by key */
    uint8_t *pool;
};

/* Set the first four fields in a zeroed one. Free it even after a failure. */
int kv_data_create(struct kv_data *data, double compression_ratio, struct kt_error *error);
void kv_data_free(struct kv_data *data);
/* For a store that has been emptied. */
void kv_data_forget(struct kv_data *data);
void kv_data_next_version(struct kv_data *data);
uint64_t kv_data_live_keys(const struct kv_data *data);

/* The room has key_bytes, and at least 16. */
struct kt_bytes kv_key(const struct kv_data *data, uint64_t number, uint8_t *room);
/* False for what kv_key cannot have made. */
bool kv_key_number(const struct kv_data *data, struct kt_bytes key, uint64_t *number);
struct kt_bytes kv_value(const struct kv_data *data, uint64_t number, unsigned version);

/* Whether the answer (NULL for absent) is right for a key that has this version. */
bool kv_agrees(const struct kv_data *data, uint64_t number, unsigned version,
               const struct kt_bytes *value);
/* Says how it is not. Returns -1. */
int kv_wrong_answer(uint64_t number, unsigned version, const struct kt_bytes *value,
                    struct kt_error *error);

/* Checks the entries of one walk through a store that nobody is writing. Start from {0}. */
struct kv_walk {
    uint64_t next_number, live_keys;
};
int kv_walk_check(struct kv_walk *walk, const struct kv_data *data,
                  const struct kt_lsm_entry *entry, struct kt_error *error);
/* For a walk that began with a seek: that it has not just passed over a live key, on its way from
 * one number to the next entry (NULL at the store's end). */
int kv_walk_check_gap(const struct kv_data *data, uint64_t from, const struct kt_lsm_entry *entry,
                      struct kt_error *error);
/* At the store's end: that none is missing. */
int kv_walk_finish(const struct kv_walk *walk, uint64_t expected_keys, struct kt_error *error);

/* Compares the whole store with the record. */
int kv_data_audit(const struct kv_data *data, struct kt_lsm_session *session,
                  struct kt_error *error);

#endif
