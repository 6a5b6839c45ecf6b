/* Reading and writing whole files. */
#include <ktoll/file.h>

#include <fcntl.h>
#include <inttypes.h>
#include <ktoll/random.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_to_end(int descriptor, const char *name, size_t limit_bytes,
                       struct kt_text *contents, struct kt_error *error)
{
    struct stat status;
    bool too_large = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
                     (uint64_t)status.st_size > limit_bytes;
    for (size_t total = 0; !too_large; too_large = total > limit_bytes) {
        char buffer[16384];
        ssize_t count = kt_read_all(descriptor, buffer, sizeof buffer);
        if (count < 0)
            return kt_fail_errno(error, "read %s", name);
        kt_text_add_bytes(contents, buffer, (size_t)count);
        total += (size_t)count;
        if ((size_t)count < sizeof buffer && total <= limit_bytes)
            return 0;
    }
    bool mebibytes = limit_bytes >= 1 << 20;
    return kt_fail(error, "%s is larger than the limit of %zu %s", name,
                   mebibytes ? limit_bytes >> 20 : limit_bytes, mebibytes ? "MiB" : "bytes");
}

int kt_read_file(const char *path, size_t limit_bytes, struct kt_text *contents,
                 struct kt_error *error)
{
    if (strcmp(path, "-") == 0)
        return read_to_end(STDIN_FILENO, "standard input", limit_bytes, contents, error);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return kt_fail_errno(error, "open %s", path);
    int result = read_to_end(descriptor, path, limit_bytes, contents, error);
    close(descriptor);
    return result;
}

char *kt_read_setting(const char *format, ...)
{
    struct kt_text path = {0}, contents = {0};
    struct kt_error ignored;
    va_list arguments;
    va_start(arguments, format);
    kt_text_vprintf(&path, format, arguments);
    va_end(arguments);
    if (kt_read_file(path.data, 16 << 20, &contents, &ignored) < 0)
        kt_text_free(&contents);
    kt_text_free(&path);
    return contents.data ? kt_trim(contents.data) : NULL;
}

static int rename_unless_present(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return 0;
    /* NFS lacks that flag, but has links. */
    if (errno == EEXIST || link(from, to) < 0)
        return -1;
    return unlink(from);
}

/* Renaming over /dev/stdout or a named pipe would replace it. */
static int write_in_place(const char *path, const void *data, size_t size_bytes,
                          struct kt_error *error)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    int result = 0;
    if (descriptor < 0 || kt_write_all(descriptor, data, size_bytes) < 0)
        result = kt_fail_errno(error, "write %s", path);
    kt_close(&descriptor);
    return result;
}

/* The file gets a name only once it is whole, where the file system allows, so that a kill in the
 * middle leaves nothing behind. */
static int write_temporary(const char *directory, const char *temporary, const void *data,
                           size_t size_bytes)
{
    for (int named = 0; named < 2; named++) {
        int descriptor = named ? open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
                               : open(directory, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
        if (descriptor < 0)
            continue;
        char own_name[40];
        snprintf(own_name, sizeof own_name, "/proc/self/fd/%d", descriptor);
        bool done =
            kt_write_all(descriptor, data, size_bytes) == 0 && fsync(descriptor) == 0 &&
            (named || linkat(AT_FDCWD, own_name, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW) == 0);
        int cause = errno;
        close(descriptor);
        errno = cause;
        if (done)
            return 0;
    }
    return -1;
}

int kt_save_file(const char *path, const void *data, size_t size_bytes, bool replace,
                 struct kt_error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode)))
        return write_in_place(path, data, size_bytes, error);

    char *resolved = replace ? realpath(path, NULL) : NULL;
    const char *target = resolved ? resolved : path;
    char *target_copy = kt_copy(target);
    const char *directory = dirname(target_copy);
    char *temporary = kt_format("%s/.ktoll-%016" PRIx64 ".tmp", directory, kt_random_fresh());
    int result = 0;
    if (write_temporary(directory, temporary, data, size_bytes) < 0 ||
        (replace ? rename(temporary, target) : rename_unless_present(temporary, target)) < 0) {
        result = kt_fail_errno(error, "write %s", path);
        unlink(temporary);
    } else {
        /* Some file systems cannot sync a directory; the data itself is safe by now. */
        int parent = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (parent >= 0)
            fsync(parent);
        kt_close(&parent);
    }
    free(temporary);
    free(target_copy);
    free(resolved);
    return result;
}
