/* The embedded engine: trees against a model, crashes at every write, and the integrity check. */
#include "tests/support/test.h"

#include "disk.h"
#include "workloads/db/embedded/free_list.h"
#include "workloads/db/speed/phases.h"
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static struct kt_error error;

static struct embedded_db *open_db(bool sync)
{
    struct embedded_db *db = embedded_open(test_directory(), "db", 0, sync, &error);
    ck_assert_msg(db, "%s", error.message);
    return db;
}

static void assert_sound(struct embedded_db *db)
{
    embedded_check_pages(db);
    assert_ok(embedded_commit(db, &error), error);
}

enum { KEYS = 4000 };

/* Keys sort as their numbers do. Long ones make the tree deep. */
static struct embedded_field key_for(uint32_t number, uint8_t *bytes)
{
    uint32_t head = htobe32(number);
    memset(bytes, 'k', EMBEDDED_MAX_FIELD_BYTES);
    memcpy(bytes, &head, sizeof head);
    return (struct embedded_field){bytes, 4 + kt_mix(number) % (EMBEDDED_MAX_FIELD_BYTES - 3)};
}

/* The model holds each value's length, which is also its bytes, or -1. */
static void assert_tree_equals(struct embedded_db *db, uint32_t root, const int *model)
{
    struct embedded_cursor cursor;
    uint8_t bytes[EMBEDDED_MAX_FIELD_BYTES];
    bool same = true;
    embedded_seek(&cursor, db, root, (struct embedded_field){0});
    bool more = embedded_settle(&cursor);
    for (uint32_t number = 0; number < KEYS && same; number++) {
        if (model[number] < 0)
            continue;
        same = more && embedded_compare(cursor.cell.key, key_for(number, bytes)) == 0;
        struct embedded_field value = {memset(bytes, model[number], sizeof bytes), model[number]};
        same = same && embedded_compare(cursor.cell.value, value) == 0;
        more = embedded_next(&cursor);
    }
    ck_assert(same && !more);
}

static void set_value(struct embedded_db *db, uint32_t root, uint32_t number, int *model, int size)
{
    struct embedded_cursor cursor;
    uint8_t key[EMBEDDED_MAX_FIELD_BYTES], value[EMBEDDED_MAX_FIELD_BYTES];
    struct embedded_cell cell = {key_for(number, key), {memset(value, size, sizeof value), size}};
    bool found = embedded_seek(&cursor, db, root, cell.key);
    if (found != (model[number] >= 0))
        ck_abort_msg("key %u: %s", number, db->error.message);
    if (size >= 0)
        (found ? embedded_replace_at : embedded_insert_at)(&cursor, cell);
    else if (found)
        embedded_remove_at(&cursor);
    model[number] = size;
}

TEST_EACH_ON_ONE_THREAD(a_tree_follows_its_model_as_it_grows_and_shrinks, 3)
{
    static const unsigned percent_removed[] = {0, 30, 95, 10, 60, 100};
    struct kt_random random = kt_random_seeded(row, 0);
    struct embedded_db *db = open_db(false);
    uint32_t root = db->header.tables[0].roots[0] = embedded_tree_create(db);
    int model[KEYS];
    memset(model, -1, sizeof model);
    for (size_t round = 0; round < KT_LENGTH(percent_removed); round++) {
        for (uint32_t i = 0; i < KEYS; i++) {
            const uint32_t numbers[] = {i, KEYS - 1 - i, i * 1237 % KEYS};
            bool removes = kt_random_below(&random, 100) < percent_removed[round];
            set_value(db, root, numbers[row], model,
                      removes ? -1 : (int)kt_random_below(&random, 256));
        }
        assert_sound(db);
        embedded_close(db);
        db = open_db(false);
        assert_tree_equals(db, root, model);
    }
    const struct embedded_node *node = embedded_page(db, root);
    ck_assert_int_eq(node->height + node->count, 0);
    embedded_vacuum(db);
    assert_sound(db);
    embedded_close(db);
    ck_assert_str_eq(test_shell("cd \"$T\" && stat -c '%%n %%s' db* vacuum*").out, "db 8192\n");
}

static void put_rows(struct embedded_db *db, uint32_t count, uint32_t b_offset)
{
    struct embedded_row row = {0};
    for (uint32_t i = 0; i < count; i++) {
        row.a = i;
        row.b = i + b_offset;
        speed_name_row(&row, 777000000 + row.b);
        embedded_replace(db, &speed_t4, &row);
    }
}

enum { ROWS = 900 };

static struct embedded_db *filled_db(void)
{
    struct embedded_db *db = open_db(false);
    embedded_create_table(db, &speed_t4);
    embedded_create_index(db, &speed_t4, SPEED_BY_B);
    put_rows(db, ROWS, 0);
    embedded_create_index(db, &speed_t4, SPEED_BY_C);
    assert_sound(db);
    return db;
}

static void assert_rows(struct embedded_db *db, uint32_t count, uint32_t b_offset)
{
    struct embedded_scan scan;
    uint32_t right = 0, all = 0;
    embedded_check_indexes(db, &speed_t4);
    embedded_scan_open(&scan, db, &speed_t4, SPEED_BY_B, NULL, NULL);
    for (; embedded_scan_next(&scan); all++)
        right += scan.row.a == all && scan.row.b == all + b_offset;
    assert_sound(db);
    ck_assert_uint_eq(all, count);
    ck_assert_uint_eq(right, count);
}

static unsigned writes_left;
static off_t synced_journal_bytes;
static bool database_synced;

static enum disk_verdict count_down(const char *name)
{
    database_synced &= strcmp(name, "db") != 0;
    return writes_left && writes_left-- ? DISK_WRITES : DISK_FAILS;
}

static void note_sync(const char *name)
{
    struct stat status;
    database_synced |= strcmp(name, "db") == 0;
    if (strcmp(name, "db-journal") == 0 && stat(test_path(name), &status) == 0)
        synced_journal_bytes = status.st_size;
}

/* With sync, the crash is the worst power cut: all writes to the database have reached the disk,
 * and of the journal only what was synced. */
TEST_EACH_ON_ONE_THREAD(a_transaction_that_fails_at_any_write_is_rolled_back, 2)
{
    bool sync = row;
    embedded_close(filled_db());
    disk_on_sync = note_sync;
    unsigned crashes = 0;
    for (unsigned allowed = 0;; allowed += TEST_SANITIZED ? 37 : 7, crashes++) {
        struct embedded_db *db = open_db(sync);
        assert_rows(db, ROWS, 0);
        writes_left = allowed;
        synced_journal_bytes = 0;
        disk_on_write = count_down;
        put_rows(db, ROWS + 100, 5000);
        embedded_vacuum(db);
        int result = embedded_commit(db, &error);
        disk_on_write = NULL;
        embedded_close(db);
        if (result == 0)
            break;
        ck_assert_int_eq(error.code, ENOSPC);
        if (sync)
            ck_assert_int_eq(truncate(test_path("db-journal"), synced_journal_bytes), 0);
    }
    ck_assert_uint_gt(crashes, 3);
    ck_assert_int_eq(database_synced, sync);
    struct embedded_db *db = open_db(false);
    assert_rows(db, ROWS + 100, 5000);
    embedded_close(db);
}

TEST(a_flipped_bit_in_the_file_is_an_error)
{
    embedded_close(filled_db());
    int file = open(test_path("db"), O_WRONLY);
    ck_assert_int_eq(pwrite(file, "\377", 1, 5 * EMBEDDED_PAGE_BYTES + 4000), 1);
    struct embedded_db *db = open_db(false);
    embedded_check_pages(db);
    ck_assert_int_eq(embedded_commit(db, &error), -1);
    assert_contains(error.message, "page 5 of the database is damaged");
    embedded_close(db);
}

enum flaw { SWAP, OVERRUN, HEIGHT, LEAK, FREE_IN_USE, NO_ENTRY, EXTRA_ENTRY, DUPLICATE };
static const char *const findings[] = {
    "out of order",           "malformed",          "wrong height", "never used", "used twice",
    "missing from its index", "entries for no row", "into t4 twice"};

static void plant(struct embedded_db *db, enum flaw flaw)
{
    uint32_t *roots = embedded_roots(db, &speed_t4), index = roots[SPEED_BY_B];
    uint32_t page = embedded_child_at(embedded_page(db, roots[EMBEDDED_BY_KEY]), 1);
    struct embedded_node *leaf = embedded_page_edit(db, page);
    struct embedded_row row = {.a = 7};
    if (flaw == SWAP) {
        uint16_t first = leaf->offsets[0];
        leaf->offsets[0] = leaf->offsets[1];
        leaf->offsets[1] = first;
    } else if (flaw == OVERRUN) {
        leaf->offsets[0] = EMBEDDED_PAGE_BYTES - 1;
    } else if (flaw == HEIGHT) {
        leaf->height = 1;
    } else if (flaw == LEAK) {
        embedded_page_allocate(db, &page);
    } else if (flaw == FREE_IN_USE) {
        embedded_page_release(db, embedded_tree_create(db));
        embedded_page_release(db, page);
    } else if (flaw == NO_ENTRY) {
        embedded_tree_clear(db, index);
    } else if (flaw == EXTRA_ENTRY) {
        roots[SPEED_BY_B] = 0;
        embedded_delete(db, &speed_t4, &row);
        roots[SPEED_BY_B] = index;
    } else {
        embedded_insert(db, &speed_t4, &row);
    }
}

TEST_EACH(the_integrity_check_finds_each_flaw, KT_LENGTH(findings))
{
    struct embedded_db *db = filled_db();
    plant(db, (enum flaw)row);
    embedded_check_pages(db);
    embedded_check_indexes(db, &speed_t4);
    ck_assert_int_eq(embedded_commit(db, &error), -1);
    assert_contains(error.message, findings[row]);
    embedded_close(db);
}

TEST(numbers_are_spelled_in_english)
{
    char name[SPEED_NAME_BYTES];
    speed_spell(0, name);
    ck_assert_str_eq(name, "zero");
    speed_spell(12000340, name);
    ck_assert_str_eq(name, "twelve million three hundred forty");
    ck_assert_uint_eq(speed_spell(777777777, name), 100);
}
