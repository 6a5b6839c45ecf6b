/* One operation is one byte written to a pipe that holds a single packet, and read by another
 * process. That takes between zero and two task switches, so the real ones are counted. */
#include "event_meter.h"

#include <fcntl.h>
#include <ktoll/file.h>
#include <ktoll/workload.h>
#include <semaphore.h>
#include <unistd.h>

/* Data bytes count up modulo SEQUENCE_LENGTH. Both loops call read and write directly: after a
 * task switch every return is mispredicted, so a wrapper would be part of the score. */
enum { SEQUENCE_LENGTH = 128, END_OF_WINDOW = 255 };

/* Shared with the reader, which fills it and posts when it meets END_OF_WINDOW. */
struct receipt {
    sem_t ready;
    uint64_t received, switches;
};

struct pair {
    int ends[2];
    struct receipt *receipt;
    struct kt_helper *reader;
    uint64_t sent, counted, warmup_switches;
    struct kernel_meter meter;
};

static int read_bytes(void *argument, struct kt_error *error)
{
    const struct pair *pair = argument;
    struct kernel_meter meter = {0};
    for (uint64_t received = 0;;) {
        unsigned char byte;
        ssize_t length = read(pair->ends[0], &byte, 1);
        if (length < 0 && errno == EINTR)
            continue;
        if (length != 1)
            return kt_fail_code(error, length < 0 ? errno : EPIPE, "read from the pipe");
        if (byte == END_OF_WINDOW) {
            kernel_meter_stop(&meter);
            pair->receipt->received = received;
            pair->receipt->switches = meter.total.switches;
            sem_post(&pair->receipt->ready);
        } else if (byte == received++ % SEQUENCE_LENGTH) {
            kernel_meter_start(&meter);
        } else {
            return kt_fail(error, "the pipe lost or reordered byte %ju", (uintmax_t)received);
        }
    }
}

static int start_pair(struct kt_run *run, unsigned index)
{
    struct pair *pair = run->workers[index].local;
    pair->ends[0] = pair->ends[1] = -1;
    pair->receipt = kt_shared_map(sizeof *pair->receipt, run->error);
    if (!pair->receipt)
        return -1;
    sem_init(&pair->receipt->ready, 1, 0);
    if (pipe2(pair->ends, O_DIRECT | O_CLOEXEC) != 0)
        return errno == EINVAL
                   ? kt_skip(run->error, "this kernel has no packet-mode pipes; use Linux 3.4+")
                   : kt_fail_errno(run->error, "pipe2");
    if (fcntl(pair->ends[1], F_SETPIPE_SZ, getpagesize()) < 0)
        return kt_fail_errno(run->error, "shrink the pipe to one page");
    pair->reader = kt_process_start(run, (int)index, read_bytes, pair, run->error);
    kt_close(&pair->ends[0]);
    return pair->reader ? 0 : -1;
}

static int setup(struct kt_run *run)
{
    if (kt_need_descriptors(run->worker_count + 1, run->error) != 0)
        return -1;
    for (unsigned index = 0; index < run->worker_count; index++)
        if (start_pair(run, index) != 0)
            return -1;
    return 0;
}

static inline int send_byte(struct kt_worker *worker, unsigned char byte)
{
    const struct pair *pair = worker->local;
    while (write(pair->ends[1], &byte, 1) != 1)
        if (errno != EINTR)
            return kt_fail_errno(worker->error, "write to the pipe");
    return 0;
}

static int run(struct kt_worker *worker, uint64_t count)
{
    struct pair *pair = worker->local;
    kernel_meter_start(&pair->meter);
    for (uint64_t done = 0; done < count; done++)
        if (send_byte(worker, (unsigned char)(pair->sent++ % SEQUENCE_LENGTH)) != 0)
            return -1;
    return 0;
}

/* Bytes count only once the reader has vouched for them. */
static int drain(struct kt_worker *worker)
{
    struct pair *pair = worker->local;
    if (send_byte(worker, END_OF_WINDOW) != 0)
        return -1;
    while (sem_wait(&pair->receipt->ready) != 0)
        if (errno != EINTR)
            return kt_fail_errno(worker->error, "wait for the reader");
    kernel_meter_stop(&pair->meter);
    if (pair->receipt->received != pair->sent)
        return kt_fail(worker->error, "%ju bytes were written, but %ju were read",
                       (uintmax_t)pair->sent, (uintmax_t)pair->receipt->received);
    worker->ops += pair->sent - pair->counted;
    pair->counted = pair->sent;
    return 0;
}

static uint64_t switches_so_far(const struct pair *pair)
{
    return pair->meter.total.switches + pair->receipt->switches;
}

static int reset(struct kt_run *run)
{
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct pair *pair = run->workers[index].local;
        pair->warmup_switches = switches_so_far(pair);
    }
    return 0;
}

static int verify(struct kt_run *run)
{
    double switches = 0;
    for (unsigned index = 0; index < run->worker_count; index++) {
        const struct pair *pair = run->workers[index].local;
        switches += (double)(switches_so_far(pair) - pair->warmup_switches);
    }
    kt_report(run, "switches", switches / (double)run->ops);
    kt_report(run, "switch-rate", switches * KT_SECOND / (double)run->elapsed_ns);
    return 0;
}

static void teardown(struct kt_run *run)
{
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct pair *pair = run->workers[index].local;
        if (!pair->receipt)
            break;
        kt_helper_end(&pair->reader);
        kt_close(&pair->ends[0]);
        kt_close(&pair->ends[1]);
        kt_shared_unmap(pair->receipt, sizeof *pair->receipt);
    }
}

KT_TEST(pipe_switch_test) = {
    .name = "pipe-switch",
    .summary = "two processes taking turns through a pipe",
    .operation = "one byte written to a one-packet pipe and read by another process",
    .stands_for = "Stress-NG: Context Switching. The same one-way traffic through a packet-mode "
                  "pipe of one page, with the task switches that really happened counted. One "
                  "pair shares one CPU, except in the full profile, which has the original's "
                  "unpinned pair for each CPU.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .worker_size = sizeof(struct pair),
    .defaults = "placement=same-cpu",
    .full = "time=30s threads=cpus placement=free",
    .metrics = (const struct kt_metric[]){{"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_HIGHER},
                                          {"switches", KT_REPORTED, KT_PER_OP, KT_NEITHER},
                                          {"switch-rate", KT_REPORTED, KT_OPS_PER_S, KT_NEITHER},
                                          {0}},
    .setup = setup,
    .run = run,
    .drain = drain,
    .reset = reset,
    .verify = verify,
    .teardown = teardown,
};
