/* A test from its options to teardown. */
#include "job.h"

#include <aio.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <unistd.h>

enum { SPARE_DESCRIPTORS = 16, SPARE_BYTES_PER_FILE = 64 << 10, GLIBC_AIO_THREADS = 20 };

static const struct io_engine *const engines[] = {&io_psync, &io_posix_aio, &io_native_aio,
                                                  &io_uring};

const struct kt_option io_options[] = {
    {"engine", KT_CHOICE(struct io_job, engine_index, "psync|posixaio|libaio|io_uring"),
     .preset = "psync", .help = "pread and pwrite, POSIX AIO, Linux native AIO or io_uring"},
    {"pattern", KT_CHOICE(struct io_job, pattern, "read|write|randread|randwrite|randrw"),
     .preset = "randread", .help = "a pass takes each block once, in order or at random"},
    {"read-share", KT_PERCENT(struct io_job, read_share), .preset = "50%", .max = 1,
     .help = "reads among the operations of randrw"},
    {"block-size", KT_BYTES(struct io_job, block_bytes), .preset = "4K", .min = IO_SECTOR_BYTES,
     .max = 256 << 20, .help = "bytes in one operation; a multiple of 512"},
    {"depth", KT_COUNT(struct io_job, depth), .preset = "1", .min = 1, .max = 4096,
     .help = "operations that each thread keeps in flight; always 1 with psync"},
    {"file-size", KT_BYTES(struct io_job, total_bytes), .preset = "64M", .min = IO_SECTOR_BYTES,
     .max = 0x1p40, .help = "bytes of all files together; each thread has its own"},
    {"direct", KT_FLAG(struct io_job, direct), .help = "bypass the page cache with O_DIRECT"},
    {"cache", KT_CHOICE(struct io_job, cache, "keep|drop"), .preset = "keep",
     .help = "buffered I/O: keep the file cached, or drop it before each pass"},
    {"sync-interval", KT_COUNT(struct io_job, sync_interval),
     .help = "writes between fdatasync calls; 0 for none"},
    {"flush", KT_FLAG(struct io_job, flush), .preset = "yes",
     .help = "end with a timed fdatasync, so that dirty pages are paid for"},
    {"verify", KT_CHOICE(struct io_job, scrutiny, "stamps|all"), .preset = "stamps",
     .help = "what a timed read checks; every byte of the file is checked afterwards anyway"},
    {0},
};

#define IOPS "iops", KT_OPS_RATE, KT_OPS_PER_S, KT_HIGHER
#define BANDWIDTH "bandwidth", KT_BYTES_RATE, KT_MIB_PER_S, KT_HIGHER
#define DEVICE_READS "device-reads", KT_REPORTED, KT_PERCENTAGE, KT_NEITHER
#define FLUSH "flush", KT_REPORTED, KT_MS, KT_NEITHER

const struct kt_metric io_iops_metrics[] = {
    {IOPS}, {BANDWIDTH}, KT_LATENCY_PERCENTILES, {DEVICE_READS}, {FLUSH}, {0},
};
const struct kt_metric io_bandwidth_metrics[] = {
    {BANDWIDTH}, {IOPS}, KT_LATENCY_PERCENTILES, {DEVICE_READS}, {FLUSH}, {0},
};

static int check_options(const struct io_job *job, struct kt_error *error)
{
    if (job->block_bytes % IO_SECTOR_BYTES != 0)
        return kt_usage(error, "--block-size must be a multiple of 512, such as %ju, not %ju",
                        (uintmax_t)(job->block_bytes - job->block_bytes % IO_SECTOR_BYTES),
                        (uintmax_t)job->block_bytes);
    if (job->total_bytes < job->block_bytes)
        return kt_usage(error, "--file-size must be at least one block of %ju bytes",
                        (uintmax_t)job->block_bytes);
    if (job->sync_interval && !io_writes(job))
        return kt_usage(error, "--sync-interval counts writes, and this --pattern makes none; "
                               "add --sync-interval 0");
    return 0;
}

int io_setup(struct kt_run *run)
{
    struct io_job *job = run->state;
    if (check_options(job, run->error) != 0)
        return -1;
    uint64_t block_count = job->total_bytes / job->block_bytes / run->worker_count;
    job->block_count = block_count ? (uint32_t)block_count : 1;
    job->engine = engines[job->engine_index];
    uint64_t deepest = job->engine->synchronous ? 1 : job->block_count;
    unsigned depth = (unsigned)(job->depth < deepest ? job->depth : deepest);
    if (depth < job->depth)
        kt_note(run, "depth", "%u, since %s", depth,
                job->engine->synchronous ? "psync waits for each operation"
                                         : "a thread's file has no more blocks");
    for (unsigned i = 0; i < run->worker_count; i++)
        ((struct io_stream *)run->workers[i].local)->queue.depth = depth;
    /* Otherwise the workers would queue for glibc's helpers. */
    if (job->engine == &io_posix_aio && run->worker_count > GLIBC_AIO_THREADS)
        aio_init(&(struct aioinit){.aio_threads = (int)run->worker_count, .aio_num = 64});

    uint64_t file_bytes = job->block_count * job->block_bytes;
    uint64_t memory_bytes = depth * job->block_bytes + 2 * sizeof(uint32_t) * job->block_count;
    if (kt_need_space(run->directory, run->worker_count * (file_bytes + SPARE_BYTES_PER_FILE),
                      file_bytes, run->error) != 0 ||
        kt_need_memory((double)run->worker_count * (double)memory_bytes,
                       "lower --depth, --block-size or --threads", run->error) != 0)
        return -1;
    return kt_need_descriptors(2 * run->worker_count + SPARE_DESCRIPTORS, run->error);
}

static int allocate(struct io_stream *stream)
{
    const struct io_job *job = stream->job;
    unsigned depth = stream->queue.depth;
    void *buffers = NULL;
    int code = posix_memalign(&buffers, (size_t)getpagesize(), depth * job->block_bytes);
    stream->buffers = buffers;
    stream->generations = calloc(job->block_count, sizeof *stream->generations);
    stream->order = calloc(job->block_count, sizeof *stream->order);
    if (code != 0 || !stream->generations || !stream->order)
        return kt_fail_code(stream->worker->error, ENOMEM, "allocate %u buffers of %ju bytes",
                            depth, (uintmax_t)job->block_bytes);
    for (uint32_t block = 0; block < job->block_count; block++)
        stream->order[block] = block;
    io_block_fill(stream->buffers, depth * job->block_bytes, &stream->worker->random);
    stream->requests = kt_allocate(depth, sizeof *stream->requests);
    stream->free_slots = kt_allocate(depth, sizeof *stream->free_slots);
    for (unsigned slot = 0; slot < depth; slot++) {
        stream->requests[slot].buffer = stream->buffers + slot * job->block_bytes;
        stream->free_slots[stream->free_count++] = depth - 1 - slot;
    }
    return 0;
}

/* The engine and O_DIRECT are tried before the file is written, so that a skip is quick. */
int io_prepare(struct kt_worker *worker)
{
    struct io_stream *stream = worker->local;
    const struct io_job *job = stream->job = worker->state;
    stream->worker = worker;
    stream->identity = kt_random_next(&worker->random);
    if (allocate(stream) != 0 || io_file_create(stream) != 0)
        return -1;
    stream->has_queue = job->engine->open != NULL;
    if (stream->has_queue && job->engine->open(&stream->queue, worker->error) != 0)
        return -1;
    return io_file_lay_out(stream);
}

int io_reset(struct kt_run *run)
{
    struct io_job *job = run->state;
    for (unsigned i = 0; i < run->worker_count; i++) {
        struct io_stream *stream = run->workers[i].local;
        stream->read_bytes = stream->flush_ns = 0;
    }
    job->device_read_bytes = io_device_read_bytes();
    return 0;
}

int io_verify(struct kt_run *run)
{
    uint64_t read_bytes = 0, flush_ns = 0;
    for (unsigned i = 0; i < run->worker_count; i++) {
        const struct io_stream *stream = run->workers[i].local;
        read_bytes += stream->read_bytes;
        flush_ns = stream->flush_ns > flush_ns ? stream->flush_ns : flush_ns;
    }
    if (flush_ns)
        kt_report(run, "flush", (double)flush_ns);
    io_note_medium(run, read_bytes);
    for (unsigned i = 0; i < run->worker_count; i++)
        if (io_file_read_back(run->workers[i].local, run->error) != 0)
            return -1;
    return 0;
}

/* Whether nothing is left that the kernel, or glibc's helper, could still read or write. */
static bool await_stragglers(struct io_stream *stream)
{
    struct kt_error ignored;
    for (; stream->requests && stream->free_count < stream->queue.depth; stream->free_count++)
        if (!stream->job->engine->reap(&stream->queue, &ignored))
            return false;
    return true;
}

void io_teardown(struct kt_run *run)
{
    for (unsigned i = 0; i < run->worker_count; i++) {
        struct io_stream *stream = run->workers[i].local;
        if (!await_stragglers(stream))
            continue;
        if (stream->has_queue)
            stream->job->engine->close(&stream->queue);
        if (stream->has_file)
            kt_close(&stream->queue.file);
        free(stream->buffers);
        free(stream->requests);
        free(stream->free_slots);
        free(stream->generations);
        free(stream->order);
    }
}
