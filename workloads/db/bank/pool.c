/* A page can live in one set of BANK_POOL_WAYS frames, which has one latch and its own clock hand.
 * So nothing is pinned and no lock is global: any number of processes can share any pool. */
#include "pool.h"

#include <ktoll/file.h>
#include <ktoll/random.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { MAX_USES = 3 };

struct set {
    _Alignas(KT_CACHE_LINE) pthread_rwlock_t latch;
    uint64_t tags[BANK_POOL_WAYS]; /* 0 for an empty frame */
    atomic_uchar uses[BANK_POOL_WAYS];
    bool dirty[BANK_POOL_WAYS];
    unsigned hand;
    _Atomic uint64_t misses;
};

struct bank_pool {
    struct bank_file files[BANK_MAX_FILES];
    unsigned file_count;
    size_t set_count;
    char *pages;
    struct set sets[];
};

static size_t control_bytes(size_t set_count)
{
    return sizeof(struct bank_pool) + set_count * sizeof(struct set);
}

struct bank_pool *bank_pool_create(const struct bank_file *files, unsigned file_count,
                                   uint64_t size_bytes, struct kt_error *error)
{
    size_t set_count = size_bytes / BANK_PAGE_BYTES / BANK_POOL_WAYS;
    struct bank_pool *pool = kt_shared_map(control_bytes(set_count), error);
    if (!pool)
        return NULL;
    memcpy(pool->files, files, file_count * sizeof *files);
    pool->file_count = file_count;
    pool->set_count = set_count;
    pool->pages = kt_shared_map(set_count * BANK_POOL_WAYS * BANK_PAGE_BYTES, error);
    if (!pool->pages) {
        kt_shared_unmap(pool, control_bytes(set_count));
        return NULL;
    }
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    /* Otherwise the readers of an index's root would starve the rest of its set. */
    pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    for (size_t i = 0; i < set_count; i++)
        pthread_rwlock_init(&pool->sets[i].latch, &attributes);
    pthread_rwlockattr_destroy(&attributes);
    return pool;
}

void bank_pool_free(struct bank_pool *pool)
{
    if (!pool)
        return;
    kt_shared_unmap(pool->pages, pool->set_count * BANK_POOL_WAYS * BANK_PAGE_BYTES);
    kt_shared_unmap(pool, control_bytes(pool->set_count));
}

static uint64_t tag_of(unsigned file, uint64_t page)
{
    return (page + 1) * BANK_MAX_FILES + file;
}

static uint64_t offset_of(uint64_t tag)
{
    return (tag / BANK_MAX_FILES - 1) * BANK_PAGE_BYTES;
}

static char *frame_of(const struct bank_pool *pool, const struct set *set, int way)
{
    return pool->pages + ((set - pool->sets) * BANK_POOL_WAYS + way) * BANK_PAGE_BYTES;
}

static int find_way(const struct set *set, uint64_t tag)
{
    for (int way = 0; way < BANK_POOL_WAYS; way++)
        if (set->tags[way] == tag)
            return way;
    return -1;
}

static int write_back(struct bank_pool *pool, struct set *set, int way, struct kt_error *error)
{
    const struct bank_file *file = &pool->files[set->tags[way] % BANK_MAX_FILES];
    if (set->dirty[way] && kt_pwrite_all(file->descriptor, frame_of(pool, set, way),
                                         BANK_PAGE_BYTES, offset_of(set->tags[way])) < 0)
        return kt_fail_errno(error, "write a page of %s", file->name);
    set->dirty[way] = false;
    return 0;
}

static int choose_victim(struct set *set)
{
    for (;;) {
        int way = (int)(set->hand++ % BANK_POOL_WAYS);
        unsigned char uses = atomic_load_explicit(&set->uses[way], memory_order_relaxed);
        if (!uses)
            return way;
        atomic_store_explicit(&set->uses[way], (unsigned char)(uses - 1), memory_order_relaxed);
    }
}

/* Returns the way. The latch is held for writing. */
static int load(struct bank_pool *pool, struct set *set, uint64_t tag, struct kt_error *error)
{
    const struct bank_file *file = &pool->files[tag % BANK_MAX_FILES];
    int way = choose_victim(set);
    if (write_back(pool, set, way, error) < 0)
        return -1;
    set->tags[way] = 0;
    char *frame = frame_of(pool, set, way);
    ssize_t length = kt_pread_all(file->descriptor, frame, BANK_PAGE_BYTES, offset_of(tag));
    if (length < 0)
        return kt_fail_errno(error, "read a page of %s", file->name);
    if (length < BANK_PAGE_BYTES && !file->grows)
        return kt_fail(error, "the file %s is cut short", file->name);
    memset(frame + length, 0, (size_t)(BANK_PAGE_BYTES - length));
    set->tags[way] = tag;
    atomic_fetch_add_explicit(&set->misses, 1, memory_order_relaxed);
    return way;
}

void *bank_pool_hold(struct bank_pool *pool, unsigned file, uint64_t page, enum bank_access access,
                     struct kt_error *error)
{
    uint64_t tag = tag_of(file, page);
    struct set *set = &pool->sets[kt_mix(tag) % pool->set_count];
    int way = -1;
    if (access == BANK_READ) {
        pthread_rwlock_rdlock(&set->latch);
        way = find_way(set, tag);
        if (way < 0)
            pthread_rwlock_unlock(&set->latch);
    }
    if (way < 0) {
        pthread_rwlock_wrlock(&set->latch);
        way = find_way(set, tag);
        if (way < 0 && (way = load(pool, set, tag, error)) < 0) {
            pthread_rwlock_unlock(&set->latch);
            return NULL;
        }
        set->dirty[way] |= access == BANK_WRITE;
    }
    unsigned char uses = atomic_load_explicit(&set->uses[way], memory_order_relaxed);
    if (uses < MAX_USES)
        atomic_store_explicit(&set->uses[way], (unsigned char)(uses + 1), memory_order_relaxed);
    return frame_of(pool, set, way);
}

void bank_pool_release(struct bank_pool *pool, const void *page)
{
    ptrdiff_t frame = ((const char *)page - pool->pages) / BANK_PAGE_BYTES;
    pthread_rwlock_unlock(&pool->sets[frame / BANK_POOL_WAYS].latch);
}

int bank_pool_flush(struct bank_pool *pool, struct kt_error *error)
{
    for (struct set *set = pool->sets; set < pool->sets + pool->set_count; set++) {
        int result = 0;
        pthread_rwlock_wrlock(&set->latch);
        for (int way = 0; way < BANK_POOL_WAYS && result == 0; way++)
            result = write_back(pool, set, way, error);
        pthread_rwlock_unlock(&set->latch);
        if (result < 0)
            return -1;
    }
    for (unsigned file = 0; file < pool->file_count; file++)
        if (fdatasync(pool->files[file].descriptor) < 0)
            return kt_fail_errno(error, "sync %s", pool->files[file].name);
    return 0;
}

uint64_t bank_pool_misses(const struct bank_pool *pool)
{
    uint64_t misses = 0;
    for (size_t i = 0; i < pool->set_count; i++)
        misses += pool->sets[i].misses;
    return misses;
}
