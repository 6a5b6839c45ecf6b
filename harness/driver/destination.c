#include "destination.h"

#include <ktoll/file.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_standard_output(const struct stat *status)
{
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == status->st_dev &&
           output.st_ino == status->st_ino;
}

static int check_existing(struct destination *destination, const struct stat *status, bool replace,
                          struct kt_error *error)
{
    const char *path = destination->path;
    destination->is_standard_output = kt_starts_with(path, "/dev/") && is_standard_output(status);
    destination->is_stream =
        destination->is_standard_output || S_ISCHR(status->st_mode) || S_ISFIFO(status->st_mode);
    if (destination->is_stream)
        return 0;
    if (!S_ISREG(status->st_mode))
        return kt_usage(error, "%s is %s; --output takes the name of a file", path,
                        S_ISDIR(status->st_mode) ? "a directory" : "not an ordinary file");
    if (!replace)
        return kt_usage(error, "%s exists; choose another --output, or pass --force to replace it",
                        path);
    char *target = realpath(path, NULL);
    int result = target && access(dirname(target), W_OK) == 0
                     ? 0
                     : kt_fail_errno(error, "cannot replace %s", path);
    free(target);
    return result;
}

int destination_open(struct destination *destination, const char *path, bool replace,
                     const struct kt_json *document, struct kt_error *error)
{
    struct stat status;
    *destination = (struct destination){kt_copy(path)};
    if (strcmp(path, "-") == 0) {
        destination->is_stream = destination->is_standard_output = true;
        return 0;
    }
    if (!*path)
        return kt_usage(error, "--output needs the name of a file");
    if (stat(path, &status) == 0)
        return check_existing(destination, &status, replace, error);
    char *copy = kt_copy(path);
    int result = kt_make_directories(dirname(copy), error);
    free(copy);
    return result < 0 ? -1 : kt_json_save(path, document, false, error);
}

int destination_invent(struct destination *destination, const char *stem,
                       const struct kt_strings *directories, const struct kt_json *document,
                       struct kt_error *error)
{
    for (size_t i = 0, copy = 1; i < directories->count;) {
        struct kt_text path = {0};
        if (strcmp(directories->items[i], ".") != 0)
            kt_text_printf(&path, "%s/", directories->items[i]);
        kt_text_printf(&path, "ktoll-%s", stem);
        if (copy > 1)
            kt_text_printf(&path, "-%zu", copy);
        kt_text_add(&path, ".json");
        if (kt_json_save(path.data, document, false, error) == 0) {
            *destination = (struct destination){kt_text_take(&path)};
            return 0;
        }
        kt_text_free(&path);
        copy = error->code == EEXIST ? copy + 1 : 1;
        i += copy == 1;
    }
    return kt_fail(error, "%s; say where the result should go with --output", error->message);
}

void destination_save(const struct destination *destination, const struct kt_json *document)
{
    struct kt_error ignored;
    if (destination->path && !destination->is_stream)
        kt_json_save(destination->path, document, true, &ignored);
}

int destination_finish(const struct destination *destination, const struct kt_json *document,
                       struct kt_error *error)
{
    if (!destination->path || (!destination->is_standard_output &&
                               kt_json_save(destination->path, document, true, error) == 0))
        return 0;
    kt_json_print(stdout, document, KT_JSON_INDENTED);
    if (destination->is_standard_output)
        return 0;
    return kt_fail(error, "%s; the result went to standard output", error->message);
}

void destination_free(struct destination *destination)
{
    free(destination->path);
    *destination = (struct destination){0};
}
