/* The timed loop. As fio does by default, it submits one operation at a time until the queue is
 * full, and then takes one completion for each submission. */
#include "job.h"

static int sync_writes(struct io_stream *stream)
{
    stream->writes_started = stream->writes_done = 0;
    return io_file_sync(stream);
}

/* A write that closes a sync interval includes the sync in its latency. */
static int finish(struct io_stream *stream, const struct io_request *request)
{
    const struct io_job *job = stream->job;
    struct kt_worker *worker = stream->worker;
    bool is_write = request->transfer.is_write;
    if (is_write && ++stream->writes_done == job->sync_interval && sync_writes(stream) != 0)
        return -1;
    kt_histogram_add(worker->latency, kt_now_ns() - request->start_ns);
    stream->generations[request->block] -= IO_IN_FLIGHT;
    if (!is_write) {
        struct io_label label = io_label_of(stream, request->block);
        if (io_block_check(request->buffer, job->block_bytes, &label, job->scrutiny, worker->error))
            return -1;
        stream->read_bytes += job->block_bytes;
    }
    worker->ops++;
    worker->bytes += job->block_bytes;
    return 0;
}

static int submit(struct io_stream *stream, struct io_transfer *transfer)
{
    if (stream->job->engine->submit(&stream->queue, transfer, stream->worker->error) != 0)
        return -1;
    stream->free_count--;
    return 0;
}

/* After a short transfer or a signal, the rest is submitted again. */
static int reap_one(struct io_stream *stream)
{
    struct kt_error *error = stream->worker->error;
    struct io_transfer *transfer = stream->job->engine->reap(&stream->queue, error);
    if (!transfer)
        return -1;
    stream->free_slots[stream->free_count++] = transfer->slot;
    if (transfer->result == (int64_t)transfer->memory.iov_len)
        return finish(stream, (const struct io_request *)transfer);
    const char *action = transfer->is_write ? "write" : "read";
    if (transfer->result == 0)
        return kt_fail(error, "a %s at offset %ju moved nothing: the test file ends early", action,
                       (uintmax_t)transfer->offset);
    if (transfer->result < 0 && transfer->result != -EINTR)
        return kt_fail_code(error, (int)-transfer->result, "%s at offset %ju", action,
                            (uintmax_t)transfer->offset);
    size_t moved = transfer->result > 0 ? (size_t)transfer->result : 0;
    transfer->memory.iov_base = (char *)transfer->memory.iov_base + moved;
    transfer->memory.iov_len -= moved;
    transfer->offset += moved;
    return submit(stream, transfer);
}

/* As in fio, the queue stays full meanwhile. The drop starts the write-back of dirty pages. */
static int start_pass(struct io_stream *stream)
{
    stream->position = 0;
    if (stream->job->direct || stream->job->cache == IO_KEEP_CACHE)
        return 0;
    return io_file_drop_cache(stream);
}

/* A random pass shuffles as it goes. */
static uint32_t next_block(struct io_stream *stream)
{
    uint32_t position = stream->position++;
    if (!io_is_random(stream->job))
        return position;
    uint64_t other =
        position + kt_random_below(&stream->worker->random, stream->job->block_count - position);
    uint32_t block = stream->order[other];
    stream->order[other] = stream->order[position];
    stream->order[position] = block;
    return block;
}

/* Two operations on one block could complete in either order, and then its contents would be
 * unknown. A sync waits for the writes that it covers. */
static bool must_wait(const struct io_stream *stream, uint32_t block)
{
    uint64_t interval = stream->job->sync_interval;
    return stream->free_count == 0 || stream->generations[block] & IO_IN_FLIGHT ||
           (interval && stream->writes_started == interval);
}

static int start_one(struct io_stream *stream)
{
    const struct io_job *job = stream->job;
    if (stream->position == job->block_count && start_pass(stream) != 0)
        return -1;
    uint32_t block = next_block(stream);
    while (must_wait(stream, block))
        if (reap_one(stream) != 0)
            return -1;
    bool is_write = job->pattern == IO_RANDOM_MIX
                        ? kt_random_real(&stream->worker->random) >= job->read_share
                        : io_writes(job);
    unsigned slot = stream->free_slots[stream->free_count - 1];
    struct io_request *request = &stream->requests[slot];
    stream->generations[block] += IO_IN_FLIGHT + (is_write ? IO_GENERATION_STEP : 0U);
    struct io_label label = io_label_of(stream, block);
    if (is_write) {
        io_block_stamp(request->buffer, job->block_bytes, &label);
        stream->writes_started++;
    }
    request->transfer =
        (struct io_transfer){{request->buffer, job->block_bytes}, label.offset, is_write, slot};
    request->block = block;
    request->start_ns = kt_now_ns();
    if (submit(stream, &request->transfer) != 0)
        return -1;
    return stream->free_count ? 0 : reap_one(stream);
}

int io_run(struct kt_worker *worker, uint64_t count)
{
    for (; count; count--)
        if (start_one(worker->local) != 0)
            return -1;
    return 0;
}

int io_drain(struct kt_worker *worker)
{
    struct io_stream *stream = worker->local;
    while (stream->free_count < stream->queue.depth)
        if (reap_one(stream) != 0)
            return -1;
    if (!stream->job->flush || stream->writes_done == 0)
        return 0;
    uint64_t start_ns = kt_now_ns();
    int result = sync_writes(stream);
    stream->flush_ns += kt_now_ns() - start_ns;
    return result;
}
