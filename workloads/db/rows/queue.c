#include "queue.h"

#include <ktoll/memory.h>
#include <stdlib.h>
#include <string.h>

void rows_queue_init(struct rows_queue *queue, size_t capacity, size_t item_bytes)
{
    *queue = (struct rows_queue){
        .items = kt_allocate(capacity, item_bytes), .item_bytes = item_bytes, .capacity = capacity};
    pthread_mutex_init(&queue->mutex, NULL);
    pthread_cond_init(&queue->filled, NULL);
}

void rows_queue_free(struct rows_queue *queue)
{
    pthread_cond_destroy(&queue->filled);
    pthread_mutex_destroy(&queue->mutex);
    free(queue->items);
}

static char *slot(const struct rows_queue *queue, size_t position)
{
    return queue->items + (queue->first + position) % queue->capacity * queue->item_bytes;
}

bool rows_queue_put(struct rows_queue *queue, const void *item)
{
    pthread_mutex_lock(&queue->mutex);
    bool fits = queue->count < queue->capacity;
    if (fits)
        memcpy(slot(queue, queue->count++), item, queue->item_bytes);
    pthread_mutex_unlock(&queue->mutex);
    pthread_cond_signal(&queue->filled);
    return fits;
}

size_t rows_queue_take(struct rows_queue *queue, void *items, size_t limit)
{
    pthread_mutex_lock(&queue->mutex);
    while (!queue->count && !queue->closed)
        pthread_cond_wait(&queue->filled, &queue->mutex);
    size_t count = queue->count < limit ? queue->count : limit;
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + i * queue->item_bytes, slot(queue, i), queue->item_bytes);
    queue->first = (queue->first + count) % queue->capacity;
    queue->count -= count;
    pthread_mutex_unlock(&queue->mutex);
    return count;
}

void rows_queue_close(struct rows_queue *queue)
{
    pthread_mutex_lock(&queue->mutex);
    queue->closed = true;
    pthread_mutex_unlock(&queue->mutex);
    pthread_cond_broadcast(&queue->filled);
}
