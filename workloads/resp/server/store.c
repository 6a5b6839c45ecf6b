#include "store.h"

#include <ktoll/memory.h>
#include <ktoll/random.h>
#include <pthread.h>

enum { SHARD_COUNT = 32 };

struct shard {
    pthread_mutex_t lock;
    struct resp_table table;
    char apart[KT_CACHE_LINE]; /* from the next shard's lock */
};

struct resp_store {
    struct shard shards[SHARD_COUNT];
    uint64_t limit_bytes, seed;
    char apart[KT_CACHE_LINE];
    struct resp_account account;
};

struct resp_store *resp_store_create(uint64_t limit_bytes, uint64_t seed)
{
    struct resp_store *store = kt_allocate(1, sizeof *store);
    store->limit_bytes = limit_bytes;
    store->seed = kt_mix(seed);
    for (size_t i = 0; i < SHARD_COUNT; i++)
        pthread_mutex_init(&store->shards[i].lock, NULL);
    return store;
}

void resp_store_free(struct resp_store *store)
{
    resp_store_clear(store);
    free(store);
}

struct resp_key resp_store_key(const struct resp_store *store, struct resp_bytes name)
{
    uint64_t hash = store->seed * (2 * name.length + 1), word;
    size_t at = 0;
    for (; at + sizeof word <= name.length; at += sizeof word) {
        memcpy(&word, name.data + at, sizeof word);
        hash = kt_mix(hash ^ word) + store->seed;
    }
    for (word = 0; at < name.length; at++)
        word = word << 8 | (unsigned char)name.data[at];
    hash = kt_mix(hash ^ word);
    return (struct resp_key){
        .name = name, .hash = (uint32_t)hash, .shard = (uint32_t)(hash >> 32) % SHARD_COUNT};
}

struct resp_account *resp_store_account(struct resp_store *store)
{
    return &store->account;
}

bool resp_store_is_full(const struct resp_store *store)
{
    return store->account.used_bytes >= store->limit_bytes;
}

/* Always in ascending order, so that commands on several keys cannot deadlock. */
void resp_store_lock(struct resp_store *store, resp_shards shards)
{
    for (; shards; shards &= shards - 1)
        pthread_mutex_lock(&store->shards[__builtin_ctz(shards)].lock);
}

void resp_store_unlock(struct resp_store *store, resp_shards shards)
{
    for (; shards; shards &= shards - 1)
        pthread_mutex_unlock(&store->shards[__builtin_ctz(shards)].lock);
}

struct resp_table *resp_store_table(struct resp_store *store, const struct resp_key *key)
{
    return &store->shards[key->shard].table;
}

size_t resp_store_count(const struct resp_store *store)
{
    size_t count = 0;
    for (size_t i = 0; i < SHARD_COUNT; i++)
        count += store->shards[i].table.entry_count;
    return count;
}

void resp_store_clear(struct resp_store *store)
{
    for (size_t i = 0; i < SHARD_COUNT; i++)
        resp_table_clear(&store->shards[i].table, &store->account);
}
