/* pread and pwrite: a transfer is over when it has been submitted. */
#include "engine.h"

#include <unistd.h>

static int submit(struct io_queue *queue, struct io_transfer *transfer, struct kt_error *error)
{
    (void)error;
    struct iovec memory = transfer->memory;
    off_t offset = (off_t)transfer->offset;
    ssize_t count = transfer->is_write
                        ? pwrite(queue->file, memory.iov_base, memory.iov_len, offset)
                        : pread(queue->file, memory.iov_base, memory.iov_len, offset);
    transfer->result = count < 0 ? -errno : count;
    queue->state = transfer;
    return 0;
}

static struct io_transfer *reap(struct io_queue *queue, struct kt_error *error)
{
    (void)error;
    return queue->state;
}

const struct io_engine io_psync = {.submit = submit, .reap = reap, .synchronous = true};
