/* Listing, making, removing and finding directories. */
#include <ktoll/file.h>

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

int kt_list_directory(const char *path, struct kt_strings *names, struct kt_error *error)
{
    DIR *directory = opendir(path);
    if (!directory)
        return kt_fail_errno(error, "open %s", path);
    const struct dirent *entry;
    while (errno = 0, (entry = readdir(directory)))
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            kt_strings_add(names, entry->d_name);
    int result = errno ? kt_fail_errno(error, "read %s", path) : 0;
    closedir(directory);
    kt_strings_sort(names);
    return result;
}

int kt_make_directories(const char *path, struct kt_error *error)
{
    KT_SCOPED_MEMORY char *partial = kt_copy(path);
    size_t length = strlen(path);
    int result = 0;
    for (size_t end = 1; result == 0 && end <= length; end++) {
        if (path[end] && path[end] != '/')
            continue;
        struct stat status;
        partial[end] = '\0';
        if (mkdir(partial, 0777) < 0) {
            int cause = errno == EEXIST ? ENOTDIR : errno;
            if (stat(partial, &status) < 0 || !S_ISDIR(status.st_mode))
                result = kt_fail_code(error, cause, "create %s", partial);
        }
        partial[end] = path[end];
    }
    return result;
}

static int remove_entry(int parent, const char *name, const struct stat *top);

static int remove_contents(int parent, const char *name, const struct stat *top)
{
    int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *directory = descriptor < 0 ? NULL : fdopendir(descriptor);
    int cause = directory ? 0 : errno;
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        bool real = strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
        int failure = real ? remove_entry(descriptor, entry->d_name, top) : 0;
        cause = cause ? cause : failure;
    }
    if (directory)
        closedir(directory);
    else
        kt_close(&descriptor);
    return cause;
}

/* Returns an errno value. Only directories are compared by device, because on overlayfs a file
 * reports the device of its layer. */
static int remove_entry(int parent, const char *name, const struct stat *top)
{
    struct stat status;
    int cause = fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0 ? errno : 0;
    bool is_directory = !cause && S_ISDIR(status.st_mode);
    if (is_directory && top && status.st_dev != top->st_dev)
        cause = EXDEV;
    else if (is_directory)
        cause = remove_contents(parent, name, &status);
    if (!cause && unlinkat(parent, name, is_directory ? AT_REMOVEDIR : 0) < 0)
        cause = errno;
    return cause == ENOENT ? 0 : cause;
}

int kt_remove_tree(const char *path, struct kt_error *error)
{
    int cause = remove_entry(AT_FDCWD, path, NULL);
    return cause ? kt_fail_code(error, cause, "remove %s", path) : 0;
}

char *kt_own_program(struct kt_error *error)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        program = realpath((const char *)getauxval(AT_EXECFN), NULL);
    if (!program)
        kt_error_set(error, KT_FAILED, errno, "find this program through /proc/self/exe");
    return program;
}

char *kt_beside_program(const char *relative_path, struct kt_error *error)
{
    KT_SCOPED_MEMORY char *program = kt_own_program(error);
    if (!program)
        return NULL;
    return kt_format("%s/%s", dirname(program), relative_path);
}
