/* Objects with classes, under a copying collector. Any allocation may move every object, so across
 * one a program holds objects only on the heap's stack, which is the collector's set of roots. */
#ifndef APP_HEAP_H
#define APP_HEAP_H

#include <stddef.h>
#include <stdint.h>

enum { HEAP_STACK_DEPTH = 256 };

/* A program's classes start with this, and go on with their methods. */
struct heap_class {
    size_t reference_count;
};

struct heap_object {
    const struct heap_class *class; /* NULL once moved */
    union {
        uint64_t value;
        struct heap_object *moved_to;
    };
    struct heap_object *references[]; /* each may be NULL */
};

struct heap {
    char *space, *spare;
    size_t used_bytes, capacity_bytes, collection_count;
    struct heap_object *stack[HEAP_STACK_DEPTH];
    size_t depth;
};

/* It grows, so that at least half of it is free after a collection. */
void heap_create(struct heap *heap, size_t capacity_bytes);
void heap_destroy(struct heap *heap);
/* Replaces the class's references, on top of the stack with the last uppermost, by a new object. */
void heap_make(struct heap *heap, const struct heap_class *class, uint64_t value);

static inline void heap_push(struct heap *heap, struct heap_object *object)
{
    heap->stack[heap->depth++] = object;
}

static inline struct heap_object *heap_pop(struct heap *heap)
{
    return heap->stack[--heap->depth];
}

#endif
