/* Linux native AIO, through its system calls. Only direct I/O is asynchronous: a buffered transfer
 * completes inside io_submit. */
#include "engine.h"

#include <ktoll/memory.h>
#include <linux/aio_abi.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

struct context {
    aio_context_t id;
    struct io_transfer **transfers; /* by slot */
};

static int open_queue(struct io_queue *queue, struct kt_error *error)
{
    struct context *context = queue->state = kt_allocate(1, sizeof *context);
    context->transfers = kt_allocate(queue->depth, sizeof(struct io_transfer *));
    if (syscall(SYS_io_setup, queue->depth, &context->id) == 0)
        return 0;
    if (errno == EAGAIN)
        return kt_skip(error, "the system's AIO requests are used up; "
                              "lower --depth or --threads, or raise fs.aio-max-nr");
    if (io_is_refusal(errno))
        return kt_skip(error, "native AIO is missing from this kernel or denied by a sandbox; "
                              "allow io_setup, or choose another --engine");
    return kt_fail_errno(error, "io_setup");
}

static int submit(struct io_queue *queue, struct io_transfer *transfer, struct kt_error *error)
{
    struct context *context = queue->state;
    /* The kernel copies it. */
    struct iocb control = {.aio_data = transfer->slot,
                           .aio_lio_opcode = transfer->is_write ? IOCB_CMD_PWRITE : IOCB_CMD_PREAD,
                           .aio_fildes = (uint32_t)queue->file,
                           .aio_buf = (uintptr_t)transfer->memory.iov_base,
                           .aio_nbytes = transfer->memory.iov_len,
                           .aio_offset = (int64_t)transfer->offset};
    struct iocb *list = &control;
    context->transfers[transfer->slot] = transfer;
    while (syscall(SYS_io_submit, context->id, 1L, &list) != 1)
        if (errno != EINTR)
            return kt_fail_errno(error, "io_submit");
    return 0;
}

static struct io_transfer *reap(struct io_queue *queue, struct kt_error *error)
{
    struct context *context = queue->state;
    struct io_event event = {0};
    for (long count; (count = syscall(SYS_io_getevents, context->id, 1L, 1L, &event, NULL)) != 1;) {
        if (count < 0 && errno != EINTR) {
            kt_error_set(error, KT_FAILED, errno, "io_getevents");
            return NULL;
        }
    }
    context->transfers[event.data]->result = event.res;
    return context->transfers[event.data];
}

static void close_queue(struct io_queue *queue)
{
    struct context *context = queue->state;
    if (context->id)
        syscall(SYS_io_destroy, context->id);
    free(context->transfers);
    free(context);
}

const struct io_engine io_native_aio = {open_queue, submit, reap, close_queue};
