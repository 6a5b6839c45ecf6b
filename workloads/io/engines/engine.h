/* The four ways to move a block. A queue belongs to one thread and one file. */
#ifndef IO_ENGINE_H
#define IO_ENGINE_H

#include <ktoll/error.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

struct io_transfer {
    struct iovec memory;
    uint64_t offset;
    bool is_write;
    unsigned slot;  /* below the depth, and no other transfer in flight has it */
    int64_t result; /* once reaped: the bytes moved, or minus an errno value */
};

struct io_queue {
    int file;
    unsigned depth;
    void *state; /* the engine's */
};

struct io_engine {
    /* Skips where the kernel refuses the engine. Close the queue on failure too. */
    int (*open)(struct io_queue *queue, struct kt_error *error);
    /* Hands over one transfer, which stays at its address until it is reaped. */
    int (*submit)(struct io_queue *queue, struct io_transfer *transfer, struct kt_error *error);
    /* Waits for one of those in flight. NULL on failure. */
    struct io_transfer *(*reap)(struct io_queue *queue, struct kt_error *error);
    void (*close)(struct io_queue *queue);
    bool synchronous;
};

extern const struct io_engine io_psync, io_posix_aio, io_native_aio, io_uring;

/* What a kernel, a sandbox or a security module answers to a call that it does not offer. */
static inline bool io_is_refusal(int code)
{
    return code == ENOSYS || code == EPERM || code == EACCES;
}

#endif
