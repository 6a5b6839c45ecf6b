/* Says what a test measured: memory, the page cache or the device. For reads that is observed, not
 * assumed, since a cache may be too small for the file or refuse to drop it. */
#include "job.h"

#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/statfs.h>

enum { RUSAGE_BLOCK_BYTES = 512 };

uint64_t io_device_read_bytes(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_inblock * RUSAGE_BLOCK_BYTES;
}

/* Laying out the file must have shown, or this kernel or file system keeps no count. */
static bool device_traffic_is_counted(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_oublock > 0;
}

static bool is_in_memory(const char *directory)
{
    struct statfs status;
    return statfs(directory, &status) == 0 &&
           ((uint32_t)status.f_type == TMPFS_MAGIC || (uint32_t)status.f_type == RAMFS_MAGIC);
}

static const char *medium_of_reads(struct kt_run *run, uint64_t read_bytes)
{
    const struct io_job *job = run->state;
    if (!device_traffic_is_counted())
        return job->direct || job->cache == IO_DROP_CACHE
                   ? "device, presumably (this system does not count device reads)"
                   : "page cache, presumably (this system does not count device reads)";
    double share = (double)(io_device_read_bytes() - job->device_read_bytes) / (double)read_bytes;
    kt_report(run, "device-reads", share);
    if (share < 0.01)
        return "page cache";
    return share < 0.9 ? "page cache and device" : "device";
}

static const char *medium_of_writes(const struct io_job *job)
{
    if (job->sync_interval)
        return "device, synced";
    if (job->direct)
        return "device";
    return job->flush || job->cache == IO_DROP_CACHE ? "page cache, with write-back to the device"
                                                     : "page cache";
}

void io_note_medium(struct kt_run *run, uint64_t read_bytes)
{
    const struct io_job *job = run->state;
    if (is_in_memory(run->directory))
        kt_note(run, "measured", "memory: the scratch space is on tmpfs or ramfs, with no device");
    else if (read_bytes == 0)
        kt_note(run, "measured", "%s", medium_of_writes(job));
    else if (read_bytes == run->bytes)
        kt_note(run, "measured", "%s", medium_of_reads(run, read_bytes));
    else
        kt_note(run, "measured", "reads: %s; writes: %s", medium_of_reads(run, read_bytes),
                medium_of_writes(job));
}
