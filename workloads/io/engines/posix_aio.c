/* POSIX AIO. glibc serves a descriptor with one helper thread, so whatever the depth, the kernel
 * sees one pread or pwrite at a time, and futex hand-offs. The waiting is fio's, which sets how
 * many hand-offs there are: poll every request, and suspend on up to eight if none is done. */
#include "engine.h"

#include <aio.h>
#include <ktoll/memory.h>
#include <stdlib.h>

enum { SUSPEND_COUNT = 8 };

struct slot {
    struct aiocb control;
    struct io_transfer *pending;
};

struct table {
    struct slot *slots;
    struct io_transfer **done;
    unsigned done_count, taken_count;
};

static int open_queue(struct io_queue *queue, struct kt_error *error)
{
    (void)error;
#ifdef __SANITIZE_THREAD__
    /* ThreadSanitizer does not know glibc's helper threads, and crashes if one allocates or frees.
     * A helper does that only to start another, or as it ends. */
    aio_init(&(struct aioinit){.aio_threads = 1, .aio_num = 64, .aio_idle_time = 24 * 3600});
#endif
    struct table *table = queue->state = kt_allocate(1, sizeof *table);
    table->slots = kt_allocate(queue->depth, sizeof *table->slots);
    table->done = kt_allocate(queue->depth, sizeof(struct io_transfer *));
    return 0;
}

static int submit(struct io_queue *queue, struct io_transfer *transfer, struct kt_error *error)
{
    struct slot *slot = &((struct table *)queue->state)->slots[transfer->slot];
    slot->control = (struct aiocb){.aio_fildes = queue->file,
                                   .aio_buf = transfer->memory.iov_base,
                                   .aio_nbytes = transfer->memory.iov_len,
                                   .aio_offset = (off_t)transfer->offset,
                                   .aio_sigevent.sigev_notify = SIGEV_NONE};
    if ((transfer->is_write ? aio_write(&slot->control) : aio_read(&slot->control)) != 0)
        return kt_fail_to_start(error, errno,
                                "queue a POSIX AIO request, which needs a helper thread");
    slot->pending = transfer;
    return 0;
}

static int poll_or_suspend(const struct io_queue *queue, struct kt_error *error)
{
    struct table *table = queue->state;
    const struct aiocb *waiting[SUSPEND_COUNT];
    int waiting_count = 0;
    table->done_count = table->taken_count = 0;
    for (struct slot *slot = table->slots; slot < table->slots + queue->depth; slot++) {
        if (!slot->pending)
            continue;
        int code = aio_error(&slot->control);
        if (code != EINPROGRESS) {
            slot->pending->result = code ? -code : aio_return(&slot->control);
            table->done[table->done_count++] = slot->pending;
            slot->pending = NULL;
        } else if (waiting_count < SUSPEND_COUNT) {
            waiting[waiting_count++] = &slot->control;
        }
    }
    if (table->done_count == 0 && aio_suspend(waiting, waiting_count, NULL) != 0 && errno != EINTR)
        return kt_fail_errno(error, "aio_suspend");
    return 0;
}

static struct io_transfer *reap(struct io_queue *queue, struct kt_error *error)
{
    struct table *table = queue->state;
    while (table->taken_count == table->done_count)
        if (poll_or_suspend(queue, error) != 0)
            return NULL;
    return table->done[table->taken_count++];
}

static void close_queue(struct io_queue *queue)
{
    struct table *table = queue->state;
    free(table->slots);
    free(table->done);
    free(table);
}

const struct io_engine io_posix_aio = {open_queue, submit, reap, close_queue};
