/* Listing, making, removing and finding directories. */
#include <ktoll/file.h>

#include <dirent.h>
#include <ftw.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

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
    char *partial = kt_copy(path);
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
    free(partial);
    return result;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path) < 0 && errno != ENOENT ? -1 : 0;
}

int kt_remove_tree(const char *path, struct kt_error *error)
{
    if (nftw(path, remove_entry, 2, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) < 0 && errno != ENOENT)
        return kt_fail_errno(error, "remove %s", path);
    return 0;
}

char *kt_beside_program(const char *relative_path, struct kt_error *error)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        program = realpath((const char *)getauxval(AT_EXECFN), NULL);
    if (!program) {
        kt_error_set(error, KT_FAILED, errno, "find this program through /proc/self/exe");
        return NULL;
    }
    char *path = kt_format("%s/%s", dirname(program), relative_path);
    free(program);
    return path;
}
