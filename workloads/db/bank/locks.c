/* Claims on a row hang in its hash bucket in order of arrival; the first one holds the lock. */
#include "locks.h"

#include "shared.h"
#include <ktoll/memory.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { BUCKETS = 1024 };

struct claim {
    uint64_t row; /* 0 while unused */
    struct claim *next;
    sem_t *granted;
};

struct claimant {
    _Alignas(KT_CACHE_LINE) struct claim claims[BANK_TABLES];
    sem_t granted;
    _Atomic uint64_t waits;
};

struct bucket {
    _Alignas(KT_CACHE_LINE) pthread_mutex_t mutex;
    struct claim *first;
};

struct bank_locks {
    size_t clients;
    struct bucket buckets[BUCKETS];
    struct claimant claimants[];
};

static size_t size_for(size_t clients)
{
    return sizeof(struct bank_locks) + clients * sizeof(struct claimant);
}

struct bank_locks *bank_locks_create(size_t clients, struct kt_error *error)
{
    struct bank_locks *locks = kt_shared_map(size_for(clients), error);
    if (!locks)
        return NULL;
    locks->clients = clients;
    for (size_t i = 0; i < BUCKETS; i++)
        bank_share_mutex(&locks->buckets[i].mutex);
    for (size_t i = 0; i < clients; i++)
        sem_init(&locks->claimants[i].granted, 1, 0);
    return locks;
}

void bank_locks_free(struct bank_locks *locks)
{
    if (locks)
        kt_shared_unmap(locks, size_for(locks->clients));
}

void bank_lock_row(struct bank_locks *locks, unsigned client, enum bank_table table, uint32_t id)
{
    struct claimant *claimant = &locks->claimants[client];
    struct claim *claim = &claimant->claims[table];
    *claim = (struct claim){(uint64_t)(table + 1) << 32 | id, NULL, &claimant->granted};
    struct bucket *bucket = &locks->buckets[kt_mix(claim->row) % BUCKETS];
    bool taken = false;
    pthread_mutex_lock(&bucket->mutex);
    struct claim **end = &bucket->first;
    for (; *end; end = &(*end)->next)
        taken |= (*end)->row == claim->row;
    *end = claim;
    pthread_mutex_unlock(&bucket->mutex);
    if (taken) {
        atomic_fetch_add_explicit(&claimant->waits, 1, memory_order_relaxed);
        bank_sleep_on(&claimant->granted);
    }
}

static void withdraw(struct bank_locks *locks, struct claim *claim)
{
    struct bucket *bucket = &locks->buckets[kt_mix(claim->row) % BUCKETS];
    pthread_mutex_lock(&bucket->mutex);
    struct claim **link = &bucket->first;
    while (*link != claim)
        link = &(*link)->next;
    *link = claim->next;
    const struct claim *heir = claim->next;
    while (heir && heir->row != claim->row)
        heir = heir->next;
    sem_t *granted = heir ? heir->granted : NULL;
    pthread_mutex_unlock(&bucket->mutex);
    claim->row = 0;
    if (granted)
        sem_post(granted);
}

void bank_unlock_rows(struct bank_locks *locks, unsigned client)
{
    /* The branch goes first, having the longest queue. */
    struct claim *claims = locks->claimants[client].claims;
    for (unsigned table = BANK_TABLES; table-- > 0;)
        if (claims[table].row)
            withdraw(locks, &claims[table]);
}

uint64_t bank_lock_waits(const struct bank_locks *locks)
{
    uint64_t waits = 0;
    for (size_t i = 0; i < locks->clients; i++)
        waits += locks->claimants[i].waits;
    return waits;
}
