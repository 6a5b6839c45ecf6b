#include "name_index.h"

#include <ktoll/memory.h>
#include <ktoll/random.h>
#include <string.h>

struct name_slot {
    char *name; /* NULL in a free slot */
    size_t position;
};

static uint64_t hash_seed;

__attribute__((constructor)) static void choose_hash_seed(void)
{
    hash_seed = kt_random_fresh();
}

uint64_t name_index_hash(const void *bytes, size_t length)
{
    uint64_t hash = kt_mix(hash_seed + length);
    uint64_t word, rest = 0;
    size_t done = 0;

    for (; length - done >= sizeof word; done += sizeof word) {
        memcpy(&word, (const char *)bytes + done, sizeof word);
        hash = kt_mix(hash ^ word);
    }
    while (done < length)
        rest = rest << 8 | ((const unsigned char *)bytes)[done++];
    return kt_mix(hash ^ rest);
}

/* The slot that holds the name, or the free one where it belongs. */
static struct name_slot *slot_for(const struct name_index *index, const char *name)
{
    size_t mask = index->capacity - 1;
    size_t at = (size_t)name_index_hash(name, strlen(name)) & mask;

    while (index->slots[at].name && strcmp(index->slots[at].name, name) != 0)
        at = (at + 1) & mask;
    return &index->slots[at];
}

static void enlarge(struct name_index *index)
{
    struct name_index old = *index;

    index->capacity = old.capacity ? old.capacity * 2 : 8;
    index->slots = kt_allocate(index->capacity, sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].name)
            *slot_for(index, old.slots[i].name) = old.slots[i];
    free(old.slots);
}

size_t name_index_find(const struct name_index *index, const char *name)
{
    const struct name_slot *slot = index->count ? slot_for(index, name) : NULL;

    return slot && slot->name ? slot->position : NAME_INDEX_ABSENT;
}

size_t name_index_add(struct name_index *index, const char *name, size_t position)
{
    if (index->count * 2 >= index->capacity)
        enlarge(index);

    struct name_slot *slot = slot_for(index, name);

    if (!slot->name) {
        *slot = (struct name_slot){kt_copy(name), position};
        index->count++;
    }
    return slot->position;
}

void name_index_free(struct name_index *index)
{
    for (size_t i = 0; i < index->capacity; i++)
        free(index->slots[i].name);
    free(index->slots);
    *index = (struct name_index){0};
}
