#include "workloads/lib/arena.h"

#include <ktoll/memory.h>
#include <malloc.h>

/* A byte that was mapped by itself has nearly a page. */
enum { MAPPED_BYTES = 2048 };

int kt_need_arena(struct kt_error *error)
{
    void *probe = kt_allocate(1, 1);
    size_t usable_bytes = malloc_usable_size(probe);
    free(probe);
    if (usable_bytes < MAPPED_BYTES)
        return 0;
    return kt_skip(error, "there is no address space for a heap for each thread; raise ulimit -v "
                          "or use fewer threads");
}
