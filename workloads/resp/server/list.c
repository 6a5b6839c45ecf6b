#include "list.h"

enum { SMALLEST_CHUNK_BYTES = 32, LARGEST_CHUNK_BYTES = 8192, LONG_ITEM = 255 };

/* Items lie between start and end. Each has its length on both sides, so that either end can be
 * popped: one byte, or LONG_ITEM on the outside of four. No chunk is empty. */
struct resp_chunk {
    struct resp_chunk *neighbours[2];
    uint32_t capacity, start, end, count;
    unsigned char bytes[];
};

static uint32_t tag_bytes(size_t length)
{
    return length < LONG_ITEM ? 1 : 1 + sizeof(uint32_t);
}

static uint32_t packed_bytes(size_t length)
{
    return (uint32_t)length + 2 * tag_bytes(length);
}

static void pack(unsigned char *out, struct resp_bytes item)
{
    uint32_t length = (uint32_t)item.length;
    unsigned char *last = out + packed_bytes(length) - 1;
    *out = *last = (unsigned char)(length < LONG_ITEM ? length : LONG_ITEM);
    if (length >= LONG_ITEM) {
        memcpy(out + 1, &length, sizeof length);
        memcpy(last - sizeof length, &length, sizeof length);
    }
    memcpy(out + tag_bytes(length), item.data, length);
}

static struct resp_bytes item_after(const unsigned char *edge)
{
    uint32_t length = *edge;
    if (length == LONG_ITEM)
        memcpy(&length, edge + 1, sizeof length);
    return (struct resp_bytes){(const char *)edge + tag_bytes(length), length};
}

static struct resp_bytes item_before(const unsigned char *edge)
{
    uint32_t length = edge[-1];
    if (length == LONG_ITEM)
        memcpy(&length, edge - 1 - sizeof length, sizeof length);
    return (struct resp_bytes){(const char *)edge - tag_bytes(length) - length, length};
}

/* Chunks grow with the list, so that many short lists stay small. */
static struct resp_chunk *add_chunk(struct resp_list *list, enum resp_end end, uint32_t item_bytes,
                                    struct resp_account *account)
{
    uint64_t wanted = (uint64_t)list->length * item_bytes + SMALLEST_CHUNK_BYTES;
    uint32_t capacity = wanted < LARGEST_CHUNK_BYTES ? (uint32_t)wanted : LARGEST_CHUNK_BYTES;
    if (capacity < item_bytes)
        capacity = item_bytes;
    struct resp_chunk *chunk = resp_account_allocate(account, sizeof *chunk + capacity);
    if (!chunk)
        return NULL;
    uint32_t edge = end == RESP_LEFT ? capacity : 0;
    *chunk = (struct resp_chunk){.capacity = capacity, .start = edge, .end = edge};
    chunk->neighbours[!end] = list->ends[end];
    *(list->ends[end] ? &list->ends[end]->neighbours[end] : &list->ends[!end]) = chunk;
    list->ends[end] = chunk;
    return chunk;
}

static void remove_chunk(struct resp_list *list, enum resp_end end, struct resp_account *account)
{
    struct resp_chunk *chunk = list->ends[end], *inner = chunk->neighbours[!end];
    list->ends[end] = inner;
    *(inner ? &inner->neighbours[end] : &list->ends[!end]) = NULL;
    resp_account_free(account, chunk, sizeof *chunk + chunk->capacity);
}

int resp_list_push(struct resp_list *list, enum resp_end end, struct resp_bytes item,
                   struct resp_account *account)
{
    uint32_t size_bytes = packed_bytes(item.length);
    struct resp_chunk *chunk = list->ends[end];
    if (!chunk || (end == RESP_LEFT ? chunk->start : chunk->capacity - chunk->end) < size_bytes)
        chunk = add_chunk(list, end, size_bytes, account);
    if (!chunk)
        return -1;
    if (end == RESP_LEFT) {
        chunk->start -= size_bytes;
        pack(chunk->bytes + chunk->start, item);
    } else {
        pack(chunk->bytes + chunk->end, item);
        chunk->end += size_bytes;
    }
    chunk->count++;
    list->length++;
    return 0;
}

struct resp_bytes resp_list_peek(const struct resp_list *list, enum resp_end end)
{
    const struct resp_chunk *chunk = list->ends[end];
    return end == RESP_LEFT ? item_after(chunk->bytes + chunk->start)
                            : item_before(chunk->bytes + chunk->end);
}

void resp_list_drop(struct resp_list *list, enum resp_end end, struct resp_account *account)
{
    struct resp_chunk *chunk = list->ends[end];
    uint32_t size_bytes = packed_bytes(resp_list_peek(list, end).length);
    if (end == RESP_LEFT)
        chunk->start += size_bytes;
    else
        chunk->end -= size_bytes;
    list->length--;
    if (--chunk->count == 0)
        remove_chunk(list, end, account);
}

void resp_list_clear(struct resp_list *list, struct resp_account *account)
{
    while (list->ends[RESP_LEFT])
        remove_chunk(list, RESP_LEFT, account);
    list->length = 0;
}

struct resp_cursor resp_list_seek(const struct resp_list *list, size_t index)
{
    enum resp_end from = index < list->length / 2 ? RESP_LEFT : RESP_RIGHT;
    size_t distance = from == RESP_LEFT ? index : list->length - 1 - index;
    const struct resp_chunk *chunk = list->ends[from];
    for (; distance >= chunk->count; chunk = chunk->neighbours[!from])
        distance -= chunk->count;
    struct resp_cursor cursor = {chunk, chunk->start};
    for (size_t skip = from == RESP_LEFT ? distance : chunk->count - 1 - distance; skip; skip--)
        resp_cursor_next(&cursor);
    return cursor;
}

struct resp_bytes resp_cursor_next(struct resp_cursor *cursor)
{
    if (cursor->offset == cursor->chunk->end) {
        cursor->chunk = cursor->chunk->neighbours[RESP_RIGHT];
        cursor->offset = cursor->chunk->start;
    }
    struct resp_bytes item = item_after(cursor->chunk->bytes + cursor->offset);
    cursor->offset += packed_bytes(item.length);
    return item;
}
