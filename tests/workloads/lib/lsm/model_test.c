/* The engine agrees with a simple model over seeded random operations, across reopens with other
 * options, flushes and compactions. */
#include "model.h"

struct trial {
    struct kt_random random;
    struct disk *disk; /* NULL for a real directory */
    struct kt_lsm *store;
    struct kt_lsm_session *session;
    struct model model, snapshot;
    struct kt_lsm_cursor *old_cursor; /* must go on seeing the snapshot */
    uint64_t compactions, deep_tables;
    struct kt_error error;
};

static bool chance(struct trial *trial, uint64_t one_in)
{
    return kt_random_below(&trial->random, one_in) == 0;
}

static void open_with_random_options(struct trial *trial)
{
    struct kt_lsm_options options = disk_options(trial->disk, chance(trial, 2));
    options.write_buffer_bytes <<= kt_random_below(&trial->random, 3) + (trial->disk ? 0 : 3);
    options.table_bytes <<= trial->disk ? kt_random_below(&trial->random, 2) : 4;
    options.block_bytes = 128 << kt_random_below(&trial->random, 4);
    options.bloom_bits = chance(trial, 3) ? 0 : 1 + kt_random_below(&trial->random, 20);
    options.cache_bytes = chance(trial, 3) ? 0 : 16 << 10;
    options.compress = chance(trial, 2);
    options.map_tables = chance(trial, 2);
    trial->store = must_open(test_path("store"), &options);
    trial->session = kt_lsm_session_open(trial->store);
}

static void drop_old_cursor(struct trial *trial)
{
    if (trial->old_cursor)
        assert_agrees(model_agrees_on_walk(&trial->snapshot, trial->old_cursor, 0, &trial->error),
                      trial->error);
    kt_lsm_cursor_close(trial->old_cursor);
    trial->old_cursor = NULL;
}

static void check_and_close(struct trial *trial)
{
    drop_old_cursor(trial);
    assert_agrees(model_agrees(&trial->model, trial->session, &trial->error), trial->error);
    struct kt_lsm_statistics statistics = kt_lsm_statistics(trial->store);
    trial->compactions += statistics.compactions;
    trial->deep_tables += statistics.level_tables[2] + statistics.level_tables[3];
    must_close(trial->store);
}

static void take_step(struct trial *trial)
{
    struct kt_error *error = &trial->error;
    size_t key = kt_random_below(&trial->random, trial->model.key_count);
    struct model_write write = model_choose_write(&trial->model, &trial->random);
    write.sync &= trial->disk != NULL;
    require(model_send(trial->session, &write, error) == 0, "%s", error->message);
    model_apply(&trial->model, &write);
    assert_agrees(model_agrees_on_key(&trial->model, trial->session, key, error), *error);

    if (chance(trial, 100)) {
        drop_old_cursor(trial);
        trial->old_cursor = kt_lsm_cursor_open(trial->session);
        trial->snapshot = trial->model;
        assert_agrees(model_agrees_on_walk(&trial->model, trial->old_cursor, key, error), *error);
    }
    if (chance(trial, 700))
        assert_ok(kt_lsm_flush(trial->session, error), *error);
    if (chance(trial, 1500))
        assert_ok(kt_lsm_compact(trial->session, error), *error);
    if (chance(trial, 600)) {
        check_and_close(trial);
        open_with_random_options(trial);
    }
}

static void run_trial(struct trial *trial, unsigned steps)
{
    open_with_random_options(trial);
    while (steps--)
        take_step(trial);
    assert_ok(kt_lsm_settle(trial->store, &trial->error), trial->error);
    check_and_close(trial);
    ck_assert_uint_gt(trial->compactions, 0);
    ck_assert_uint_gt(trial->deep_tables, 0);
}

TEST_EACH(agrees_in_memory, TEST_SANITIZED ? 3 : 10)
{
    struct trial trial = {kt_random_seeded(row, 0), disk_new(),
                          .model.key_count = row % 3 == 2 ? 120 : MODEL_MAX_KEYS};
    run_trial(&trial, 10000);
    ck_assert_int_eq(trial.disk->in_use, 0);
    disk_free(trial.disk);
}

TEST(agrees_on_a_real_directory)
{
    struct trial trial = {kt_random_seeded(0, 1), .model.key_count = MODEL_MAX_KEYS};
    run_trial(&trial, 4000);
}

/* Ascending writes take the path that moves tables without rewriting them. */
TEST(agrees_after_moves)
{
    struct kt_error error;
    struct model model = {MODEL_MAX_KEYS};
    struct disk *disk = disk_new();
    struct kt_lsm_options options = disk_options(disk, false);
    struct kt_lsm *store = must_open("", &options);
    struct kt_lsm_session *session = kt_lsm_session_open(store);
    for (size_t step = 0; step < 3 * MODEL_MAX_KEYS; step++) {
        struct model_write write = {1, {step % MODEL_MAX_KEYS}, {step % 7 ? step : 0}};
        require(model_send(session, &write, &error) == 0 && kt_lsm_settle(store, &error) == 0, "%s",
                error.message);
        model_apply(&model, &write);
    }
    ck_assert_uint_gt(kt_lsm_statistics(store).moves, 0);
    assert_agrees(model_agrees(&model, session, &error), error);

    model.stamps[1]++;
    ck_assert_int_eq(model_agrees(&model, session, &error), 0);
    must_close(store);
    disk_free(disk);
}
