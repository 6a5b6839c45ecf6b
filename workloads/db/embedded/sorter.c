#include "sorter.h"

#include <stdlib.h>

void embedded_sorter_add(struct embedded_db *db, struct embedded_sorter *sorter,
                         struct embedded_field key)
{
    char *room = kt_buffer_reserve(&sorter->bytes, 1 + key.size);
    if (!room) {
        embedded_fail(db, ENOMEM, "collect keys to sort");
        return;
    }
    *room = (char)key.size;
    memcpy(room + 1, key.data, key.size);
    sorter->bytes.end += 1 + key.size;
    sorter->count++;
}

static int compare(const void *left, const void *right)
{
    const uint8_t *one = *(const uint8_t *const *)left, *other = *(const uint8_t *const *)right;
    return embedded_compare((struct embedded_field){one + 1, *one},
                            (struct embedded_field){other + 1, *other});
}

void embedded_sorter_sort(struct embedded_db *db, struct embedded_sorter *sorter)
{
    sorter->sorted = malloc((sorter->count + 1) * sizeof *sorter->sorted);
    if (!sorter->sorted || db->failed) {
        embedded_fail(db, ENOMEM, "sort %zu keys", sorter->count);
        sorter->count = 0;
        return;
    }
    const uint8_t *key = (const uint8_t *)kt_buffer_data(&sorter->bytes);
    for (size_t i = 0; i < sorter->count; i++, key += 1 + *key)
        sorter->sorted[i] = key;
    qsort(sorter->sorted, sorter->count, sizeof *sorter->sorted, compare);
}

void embedded_sorter_free(struct embedded_sorter *sorter)
{
    kt_buffer_free(&sorter->bytes);
    free(sorter->sorted);
}
