/* Directories, limits, statistics and the stored format. */
#include "model.h"

#include "workloads/lib/lsm/log.h"

#include <ktoll/clock.h>

static struct kt_error error;

static struct kt_bytes text(const char *string)
{
    return (struct kt_bytes){string, strlen(string)};
}

static void assert_refused(const char *directory, struct kt_lsm_options options, const char *why)
{
    ck_assert_ptr_null(kt_lsm_open(directory, &options, &error));
    assert_contains(error.message, why);
}

TEST(refuses_a_directory_that_is_not_its_own)
{
    struct kt_lsm_options options = kt_lsm_leveldb_options();
    options.start_empty = true;
    const char *file = test_write("000001.log", "somebody's");
    assert_refused(test_directory(), options, "did not create it");
    assert_refused(file, options, "Not a directory");
    assert_refused(test_path("no/parent"), options, "No such file");
    ck_assert_str_eq(test_shell("cd \"$T\" && ls -A && cat ./*").out, "000001.log\nsomebody's");
}

TEST(refuses_to_create_what_must_exist)
{
    struct kt_lsm_options options = kt_lsm_leveldb_options();
    options.must_exist = true;
    assert_refused(test_path("absent"), options, "No such file");
    assert_refused(test_directory(), options, "no store");
    ck_assert_str_eq(test_shell("ls -A \"$T\"").out, "");
}

TEST(refuses_a_store_that_is_open)
{
    struct kt_lsm_options options = kt_lsm_leveldb_options();
    struct kt_lsm *store = must_open(test_path("store"), &options);
    assert_refused(test_path("store"), options, "in use");
    must_close(store);
    must_close(must_open(test_path("store"), &options));
}

TEST(refuses_options_out_of_range)
{
    struct kt_lsm_options options = kt_lsm_leveldb_options();
    options.block_bytes = 1 << 16;
    assert_refused(test_path("store"), options, "block size must be from 128 to 32768");
    ck_assert_int_eq(error.status, KT_USAGE);
}

/* Under every name that the store will come to want, too. */
#define ADD_FOREIGN_FILES                                                                          \
    "cd \"$T/store\" && for name in 20261229.log 4294967295.log 4294967295.table notes.table "     \
    "MANIFEST.new 000001.manifest KTOLL-LSM $(seq -f %%06g.log 9 30) $(seq -f %%06g.table 9 30); " \
    "do echo mine >$name; done && : >000031.log && : >000031.table && mkdir 000032.log && "        \
    "mkfifo 000033.log && ln -s 20261229.log 000034.log && ln -s nowhere 000035.table && "         \
    "cp 000007.log 000036.log && cp 000008.table 000036.table && cp MANIFEST 000002.manifest && "  \
    "truncate -s 3G 000037.log && head -c 100000 /dev/zero >000038.log && "                        \
    "ls | grep -vxE 'MANIFEST|00000[4578]\\..*' >../foreign"
#define DESCRIBE_FOREIGN_FILES "cd \"$T/store\" && xargs stat -c '%%n %%i %%s %%y' <../foreign"

TEST_EACH(files_that_are_not_its_own_stay_as_they_are, 2)
{
    struct kt_bytes value;
    assert_status(
        test_shell("cp -r tests/workloads/lib/lsm/version-1 \"$T/store\" && " ADD_FOREIGN_FILES),
        0);
    const char *before = test_shell(DESCRIBE_FOREIGN_FILES).out;
    struct kt_lsm_options options = disk_options(NULL, false);
    options.start_empty = row;
    for (unsigned opening = 0; opening < 3; opening++) {
        struct kt_lsm *store = must_open(test_path("store"), &options);
        struct kt_lsm_session *session = kt_lsm_session_open(store);
        ck_assert_uint_eq(kt_lsm_statistics(store).dropped_log_bytes, 0);
        ck_assert_int_eq(kt_lsm_get(session, text("key-0001"), &value, &error), !row);
        ck_assert_int_eq(kt_lsm_get(session, text("new"), &value, &error), !row && opening);
        assert_ok(kt_lsm_put(session, text("new"), text("value"), false, &error), error);
        assert_ok(kt_lsm_compact(session, &error), error);
        must_close(store);
    }
    ck_assert_str_eq(test_shell(DESCRIBE_FOREIGN_FILES).out, before);
    /* Of its own there is the manifest, one log and what compaction wrote: nothing old. */
    ck_assert_str_eq(test_shell("ls \"$T/store\" | grep -vxFf \"$T/foreign\" | "
                                "sed 's/^000[0-9][0-9][0-9]//' | sort -u")
                         .out,
                     ".log\n.table\nMANIFEST\n");
    ck_assert_str_eq(test_shell("ls \"$T/store\" | grep '^00000[4578]'").out, "");
}

TEST(a_file_moved_over_the_log_is_kept)
{
    struct kt_lsm_options options = kt_lsm_leveldb_options();
    must_close(must_open(test_path("store"), &options));
    assert_status(test_shell("rm \"$T/store/000001.log\""), 0);
    const char *file = test_write("store/000001.log", "mine");
    must_close(must_open(test_path("store"), &options));
    ck_assert_str_eq(test_read(file), "mine");
}

TEST_EACH(a_manifest_that_is_not_its_own_is_not_replaced, 2)
{
    struct kt_lsm_options options = kt_lsm_leveldb_options();
    must_close(must_open(test_path("store"), &options));
    const char *file =
        test_write("store/MANIFEST", "a list of my files, longer than a record's header\n");
    options.start_empty = row;
    assert_refused(test_path("store"), options, "MANIFEST is damaged");
    assert_contains(test_read(file), "a list of my files");
}

TEST_EACH(takes_the_largest_key_and_value_and_no_more, 2)
{
    uint8_t *bytes = kt_allocate(1, KT_LSM_MAX_VALUE_BYTES + 1);
    kt_random_fill(&(struct kt_random){1}, bytes, 1 << 20);
    struct kt_bytes key = {bytes, KT_LSM_MAX_KEY_BYTES}, value = {bytes, KT_LSM_MAX_VALUE_BYTES};
    struct kt_bytes long_key = {bytes, key.size + 1}, long_value = {bytes, value.size + 1}, got;
    struct disk *disk = disk_new();
    struct kt_lsm_options options = disk_options(disk, row);
    struct kt_lsm *store = must_open("", &options);
    struct kt_lsm_session *session = kt_lsm_session_open(store);

    ck_assert_int_eq(kt_lsm_put(session, long_key, key, false, &error), -1);
    assert_contains(error.message, "limit of 4 KiB");
    ck_assert_int_eq(kt_lsm_put(session, key, long_value, false, &error), -1);
    assert_contains(error.message, "limit of 16 MiB");
    struct kt_lsm_change many[] = {{key, value}, {key, value}, {key, value}, {key, value}};
    ck_assert_int_eq(kt_lsm_write(session, many, KT_LENGTH(many), false, &error), -1);
    assert_contains(error.message, "limit of 64 MiB");
    ck_assert_int_eq(kt_lsm_get(session, key, &got, &error), 0);

    assert_ok(kt_lsm_put(session, key, value, false, &error), error);
    must_close(store);
    store = must_open("", &options);
    session = kt_lsm_session_open(store);
    ck_assert_int_eq(kt_lsm_get(session, long_key, &got, &error), 0);
    ck_assert_int_eq(kt_lsm_get(session, key, &got, &error), 1);
    ck_assert(got.size == value.size && memcmp(got.data, bytes, got.size) == 0);
    must_close(store);
    disk_free(disk);
    free(bytes);
}

static void put_numbers(struct kt_lsm_session *session, uint64_t count, bool sync)
{
    for (uint64_t n = 0; n < count; n++) {
        uint64_t key = kt_mix(n), value[4] = {n};
        require(kt_lsm_put(session, (struct kt_bytes){&key, sizeof key},
                           (struct kt_bytes){value, sizeof value}, sync, &error) == 0,
                "%s", error.message);
    }
}

TEST_EACH(a_put_is_one_write_and_a_synced_put_one_sync_more, 2)
{
    struct disk *disk = disk_new();
    struct kt_lsm_options options = disk_options(disk, row);
    options.write_buffer_bytes = 1 << 20;
    struct kt_lsm *store = must_open("", &options);
    struct kt_lsm_session *session = kt_lsm_session_open(store);
    uint64_t calls = disk->calls;
    put_numbers(session, 100, false);
    ck_assert_uint_eq(disk->calls - calls, 100);
    put_numbers(session, 100, true);
    ck_assert_uint_eq(disk->calls - calls, 300);

    struct kt_lsm_statistics statistics = kt_lsm_statistics(store);
    ck_assert_uint_eq(statistics.user_bytes, 200 * 40);
    ck_assert_uint_eq(statistics.log_writes, 200);
    ck_assert_uint_eq(statistics.log_syncs, 100);
    ck_assert_uint_eq(statistics.log_bytes,
                      disk_contents(disk, disk_last_name(disk, LSM_LOG).text)->size);
    assert_ok(kt_lsm_flush(session, &error), error);
    ck_assert_uint_eq(kt_lsm_statistics(store).table_bytes_written,
                      disk_contents(disk, disk_last_name(disk, LSM_TABLE).text)->size);
    must_close(store);
    disk_free(disk);
}

TEST(a_slow_disk_stalls_writers_and_settling_pays_the_debt)
{
    struct disk *disk = disk_new();
    struct kt_lsm_options options = disk_options(disk, false);
    disk->sync_delay_ns = 3 * KT_MILLISECOND;
    struct kt_lsm *store = must_open("", &options);
    struct kt_lsm_session *session = kt_lsm_session_open(store);
    uint64_t most_owed = 0;
    for (unsigned round = 0; round < 10; round++) {
        put_numbers(session, 60, false);
        uint64_t owed = kt_lsm_statistics(store).owed_bytes;
        most_owed = owed > most_owed ? owed : most_owed;
    }
    assert_ok(kt_lsm_settle(store, &error), error);
    struct kt_lsm_statistics statistics = kt_lsm_statistics(store);
    ck_assert_uint_gt(statistics.stall_ns, 0);
    ck_assert_uint_gt(most_owed, 0);
    ck_assert_uint_eq(statistics.owed_bytes, 0);
    ck_assert_uint_lt(statistics.level_tables[0], 4);
    must_close(store);
    disk_free(disk);
}

TEST_EACH(in_leveldbs_shape_a_flush_goes_as_deep_as_it_overlaps_nothing, 2)
{
    struct disk *disk = disk_new();
    struct kt_lsm_options options = disk_options(disk, row);
    struct kt_lsm *store = must_open("", &options);
    struct kt_lsm_session *session = kt_lsm_session_open(store);
    for (unsigned flushes = 0; flushes < 3; flushes++) {
        put_numbers(session, 5, false);
        assert_ok(kt_lsm_flush(session, &error), error);
    }
    struct kt_lsm_statistics statistics = kt_lsm_statistics(store);
    for (unsigned level = 0; level < 3; level++)
        ck_assert_uint_eq(statistics.level_tables[level], !row ? 1 : level ? 0 : 3);
    must_close(store);
    disk_free(disk);
}

TEST(a_paused_background_makes_no_call_and_then_goes_on)
{
    struct disk *disk = disk_new();
    struct kt_lsm_options options = disk_options(disk, false);
    options.write_buffer_bytes = 1 << 20;
    options.table_bytes = options.level1_bytes = 1 << 30;
    struct kt_lsm *store = must_open("", &options);
    struct kt_lsm_session *session = kt_lsm_session_open(store);
    for (uint64_t round = 1; round <= 3; round++) {
        /* A memtable holds 14,563 of these. The first flush cannot have begun, and the others may.
         */
        if (round == 1)
            kt_lsm_pause_background(store);
        put_numbers(session, 15000, false);
        kt_lsm_pause_background(store);
        uint64_t calls = disk->calls;
        kt_sleep_ns(20 * KT_MILLISECOND);
        ck_assert_uint_eq(disk->calls, calls);
        ck_assert(round > 1 || kt_lsm_statistics(store).owed_bytes);
        kt_lsm_resume_background(store);
        assert_ok(kt_lsm_settle(store, &error), error);
        ck_assert_uint_eq(kt_lsm_statistics(store).flushes, round);
    }
    put_numbers(session, 15000, false);
    kt_lsm_pause_background(store);
    must_close(store);
    disk_free(disk);
}

TEST(compaction_gives_back_the_space_of_deleted_keys)
{
    struct disk *disk = disk_new();
    struct kt_lsm_options options = disk_options(disk, false);
    struct kt_lsm *store = must_open("", &options);
    struct kt_lsm_session *session = kt_lsm_session_open(store);
    put_numbers(session, 500, false);
    for (uint64_t n = 0; n < 500; n++)
        assert_ok(
            kt_lsm_delete(session, (struct kt_bytes){&(uint64_t){kt_mix(n)}, 8}, false, &error),
            error);
    assert_ok(kt_lsm_compact(session, &error), error);
    must_close(store);
    ck_assert_uint_eq(disk->names.count, 3); /* the marker, the manifest and a log */
    disk_free(disk);
}

TEST(the_filter_and_the_cache_save_reads)
{
    struct kt_bytes value;
    struct disk *disk = disk_new();
    struct kt_lsm_options options = disk_options(disk, true);
    options.write_buffer_bytes = 1 << 20;
    struct kt_lsm *store = must_open("", &options);
    struct kt_lsm_session *session = kt_lsm_session_open(store);
    put_numbers(session, 5000, false);
    assert_ok(kt_lsm_flush(session, &error), error);
    uint64_t calls = disk->calls, found = 0;
    for (uint64_t n = 0; n < 10000; n++)
        found += kt_lsm_get(session, (struct kt_bytes){&(uint64_t){kt_mix(5000 + n)}, 8}, &value,
                            &error);
    ck_assert_uint_eq(found, 0);
    ck_assert_uint_lt(disk->calls - calls, 200);
    calls = disk->calls;
    for (uint64_t n = 0; n < 10000; n++)
        found +=
            kt_lsm_get(session, (struct kt_bytes){&(uint64_t){kt_mix(n % 4)}, 8}, &value, &error);
    ck_assert_uint_eq(found, 10000);
    ck_assert_uint_lt(disk->calls - calls, 400);
    must_close(store);
    disk_free(disk);
}

/* The fixture has compressed and plain tables on two levels, filters, removals, and a log. Keys 0
 * to 299 were written; then every third was rewritten, and every seventh removed. */
TEST_EACH(opens_a_store_of_format_1, 2)
{
    assert_status(test_shell("cp -r tests/workloads/lib/lsm/version-1 \"$T/store\""), 0);
    struct kt_lsm_options options = disk_options(NULL, row);
    options.must_exist = true;
    struct kt_lsm *store = must_open(test_path("store"), &options);
    struct kt_lsm_session *session = kt_lsm_session_open(store);
    for (unsigned n = 0; n < 300; n++) {
        char key[16], expected[64];
        struct kt_bytes value;
        snprintf(key, sizeof key, "key-%04u", n);
        snprintf(expected, sizeof expected, "the %s value of key %u", n % 3 ? "first" : "second",
                 n);
        ck_assert_int_eq(kt_lsm_get(session, text(key), &value, &error), n % 7 != 0);
        ck_assert(n % 7 == 0 || lsm_compare(value, text(expected)) == 0);
    }
    ck_assert_uint_eq(kt_lsm_statistics(store).dropped_log_bytes, 0);
    must_close(store);
}

TEST(refuses_a_newer_format)
{
    struct disk *disk = disk_new();
    struct kt_lsm_options options = disk_options(disk, false);
    must_close(must_open("", &options));
    uint8_t record[LSM_RECORD_HEADER_BYTES + 4] = {[LSM_RECORD_HEADER_BYTES] = 2};
    struct lsm_log manifest = {0};
    disk_put(disk, LSM_MANIFEST, text(""));
    assert_ok(lsm_file_lock(&manifest.file, &disk->files, LSM_MANIFEST, &error), error);
    assert_ok(lsm_log_append(&manifest, 0, record, sizeof record, &error), error);
    lsm_file_close(&manifest.file);
    assert_refused("", options, "has format 2, and this program reads format 1");
    ck_assert_uint_eq(disk_contents(disk, LSM_MANIFEST)->size, sizeof record);
    disk_free(disk);
}
