/* A hash table from names to positions in somebody's array. */
#ifndef HARNESS_RESULTS_NAME_INDEX_H
#define HARNESS_RESULTS_NAME_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NAME_INDEX_ABSENT SIZE_MAX

/* Start from {0}. It keeps its own copies of the names. */
struct name_index {
    struct name_slot *slots;
    size_t capacity, count;
};

/* The name's position, or NAME_INDEX_ABSENT. */
size_t name_index_find(const struct name_index *index, const char *name);
/* Records the position unless the name has one, and returns the name's position. */
size_t name_index_add(struct name_index *index, const char *name, size_t position);
void name_index_free(struct name_index *index);

/* The table's hash. It differs between processes, so that no file can be made to collide. */
uint64_t name_index_hash(const void *bytes, size_t length);

#endif
