/* io_uring, through its system calls and as Linux 5.1 offered it: vectored transfers, one
 * io_uring_enter for each, no polling thread and no registered files or buffers. */
#include "engine.h"

#include <ktoll/file.h>
#include <linux/io_uring.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum area { SUBMISSIONS, COMPLETIONS, ENTRIES, AREA_COUNT };

struct ring {
    int descriptor;
    struct io_uring_params layout;
    struct iovec areas[AREA_COUNT];
    struct io_transfer **transfers; /* by slot */
};

static void *field(const struct ring *ring, enum area area, uint32_t offset)
{
    return (char *)ring->areas[area].iov_base + offset;
}

static int fail_call(const char *call, struct kt_error *error)
{
    if (io_is_refusal(errno))
        return kt_skip(error,
                       "io_uring is refused here (%s: %s); it needs Linux 5.1, "
                       "kernel.io_uring_disabled=0 and a sandbox that allows it",
                       call, strerror(errno));
    return kt_fail_errno(error, "%s", call);
}

static int map_area(struct ring *ring, enum area area, size_t size_bytes, off_t offset)
{
    void *memory = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE,
                        ring->descriptor, offset);
    if (memory == MAP_FAILED)
        return -1;
    ring->areas[area] = (struct iovec){memory, size_bytes};
    return 0;
}

static int open_queue(struct io_queue *queue, struct kt_error *error)
{
    struct ring *ring = queue->state = kt_allocate(1, sizeof *ring);
    struct io_uring_params *layout = &ring->layout;
    ring->transfers = kt_allocate(queue->depth, sizeof(struct io_transfer *));
    ring->descriptor = (int)syscall(SYS_io_uring_setup, queue->depth, layout);
    if (ring->descriptor < 0 && errno == ENOMEM)
        return kt_skip(error, "no locked memory for an io_uring of this depth; "
                              "raise ulimit -l, or lower --depth or --threads");
    if (ring->descriptor < 0)
        return fail_call("io_uring_setup", error);
    if (map_area(ring, SUBMISSIONS, layout->sq_off.array + layout->sq_entries * sizeof(uint32_t),
                 IORING_OFF_SQ_RING) != 0 ||
        map_area(ring, COMPLETIONS,
                 layout->cq_off.cqes + layout->cq_entries * sizeof(struct io_uring_cqe),
                 IORING_OFF_CQ_RING) != 0 ||
        map_area(ring, ENTRIES, layout->sq_entries * sizeof(struct io_uring_sqe),
                 IORING_OFF_SQES) != 0)
        return fail_call("map the io_uring", error);
    return 0;
}

/* Returns the number submitted, which is 0 after a signal, or -1. */
static long enter(const struct ring *ring, unsigned submit_count, unsigned wait_count,
                  struct kt_error *error)
{
    long count = syscall(SYS_io_uring_enter, ring->descriptor, submit_count, wait_count,
                         IORING_ENTER_GETEVENTS, NULL, (size_t)0);
    if (count >= 0)
        return count;
    return errno == EINTR ? 0 : fail_call("io_uring_enter", error);
}

static int submit(struct io_queue *queue, struct io_transfer *transfer, struct kt_error *error)
{
    struct ring *ring = queue->state;
    struct io_uring_sqe *entries = field(ring, ENTRIES, 0);
    uint32_t *order = field(ring, SUBMISSIONS, ring->layout.sq_off.array);
    _Atomic uint32_t *tail = field(ring, SUBMISSIONS, ring->layout.sq_off.tail);
    uint32_t position = atomic_load_explicit(tail, memory_order_relaxed);
    ring->transfers[transfer->slot] = transfer;
    entries[transfer->slot] =
        (struct io_uring_sqe){.opcode = transfer->is_write ? IORING_OP_WRITEV : IORING_OP_READV,
                              .fd = queue->file,
                              .off = transfer->offset,
                              .addr = (uintptr_t)&transfer->memory,
                              .len = 1,
                              .user_data = transfer->slot};
    order[position & (ring->layout.sq_entries - 1)] = transfer->slot;
    atomic_store_explicit(tail, position + 1, memory_order_release);
    long count;
    while ((count = enter(ring, 1, 0, error)) == 0) {
    }
    return count < 0 ? -1 : 0;
}

static struct io_transfer *reap(struct io_queue *queue, struct kt_error *error)
{
    struct ring *ring = queue->state;
    const struct io_uring_cqe *completions = field(ring, COMPLETIONS, ring->layout.cq_off.cqes);
    _Atomic uint32_t *head = field(ring, COMPLETIONS, ring->layout.cq_off.head);
    _Atomic uint32_t *tail = field(ring, COMPLETIONS, ring->layout.cq_off.tail);
    uint32_t position = atomic_load_explicit(head, memory_order_relaxed);
    while (atomic_load_explicit(tail, memory_order_acquire) == position)
        if (enter(ring, 0, 1, error) < 0)
            return NULL;
    const struct io_uring_cqe *completion = &completions[position & (ring->layout.cq_entries - 1)];
    struct io_transfer *transfer = ring->transfers[completion->user_data];
    transfer->result = completion->res;
    atomic_store_explicit(head, position + 1, memory_order_release);
    return transfer;
}

static void close_queue(struct io_queue *queue)
{
    struct ring *ring = queue->state;
    for (int area = 0; area < AREA_COUNT; area++)
        if (ring->areas[area].iov_base)
            munmap(ring->areas[area].iov_base, ring->areas[area].iov_len);
    kt_close(&ring->descriptor);
    free(ring->transfers);
    free(ring);
}

const struct io_engine io_uring = {open_queue, submit, reap, close_queue};
