/* What the four tests share. A test's state is an io_job, and each worker's an io_stream. */
#ifndef IO_JOB_H
#define IO_JOB_H

#include "block.h"
#include "engines/engine.h"

#include <ktoll/workload.h>

/* In the order of the options' choices. */
enum io_pattern { IO_READ, IO_WRITE, IO_RANDOM_READ, IO_RANDOM_WRITE, IO_RANDOM_MIX };
enum io_cache { IO_KEEP_CACHE, IO_DROP_CACHE };

struct io_job {
    /* Options. */
    unsigned engine_index, pattern, cache, scrutiny;
    uint64_t block_bytes, depth, total_bytes, sync_interval;
    double read_share;
    bool direct, flush;

    const struct io_engine *engine;
    uint32_t block_count;       /* of each worker's file */
    uint64_t device_read_bytes; /* of the process, when warm-up ended */
};

struct io_request {
    struct io_transfer transfer; /* what is still to move; first, since engines hand it back */
    char *buffer;
    uint32_t block;
    uint64_t start_ns;
};

/* One worker's file and queue. */
struct io_stream {
    const struct io_job *job;
    struct kt_worker *worker;
    struct io_queue queue;
    bool has_file, has_queue;
    uint64_t identity;

    char *buffers;
    struct io_request *requests;
    unsigned *free_slots, free_count;

    /* By block. A generation counts the writes, in steps of two; the low bit means in flight. */
    uint32_t *generations;
    uint32_t *order;   /* of a random pass */
    uint32_t position; /* in the pass */

    uint64_t writes_started, writes_done; /* since the last sync */
    uint64_t read_bytes, flush_ns;        /* since warm-up */
};

enum { IO_IN_FLIGHT = 1, IO_GENERATION_STEP = 2 };

static inline bool io_is_random(const struct io_job *job)
{
    return job->pattern >= IO_RANDOM_READ;
}

static inline bool io_writes(const struct io_job *job)
{
    return job->pattern != IO_READ && job->pattern != IO_RANDOM_READ;
}

static inline struct io_label io_label_of(const struct io_stream *stream, uint32_t block)
{
    return (struct io_label){block * stream->job->block_bytes, stream->identity,
                             stream->generations[block] / IO_GENERATION_STEP};
}

/* job.c */
extern const struct kt_option io_options[];
extern const struct kt_metric io_iops_metrics[], io_bandwidth_metrics[];
int io_setup(struct kt_run *run);
int io_prepare(struct kt_worker *worker);
int io_reset(struct kt_run *run);
int io_verify(struct kt_run *run);
void io_teardown(struct kt_run *run);

/* data_file.c. Errors go to the worker's, except that of the untimed reading back. */
int io_file_create(struct io_stream *stream);
int io_file_lay_out(struct io_stream *stream);
int io_file_sync(const struct io_stream *stream);
int io_file_drop_cache(const struct io_stream *stream);
int io_file_read_back(const struct io_stream *stream, struct kt_error *error);

/* stream.c */
int io_run(struct kt_worker *worker, uint64_t count);
int io_drain(struct kt_worker *worker);

/* medium.c */
uint64_t io_device_read_bytes(void);
/* Notes whether memory, the page cache or the device was measured. */
void io_note_medium(struct kt_run *run, uint64_t read_bytes);

/* The part of a descriptor that is the same in all four. */
#define IO_TEST_HOOKS                                                                              \
    .options = io_options, .state_size = sizeof(struct io_job),                                    \
    .worker_size = sizeof(struct io_stream), .setup = io_setup, .prepare = io_prepare,             \
    .run = io_run, .drain = io_drain, .reset = io_reset, .verify = io_verify,                      \
    .teardown = io_teardown

#endif
