#include "disk.h"

#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int __real_fdatasync(int file), __wrap_fdatasync(int file);
int __real_kt_pwrite_all(int file, const void *data, size_t size_bytes, uint64_t offset);
int __wrap_kt_pwrite_all(int file, const void *data, size_t size_bytes, uint64_t offset);

enum disk_verdict (*disk_on_write)(const char *name);
void (*disk_on_sync)(const char *name);

static const char *name_of(int file, char path[PATH_MAX])
{
    char link[40];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length < 0 ? 0 : length] = '\0';
    return basename(path);
}

int __wrap_fdatasync(int file)
{
    char path[PATH_MAX];
    if (!disk_on_sync)
        return __real_fdatasync(file);
    disk_on_sync(name_of(file, path));
    return 0;
}

int __wrap_kt_pwrite_all(int file, const void *data, size_t size_bytes, uint64_t offset)
{
    char path[PATH_MAX];
    enum disk_verdict verdict = disk_on_write ? disk_on_write(name_of(file, path)) : DISK_WRITES;
    if (verdict == DISK_WRITES)
        return __real_kt_pwrite_all(file, data, size_bytes, offset);
    errno = ENOSPC;
    return verdict == DISK_FAILS ? -1 : 0;
}
