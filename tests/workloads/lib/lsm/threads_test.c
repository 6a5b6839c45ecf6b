/* Many threads on one store: at work, through a power cut, and in a process that is killed. */
#include "model.h"

#include <ktoll/clock.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { WRITERS = 4, READERS = 2, SLOTS = 16 };

/* Write n of a writer puts n into its slot n % SLOTS. An odd one is a batch, which also puts n into
 * the slot's twin. */
struct crowd {
    struct kt_lsm *store;
    uint64_t last_write, sync_one_in;
    _Atomic uint64_t acknowledged[WRITERS], synced[WRITERS];
    atomic_uint next_writer, writers_left;
};

static struct kt_bytes slot_key(uint8_t *room, unsigned writer, uint64_t slot, bool twin)
{
    room[0] = (uint8_t)slot;
    room[1] = (uint8_t)writer;
    room[2] = twin;
    return (struct kt_bytes){room, 3};
}

static void *write_slots(void *argument)
{
    struct crowd *crowd = argument;
    struct kt_error error;
    struct kt_lsm_session *session = kt_lsm_session_open(crowd->store);
    unsigned writer = atomic_fetch_add(&crowd->next_writer, 1);
    for (uint64_t n = crowd->acknowledged[writer] + 1; n <= crowd->last_write; n++) {
        uint8_t keys[2][3];
        uint64_t value[4] = {n};
        struct kt_lsm_change changes[2] = {
            {slot_key(keys[0], writer, n % SLOTS, false), {value, sizeof value}},
            {slot_key(keys[1], writer, n % SLOTS, true), {value, sizeof value}}};
        bool sync = kt_mix(n * WRITERS + writer) % crowd->sync_one_in == 0;
        if (kt_lsm_write(session, changes, 1 + n % 2, sync, &error))
            break;
        crowd->acknowledged[writer] = n;
        if (sync)
            crowd->synced[writer] = n;
    }
    kt_lsm_session_close(session);
    crowd->writers_left--;
    return NULL;
}

static uint64_t read_slot(struct kt_lsm_session *session, unsigned writer, uint64_t slot)
{
    struct kt_error error;
    struct kt_bytes value;
    uint8_t key[3];
    uint64_t n = 0;
    int found = kt_lsm_get(session, slot_key(key, writer, slot, false), &value, &error);
    require(found >= 0, "%s", error.message);
    if (found)
        memcpy(&n, value.data, sizeof n);
    return n;
}

/* A cursor sees each writer's writes up to some point, and no half of a batch. Gives those points.
 */
static void check_snapshot(struct kt_lsm_session *session, uint64_t *newest)
{
    uint64_t seen[WRITERS][SLOTS][2] = {0};
    struct kt_error error;
    struct kt_lsm_entry entry;
    struct kt_lsm_cursor *cursor = kt_lsm_cursor_open(session);
    int more = kt_lsm_seek(cursor, (struct kt_bytes){0}, &entry, &error);
    for (; more > 0; more = kt_lsm_next(cursor, &entry, &error)) {
        const uint8_t *key = entry.key.data;
        memcpy(&seen[key[1]][key[0]][key[2]], entry.value.data, sizeof(uint64_t));
    }
    require(more == 0, "%s", error.message);
    kt_lsm_cursor_close(cursor);
    for (unsigned writer = 0; writer < WRITERS; writer++) {
        uint64_t last = 0;
        for (unsigned slot = 0; slot < SLOTS; slot++)
            last = seen[writer][slot][0] > last ? seen[writer][slot][0] : last;
        for (uint64_t n = last; n && n + SLOTS > last; n--)
            require(seen[writer][n % SLOTS][0] == n && seen[writer][n % SLOTS][1] == n % 2 * n,
                    "write %lu is not whole, though %lu is there", (unsigned long)n,
                    (unsigned long)last);
        newest[writer] = last;
    }
}

static void *read_slots(void *argument)
{
    struct crowd *crowd = argument;
    struct kt_lsm_session *session = kt_lsm_session_open(crowd->store);
    uint64_t newest[WRITERS];
    for (unsigned round = 0; crowd->writers_left; round++) {
        unsigned writer = round % WRITERS;
        uint64_t n = crowd->acknowledged[writer];
        require(read_slot(session, writer, n % SLOTS) >= n, "an acknowledged write is not visible");
        if (round % 32 == 0) {
            check_snapshot(session, newest);
            require(newest[writer] >= n, "a cursor lacks an acknowledged write");
            kt_lsm_statistics(crowd->store);
            kt_sleep_ns(50 * KT_MICROSECOND);
        }
    }
    kt_lsm_session_close(session);
    return NULL;
}

static void run_crowd(struct crowd *crowd, unsigned readers)
{
    pthread_t threads[WRITERS + READERS];
    crowd->next_writer = 0;
    crowd->writers_left = WRITERS;
    for (unsigned i = 0; i < WRITERS + readers; i++)
        require(pthread_create(&threads[i], NULL, i < WRITERS ? write_slots : read_slots, crowd) ==
                    0,
                "cannot start a thread");
    for (unsigned i = 0; i < WRITERS + readers; i++)
        pthread_join(threads[i], NULL);
}

/* Checks that the store has at least the promised writes, and has the writers go on from there. */
static void resume(struct crowd *crowd, const _Atomic uint64_t *promised)
{
    uint64_t newest[WRITERS];
    check_snapshot(kt_lsm_session_open(crowd->store), newest);
    for (unsigned writer = 0; writer < WRITERS; writer++) {
        require(newest[writer] >= promised[writer], "write %lu was promised, and %lu is the last",
                (unsigned long)promised[writer], (unsigned long)newest[writer]);
        require(newest[writer] <= crowd->acknowledged[writer] + 1, "a write came from nowhere");
        crowd->acknowledged[writer] = newest[writer];
    }
}

/* Sleeping and spinning writers, each with and without concurrent inserts. */
TEST_EACH(readers_see_whole_and_fresh_writes, 4)
{
    struct disk *disk = disk_new();
    struct kt_lsm_options options = disk_options(disk, row & 1);
    options.concurrent_inserts = row & 2;
    options.write_buffer_bytes = 16 << 10;
    struct crowd crowd = {must_open("", &options), 4000, 50};
    run_crowd(&crowd, READERS);
    resume(&crowd, crowd.acknowledged);
    for (unsigned writer = 0; writer < WRITERS; writer++)
        ck_assert_uint_eq(crowd.acknowledged[writer], crowd.last_write);
    ck_assert_uint_gt(kt_lsm_statistics(crowd.store).compactions, 0);
    must_close(crowd.store);
    ck_assert_int_eq(disk->in_use, 0);
    disk_free(disk);
}

TEST_EACH(waiting_writers_share_a_write_and_a_sync, 2)
{
    struct disk *disk = disk_new();
    struct kt_lsm_options options = disk_options(disk, row);
    options.write_buffer_bytes = 1 << 20;
    disk->sync_delay_ns = 2 * KT_MILLISECOND;
    struct crowd crowd = {must_open("", &options), 40, 1};
    run_crowd(&crowd, 0);
    struct kt_lsm_statistics statistics = kt_lsm_statistics(crowd.store);
    ck_assert_uint_eq(statistics.log_syncs, statistics.log_writes);
    ck_assert_uint_ge(statistics.log_syncs, crowd.last_write);
    ck_assert_uint_lt(statistics.log_syncs, WRITERS * crowd.last_write);
    must_close(crowd.store);
    disk_free(disk);
}

TEST_EACH(a_power_cut_loses_no_synced_write_of_any_thread, 2)
{
    struct kt_error error;
    struct kt_random random = kt_random_seeded(row, 0);
    struct disk *disk = disk_new();
    struct kt_lsm_options options = disk_options(disk, row);
    struct crowd crowd = {must_open("", &options), UINT64_MAX, 5};
    for (unsigned cut = 0; cut < 50; cut++) {
        disk_plan_failure(disk, 1 + kt_random_below(&random, 400), true);
        run_crowd(&crowd, 0);
        ck_assert_int_eq(kt_lsm_close(crowd.store, &error), -1);
        disk_plan_failure(disk, 0, false);
        disk_cut_power(disk, &random);
        crowd.store = must_open("", &options);
        resume(&crowd, crowd.synced);
    }
    ck_assert_uint_gt(crowd.synced[0] + crowd.synced[1] + crowd.synced[2] + crowd.synced[3], 500);
    must_close(crowd.store);
    disk_free(disk);
}

static uint64_t total_acknowledged(const struct crowd *crowd)
{
    uint64_t total = 0;
    for (unsigned writer = 0; writer < WRITERS; writer++)
        total += crowd->acknowledged[writer];
    return total;
}

/* Every acknowledged write has reached the kernel, so even the unsynced ones must survive. */
TEST_EACH(sigkill_loses_no_acknowledged_write, 2)
{
    struct kt_error error;
    struct kt_random random = kt_random_seeded(row, 1);
    struct kt_lsm_options options = disk_options(NULL, row);
    options.write_buffer_bytes = 16 << 10;
    const char *directory = test_path("store");
    struct crowd *crowd = kt_shared_map(sizeof *crowd, &error);
    ck_assert_ptr_nonnull(crowd);
    *crowd = (struct crowd){NULL, UINT64_MAX, 100};
    for (unsigned kills = 0; kills < 10; kills++) {
        uint64_t goal = total_acknowledged(crowd) + 1 + kt_random_below(&random, 1000);
        pid_t child = fork();
        ck_assert_int_ge(child, 0);
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            crowd->store = must_open(directory, &options);
            run_crowd(crowd, 0);
            _exit(1);
        }
        while (total_acknowledged(crowd) < goal)
            kt_sleep_ns(200 * KT_MICROSECOND);
        kill(child, SIGKILL);
        ck_assert_int_eq(test_wait(child), 128 + SIGKILL);
        crowd->store = must_open(directory, &options);
        resume(crowd, crowd->acknowledged);
        must_close(crowd->store);
    }
    kt_shared_unmap(crowd, sizeof *crowd);
}
