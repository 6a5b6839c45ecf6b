/* Failed calls, full disks and power cuts, through the file seam. What is recovered must be the
 * model after some prefix of the writes. That prefix holds every acknowledged write, or after a
 * power cut every write up to the last acknowledged synced one. */
#include "model.h"

enum { MAX_WRITES = 160, POINTS_ON_A_DISK = 10 };
/* The same few hand-overs between threads recur at every point. */
enum { POINTS_IN_A_ROW = TEST_THREAD_SANITIZED ? 30 : 250 };

struct life {
    struct kt_random random;
    struct disk *disk;
    struct kt_lsm_options options;
    struct model model; /* before the writes */
    struct model_write writes[MAX_WRITES];
    size_t wanted, tried, acknowledged, synced;
    int code; /* of the first error that the store reported */
    struct kt_short_text foreign[2 * POINTS_ON_A_DISK];
    size_t foreign_count;
};

static void start_life(struct life *life, uint64_t seed, bool rocksdb)
{
    *life = (struct life){kt_random_seeded(seed, 0), disk_new(), .model.key_count = 80,
                          .wanted = MAX_WRITES};
    life->options = disk_options(life->disk, rocksdb);
}

static int write_until_failure(struct life *life, struct kt_lsm *store, bool in_step,
                               struct kt_error *error)
{
    struct kt_lsm_session *session = kt_lsm_session_open(store);
    while (life->tried < life->wanted) {
        struct model_write *write = &life->writes[life->tried++];
        *write = model_choose_write(&life->model, &life->random);
        if (model_send(session, write, error)) {
            struct kt_error again;
            require(kt_lsm_delete(session, model_key(0), false, &again) < 0,
                    "a write succeeded after: %s", error->message);
            return -1;
        }
        life->acknowledged = life->tried;
        life->synced = write->sync ? life->tried : life->synced;
        if (in_step && kt_lsm_settle(store, error))
            return -1;
    }
    return 0;
}

/* In step, the background finishes after each write, so the calls come in a repeatable order. */
static void live(struct life *life, bool in_step)
{
    struct kt_error error = {0}, closing = {0};
    life->tried = life->acknowledged = life->synced = 0;
    struct kt_lsm *store = kt_lsm_open("", &life->options, &error);
    if (store)
        write_until_failure(life, store, in_step, &error);
    if (store && kt_lsm_close(store, &closing) == 0 && !life->options.disposable)
        life->synced = life->acknowledged;
    life->code = error.code ? error.code : closing.code;
    require(life->code != EBADMSG, "%s%s", error.message, closing.message);
    require(life->disk->in_use == 0, "%ld files were left open", life->disk->in_use);
}

/* Looks at a copy, so that the next life has to recover too, and may fail while it does. */
static void check_recovery(struct life *life, size_t least_writes, const char *what)
{
    struct kt_error error;
    struct disk *copy = disk_copy(life->disk);
    struct kt_lsm_options options = life->options;
    options.files = &copy->files;
    struct kt_lsm *store = kt_lsm_open("", &options, &error);
    require(store, "%s: %s", what, error.message);
    struct kt_lsm_session *session = kt_lsm_session_open(store);
    for (size_t count = 0;; count++) {
        int agreement = count < least_writes ? 0 : model_agrees(&life->model, session, &error);
        require(agreement >= 0, "%s: %s", what, error.message);
        if (agreement)
            break;
        require(count < life->tried, "%s: the store matches none of writes %zu to %zu", what,
                least_writes, life->tried);
        model_apply(&life->model, &life->writes[count]);
    }
    must_close(store);
    disk_free(copy);
}

/* Somebody saves a file under the next names that are free, or that a crash has just freed. */
static void add_foreign_files(struct life *life)
{
    uint64_t number = lsm_file_number(disk_last_name(life->disk, LSM_LOG).text, LSM_LOG);
    const char *suffixes[] = {LSM_LOG, LSM_TABLE};
    for (size_t i = 0; i < KT_LENGTH(suffixes); i++) {
        struct kt_short_text name =
            lsm_file_name(number + 1 + kt_random_below(&life->random, 3), suffixes[i]);
        if (disk_contents(life->disk, name.text))
            continue;
        disk_put(life->disk, name.text, (struct kt_bytes){name.text, strlen(name.text)});
        life->foreign[life->foreign_count++] = name;
    }
}

static void check_foreign_files(const struct life *life, const char *what)
{
    for (size_t i = 0; i < life->foreign_count; i++) {
        const char *name = life->foreign[i].text;
        const struct lsm_buffer *contents = disk_contents(life->disk, name);
        require(contents &&
                    lsm_compare(lsm_contents(contents), (struct kt_bytes){name, strlen(name)}) == 0,
                "%s: %s was removed or changed", what, name);
    }
}

static void cut_power_and_check(struct life *life, const char *what)
{
    disk_cut_power(life->disk, &life->random);
    check_recovery(life, life->synced, what);
    check_foreign_files(life, what);
}

/* Both shapes, and both a passing error and one from which the disk does not come back. */
TEST_EACH(each_call_fails_in_turn, 4)
{
    static struct life life, parent;
    start_life(&parent, 1, row & 1);
    live(&parent, true);
    check_recovery(&parent, parent.acknowledged, "no failure");
    uint64_t nth = 1, reported = 0, step = TEST_THREAD_SANITIZED ? 23 : TEST_SANITIZED ? 7 : 1;
    for (bool triggered = true; triggered; nth += step) {
        char what[40];
        snprintf(what, sizeof what, "call %lu", (unsigned long)nth);
        life = parent;
        life.disk = disk_copy(parent.disk);
        life.options.files = &life.disk->files;
        life.wanted = 70;
        disk_plan_failure(life.disk, nth, row & 2);
        live(&life, true);
        triggered = life.disk->failures;
        reported += life.code == EIO;
        struct model before = life.model;
        check_recovery(&life, life.acknowledged, what);
        life.model = before;
        cut_power_and_check(&life, what);
        disk_free(life.disk);
    }
    disk_free(parent.disk);
    ck_assert_uint_gt(nth, 250);
    /* Only the removal of a file that nothing needs may fail in silence. */
    ck_assert_uint_gt(reported * step, nth * 8 / 10);
}

TEST(creation_fails_at_each_call)
{
    static struct life life;
    for (uint64_t nth = 1; nth <= 20; nth++) {
        for (uint64_t seed = 0; seed < 4; seed++) {
            start_life(&life, seed, false);
            disk_plan_failure(life.disk, nth, true);
            live(&life, false);
            ck_assert_int_eq(life.code, EIO);
            cut_power_and_check(&life, "creation");
            disk_free(life.disk);
        }
    }
}

/* Only points at which a call did fail count. Each store goes through ten in succession. */
TEST_EACH(a_thousand_seeded_crashes_and_faults_lose_nothing, 4)
{
    static struct life life;
    unsigned points = 0, with_losses = 0;
    for (uint64_t seed = row; points < POINTS_IN_A_ROW; seed += 4) {
        start_life(&life, seed, row & 1);
        for (unsigned point = 0; point < POINTS_ON_A_DISK; point++) {
            char what[40];
            snprintf(what, sizeof what, "seed %lu, point %u", (unsigned long)seed, point);
            bool disk_is_full = kt_random_below(&life.random, 5) == 0;
            life.disk->capacity_bytes = disk_is_full ? 1 + kt_random_below(&life.random, 16000) : 0;
            disk_plan_failure(life.disk, disk_is_full ? 0 : 1 + kt_random_below(&life.random, 500),
                              kt_random_below(&life.random, 4));
            live(&life, false);
            points += life.disk->failures > 0;
            with_losses += life.synced < life.acknowledged;
            cut_power_and_check(&life, what);
            if (disk_contents(life.disk, LSM_MANIFEST))
                add_foreign_files(&life);
        }
        disk_free(life.disk);
    }
    ck_assert_uint_gt(with_losses, POINTS_IN_A_ROW / 4);
}

TEST_EACH(a_full_disk_is_reported_and_loses_nothing, 2)
{
    static struct life life;
    for (size_t capacity = 1; capacity < 6000; capacity += 331) {
        start_life(&life, capacity, row);
        life.disk->capacity_bytes = capacity;
        live(&life, true);
        ck_assert_int_eq(life.code, ENOSPC);
        check_recovery(&life, life.acknowledged, "full");
        life.disk->capacity_bytes = 0;
        live(&life, true);
        ck_assert_int_eq(life.code, 0);
        cut_power_and_check(&life, "after making room");
        disk_free(life.disk);
    }
}

/* That the power cut is one: a write that nobody synced does get lost. */
TEST(unsynced_writes_can_be_lost)
{
    unsigned lost = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        static struct life life;
        struct kt_error error;
        struct kt_bytes value;
        start_life(&life, seed, false);
        life.options.disposable = true;
        struct kt_lsm *store = must_open("", &life.options);
        struct kt_lsm_session *session = kt_lsm_session_open(store);
        assert_ok(kt_lsm_put(session, model_key(1), model_key(1), true, &error), error);
        assert_ok(kt_lsm_put(session, model_key(2), model_key(2), false, &error), error);
        must_close(store);
        disk_cut_power(life.disk, &life.random);

        store = must_open("", &life.options);
        session = kt_lsm_session_open(store);
        ck_assert_int_eq(kt_lsm_get(session, model_key(1), &value, &error), 1);
        lost += kt_lsm_get(session, model_key(2), &value, &error) == 0;
        must_close(store);
        disk_free(life.disk);
    }
    ck_assert_uint_gt(lost, 5);
    ck_assert_uint_lt(lost, 20);
}
