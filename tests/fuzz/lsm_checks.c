#include "lsm_checks.h"

#include "fuzz.h"
#include "workloads/lib/lsm/log.h"

#include "workloads/lib/checksum.h"

struct kt_bytes fuzz_lsm_file(const uint8_t *data, size_t size, bool *repair)
{
    *repair = size && data[0] % 2;
    return size ? (struct kt_bytes){data + 1, size - 1} : (struct kt_bytes){"", 0};
}

void fuzz_lsm_repair_records(struct lsm_buffer *contents, uint64_t number)
{
    for (size_t offset = 0; offset + LSM_RECORD_HEADER_BYTES <= contents->size;) {
        uint8_t *header = contents->data + offset;
        size_t payload_bytes =
            lsm_min(lsm_load32(header + 8), contents->size - offset - LSM_RECORD_HEADER_BYTES);
        lsm_store32(header + 4, kt_crc32c(0, header + LSM_RECORD_HEADER_BYTES, payload_bytes));
        lsm_store32(header,
                    lsm_checksum_at(number, offset, header + 4, LSM_RECORD_HEADER_BYTES - 4));
        offset += LSM_RECORD_HEADER_BYTES + payload_bytes;
    }
}

static const struct kt_bytes some_key = {"key-0100", 8};

struct disk *fuzz_lsm_disk(void)
{
    static struct disk *original;
    if (!original) {
        struct kt_error error;
        original = disk_new();
        struct kt_lsm_options options = disk_options(original, false);
        struct kt_lsm *store = kt_lsm_open("", &options, &error);
        FUZZ_REQUIRE(store);
        FUZZ_REQUIRE(kt_lsm_put(kt_lsm_session_open(store), some_key, some_key, false, &error) ==
                     0);
        FUZZ_REQUIRE(kt_lsm_close(store, &error) == 0);
        /* Recovery turns the log into a table. */
        options.disposable = true;
        FUZZ_REQUIRE(kt_lsm_close(kt_lsm_open("", &options, &error), &error) == 0);
        FUZZ_REQUIRE(disk_contents(original, lsm_file_name(FUZZ_LSM_TABLE, LSM_TABLE).text));
        FUZZ_REQUIRE(disk_contents(original, lsm_file_name(FUZZ_LSM_LOG, LSM_LOG).text));
    }
    return disk_copy(original);
}

/* Gives a checksum of everything that the store holds. */
static int read_all(struct kt_lsm_session *session, bool honest, uint32_t *checksum,
                    struct kt_error *error)
{
    uint8_t room[LSM_KEY_COPY_BYTES];
    struct kt_bytes previous = {0}, value;
    struct kt_lsm_entry entry;
    struct kt_lsm_cursor *cursor = kt_lsm_cursor_open(session);
    int more = kt_lsm_seek(cursor, some_key, &entry, error);
    if (more >= 0)
        more = kt_lsm_seek(cursor, previous, &entry, error);
    while (more > 0) {
        *checksum = kt_crc32c(kt_crc32c(*checksum, entry.key.data, entry.key.size),
                              entry.value.data, entry.value.size);
        int found = kt_lsm_get(session, entry.key, &value, error);
        if (honest && found >= 0) {
            FUZZ_REQUIRE(found && lsm_compare(value, entry.value) == 0);
            FUZZ_REQUIRE(!previous.data || lsm_compare(previous, entry.key) < 0);
        }
        previous = lsm_copy_key(room, entry.key);
        more = found < 0 ? -1 : kt_lsm_next(cursor, &entry, error);
    }
    kt_lsm_cursor_close(cursor);
    return more;
}

static int use(struct kt_lsm_session *session, bool honest, struct kt_error *error)
{
    uint32_t before = 0, after = 0;
    struct kt_bytes value;
    if (kt_lsm_put(session, some_key, (struct kt_bytes){"new", 3}, true, error))
        return -1;
    FUZZ_REQUIRE(kt_lsm_get(session, some_key, &value, error) == 1 && value.size == 3);
    if (read_all(session, honest, &before, error) || kt_lsm_compact(session, error) ||
        read_all(session, honest, &after, error))
        return -1;
    FUZZ_REQUIRE(!honest || before == after);
    return 0;
}

void fuzz_lsm_exercise(struct disk *disk, bool rocksdb, bool honest)
{
    struct kt_error error, closing;
    struct kt_lsm_options options = disk_options(disk, rocksdb);
    struct kt_lsm *store = kt_lsm_open("", &options, &error);
    if (!store || use(kt_lsm_session_open(store), honest, &error))
        FUZZ_REQUIRE(error.code == EBADMSG || strstr(error.message, "this program reads format"));
    kt_lsm_close(store, &closing);
    FUZZ_REQUIRE(disk->in_use == 0);
    disk_free(disk);
}
