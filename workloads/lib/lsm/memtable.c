#include "memtable.h"

#include "batch.h"

/* Links are offsets into the arena, 0 being the end. A node's upper links lie just before it. */
struct lsm_node {
    uint64_t sequence;
    uint32_t value_offset, value_bytes;
    uint16_t key_bytes;
    bool remove;
    atomic_uint next;
    uint8_t key[]; /* padded with zeros to whole words, at least two */
};

enum {
    MAX_HEIGHT = 13,
    HEAD = 4 * (MAX_HEIGHT - 1), /* the offset of the node before all others */
};

/* What a search compares nodes with. */
struct probe {
    uint64_t words[2];
    struct kt_bytes key;
    uint64_t sequence;
};

static struct probe probe_for(struct kt_bytes key, uint64_t sequence)
{
    return (struct probe){{lsm_key_word(key, 0), lsm_key_word(key, 8)}, key, sequence};
}

static struct lsm_node *node_at(const struct lsm_memtable *memtable, uint32_t offset)
{
    return (struct lsm_node *)(memtable->arena + offset);
}

static atomic_uint *link_of(const struct lsm_memtable *memtable, uint32_t offset, unsigned level)
{
    return level ? (atomic_uint *)(memtable->arena + offset) - level
                 : &node_at(memtable, offset)->next;
}

static struct kt_bytes key_of(const struct lsm_node *node)
{
    return (struct kt_bytes){node->key, node->key_bytes};
}

static inline bool precedes(const struct lsm_node *node, const struct probe *probe)
{
    for (size_t i = 0; i < 2; i++) {
        uint64_t word = __builtin_bswap64(lsm_load64(node->key + 8 * i));
        if (word != probe->words[i])
            return word < probe->words[i];
    }
    int order = lsm_compare(key_of(node), probe->key);
    return order ? order < 0 : node->sequence > probe->sequence;
}

/* Moves *before along one level to the last node that precedes the probe, and returns the next. */
static inline uint32_t advance(const struct lsm_memtable *memtable, const struct probe *probe,
                               unsigned level, uint32_t *before)
{
    for (;;) {
        uint32_t next =
            atomic_load_explicit(link_of(memtable, *before, level), memory_order_acquire);
        /* The search goes either along or down: fetch both ways at once. */
        if (level)
            __builtin_prefetch(
                node_at(memtable, atomic_load_explicit(link_of(memtable, *before, level - 1),
                                                       memory_order_relaxed))
                    ->key);
        if (!next || !precedes(node_at(memtable, next), probe))
            return next;
        *before = next;
    }
}

static const struct lsm_node *find(const struct lsm_memtable *memtable, struct kt_bytes key,
                                   uint64_t sequence)
{
    struct probe probe = probe_for(key, sequence);
    uint32_t before = HEAD, next = 0;
    for (unsigned level = atomic_load(&memtable->height); level--;)
        next = advance(memtable, &probe, level, &before);
    return next ? node_at(memtable, next) : NULL;
}

static _Atomic uint64_t *filter_word(const struct lsm_memtable *memtable, uint64_t hash)
{
    return &memtable->filter[lsm_scale((uint32_t)(hash >> 32), memtable->filter_words)];
}

static uint64_t filter_bits(uint64_t hash)
{
    return UINT64_C(1) << (hash & 63) | UINT64_C(1) << (hash >> 6 & 63) |
           UINT64_C(1) << (hash >> 12 & 63);
}

struct lsm_memtable *lsm_memtable_new(size_t capacity_bytes, struct kt_error *error)
{
    /* Each tier has a quarter of the room of the next. What is never touched costs nothing. */
    size_t starts[LSM_TIERS + 1] = {HEAD + sizeof(struct lsm_node)};
    for (unsigned tier = 0; tier < LSM_TIERS; tier++)
        starts[tier + 1] =
            starts[tier] + (capacity_bytes >> 2 * (LSM_TIERS - 1 - tier)) / 8 * 8 + 8;
    size_t arena_bytes = starts[LSM_TIERS];
    size_t filter_words = capacity_bytes / 512 + 1;
    struct lsm_memtable *memtable = aligned_alloc(KT_CACHE_LINE, sizeof *memtable);
    uint8_t *arena = malloc(arena_bytes);
    _Atomic uint64_t *filter = calloc(filter_words, sizeof *filter);
    if (!memtable || !arena || !filter) {
        free(memtable);
        free(arena);
        free(filter);
        kt_error_set(error, KT_FAILED, ENOMEM, "allocate a memtable of %zu bytes", capacity_bytes);
        return NULL;
    }
    memset(arena, 0, starts[0]);
    *memtable = (struct lsm_memtable){
        .arena = arena,
        .filter = filter,
        .filter_words = filter_words,
        .capacity_bytes = capacity_bytes,
        .height = 1,
        .references = 1,
        .values_start = (unsigned)arena_bytes,
    };
    for (unsigned tier = 0; tier < LSM_TIERS; tier++) {
        atomic_init(&memtable->tier_ends[tier], (unsigned)starts[tier]);
        memtable->tier_limits[tier] = (unsigned)starts[tier + 1];
    }
    return memtable;
}

struct lsm_memtable *lsm_memtable_retain(struct lsm_memtable *memtable)
{
    if (memtable)
        atomic_fetch_add(&memtable->references, 1);
    return memtable;
}

void lsm_memtable_release(struct lsm_memtable *memtable)
{
    if (!memtable || atomic_fetch_sub(&memtable->references, 1) > 1)
        return;
    free(memtable->arena);
    free(memtable->filter);
    free(memtable);
}

static unsigned padded_key_bytes(size_t key_bytes)
{
    return key_bytes < 16 ? 16 : ((unsigned)key_bytes + 7) & ~7U;
}

static unsigned upper_link_bytes(unsigned height)
{
    return height / 2 * 8;
}

size_t lsm_memtable_charge(const struct kt_lsm_change *change)
{
    return sizeof(struct lsm_node) + padded_key_bytes(change->key.size) +
           (change->remove ? 0 : change->value.size);
}

/* Each level holds a quarter of the one below. */
static unsigned choose_height(uint64_t sequence)
{
    uint64_t bits = kt_mix(sequence) | UINT64_C(1) << (2 * (MAX_HEIGHT - 1));
    return 1 + (unsigned)__builtin_ctzll(bits) / 2;
}

/* Returns the node's offset. One that finds its tier full becomes a short one, whose room has been
 * charged. */
static uint32_t place_node(struct lsm_memtable *memtable, unsigned node_bytes, unsigned *height)
{
    if (*height > 1) {
        unsigned tier = LSM_TIERS - (unsigned)lsm_min(*height, LSM_TIERS);
        unsigned link_bytes = upper_link_bytes(*height);
        unsigned end = atomic_load(&memtable->tier_ends[tier]);
        while (end + link_bytes + node_bytes <= memtable->tier_limits[tier])
            if (atomic_compare_exchange_weak(&memtable->tier_ends[tier], &end,
                                             end + link_bytes + node_bytes))
                return end + link_bytes;
        *height = 1;
    }
    return atomic_fetch_add(&memtable->tier_ends[LSM_TIERS - 1], node_bytes);
}

static uint32_t make_node(struct lsm_memtable *memtable, const struct kt_lsm_change *change,
                          uint64_t sequence, unsigned *height)
{
    unsigned key_room = padded_key_bytes(change->key.size);
    uint32_t offset = place_node(memtable, (unsigned)sizeof(struct lsm_node) + key_room, height);
    unsigned tallest = atomic_load(&memtable->height);
    while (*height > tallest && !atomic_compare_exchange_weak(&memtable->height, &tallest, *height))
        continue;
    struct lsm_node *node = node_at(memtable, offset);
    node->sequence = sequence;
    node->value_bytes = (uint32_t)change->value.size;
    node->value_offset =
        atomic_fetch_sub(&memtable->values_start, node->value_bytes) - node->value_bytes;
    node->key_bytes = (uint16_t)change->key.size;
    node->remove = change->remove;
    memset(node->key + key_room - 16, 0, 16);
    lsm_copy(node->key, change->key);
    lsm_copy(memtable->arena + node->value_offset, change->value);
    return offset;
}

static void insert(struct lsm_memtable *memtable, const struct kt_lsm_change *change,
                   uint64_t sequence)
{
    uint64_t hash = lsm_hash(change->key);
    __builtin_prefetch((const void *)filter_word(memtable, hash), 1);
    unsigned height = choose_height(sequence);
    uint32_t offset = make_node(memtable, change, sequence, &height);

    struct probe probe = probe_for(change->key, sequence);
    uint32_t before[MAX_HEIGHT] = {0}, after[MAX_HEIGHT] = {0}, position = HEAD;
    for (unsigned level = atomic_load(&memtable->height); level--;) {
        after[level] = advance(memtable, &probe, level, &position);
        before[level] = position;
    }
    atomic_fetch_or(filter_word(memtable, hash), filter_bits(hash));
    /* From the bottom up, so that a node found on one level is on all those below. */
    for (unsigned level = 0; level < height; level++) {
        for (;;) {
            atomic_store_explicit(link_of(memtable, offset, level), after[level],
                                  memory_order_relaxed);
            if (atomic_compare_exchange_strong(link_of(memtable, before[level], level),
                                               &after[level], offset))
                break;
            after[level] = advance(memtable, &probe, level, &before[level]);
        }
    }
}

void lsm_memtable_insert(struct lsm_memtable *memtable, struct kt_bytes batch, uint64_t sequence)
{
    struct kt_lsm_change change;
    while (lsm_batch_next(&batch, &change))
        insert(memtable, &change, sequence++);
}

static struct kt_bytes value_of(const struct lsm_memtable *memtable, const struct lsm_node *node)
{
    return (struct kt_bytes){memtable->arena + node->value_offset, node->value_bytes};
}

enum lsm_answer lsm_memtable_get(const struct lsm_memtable *memtable, struct kt_bytes key,
                                 uint64_t hash, struct kt_bytes *value)
{
    if (~atomic_load(filter_word(memtable, hash)) & filter_bits(hash))
        return LSM_ABSENT;
    uint64_t visible = atomic_load(&memtable->visible);
    const struct lsm_node *node = visible ? find(memtable, key, visible - 1) : NULL;
    if (!node || lsm_compare(key_of(node), key) != 0)
        return LSM_ABSENT;
    *value = value_of(memtable, node);
    return node->remove ? LSM_REMOVED : LSM_FOUND;
}

static const struct lsm_node *successor(const struct lsm_memtable *memtable,
                                        const struct lsm_node *node)
{
    uint32_t next = atomic_load_explicit(&node->next, memory_order_acquire);
    return next ? node_at(memtable, next) : NULL;
}

static bool stop_at_visible(struct lsm_memtable_cursor *cursor, const struct lsm_node *node,
                            struct kt_lsm_change *change)
{
    while (node && node->sequence >= cursor->before)
        node = successor(cursor->memtable, node);
    cursor->node = node;
    if (!node)
        return false;
    *change = (struct kt_lsm_change){key_of(node), value_of(cursor->memtable, node), node->remove};
    __builtin_prefetch(change->value.data);
    __builtin_prefetch(successor(cursor->memtable, node));
    return true;
}

bool lsm_memtable_seek(struct lsm_memtable_cursor *cursor, struct kt_bytes key,
                       struct kt_lsm_change *change)
{
    return stop_at_visible(cursor, find(cursor->memtable, key, UINT64_MAX), change);
}

bool lsm_memtable_next(struct lsm_memtable_cursor *cursor, struct kt_lsm_change *change)
{
    const struct lsm_node *node = successor(cursor->memtable, cursor->node);
    while (node && lsm_compare(key_of(node), key_of(cursor->node)) == 0)
        node = successor(cursor->memtable, node);
    return stop_at_visible(cursor, node, change);
}
