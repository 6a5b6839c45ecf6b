#include "buffer.h"

#include <fcntl.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_FILE_BYTES = 16 << 20, BLOCK_BYTES = 16 << 10 };

void app_buffer_add(struct app_buffer *buffer, const void *bytes, size_t length)
{
    size_t needed = buffer->length + length + 1;
    if (needed > buffer->capacity) {
        buffer->capacity = needed + needed / 2 + 16;
        buffer->data = kt_reallocate(buffer->data, buffer->capacity, 1);
    }
    memcpy(buffer->data + buffer->length, bytes, length);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

void app_buffer_add_string(struct app_buffer *buffer, const char *string)
{
    app_buffer_add(buffer, string, strlen(string));
}

int app_buffer_add_file(struct app_buffer *buffer, const char *path, struct kt_error *error)
{
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC), result = 0;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        result = kt_fail_errno(error, "open %s", path);
    else if (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_BYTES)
        result = kt_fail(error, "%s is not a file of at most 16 MiB", path);
    for (ssize_t length = BLOCK_BYTES; result == 0 && length == BLOCK_BYTES;) {
        char block[BLOCK_BYTES];
        length = kt_read_all(descriptor, block, sizeof block);
        if (length < 0)
            result = kt_fail_errno(error, "read %s", path);
        else
            app_buffer_add(buffer, block, (size_t)length);
    }
    kt_close(&descriptor);
    return result;
}

void app_buffer_free(struct app_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct app_buffer){0};
}
