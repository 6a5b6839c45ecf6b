/* The keys and values are db_bench's, and each check of the store's answers can fail. */
#include "tests/support/test.h"

#include "workloads/kv/bench.h"

#include <inttypes.h>
#include <ktoll/runner.h>
#include <lz4.h>
#include <stdlib.h>

TEST(keys_have_the_originals_formats)
{
    struct kv_data decimal = {.key_bytes = 16}, binary = {.key_bytes = 16, .binary_keys = true};
    struct kt_random random = {1};
    uint8_t room[KV_USUAL_KEY_BYTES];
    uint64_t parsed, wrong = 0;
    for (uint64_t i = 0; i < 100000; i++) {
        char expected[24];
        uint64_t number = i < 20000 ? i : kt_random_below(&random, 10000000000000000);
        snprintf(expected, sizeof expected, "%016" PRIu64, number);
        struct kt_bytes key = kv_key(&decimal, number, room);
        wrong += memcmp(key.data, expected, KV_USUAL_KEY_BYTES) != 0 ||
                 !kv_key_number(&decimal, key, &parsed) || parsed != number;
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert(!kv_key_number(&decimal, (struct kt_bytes){"000000000000000:", 16}, &parsed));
    ck_assert(!kv_key_number(&decimal, (struct kt_bytes){"/000000000000000", 16}, &parsed));
    ck_assert_mem_eq(kv_key(&binary, 0x0102, room).data,
                     "\0\0\0\0\0\0\1\2"
                     "00000000",
                     16);
    binary.key_bytes = 3;
    ck_assert_mem_eq(kv_key(&binary, 0x0102, room).data, "\0\1\2", 3);
    ck_assert(kv_key_number(&binary, (struct kt_bytes){room, 3}, &parsed) && parsed == 0x0102);
}

TEST_EACH(a_block_of_values_compresses_as_asked, 3)
{
    static const double ratios[] = {0.25, 0.5, 1};
    struct kt_error error;
    struct kv_data data = {.key_count = 40, .value_bytes = 100};
    char block[4000], packed[LZ4_COMPRESSBOUND(sizeof block)];
    assert_ok(kv_data_create(&data, ratios[row], &error), error);
    for (uint64_t number = 0; number < 40; number++)
        memcpy(block + 100 * number, kv_value(&data, number, KV_FIRST_VERSION).data, 100);
    int size = LZ4_compress_default(block, packed, sizeof block, sizeof packed);
    ck_assert_double_eq_tol(size / 4000.0, ratios[row], 0.08);
    kv_data_free(&data);
}

enum tampering { NONE, REMOVE, CHANGE, ADD_FOREIGN_KEY, ADD_NEIGHBOUR, RESTORE };

static const struct trial {
    struct kv_plan plan;
    enum tampering tampering;
    const char *complaint;
} trials[] =
    {
        {{kv_get, KV_ASCENDING}, NONE, NULL},
        {{kv_get, KV_ASCENDING}, REMOVE, "key 7 was written, but is missing"},
        {{kv_get, KV_ASCENDING}, CHANGE, "key 7 has a wrong value"},
        {{kv_get_missing, KV_ASCENDING}, ADD_NEIGHBOUR, "never written has a value"},
        {{kv_step}, REMOVE, "has 9 of the 10 keys"},
        {{kv_step}, CHANGE, "key 7 has a wrong value"},
        {{kv_step}, ADD_FOREIGN_KEY, "a key that was never written"},
        {{kv_seek, KV_ASCENDING}, NONE, NULL},
        {{kv_seek, KV_ASCENDING}, REMOVE, "key 7 was written, but is missing"},
        {{kv_seek, KV_ASCENDING}, CHANGE, "key 7 has a wrong value"},
        {{kv_update, KV_ASCENDING, .writes = true}, RESTORE, "key 7 has a wrong value"},
        {{kv_put, KV_ASCENDING, .writes = true}, NONE, NULL},
        {{kv_put, KV_ASCENDING, .writes = true}, REMOVE, "has 9 of the 10 keys"},
        {{kv_put, KV_ASCENDING, .writes = true}, RESTORE, "key 7 has a wrong value"},
        {{kv_delete, KV_ASCENDING, .writes = true}, RESTORE, "key 7 should be absent"},
},
  *trial;

/* Changes key 7 behind the back of the record. Restoring it is what a lost write looks like. */
static int tamper(struct kt_run *run)
{
    const struct kv_store *store = ((struct kv_state *)run->state)->store;
    uint8_t room[KV_USUAL_KEY_BYTES + 1] = {[KV_USUAL_KEY_BYTES] = '.'};
    struct kt_lsm_change change = {
        kv_key(&store->data, trial->tampering == ADD_FOREIGN_KEY ? 10 : 7, room),
        kv_value(&store->data, trial->tampering == CHANGE ? 8 : 7, KV_FIRST_VERSION),
        trial->tampering == REMOVE};
    change.key.size += trial->tampering == ADD_NEIGHBOUR;
    return kt_lsm_write(store->session, &change, trial->tampering != NONE, false, run->error);
}

static int setup(struct kt_run *run)
{
    struct kv_plan plan = trial->plan;
    plan.preload = true;
    if (kv_setup(run, &plan))
        return -1;
    run->fixed_ops = 25;
    return plan.writes ? 0 : tamper(run);
}

static int verify(struct kt_run *run)
{
    return trial->plan.writes && tamper(run) ? -1 : kv_verify(run);
}

static int measure(void *argument, const char *directory, struct kt_error *error)
{
    static struct kt_outcome outcome;
    struct kt_test test = {.name = "tampered",
                           KV_WRITE_TEST,
                           .defaults = "num=10 placement=free",
                           .metrics = kv_read_metrics,
                           .setup = setup};
    (void)argument;
    test.verify = verify;
    return kt_measure(&test, &(struct kt_strings){0}, directory, &outcome, error);
}

TEST_EACH(a_wrong_answer_fails_the_test, KT_LENGTH(trials))
{
    struct kt_error error = {0};
    trial = &trials[row];
    int result = kt_supervise(measure, NULL, KT_USES_FILES, NULL, &error);
    ck_assert_msg(result == (trial->complaint ? -1 : 0), "%d: %s", result, error.message);
    if (trial->complaint)
        assert_contains(error.message, trial->complaint);
}
