#include "output.h"

#include <ktoll/file.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_standard_output(const struct stat *status)
{
    struct stat ours;
    return fstat(STDOUT_FILENO, &ours) == 0 && ours.st_dev == status->st_dev &&
           ours.st_ino == status->st_ino;
}

static int check_existing(struct output *output, const struct stat *status, bool replace,
                          struct kt_error *error)
{
    const char *path = output->path;
    output->is_standard_output = kt_starts_with(path, "/dev/") && is_standard_output(status);
    output->is_stream =
        output->is_standard_output || S_ISCHR(status->st_mode) || S_ISFIFO(status->st_mode);
    if (output->is_stream)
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

int output_open(struct output *output, const char *path, bool replace,
                const struct kt_json *document, struct kt_error *error)
{
    struct stat status;
    *output = (struct output){.path = kt_copy(path)};
    if (strcmp(path, "-") == 0) {
        output->is_stream = output->is_standard_output = true;
        return 0;
    }
    if (!*path)
        return kt_usage(error, "--output needs the name of a file");
    if (stat(path, &status) == 0)
        return check_existing(output, &status, replace, error);
    KT_SCOPED_MEMORY char *copy = kt_copy(path);
    if (kt_make_directories(dirname(copy), error) < 0 ||
        kt_json_save(path, document, false, error) < 0)
        return -1;
    output->is_new = true;
    return 0;
}

int output_invent(struct output *output, const char *stem, const struct kt_strings *directories,
                  const struct kt_json *document, struct kt_error *error)
{
    for (size_t i = 0, copy = 1; i < directories->count;) {
        KT_SCOPED(kt_text_free) struct kt_text path = {0};
        if (strcmp(directories->items[i], ".") != 0)
            kt_text_printf(&path, "%s/", directories->items[i]);
        kt_text_printf(&path, "ktoll-%s", stem);
        if (copy > 1)
            kt_text_printf(&path, "-%zu", copy);
        kt_text_add(&path, ".json");
        if (kt_json_save(path.data, document, false, error) == 0) {
            *output = (struct output){.path = kt_text_take(&path)};
            return 0;
        }
        copy = error->code == EEXIST ? copy + 1 : 1;
        i += copy == 1;
    }
    return kt_fail(error, "%s; say where the result should go with --output", error->message);
}

void output_save(const struct output *output, const struct kt_json *document)
{
    struct kt_error ignored;
    if (output->path && !output->is_stream)
        kt_json_save(output->path, document, true, &ignored);
}

int output_finish(const struct output *output, const struct kt_json *document,
                  struct kt_error *error)
{
    if (!output->path ||
        (!output->is_standard_output && kt_json_save(output->path, document, true, error) == 0))
        return 0;
    kt_json_print(stdout, document, KT_JSON_INDENTED);
    if (output->is_standard_output)
        return 0;
    return kt_fail(error, "%s; the result went to standard output", error->message);
}

void output_abandon(const struct output *output)
{
    if (output->is_new)
        unlink(output->path);
}

void output_free(struct output *output)
{
    free(output->path);
    *output = (struct output){0};
}
