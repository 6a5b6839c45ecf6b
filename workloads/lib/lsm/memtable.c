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
    HEAD = 4 * (LSM_MAX_HEIGHT - 1), /* the offset of the node before all others */
};

/* What a search compares nodes with. */
struct probe {
    uint64_t words[2];
    struct kt_bytes key;
    uint64_t sequence;
};

static struct probe probe_for(struct kt_bytes key, uint64_t sequence)
{
    return (struct probe){
        .words = {lsm_key_word(key, 0), lsm_key_word(key, 8)}, .key = key, .sequence = sequence};
}

static struct lsm_node *node_at(uint8_t *arena, uint32_t offset)
{
    return (struct lsm_node *)(arena + offset);
}

static atomic_uint *link_of(uint8_t *arena, uint32_t offset, unsigned level)
{
    return level ? (atomic_uint *)(arena + offset) - level : &node_at(arena, offset)->next;
}

static struct kt_bytes key_of(const struct lsm_node *node)
{
    return (struct kt_bytes){node->key, node->key_bytes};
}

static bool precedes_in_full(const struct lsm_node *node, const struct probe *probe)
{
    int order = lsm_compare(key_of(node), probe->key);
    return order ? order < 0 : node->sequence > probe->sequence;
}

/* Most of a put's instructions are here, and a call would double them. */
__attribute__((always_inline)) static inline bool precedes(const struct lsm_node *node,
                                                           const struct probe *probe)
{
    uint64_t first = __builtin_bswap64(lsm_load64(node->key));
    if (first != probe->words[0])
        return first < probe->words[0];
    uint64_t second = __builtin_bswap64(lsm_load64(node->key + 8));
    return second != probe->words[1] ? second < probe->words[1] : precedes_in_full(node, probe);
}

/* A place on each level: the last node that precedes a probe, and the next. */
struct splice {
    uint32_t before[LSM_MAX_HEIGHT], after[LSM_MAX_HEIGHT];
};

static uint32_t next_of(uint8_t *arena, uint32_t offset, unsigned level)
{
    return atomic_load_explicit(link_of(arena, offset, level), memory_order_acquire);
}

/* Fills the splice on the levels from `top` down to `bottom`, from a node that precedes the probe.
 */
static void search(const struct lsm_memtable *memtable, const struct probe *probe, uint32_t before,
                   unsigned top, unsigned bottom, struct splice *splice)
{
    uint8_t *arena = memtable->arena;
    uint32_t following = 0; /* the last node found not to precede */
    for (unsigned level = top;;) {
        uint32_t next = next_of(arena, before, level);
        if (next && next != following && precedes(node_at(arena, next), probe)) {
            before = next;
            /* The search goes either along or down: fetch both ways at once. */
            if (level)
                __builtin_prefetch(node_at(arena, next_of(arena, before, level - 1))->key);
            continue;
        }
        splice->before[level] = before;
        splice->after[level] = following = next;
        if (level-- == bottom)
            return;
    }
}

static const struct lsm_node *find(const struct lsm_memtable *memtable, struct kt_bytes key,
                                   uint64_t sequence)
{
    struct probe probe = probe_for(key, sequence);
    struct splice splice;
    search(memtable, &probe, HEAD, atomic_load(&memtable->height) - 1, 0, &splice);
    return splice.after[0] ? node_at(memtable->arena, splice.after[0]) : NULL;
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
    uint64_t bits = kt_mix(sequence) | UINT64_C(1) << (2 * (LSM_MAX_HEIGHT - 1));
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
    struct lsm_node *node = node_at(memtable->arena, offset);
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

/* Keys that ascend belong after each level's last node, and need no search. */
static bool find_end(const struct lsm_memtable *memtable, const struct probe *probe,
                     unsigned height, struct splice *splice)
{
    for (unsigned level = 0; level < height; level++) {
        uint32_t last = atomic_load_explicit(&memtable->last[level], memory_order_acquire);
        if (!last || !precedes(node_at(memtable->arena, last), probe))
            return false;
        splice->before[level] = last;
        splice->after[level] = 0;
    }
    return true;
}

static void insert(struct lsm_memtable *memtable, const struct kt_lsm_change *change,
                   uint64_t sequence)
{
    uint8_t *arena = memtable->arena;
    uint64_t hash = lsm_hash(change->key);
    __builtin_prefetch((const void *)filter_word(memtable, hash), 1);
    unsigned height = choose_height(sequence);
    uint32_t offset = make_node(memtable, change, sequence, &height);

    struct probe probe = probe_for(change->key, sequence);
    struct splice splice;
    if (!find_end(memtable, &probe, height, &splice))
        search(memtable, &probe, HEAD, atomic_load(&memtable->height) - 1, 0, &splice);
    atomic_fetch_or(filter_word(memtable, hash), filter_bits(hash));
    /* From the bottom up, so that a node found on one level is on all those below. */
    for (unsigned level = 0; level < height; level++) {
        for (;;) {
            atomic_store_explicit(link_of(arena, offset, level), splice.after[level],
                                  memory_order_relaxed);
            if (atomic_compare_exchange_strong(link_of(arena, splice.before[level], level),
                                               &splice.after[level], offset))
                break;
            search(memtable, &probe, splice.before[level], level, level, &splice);
        }
        if (!splice.after[level])
            atomic_store_explicit(&memtable->last[level], offset, memory_order_release);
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
    return next ? node_at(memtable->arena, next) : NULL;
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
