/* Allocation that keeps count of the bytes in use. Safe from any thread. */
#ifndef RESP_ACCOUNT_H
#define RESP_ACCOUNT_H

#include <stdatomic.h>
#include <stdlib.h>

enum { RESP_MALLOC_OVERHEAD_BYTES = 16 };

struct resp_account {
    atomic_size_t used_bytes;
};

static inline void *resp_account_allocate(struct resp_account *account, size_t size_bytes)
{
    void *memory = malloc(size_bytes);
    if (memory)
        account->used_bytes += size_bytes + RESP_MALLOC_OVERHEAD_BYTES;
    return memory;
}

/* Takes NULL. The size is the one that was asked for. */
static inline void resp_account_free(struct resp_account *account, void *memory, size_t size_bytes)
{
    if (memory)
        account->used_bytes -= size_bytes + RESP_MALLOC_OVERHEAD_BYTES;
    free(memory);
}

#endif
