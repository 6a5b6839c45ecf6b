/* One operation is a PostMark transaction: read a file or append to one, then create a file or
 * delete one. Creating the first files and deleting the last are timed apart from the headline. */
#include "spool.h"

#include <ktoll/workload.h>

#define BIASES "-1|0|1|2|3|4|5|6|7|8|9|10"

struct state {
    struct pm_settings settings;
    unsigned read_bias_index, create_bias_index;
    struct pm_spool spool;
};

static int setup(struct kt_run *run)
{
    struct state *state = run->state;
    struct pm_settings *settings = &state->settings;
    settings->read_bias = (int)state->read_bias_index + PM_STEP_OFF;
    settings->create_bias = (int)state->create_bias_index + PM_STEP_OFF;
    settings->seed = run->seed;
    settings->locations[settings->location_count++] = (struct pm_location){run->directory, 1};
    run->fixed_ops = settings->transactions;
    return pm_spool_open(&state->spool, settings, run->error);
}

static int prepare(struct kt_worker *worker)
{
    return pm_spool_create(&((struct state *)worker->state)->spool, worker->error);
}

static int run(struct kt_worker *worker, uint64_t count)
{
    struct pm_spool *spool = &((struct state *)worker->state)->spool;
    uint64_t before = spool->tallies[PM_TRANSACTIONS].transactions;
    int result = pm_spool_transact(spool, count, worker->error);
    worker->ops += spool->tallies[PM_TRANSACTIONS].transactions - before;
    return result;
}

static int verify(struct kt_run *run)
{
    struct pm_spool *spool = &((struct state *)run->state)->spool;
    if (pm_spool_audit(spool, run->error) != 0 || pm_spool_delete(spool, run->error) != 0)
        return -1;
    const struct pm_tally *first = &spool->tallies[PM_CREATION];
    const struct pm_tally *mixed = &spool->tallies[PM_TRANSACTIONS];
    const struct pm_tally *last = &spool->tallies[PM_DELETION];
    kt_report(run, "creation", pm_rate(first->created, first->elapsed_ns));
    kt_report(run, "deletion", pm_rate(last->deleted, last->elapsed_ns));
    kt_report(run, "reads", pm_rate(mixed->read, run->elapsed_ns));
    kt_report(run, "appends", pm_rate(mixed->appended, run->elapsed_ns));
    kt_report(run, "creates", pm_rate(mixed->created, run->elapsed_ns));
    kt_report(run, "deletes", pm_rate(mixed->deleted, run->elapsed_ns));
    kt_report(run, "read-bandwidth", pm_rate(mixed->read_bytes, run->elapsed_ns));
    kt_report(run, "write-bandwidth", pm_rate(mixed->written_bytes, run->elapsed_ns));
    kt_report(run, "reversed", (double)mixed->reversed);
    kt_note(run, "measured", "the page cache and file system, with nothing synced");
    return 0;
}

static void teardown(struct kt_run *run)
{
    pm_spool_close(&((struct state *)run->state)->spool);
}

static const struct kt_option options[] = {
    {"transactions", KT_COUNT(struct state, settings.transactions), .preset = "1500", .min = 1,
     .max = PM_MAX_TRANSACTIONS, .help = "transactions in the timed phase"},
    {"files", KT_COUNT(struct state, settings.files), .preset = "120", .min = 1,
     .max = PM_MAX_FILES, .help = "files at the start; there are never more than twice as many"},
    {"min-size", KT_BYTES(struct state, settings.min_size_bytes), .preset = "5K", .min = 1,
     .max = PM_MAX_FILE_BYTES, .help = "the smallest new file"},
    {"max-size", KT_BYTES(struct state, settings.max_size_bytes), .preset = "512K", .min = 1,
     .max = PM_MAX_FILE_BYTES, .help = "the largest file, appends included"},
    {"read-block", KT_BYTES(struct state, settings.read_block_bytes), .preset = "512", .min = 1,
     .max = PM_MAX_BLOCK_BYTES, .help = "bytes in one read"},
    {"write-block", KT_BYTES(struct state, settings.write_block_bytes), .preset = "512", .min = 1,
     .max = PM_MAX_BLOCK_BYTES, .help = "bytes in one write"},
    {"read-bias", KT_CHOICE(struct state, read_bias_index, BIASES), .preset = "5",
     .value_name = "N", .help = "chances in 10 of a read, not an append; -1 for neither"},
    {"create-bias", KT_CHOICE(struct state, create_bias_index, BIASES), .preset = "5",
     .value_name = "N", .help = "chances in 10 of a create, not a delete; -1 for neither"},
    {"subdirectories", KT_COUNT(struct state, settings.subdirectories),
     .max = PM_MAX_SUBDIRECTORIES, .help = "directories that the files are spread over"},
    {"buffering", KT_FLAG(struct state, settings.buffering), .preset = "true",
     .help = "go through stdio, which merges blocks into larger system calls"},
    {0},
};

static const struct kt_metric metrics[] = {
    {"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_HIGHER},
    {"creation", KT_REPORTED, KT_OPS_PER_S, KT_HIGHER},
    {"deletion", KT_REPORTED, KT_OPS_PER_S, KT_HIGHER},
    /* These are the headline times the mix, so they get no vote of their own. */
    {"reads", KT_REPORTED, KT_OPS_PER_S, KT_NEITHER},
    {"appends", KT_REPORTED, KT_OPS_PER_S, KT_NEITHER},
    {"creates", KT_REPORTED, KT_OPS_PER_S, KT_NEITHER},
    {"deletes", KT_REPORTED, KT_OPS_PER_S, KT_NEITHER},
    {"read-bandwidth", KT_REPORTED, KT_MIB_PER_S, KT_NEITHER},
    {"write-bandwidth", KT_REPORTED, KT_MIB_PER_S, KT_NEITHER},
    {"reversed", KT_REPORTED, KT_EVENTS, KT_NEITHER},
    {0},
};

KT_TEST(transactions_test) = {
    .name = "transactions",
    .summary = "a mail server's churn of files",
    .operation = "read or append to a random file, then create or delete one",
    .stands_for = "PostMark: Disk Transaction Performance. The same mix, file sizes, blocks and "
                  "stdio calls, with the original's 500 files and 250,000 transactions in the full "
                  "profile only. It is timed in nanoseconds, not whole seconds, checks every byte "
                  "read, and cannot run out of files.",
    .revision = 1,
    .flags = KT_FIXED_WORK | KT_USES_FILES | KT_ONE_WORKER,
    .steps = 250,
    .options = options,
    .state_size = sizeof(struct state),
    .quick = "files=60 transactions=600",
    .full = "files=500 transactions=250000 placement=free",
    .metrics = metrics,
    .setup = setup,
    .prepare = prepare,
    .run = run,
    .verify = verify,
    .teardown = teardown,
};
