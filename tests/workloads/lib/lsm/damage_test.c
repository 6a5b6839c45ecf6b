/* Damage to a closed store's files is reported, and never returned as data. */
#include "model.h"

#include "workloads/lib/lsm/log.h"

enum outcome { INTACT, REPORTED };

static struct model model = {60};

/* Has tables on several levels, and writes that are only in the log. */
static struct disk *make_store(bool rocksdb)
{
    struct kt_error error;
    struct kt_random random = kt_random_seeded(3, 0);
    struct disk *disk = disk_new();
    struct kt_lsm_options options = disk_options(disk, rocksdb);
    struct kt_lsm *store = must_open("", &options);
    struct kt_lsm_session *session = kt_lsm_session_open(store);
    for (unsigned step = 0; step < 85; step++) {
        struct model_write write = model_choose_write(&model, &random);
        assert_ok(model_send(session, &write, &error), error);
        assert_ok(step == 80 ? kt_lsm_flush(session, &error) : kt_lsm_settle(store, &error), error);
        model_apply(&model, &write);
    }
    must_close(store);
    return disk;
}

/* Reads every key and every block, and frees the disk. */
static enum outcome examine(struct disk *disk, bool rocksdb, struct kt_error *error)
{
    struct kt_error closing;
    struct kt_lsm_options options = disk_options(disk, rocksdb);
    struct kt_lsm *store = kt_lsm_open("", &options, error);
    int agreement = store ? model_agrees(&model, kt_lsm_session_open(store), error) : -1;
    require(agreement != 0, "damage was returned as data");
    require(agreement == 1 || error->code == EBADMSG, "%s", error->message);
    kt_lsm_close(store, &closing);
    require(disk->in_use == 0, "files were left open");
    disk_free(disk);
    return agreement == 1 ? INTACT : REPORTED;
}

/* The seal at the end of a log or manifest holds no data, so damage to it does no harm. */
static size_t bytes_that_matter(const char *name, size_t size)
{
    return strstr(name, LSM_TABLE) || !size ? size : size - LSM_RECORD_HEADER_BYTES;
}

TEST_EACH(every_flipped_byte_is_reported, 2)
{
    struct kt_error error;
    struct disk *whole = make_store(row);
    size_t flips = 0;
    ck_assert_uint_ge(whole->names.count, 5);
    ck_assert_int_eq(examine(disk_copy(whole), row, &error), INTACT);
    for (size_t file = 0; file < whole->names.count; file++) {
        const char *name = whole->names.items[file].name.text;
        size_t size = disk_contents(whole, name)->size;
        for (size_t at = 0; at < size; at += TEST_SANITIZED ? 13 : 1, flips++) {
            struct disk *disk = disk_copy(whole);
            disk_contents(disk, name)->data[at] ^= 1 << kt_mix(at) % 8;
            enum outcome outcome = examine(disk, row, &error);
            require(outcome == (at < bytes_that_matter(name, size) ? REPORTED : INTACT),
                    "byte %zu of %zu in %s: outcome %d", at, size, name, outcome);
            require(outcome == INTACT || strstr(error.message, name), "%s is not named in: %s",
                    name, error.message);
        }
    }
    ck_assert_uint_gt(flips, 200);
    disk_free(whole);
}

TEST(a_missing_file_is_reported_and_the_rest_left_alone)
{
    struct kt_error error;
    struct disk *whole = make_store(false);
    for (size_t file = 0; file < whole->names.count; file++) {
        const char *name = whole->names.items[file].name.text;
        struct disk *disk = disk_copy(whole);
        struct kt_lsm_options options = disk_options(disk, false);
        ck_assert_int_eq(disk->files.remove(disk, name), 0);
        ck_assert_ptr_null(kt_lsm_open("", &options, &error));
        assert_contains(error.message, strcmp(name, LSM_MARKER) ? "is missing" : "did not create");
        disk_put(disk, name, lsm_contents(disk_contents(whole, name)));
        ck_assert_int_eq(examine(disk, false, &error), INTACT);
    }
    disk_free(whole);
}

TEST(a_shortened_table_is_reported)
{
    struct kt_error error;
    struct disk *whole = make_store(false);
    struct kt_short_text name = disk_last_name(whole, LSM_TABLE);
    for (size_t size = 0; size < disk_contents(whole, name.text)->size; size += 7) {
        struct disk *disk = disk_copy(whole);
        disk_contents(disk, name.text)->size = size;
        ck_assert_int_eq(examine(disk, false, &error), REPORTED);
    }
    disk_free(whole);
}

TEST(one_table_cannot_pass_for_another)
{
    struct kt_error error;
    struct disk *whole = make_store(false);
    struct kt_short_text last = disk_last_name(whole, LSM_TABLE);
    unsigned others = 0;
    for (size_t file = 0; file < whole->names.count; file++) {
        const char *name = whole->names.items[file].name.text;
        if (!strstr(name, LSM_TABLE) || strcmp(name, last.text) == 0)
            continue;
        struct disk *disk = disk_copy(whole);
        disk_put(disk, last.text, lsm_contents(disk_contents(whole, name)));
        ck_assert_int_eq(examine(disk, false, &error), REPORTED);
        others++;
    }
    ck_assert_uint_gt(others, 0);
    disk_free(whole);
}

TEST(compaction_stops_at_damage_and_removes_nothing)
{
    struct kt_error error;
    struct disk *disk = make_store(false);
    struct kt_lsm_options options = disk_options(disk, false);
    struct kt_short_text name = disk_last_name(disk, LSM_TABLE);
    disk_contents(disk, name.text)->data[20] ^= 1;
    struct kt_lsm *store = must_open("", &options);
    ck_assert_int_eq(kt_lsm_compact(kt_lsm_session_open(store), &error), -1);
    ck_assert_int_eq(error.code, EBADMSG);
    ck_assert_int_eq(kt_lsm_close(store, &error), -1);
    disk_contents(disk, name.text)->data[20] ^= 1;
    ck_assert_int_eq(examine(disk, false, &error), INTACT);
}

TEST(a_torn_end_of_the_log_is_dropped_and_counted)
{
    struct kt_error error;
    struct disk *disk = make_store(false);
    struct kt_lsm_options options = disk_options(disk, false);
    assert_ok(lsm_append(disk_contents(disk, disk_last_name(disk, LSM_LOG).text),
                         (struct kt_bytes){"half a record", 13}, &error),
              error);
    struct kt_lsm *store = must_open("", &options);
    ck_assert_uint_eq(kt_lsm_statistics(store).dropped_log_bytes, 13);
    must_close(store);
    ck_assert_int_eq(examine(disk, false, &error), INTACT);
}
