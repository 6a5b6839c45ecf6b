/* Allocation for bookkeeping: names, tables, documents. These never return NULL: they end the
 * process with "out of memory", which a supervised test reports as its failure. Data whose size a
 * user or a peer chooses uses malloc and returns the error. Release with free. */
#ifndef KTOLL_MEMORY_H
#define KTOLL_MEMORY_H

#include <ktoll/error.h>
#include <stddef.h>
#include <stdlib.h>

#define KT_CACHE_LINE 128 /* two x86 lines, which the prefetcher pairs, or one of Apple's */
#define KT_ALLOCATES __attribute__((returns_nonnull, warn_unused_result))

/* Zeroed. */
KT_ALLOCATES void *kt_allocate(size_t count, size_t size_bytes);
KT_ALLOCATES void *kt_reallocate(void *items, size_t count, size_t size_bytes);

/* Makes items[count] exist and zeroes it. The array must have been built by this function alone,
 * starting from NULL, because the capacity is derived from the count. */
KT_ALLOCATES void *kt_grow(void *items, size_t count, size_t size_bytes);

/* Appends a zeroed element to such an array and points to it. */
#define KT_APPEND(items, count)                                                                    \
    ((items) = kt_grow(items, count, sizeof(__typeof__(*(items)))), &(items)[(count)++])

KT_ALLOCATES char *kt_copy(const char *text);
KT_ALLOCATES char *kt_copy_bytes(const char *text, size_t length);
KT_ALLOCATES char *kt_format(const char *format, ...) KT_PRINTF(1);

/* Releases a local variable when its block is left, by any path; the last declared goes first. It
 * needs an initialiser, and no goto or case label may jump past it. Do not return what it owns.
 *     KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
 *     KT_SCOPED_MEMORY char *path = kt_format("%s/plan.json", directory); */
#define KT_SCOPED(release) __attribute__((cleanup(release)))
#define KT_SCOPED_MEMORY KT_SCOPED(kt_free_at)
static inline void kt_free_at(void *variable)
{
    void *memory;
    __builtin_memcpy(&memory, variable, sizeof memory);
    free(memory);
}

/* Called in place of the default message. It must not allocate. */
void kt_on_out_of_memory(void (*report)(const struct kt_error *error));

/* Zeroed memory that stays shared across fork, or NULL. */
void *kt_shared_map(size_t size_bytes, struct kt_error *error);
void kt_shared_unmap(void *memory, size_t size_bytes);

#endif
