#include "heap.h"

#include <ktoll/memory.h>
#include <stdlib.h>

static size_t size_of(const struct heap_class *class)
{
    return sizeof(struct heap_object) + class->reference_count * sizeof(void *);
}

static struct heap_object *place(struct heap *heap, const struct heap_class *class, uint64_t value,
                                 struct heap_object *const *references)
{
    struct heap_object *object = (void *)(heap->space + heap->used_bytes);
    heap->used_bytes += size_of(class);
    object->class = class;
    object->value = value;
    for (size_t index = 0; index < class->reference_count; index++)
        object->references[index] = references[index];
    return object;
}

static void evacuate(struct heap *heap, struct heap_object **reference)
{
    struct heap_object *old = *reference;
    if (!old)
        return;
    if (old->class) {
        old->moved_to = place(heap, old->class, old->value, old->references);
        old->class = NULL;
    }
    *reference = old->moved_to;
}

/* Cheney's algorithm: the copies themselves are the queue of objects still to scan. */
static void collect(struct heap *heap)
{
    char *old_space = heap->space;
    heap->space = heap->spare;
    heap->spare = old_space;
    heap->used_bytes = 0;
    heap->collection_count++;
    for (size_t index = 0; index < heap->depth; index++)
        evacuate(heap, &heap->stack[index]);
    for (size_t scanned_bytes = 0; scanned_bytes < heap->used_bytes;) {
        struct heap_object *object = (void *)(heap->space + scanned_bytes);
        for (size_t index = 0; index < object->class->reference_count; index++)
            evacuate(heap, &object->references[index]);
        scanned_bytes += size_of(object->class);
    }
}

static void renew_spare(struct heap *heap)
{
    free(heap->spare);
    heap->spare = kt_allocate(heap->capacity_bytes, 1);
}

void heap_make(struct heap *heap, const struct heap_class *class, uint64_t value)
{
    if (heap->used_bytes + size_of(class) > heap->capacity_bytes) {
        collect(heap);
        if (2 * (heap->used_bytes + size_of(class)) > heap->capacity_bytes) {
            heap->capacity_bytes = 2 * (heap->capacity_bytes + size_of(class));
            renew_spare(heap);
            collect(heap);
            renew_spare(heap);
        }
    }
    heap->depth -= class->reference_count;
    heap_push(heap, place(heap, class, value, heap->stack + heap->depth));
}

void heap_create(struct heap *heap, size_t capacity_bytes)
{
    *heap = (struct heap){kt_allocate(capacity_bytes, 1), kt_allocate(capacity_bytes, 1),
                          .capacity_bytes = capacity_bytes};
}

void heap_destroy(struct heap *heap)
{
    free(heap->space);
    free(heap->spare);
}
