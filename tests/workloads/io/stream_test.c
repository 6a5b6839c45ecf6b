/* The timed loop, over an engine that completes in any order and misbehaves on demand. */
#include "tests/support/test.h"
#include "workloads/io/job.h"

#include <ktoll/runner.h>

enum { BLOCKS = 64, DEPTH = 8, PASSES = 6 };
enum fault { NONE, SHORT_TRANSFERS, SIGNALS, ONE_DROPPED, ONE_ERROR };

static enum fault fault;
static struct io_transfer *pending[DEPTH];
static unsigned pending_count, most_pending, reaped_count;
static uint64_t offsets[BLOCKS * PASSES];
static size_t submitted_count;

static int submit(struct io_queue *queue, struct io_transfer *transfer, struct kt_error *error)
{
    (void)queue;
    for (unsigned i = 0; i < pending_count; i++)
        if (pending[i]->offset == transfer->offset || pending[i]->slot == transfer->slot)
            return kt_fail(error, "a block or a slot is in flight twice");
    pending[pending_count++] = transfer;
    most_pending = pending_count > most_pending ? pending_count : most_pending;
    if (submitted_count < KT_LENGTH(offsets))
        offsets[submitted_count++] = transfer->offset;
    return 0;
}

static struct io_transfer *reap(struct io_queue *queue, struct kt_error *error)
{
    unsigned chosen = (unsigned)(kt_mix(++reaped_count) % pending_count);
    struct io_transfer *transfer = pending[chosen], part = *transfer;
    pending[chosen] = pending[--pending_count];
    bool is_last = reaped_count == BLOCKS * PASSES;
    if (fault == SHORT_TRANSFERS && part.memory.iov_len > 1000)
        part.memory.iov_len = 1000;
    if (fault == SIGNALS && reaped_count % 3 == 0)
        part.result = -EINTR;
    else if (fault >= ONE_DROPPED && is_last)
        part.result = fault == ONE_ERROR ? -ENOSPC : (int64_t)part.memory.iov_len;
    else
        io_psync.submit(queue, &part, error);
    transfer->result = part.result;
    return transfer;
}

static int setup(struct kt_run *run)
{
    static const struct io_engine engine = {.submit = submit, .reap = reap};
    int result = io_setup(run);
    ((struct io_job *)run->state)->engine = &engine;
    run->fixed_ops = BLOCKS * PASSES;
    return result;
}

static int check_passes(bool random, struct kt_error *error)
{
    size_t in_place = 0, as_before = 0;
    for (size_t pass = 0; pass < PASSES; pass++) {
        uint64_t seen = 0, *order = offsets + pass * BLOCKS;
        for (size_t i = 0; i < BLOCKS; i++) {
            seen |= UINT64_C(1) << order[i] / IO_PAGE_BYTES;
            in_place += order[i] == i * IO_PAGE_BYTES;
            as_before += pass && order[i] == offsets[i];
        }
        if (seen != UINT64_MAX)
            return kt_fail(error, "pass %zu left blocks out", pass);
    }
    if (random ? in_place + as_before > BLOCKS : in_place != BLOCKS * PASSES)
        return kt_fail(error, "%zu blocks in order, %zu repeated", in_place, as_before);
    return most_pending == DEPTH ? 0 : kt_fail(error, "a depth of %u", most_pending);
}

static int measure(void *pattern, const char *directory, struct kt_error *error)
{
    static struct kt_outcome outcome;
    struct kt_test test = {.name = "faulty",
                           .flags = KT_FIXED_WORK,
                           .defaults = "engine=libaio depth=8 file-size=256K verify=all seed=1",
                           .metrics = io_iops_metrics,
                           IO_TEST_HOOKS};
    test.setup = setup;
    char option[] = "--pattern", *arguments[] = {option, pattern, NULL};
    if (kt_measure(&test, &(struct kt_strings){arguments, 2}, directory, &outcome, error) != 0)
        return -1;
    if (outcome.ops != BLOCKS * PASSES || outcome.bytes != outcome.ops * IO_PAGE_BYTES ||
        outcome.latency.count != outcome.ops)
        return kt_fail(error, "%ju operations were counted", (uintmax_t)outcome.ops);
    return fault == NONE ? check_passes(kt_starts_with(pattern, "rand"), error) : 0;
}

static struct {
    char pattern[16];
    enum fault fault;
    const char *message;
} cases[] = {
    {"read", NONE},
    {"write", NONE},
    {"randread", NONE},
    {"randwrite", NONE},
    {"randrw", NONE},
    {"randrw", SHORT_TRANSFERS},
    {"randrw", SIGNALS},
    {"read", ONE_DROPPED, "not what this test wrote"},
    {"randwrite", ONE_DROPPED, "stale: it is from write 5, not 6"},
    {"write", ONE_ERROR, "No space left"},
};

TEST_EACH(every_block_is_moved_whole_once_in_a_pass_or_the_test_fails, KT_LENGTH(cases))
{
    struct kt_error error = {0};
    fault = cases[row].fault;
    int result = kt_supervise(measure, cases[row].pattern, KT_USES_FILES, NULL, &error);
    if (!cases[row].message) {
        assert_ok(result, error);
        return;
    }
    ck_assert_int_eq(result, -1);
    assert_contains(error.message, cases[row].message);
}
