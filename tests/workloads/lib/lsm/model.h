/* What a store should hold: a fixed set of awkward keys, and for each the stamp of its value. */
#ifndef TESTS_LSM_MODEL_H
#define TESTS_LSM_MODEL_H

#include "disk.h"

#include "tests/support/test.h"

enum { MODEL_MAX_KEYS = 600, MODEL_MAX_CHANGES = 6 };

/* May be copied. A stamp of 0 means absent. */
struct model {
    size_t key_count;
    uint64_t stamps[MODEL_MAX_KEYS];
};

struct model_write {
    size_t count, keys[MODEL_MAX_CHANGES];
    uint64_t stamps[MODEL_MAX_CHANGES];
    bool sync;
};

/* Ascending. The first is empty. */
struct kt_bytes model_key(size_t index);
bool model_value_is(uint64_t stamp, struct kt_bytes value);

struct model_write model_choose_write(const struct model *model, struct kt_random *random);
void model_apply(struct model *model, const struct model_write *write);
int model_send(struct kt_lsm_session *session, const struct model_write *write,
               struct kt_error *error);

/* 1 if they agree, 0 if not, or -1 with the store's error. The walk starts at a key's index. */
int model_agrees_on_key(const struct model *model, struct kt_lsm_session *session, size_t index,
                        struct kt_error *error);
int model_agrees_on_walk(const struct model *model, struct kt_lsm_cursor *cursor, size_t index,
                         struct kt_error *error);
int model_agrees(const struct model *model, struct kt_lsm_session *session, struct kt_error *error);

/* Both assert success. */
struct kt_lsm *must_open(const char *directory, const struct kt_lsm_options *options);
void must_close(struct kt_lsm *store);

#define assert_agrees(call, error)                                                                 \
    do {                                                                                           \
        int agreement = (call);                                                                    \
        if (agreement != 1)                                                                        \
            ck_abort_msg("%s: %s", #call, agreement ? (error).message : "they differ");            \
    } while (0)

/* Check's own assertions cost a write each, which is too slow for inner loops. */
#define require(condition, ...) ((condition) ? (void)0 : ck_abort_msg(__VA_ARGS__))

#endif
