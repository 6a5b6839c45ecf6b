/* A worker's file: making it, its place in the page cache, and reading it back. */
#include "job.h"

#include <fcntl.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <unistd.h>

static int advise(const struct io_stream *stream, int advice, struct kt_error *error)
{
    int code = posix_fadvise(stream->queue.file, 0, 0, advice);
    return code ? kt_fail_code(error, code, "posix_fadvise") : 0;
}

int io_file_drop_cache(const struct io_stream *stream)
{
    return advise(stream, POSIX_FADV_DONTNEED, stream->worker->error);
}

int io_file_sync(const struct io_stream *stream)
{
    while (fdatasync(stream->queue.file) != 0)
        if (errno != EINTR)
            return kt_fail_errno(stream->worker->error, "fdatasync");
    return 0;
}

static int set_direct(const struct io_stream *stream, bool direct, struct kt_error *error)
{
    if (fcntl(stream->queue.file, F_SETFL, direct ? O_DIRECT : 0) == 0)
        return 0;
    if (errno == EINVAL)
        return kt_skip(error, "the scratch space's file system refuses O_DIRECT; "
                              "choose another with --dir, or leave out --direct");
    return kt_fail_errno(error, "set O_DIRECT");
}

/* A file system may take the flag and still refuse blocks smaller than the device's. */
static int try_direct(const struct io_stream *stream, struct kt_error *error)
{
    uint64_t size_bytes = stream->job->block_bytes;
    if (set_direct(stream, true, error) != 0)
        return -1;
    if (kt_pwrite_all(stream->queue.file, stream->buffers, size_bytes, 0) == 0)
        return set_direct(stream, false, error);
    if (errno == EINVAL)
        return kt_skip(error,
                       "the file system refuses O_DIRECT with blocks of %ju bytes; use a "
                       "--block-size that is a multiple of the device's, or leave out --direct",
                       (uintmax_t)size_bytes);
    return kt_fail_errno(error, "write the test file with O_DIRECT");
}

int io_file_create(struct io_stream *stream)
{
    struct kt_worker *worker = stream->worker;
    char *path = kt_format("%s/data-%u", worker->run->directory, worker->index);
    stream->queue.file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    stream->has_file = stream->queue.file >= 0;
    int result = stream->has_file ? 0 : kt_fail_errno(worker->error, "create %s", path);
    free(path);
    return result == 0 && stream->job->direct ? try_direct(stream, worker->error) : result;
}

/* Every block is written and synced first, so that no timed operation meets a hole, allocates or
 * competes with this write-back. Writing block by block, as fio does, matters: the size of a write
 * sets the size of the page cache's folios. */
int io_file_lay_out(struct io_stream *stream)
{
    const struct io_job *job = stream->job;
    struct kt_error *error = stream->worker->error;
    for (uint32_t block = 0; block < job->block_count && !kt_stopping(); block++) {
        struct io_label label = io_label_of(stream, block);
        io_block_fill(stream->buffers, job->block_bytes, &stream->worker->random);
        io_block_stamp(stream->buffers, job->block_bytes, &label);
        if (kt_pwrite_all(stream->queue.file, stream->buffers, job->block_bytes, label.offset) != 0)
            return kt_fail_errno(error, "write the test file");
    }
    io_block_stamp(stream->buffers, job->block_bytes, &(struct io_label){0});
    if (kt_stopping())
        return 0;
    if (io_file_sync(stream) != 0 ||
        ((job->direct || job->cache == IO_DROP_CACHE) && io_file_drop_cache(stream) != 0) ||
        advise(stream, io_is_random(job) ? POSIX_FADV_RANDOM : POSIX_FADV_SEQUENTIAL, error) != 0)
        return -1;
    return job->direct ? set_direct(stream, true, error) : 0;
}

/* Buffered, whatever was measured, for the sake of read-ahead. */
int io_file_read_back(const struct io_stream *stream, struct kt_error *error)
{
    const struct io_job *job = stream->job;
    if (set_direct(stream, false, error) != 0 || advise(stream, POSIX_FADV_SEQUENTIAL, error) != 0)
        return -1;
    for (uint32_t block = 0; block < job->block_count && !kt_stopping(); block++) {
        struct io_label label = io_label_of(stream, block);
        ssize_t count =
            kt_pread_all(stream->queue.file, stream->buffers, job->block_bytes, label.offset);
        if (count < 0)
            return kt_fail_errno(error, "read the test file back");
        if ((uint64_t)count < job->block_bytes)
            return kt_fail(error, "the test file ends early, at offset %ju",
                           (uintmax_t)(label.offset + (uint64_t)count));
        if (io_block_check(stream->buffers, job->block_bytes, &label, IO_CHECK_EVERY_BYTE, error))
            return kt_fail_within(error, "reading the test file back");
    }
    return 0;
}
