#include "directory.h"

#include <fcntl.h>
#include <unistd.h>

int db_sync_directory(const char *path, struct kt_error *error)
{
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return kt_fail_errno(error, "open %s", path);
    /* EINVAL comes from a file system that has nothing to do for it. */
    int result =
        fsync(directory) < 0 && errno != EINVAL ? kt_fail_errno(error, "sync %s", path) : 0;
    close(directory);
    return result;
}
