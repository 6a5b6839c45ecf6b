#include "cache.h"

#include <stdatomic.h>

/* Taking a block in costs more than a miss does, and evicts another. Admitting one miss in sixteen
 * lets hot blocks in almost at once, while reads spread over a large store seldom pay. */
enum { WAYS = 4, ADMIT_ONE_IN = 16, WRITING = 1 << 30 };

struct lsm_cache_set {
    _Alignas(64) _Atomic uint64_t tags[WAYS];
    uint32_t sizes[WAYS];
    atomic_uint users; /* readers, plus WRITING */
};

int lsm_cache_create(struct lsm_cache *cache, size_t capacity_bytes, size_t slot_bytes,
                     struct kt_error *error)
{
    size_t set_count = capacity_bytes / (WAYS * slot_bytes);
    *cache = (struct lsm_cache){.set_count = set_count, .slot_bytes = slot_bytes};
    if (!set_count)
        return 0;
    cache->sets = aligned_alloc(_Alignof(struct lsm_cache_set), set_count * sizeof *cache->sets);
    cache->slots = malloc(set_count * WAYS * slot_bytes);
    if (!cache->sets || !cache->slots)
        return kt_fail_code(error, ENOMEM, "allocate a block cache of %zu bytes", capacity_bytes);
    memset(cache->sets, 0, set_count * sizeof *cache->sets);
    return 0;
}

void lsm_cache_free(struct lsm_cache *cache)
{
    free(cache->sets);
    free(cache->slots);
}

static struct lsm_cache_set *set_for(const struct lsm_cache *cache, uint64_t tag)
{
    return &cache->sets[lsm_scale((uint32_t)kt_mix(tag), cache->set_count)];
}

static uint8_t *slot_of(const struct lsm_cache *cache, const struct lsm_cache_set *set, size_t way)
{
    return cache->slots + ((size_t)(set - cache->sets) * WAYS + way) * cache->slot_bytes;
}

static size_t way_with(const struct lsm_cache_set *set, uint64_t tag)
{
    size_t way = 0;
    while (way < WAYS && atomic_load_explicit(&set->tags[way], memory_order_relaxed) != tag)
        way++;
    return way;
}

struct lsm_cache_set *lsm_cache_pin(const struct lsm_cache *cache, uint64_t tag,
                                    struct kt_bytes *block)
{
    if (!cache->set_count)
        return NULL;
    /* Looking before pinning keeps misses from writing to a shared cache line. */
    struct lsm_cache_set *set = set_for(cache, tag);
    size_t way = way_with(set, tag);
    if (way == WAYS)
        return NULL;
    if (atomic_fetch_add(&set->users, 1) >= WRITING || atomic_load(&set->tags[way]) != tag) {
        lsm_cache_unpin(set);
        return NULL;
    }
    *block = (struct kt_bytes){slot_of(cache, set, way), set->sizes[way]};
    return set;
}

void lsm_cache_unpin(struct lsm_cache_set *set)
{
    atomic_fetch_sub(&set->users, 1);
}

bool lsm_cache_wants(const struct lsm_cache *cache, size_t size_bytes, struct kt_random *random)
{
    return cache->set_count && size_bytes <= cache->slot_bytes &&
           kt_random_next(random) % ADMIT_ONE_IN == 0;
}

void lsm_cache_insert(const struct lsm_cache *cache, uint64_t tag, struct kt_bytes head,
                      struct kt_bytes values, struct kt_random *random)
{
    struct lsm_cache_set *set = set_for(cache, tag);
    unsigned nobody = 0;
    if (!atomic_compare_exchange_strong(&set->users, &nobody, WRITING))
        return;
    if (way_with(set, tag) == WAYS) {
        size_t way = way_with(set, 0);
        if (way == WAYS)
            way = kt_random_next(random) % WAYS;
        lsm_copy(lsm_copy(slot_of(cache, set, way), head), values);
        set->sizes[way] = (uint32_t)(head.size + values.size);
        atomic_store(&set->tags[way], tag);
    }
    atomic_fetch_sub(&set->users, WRITING);
}
