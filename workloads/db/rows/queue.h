/* How the server's threads hand work to each other: a bounded, blocking queue. */
#ifndef DB_ROWS_QUEUE_H
#define DB_ROWS_QUEUE_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

struct rows_queue {
    pthread_mutex_t mutex;
    pthread_cond_t filled;
    char *items;
    size_t item_bytes, capacity, first, count;
    bool closed;
};

void rows_queue_init(struct rows_queue *queue, size_t capacity, size_t item_bytes);
void rows_queue_free(struct rows_queue *queue);

/* Copies the item in. False if the queue is full. */
bool rows_queue_put(struct rows_queue *queue, const void *item);
/* Waits for an item, and copies out as many as there are, up to the limit. Returns 0 once the queue
 * is closed and empty. */
size_t rows_queue_take(struct rows_queue *queue, void *items, size_t limit);
void rows_queue_close(struct rows_queue *queue);

#endif
