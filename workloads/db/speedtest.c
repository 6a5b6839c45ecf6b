/* One operation is the whole of speedtest1's main test: 32 phases, each a transaction of an
 * embedded B+tree database, on one thread. */
#include "speed/model.h"
#include "speed/phases.h"

#include <ktoll/file.h>
#include <ktoll/workload.h>

/* For each unit of size: the database at its largest, and with its journal and vacuum's copy. */
enum { FILE_BYTES = 400 << 10, SPACE_BYTES = 1 << 20 };

struct state {
    uint64_t size, cache_bytes;
    bool sync;
    struct speed_data data;
    struct embedded_db *db;
    size_t phases_done;
    struct speed_answer answers[SPEED_PHASES];
    uint64_t phase_ns[SPEED_PHASES];
};

static const struct kt_option options[] = {
    {"size", KT_COUNT(struct state, size), .preset = "18", .min = 1, .max = SPEED_MAX_SIZE,
     .help = "as speedtest1's --size: 500 rows in a table for each unit"},
    {"cache", KT_BYTES(struct state, cache_bytes), .preset = "256K",
     .min = EMBEDDED_MIN_CACHE_PAGES * EMBEDDED_PAGE_BYTES, .max = 0x1p36,
     .help = "the page cache"},
    {"sync", KT_FLAG(struct state, sync),
     .help = "sync the journal and the database, as a commit "
             "that must survive a power cut does"},
    {0},
};

static const struct kt_metric metrics[] = {
    {"time", KT_ELAPSED, KT_S, KT_LOWER},
    {"insert-plain", KT_REPORTED, KT_MS, KT_LOWER},
    {"insert-ordered", KT_REPORTED, KT_MS, KT_LOWER},
    {"insert-unordered", KT_REPORTED, KT_MS, KT_LOWER},
    {"scan", KT_REPORTED, KT_MS, KT_LOWER},
    {"index", KT_REPORTED, KT_MS, KT_LOWER},
    {"range", KT_REPORTED, KT_MS, KT_LOWER},
    {"refill", KT_REPORTED, KT_MS, KT_LOWER},
    {"vacuum", KT_REPORTED, KT_MS, KT_LOWER},
    {"update", KT_REPORTED, KT_MS, KT_LOWER},
    {"delete", KT_REPORTED, KT_MS, KT_LOWER},
    {"join", KT_REPORTED, KT_MS, KT_LOWER},
    {"replace-integer", KT_REPORTED, KT_MS, KT_LOWER},
    {"lookup-integer", KT_REPORTED, KT_MS, KT_LOWER},
    {"replace-text", KT_REPORTED, KT_MS, KT_LOWER},
    {"lookup-text", KT_REPORTED, KT_MS, KT_LOWER},
    {"check", KT_REPORTED, KT_MS, KT_LOWER},
    {"page-reads", KT_REPORTED, KT_EVENTS, KT_NEITHER},
    {"page-writes", KT_REPORTED, KT_EVENTS, KT_NEITHER},
    {0},
};

static int open_database(struct kt_run *run)
{
    struct state *state = run->state;
    state->db =
        embedded_open(run->directory, "database", state->cache_bytes, state->sync, run->error);
    return state->db ? 0 : -1;
}

static int setup(struct kt_run *run)
{
    struct state *state = run->state;
    state->data = speed_data_of(state->size, run->seed);
    run->fixed_ops = 1;
    if (kt_need_space(run->directory, state->size * SPACE_BYTES, state->size * FILE_BYTES,
                      run->error) < 0)
        return -1;
    return open_database(run);
}

static int run(struct kt_worker *worker, uint64_t count)
{
    struct state *state = worker->state;
    while (state->phases_done < kt_due_by_step(worker->run, SPEED_PHASES)) {
        size_t i = state->phases_done++;
        if (kt_stopping())
            return 0;
        struct speed_job job = {state->db, &state->data, speed_phases[i].number};
        uint64_t began_ns = kt_now_ns();
        speed_phases[i].perform(&job);
        if (embedded_commit(state->db, worker->error) < 0)
            return kt_fail_within(worker->error, "phase %u", job.phase);
        state->phase_ns[i] = kt_now_ns() - began_ns;
        state->answers[i] = job.answer;
    }
    worker->ops += count;
    return 0;
}

static void report(struct kt_run *run)
{
    const struct state *state = run->state;
    uint64_t digest = 0;
    for (size_t i = 0; i < SPEED_PHASES; i++) {
        uint64_t sum_ns = 0;
        for (size_t j = 0; j < SPEED_PHASES; j++)
            if (strcmp(speed_phases[i].metric, speed_phases[j].metric) == 0)
                sum_ns += state->phase_ns[j];
        kt_report(run, speed_phases[i].metric, (double)sum_ns);
        digest = speed_digest(digest, state->answers[i]);
    }
    kt_report(run, "page-reads", (double)state->db->reads);
    kt_report(run, "page-writes", (double)state->db->writes);
    kt_note(run, "answers", "%016jx", (uintmax_t)digest);
}

static int check_answers(struct kt_run *run, struct speed_model *model)
{
    const struct state *state = run->state;
    for (size_t i = 0; i < SPEED_PHASES; i++) {
        struct speed_answer got = state->answers[i];
        struct speed_answer due = speed_model_answer(model, speed_phases[i].number);
        if (got.rows != due.rows || got.sum != due.sum || got.aside != due.aside)
            return kt_fail(run->error,
                           "phase %u gave %ju rows with sums %ju and %ju, not %ju with %ju and %ju",
                           speed_phases[i].number, (uintmax_t)got.rows, (uintmax_t)got.sum,
                           (uintmax_t)got.aside, (uintmax_t)due.rows, (uintmax_t)due.sum,
                           (uintmax_t)due.aside);
    }
    return 0;
}

/* Abandons a transaction that spoils every row of a table, so that the journal has to undo it. */
static int crash_and_reopen(struct kt_run *run)
{
    struct state *state = run->state;
    struct embedded_scan scan;
    embedded_scan_open(&scan, state->db, &speed_t2, EMBEDDED_BY_KEY, NULL, NULL);
    while (embedded_scan_next(&scan)) {
        scan.row.d++;
        embedded_replace(state->db, &speed_t2, &scan.row);
    }
    if (state->db->failed)
        return embedded_commit(state->db, run->error);
    embedded_close(state->db);
    return open_database(run);
}

static int check_contents(struct kt_run *run, const struct speed_model *model)
{
    const struct state *state = run->state;
    struct embedded_scan scan;
    embedded_check_pages(state->db);
    for (unsigned i = 0; i < SPEED_TABLES; i++) {
        uint64_t sum = 0;
        embedded_scan_open(&scan, state->db, speed_tables[i], EMBEDDED_BY_KEY, NULL, NULL);
        while (embedded_scan_next(&scan))
            sum += speed_fingerprint(scan.row.a, scan.row.b, scan.row.c, scan.row.d);
        if (sum != speed_model_fingerprint(model, i))
            embedded_fail(state->db, 0, "%s holds the wrong rows", speed_tables[i]->name);
    }
    return embedded_commit(state->db, run->error);
}

static int verify(struct kt_run *run)
{
    const struct state *state = run->state;
    report(run);
    struct speed_model *model = speed_model_create(&state->data, run->error);
    if (!model)
        return -1;
    bool right = check_answers(run, model) == 0 && crash_and_reopen(run) == 0 &&
                 check_contents(run, model) == 0;
    speed_model_free(model);
    return right ? 0 : -1;
}

static void teardown(struct kt_run *run)
{
    const struct state *state = run->state;
    embedded_close(state->db);
}

KT_TEST(speedtest_test) = {
    .name = "speedtest",
    .summary = "an embedded B+tree database through inserts, queries, joins and a vacuum",
    .operation = "all 32 phases, each one transaction",
    .stands_for = "SQLite Speedtest. The same 32 phases on one thread, over a pager with a page "
                  "cache, a rollback journal and secondary indexes, without syncing. Queries are C "
                  "functions and sorting is in memory, so the score is not an SQL engine's.",
    .revision = 1,
    .flags = KT_FIXED_WORK | KT_USES_FILES | KT_ONE_WORKER,
    .steps = SPEED_PHASES,
    .options = options,
    .state_size = sizeof(struct state),
    .quick = "size=8 cache=128K",
    .full = "size=1000 cache=2M",
    .metrics = metrics,
    .setup = setup,
    .run = run,
    .verify = verify,
    .teardown = teardown,
};
