/* The byte queue of a connection. */
#include "workloads/lib/socket/socket.h"
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CAPACITY_BYTES = 512 };

char *kt_buffer_grow(struct kt_buffer *buffer, size_t size_bytes)
{
    size_t length = kt_buffer_length(buffer);
    if (size_bytes > SIZE_MAX / 4 - length) {
        errno = ENOMEM;
        return NULL;
    }
    /* Sliding only when it frees as much as it moves keeps the cost per byte constant. */
    if (buffer->memory && buffer->start >= length) {
        memcpy(buffer->memory, buffer->memory + buffer->start, length);
        buffer->start = 0;
        buffer->end = length;
    }
    size_t capacity = buffer->capacity ? buffer->capacity : SMALLEST_CAPACITY_BYTES;
    while (capacity - buffer->end < size_bytes)
        capacity *= 2;
    if (!buffer->memory || capacity > buffer->capacity) {
        char *memory = realloc(buffer->memory, capacity);
        if (!memory)
            return NULL;
        buffer->memory = memory;
        buffer->capacity = capacity;
    }
    return buffer->memory + buffer->end;
}

int kt_buffer_append(struct kt_buffer *buffer, const void *data, size_t size_bytes)
{
    if (size_bytes == 0)
        return 0;
    char *room = kt_buffer_reserve(buffer, size_bytes);
    if (!room)
        return -1;
    memcpy(room, data, size_bytes);
    buffer->end += size_bytes;
    return 0;
}

ssize_t kt_buffer_receive(struct kt_buffer *buffer, int socket, size_t room_bytes)
{
    char *room = kt_buffer_reserve(buffer, room_bytes);
    if (!room)
        return -1;
    ssize_t count;
    do
        count = recv(socket, room, buffer->capacity - buffer->end, 0);
    while (count < 0 && errno == EINTR);
    if (count > 0)
        buffer->end += (size_t)count;
    return count;
}

int kt_buffer_send(struct kt_buffer *buffer, int socket)
{
    while (kt_buffer_length(buffer)) {
        ssize_t count =
            send(socket, kt_buffer_data(buffer), kt_buffer_length(buffer), MSG_NOSIGNAL);
        if (count >= 0)
            kt_buffer_consume(buffer, (size_t)count);
        else if (errno != EINTR)
            return errno == EAGAIN ? 0 : -1;
    }
    return 0;
}

void kt_buffer_free(struct kt_buffer *buffer)
{
    free(buffer->memory);
    *buffer = (struct kt_buffer){0};
}
