#include "data.h"

#include <ktoll/file.h>
#include <ktoll/workload.h>
#include <stdlib.h>
#include <string.h>

enum { LOAD_BATCH = 64, STORED_ROW_BYTES = 1100 };

void rows_make_key(uint64_t row, char key[ROWS_KEY_BYTES])
{
    memset(key, '0', ROWS_KEY_BYTES);
    for (char *digit = key + ROWS_KEY_BYTES; row; row /= 10)
        *--digit = (char)('0' + row % 10);
}

void rows_make_value(uint64_t row, char value[ROWS_VALUE_BYTES])
{
    struct kt_random random = kt_random_seeded(0, row);
    for (size_t offset = 0; offset < ROWS_VALUE_BYTES; offset += sizeof(uint64_t)) {
        uint64_t run = ('A' + kt_random_below(&random, 26)) * UINT64_C(0x0101010101010101);
        memcpy(value + offset, &run, sizeof run);
    }
}

/* Like HBase, it reads uncompressed blocks into a cache of its own, behind a filter on the row. */
struct kt_lsm *rows_open_store(const char *directory, uint64_t cache_bytes, struct kt_error *error)
{
    struct kt_lsm_options options = kt_lsm_rocksdb_options();
    options.cache_bytes = cache_bytes;
    options.bloom_bits = 10;
    options.concurrent_inserts = false;
    return kt_lsm_open(directory, &options, error);
}

/* The first error counts. */
static int close_store(struct kt_lsm *store, int result, struct kt_error *error)
{
    struct kt_error ignored;
    return kt_lsm_close(store, result < 0 ? &ignored : error) < 0 ? -1 : result;
}

static int write_rows(struct kt_lsm_session *session, uint64_t count, struct kt_error *error)
{
    char keys[LOAD_BATCH][ROWS_KEY_BYTES], values[LOAD_BATCH][ROWS_VALUE_BYTES];
    struct kt_lsm_change changes[LOAD_BATCH];
    for (uint64_t row = 0; row < count && !kt_stopping();) {
        size_t size = 0;
        for (; size < LOAD_BATCH && row < count; size++, row++) {
            rows_make_key(row, keys[size]);
            rows_make_value(row, values[size]);
            changes[size] = (struct kt_lsm_change){{keys[size], ROWS_KEY_BYTES},
                                                   {values[size], ROWS_VALUE_BYTES}};
        }
        if (kt_lsm_write(session, changes, size, false, error) < 0)
            return -1;
    }
    return kt_lsm_flush(session, error);
}

int rows_load(const char *directory, uint64_t count, struct kt_error *error)
{
    uint64_t total_bytes = count * STORED_ROW_BYTES;
    uint64_t buffer_bytes = kt_lsm_rocksdb_options().write_buffer_bytes;
    uint64_t file_bytes = total_bytes < buffer_bytes ? total_bytes : buffer_bytes;
    if (kt_need_space(directory, total_bytes + 2 * file_bytes, file_bytes, error) < 0)
        return -1;
    struct kt_lsm *store = rows_open_store(directory, 0, error);
    if (!store)
        return -1;
    return close_store(store, write_rows(kt_lsm_session_open(store), count, error), error);
}

static int walk_counters(struct kt_lsm_cursor *cursor, uint64_t count, uint64_t expected,
                         struct kt_error *error)
{
    struct kt_lsm_entry entry;
    uint64_t row = 0, value;
    int found = kt_lsm_seek(cursor, (struct kt_bytes){0}, &entry, error);
    for (; found > 0; found = kt_lsm_next(cursor, &entry, error), row++) {
        char key[ROWS_KEY_BYTES];
        rows_make_key(row, key);
        if (entry.key.size != sizeof key || memcmp(entry.key.data, key, sizeof key) != 0 ||
            entry.value.size != sizeof value)
            return kt_fail(error, "counter %ju is missing", (uintmax_t)row);
        memcpy(&value, entry.value.data, sizeof value);
        if (value != expected)
            return kt_fail(error, "counter %ju is %ju, not %ju", (uintmax_t)row, (uintmax_t)value,
                           (uintmax_t)expected);
    }
    if (found == 0 && row != count)
        return kt_fail(error, "there are %ju counters, not %ju", (uintmax_t)row, (uintmax_t)count);
    return found;
}

int rows_check_counters(const char *directory, uint64_t count, uint64_t expected,
                        struct kt_error *error)
{
    struct kt_lsm *store = rows_open_store(directory, 0, error);
    if (!store)
        return -1;
    struct kt_lsm_cursor *cursor = kt_lsm_cursor_open(kt_lsm_session_open(store));
    int result = walk_counters(cursor, count, expected, error);
    kt_lsm_cursor_close(cursor);
    return close_store(store, result, error);
}
