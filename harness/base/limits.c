/* Checking for room before a test starts, so that it can skip with the remedy. */
#include <ktoll/file.h>

#include "cgroup.h"
#include <inttypes.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

static double mebibytes(uint64_t size_bytes)
{
    return (double)size_bytes / (1 << 20);
}

int kt_need_space(const char *directory, uint64_t total_bytes, uint64_t largest_file_bytes,
                  struct kt_error *error)
{
    struct statvfs space;
    struct rlimit limit;
    if (statvfs(directory, &space) < 0)
        return kt_fail_errno(error, "statvfs %s", directory);
    uint64_t free_bytes = (uint64_t)space.f_bavail * space.f_frsize;
    /* A file system without a size, such as ramfs, reports no blocks at all. */
    if (space.f_blocks && free_bytes < total_bytes)
        return kt_skip(error,
                       "needs %.1f MiB of scratch space and %.1f MiB is free; "
                       "free some space, or choose another directory with --dir",
                       mebibytes(total_bytes), mebibytes(free_bytes));
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < largest_file_bytes)
        return kt_skip(error,
                       "needs a file of %.1f MiB and the limit on file size is %.1f MiB; "
                       "raise it with ulimit -f",
                       mebibytes(largest_file_bytes), mebibytes(limit.rlim_cur));
    return 0;
}

int kt_need_descriptors(uint64_t count, struct kt_error *error)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
        return kt_fail_errno(error, "getrlimit");
    if (limit.rlim_cur >= count)
        return 0;
    if (limit.rlim_max < count)
        return kt_skip(error,
                       "needs %" PRIu64 " open files and the limit is %" PRIu64
                       "; raise it with ulimit -n",
                       count, (uint64_t)limit.rlim_max);
    limit.rlim_cur = count;
    return setrlimit(RLIMIT_NOFILE, &limit) < 0 ? kt_fail_errno(error, "setrlimit") : 0;
}

int kt_need_memory(double size_bytes, const char *remedy, struct kt_error *error)
{
    double present_bytes = kt_memory_usable_bytes("");
    if (present_bytes <= 0 || size_bytes <= 0.75 * present_bytes)
        return 0;
    return kt_skip(error,
                   "needs about %.1f GiB of memory and the machine or its cgroup has %.1f GiB; %s",
                   size_bytes / 0x1p30, present_bytes / 0x1p30, remedy);
}
