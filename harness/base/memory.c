/* Tests time these functions, so a change here is a change of their work. */
#include <ktoll/memory.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void (*out_of_memory_report)(const struct kt_error *error);

void kt_on_out_of_memory(void (*report)(const struct kt_error *error))
{
    out_of_memory_report = report;
}

static void *required(void *memory)
{
    if (memory)
        return memory;
    struct kt_error error;
    kt_error_set(&error, KT_FAILED, ENOMEM, "allocate");
    if (out_of_memory_report)
        out_of_memory_report(&error);
    else
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, error.message);
    _exit(KT_FAILED);
}

void *kt_allocate(size_t count, size_t size_bytes)
{
    return required(calloc(count ? count : 1, size_bytes ? size_bytes : 1));
}

void *kt_reallocate(void *items, size_t count, size_t size_bytes)
{
    return required(reallocarray(items, count ? count : 1, size_bytes ? size_bytes : 1));
}

void *kt_grow(void *items, size_t count, size_t size_bytes)
{
    if ((count & (count - 1)) == 0)
        items = kt_reallocate(items, 2 * count, size_bytes);
    memset((char *)items + count * size_bytes, 0, size_bytes);
    return items;
}

char *kt_copy(const char *text)
{
    return kt_copy_bytes(text, strlen(text));
}

char *kt_copy_bytes(const char *text, size_t length)
{
    char *copy = kt_allocate(length + 1, 1);
    if (length)
        memcpy(copy, text, length);
    return copy;
}

char *kt_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return required(length < 0 ? NULL : text);
}

void *kt_shared_map(size_t size_bytes, struct kt_error *error)
{
    void *memory =
        mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        return memory;
    kt_error_set(error, KT_FAILED, errno, "map %zu bytes of shared memory", size_bytes);
    return NULL;
}

void kt_shared_unmap(void *memory, size_t size_bytes)
{
    if (memory)
        munmap(memory, size_bytes);
}
