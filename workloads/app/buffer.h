/* A growing run of bytes for timed code, which may not use the harness's kt_text. */
#ifndef APP_BUFFER_H
#define APP_BUFFER_H

#include <ktoll/error.h>
#include <stddef.h>

/* Start from {0}. Once anything has been added, even nothing, a NUL follows the data. */
struct app_buffer {
    char *data;
    size_t length, capacity;
};

void app_buffer_add(struct app_buffer *buffer, const void *bytes, size_t length);
void app_buffer_add_string(struct app_buffer *buffer, const char *string);
/* Adds a regular file of at most 16 MiB. */
int app_buffer_add_file(struct app_buffer *buffer, const char *path, struct kt_error *error);
void app_buffer_free(struct app_buffer *buffer);

#endif
