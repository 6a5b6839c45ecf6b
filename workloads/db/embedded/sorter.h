/* Sorts keys in memory, for index builds, ORDER BY and DISTINCT. Start from {0}. */
#ifndef DB_EMBEDDED_SORTER_H
#define DB_EMBEDDED_SORTER_H

#include "node.h"
#include "pager.h"
#include "workloads/lib/socket/socket.h"

struct embedded_sorter {
    struct kt_buffer bytes; /* each key behind its length */
    const uint8_t **sorted;
    size_t count;
};

/* Running out of memory is the database's sticky error, and leaves the sorter empty. */
void embedded_sorter_add(struct embedded_db *db, struct embedded_sorter *sorter,
                         struct embedded_field key);
void embedded_sorter_sort(struct embedded_db *db, struct embedded_sorter *sorter);
void embedded_sorter_free(struct embedded_sorter *sorter);

static inline struct embedded_field embedded_sorted(const struct embedded_sorter *sorter,
                                                    size_t position)
{
    return (struct embedded_field){sorter->sorted[position] + 1, *sorter->sorted[position]};
}

#endif
