/* The file seam over a real directory. */
#include "files.h"

#include <fcntl.h>
#include <ktoll/file.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct directory {
    int descriptor;
    char *path;
};

/* A link or a FIFO under one of our names must neither lead elsewhere nor block. */
static int open_in(const struct directory *directory, const char *name, int flags)
{
    return openat(directory->descriptor, name, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
}

static int create_file(void *context, const char *name)
{
    return open_in(context, name, O_WRONLY | O_CREAT | O_EXCL);
}

static int close_and_fail(int descriptor, int code)
{
    close(descriptor);
    errno = code;
    return -1;
}

static int open_file(void *context, const char *name, uint64_t *size_bytes)
{
    struct stat status;
    int descriptor = open_in(context, name, O_RDONLY);
    if (descriptor < 0) {
        errno = errno == ELOOP ? ENXIO : errno;
        return -1;
    }
    if (fstat(descriptor, &status))
        return close_and_fail(descriptor, errno);
    if (!S_ISREG(status.st_mode))
        return close_and_fail(descriptor, ENXIO);
    *size_bytes = (uint64_t)status.st_size;
    return descriptor;
}

static void close_file(void *context, int handle)
{
    (void)context;
    close(handle);
}

/* NFS locks only what is open for writing. */
static int lock_file(void *context, const char *name)
{
    int descriptor = open_in(context, name, O_WRONLY | O_CREAT);
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB))
        return close_and_fail(descriptor, errno);
    return descriptor;
}

static int append_to_file(void *context, int handle, struct kt_bytes bytes)
{
    (void)context;
    return kt_write_all(handle, bytes.data, bytes.size);
}

static int sync_file(void *context, int handle)
{
    (void)context;
    return (int)TEMP_FAILURE_RETRY(fdatasync(handle));
}

static ssize_t read_file(void *context, int handle, void *data, size_t size_bytes, uint64_t offset)
{
    (void)context;
    return kt_pread_all(handle, data, size_bytes, offset);
}

static void *map_file(void *context, int handle, size_t size_bytes)
{
    (void)context;
    void *mapping = mmap(NULL, size_bytes, PROT_READ, MAP_SHARED, handle, 0);
    return mapping == MAP_FAILED ? NULL : mapping;
}

static void unmap_file(void *context, void *mapping, size_t size_bytes)
{
    (void)context;
    munmap(mapping, size_bytes);
}

static int rename_file(void *context, const char *from, const char *to)
{
    const struct directory *directory = context;
    return renameat(directory->descriptor, from, directory->descriptor, to);
}

static int remove_file(void *context, const char *name)
{
    const struct directory *directory = context;
    return unlinkat(directory->descriptor, name, 0);
}

static int list_files(void *context, struct kt_strings *names)
{
    const struct directory *directory = context;
    struct kt_error error;
    if (kt_list_directory(directory->path, names, &error) == 0)
        return 0;
    errno = error.code;
    return -1;
}

/* EINVAL comes from file systems on which a directory has nothing to sync. */
static int sync_names(int descriptor)
{
    return TEMP_FAILURE_RETRY(fsync(descriptor)) && errno != EINVAL ? -1 : 0;
}

static int sync_directory(void *context)
{
    const struct directory *directory = context;
    return sync_names(directory->descriptor);
}

/* A new directory survives a crash once its parent is synced, which takes leave to read it. */
static int sync_parent(int descriptor)
{
    int parent = openat(descriptor, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent < 0)
        return errno == EACCES ? 0 : errno;
    int code = sync_names(parent) ? errno : 0;
    close(parent);
    return code;
}

int lsm_directory_open(struct lsm_files *files, const char *path, bool create,
                       struct kt_error *error)
{
    bool made = create && mkdir(path, 0777) == 0;
    if (create && !made && errno != EEXIST)
        return kt_fail_errno(error, "create the directory");
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return kt_fail_errno(error, "open the directory");
    int code = made ? sync_parent(descriptor) : 0;
    if (code) {
        close(descriptor);
        return kt_fail_code(error, code, "sync the parent directory");
    }
    struct directory *directory = kt_allocate(1, sizeof *directory);
    *directory = (struct directory){.descriptor = descriptor, .path = kt_copy(path)};
    *files = (struct lsm_files){
        .context = directory,
        .create = create_file,
        .open = open_file,
        .close = close_file,
        .lock = lock_file,
        .append = append_to_file,
        .sync = sync_file,
        .read = read_file,
        .map = map_file,
        .unmap = unmap_file,
        .rename = rename_file,
        .remove = remove_file,
        .list = list_files,
        .sync_directory = sync_directory,
    };
    return 0;
}

void lsm_directory_close(struct lsm_files *files)
{
    struct directory *directory = files->context;
    close(directory->descriptor);
    free(directory->path);
    free(directory);
}
