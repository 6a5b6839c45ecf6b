#include "formats.h"

#include <fcntl.h>
#include <ktoll/file.h>
#include <unistd.h>

/* Objects have an even size, so none needs ar's padding byte. */
void project_add_member(struct app_buffer *archive, const char *name, const void *data,
                        size_t size_bytes)
{
    char header[80];
    snprintf(header, sizeof header, "%-16.16s%-12d%-6d%-6d%-8d%-10zu`\n", name, 0, 0, 0, 644,
             size_bytes);
    app_buffer_add_string(archive, header);
    app_buffer_add(archive, data, size_bytes);
}

int project_write(const char *path, const void *data, size_t size_bytes, struct kt_error *error)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (descriptor < 0)
        return kt_fail_errno(error, "create %s", path);
    int result = 0;
    if (kt_write_all(descriptor, data, size_bytes) != 0)
        result = kt_fail_errno(error, "write %s", path);
    if (close(descriptor) != 0 && result == 0)
        result = kt_fail_errno(error, "write %s", path);
    return result;
}

int project_step_main(int argc, char **argv,
                      int (*step)(const char *input, const char *output, struct kt_error *error))
{
    struct kt_error error;
    if (argc != 3) {
        fputs("This is a step of ktoll-app build. It takes an input and an output.\n", stderr);
        return KT_USAGE;
    }
    if (step(argv[1], argv[2], &error) == 0)
        return KT_OK;
    fprintf(stderr, "%s\n", error.message);
    return KT_FAILED;
}
