#include "store.h"

#include <ktoll/memory.h>
#include <ktoll/random.h>
#include <pthread.h>

enum { SHARD_COUNT = 32, FIRST_BUCKET_COUNT = 16 };

struct shard {
    pthread_mutex_t lock;
    struct resp_entry **buckets;
    size_t bucket_count, entry_count;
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
    return (struct resp_key){name, (uint32_t)hash, (uint32_t)(hash >> 32) % SHARD_COUNT};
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

static bool has_name(const struct resp_entry *entry, const struct resp_key *key)
{
    return entry->hash == key->hash && entry->name_length == key->name.length &&
           memcmp(entry->bytes + entry->value_length, key->name.data, key->name.length) == 0;
}

/* The link to the key's entry, or the NULL that ends its chain. The shard must have buckets. */
static struct resp_entry **link_to(struct shard *shard, const struct resp_key *key)
{
    struct resp_entry **link = &shard->buckets[key->hash & (shard->bucket_count - 1)];
    while (*link && !has_name(*link, key))
        link = &(*link)->next;
    return link;
}

struct resp_entry *resp_store_find(struct resp_store *store, const struct resp_key *key)
{
    struct shard *shard = &store->shards[key->shard];
    return shard->entry_count ? *link_to(shard, key) : NULL;
}

static size_t table_bytes(size_t bucket_count)
{
    return bucket_count * sizeof(struct resp_entry *);
}

/* Without memory the chains merely get longer. */
static void grow(struct shard *shard, struct resp_account *account)
{
    size_t count = shard->bucket_count ? 2 * shard->bucket_count : FIRST_BUCKET_COUNT;
    struct resp_entry **buckets = resp_account_allocate(account, table_bytes(count));
    if (!buckets)
        return;
    memset(buckets, 0, table_bytes(count));
    for (size_t i = 0; i < shard->bucket_count; i++) {
        for (struct resp_entry *entry = shard->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            entry->next = buckets[entry->hash & (count - 1)];
            buckets[entry->hash & (count - 1)] = entry;
        }
    }
    resp_account_free(account, shard->buckets, table_bytes(shard->bucket_count));
    shard->buckets = buckets;
    shard->bucket_count = count;
}

static void unlink_entry(struct shard *shard, struct resp_entry **link,
                         struct resp_account *account)
{
    struct resp_entry *entry = *link;
    *link = entry->next;
    shard->entry_count--;
    if (entry->is_list)
        resp_list_clear(resp_entry_list(entry), account);
    resp_account_free(account, entry, sizeof *entry + entry->value_length + entry->name_length);
}

/* Makes the key's entry one with room for a value, which the caller fills. */
static struct resp_entry *put(struct resp_store *store, const struct resp_key *key,
                              size_t value_length)
{
    struct shard *shard = &store->shards[key->shard];
    if (shard->entry_count >= shard->bucket_count)
        grow(shard, &store->account);
    if (!shard->bucket_count)
        return NULL;
    struct resp_entry **link = link_to(shard, key), *entry = *link;
    if (entry && !entry->is_list && entry->value_length == value_length)
        return entry;
    entry = resp_account_allocate(&store->account, sizeof *entry + value_length + key->name.length);
    if (!entry)
        return NULL;
    if (*link)
        unlink_entry(shard, link, &store->account);
    *entry = (struct resp_entry){*link, key->hash, (uint32_t)key->name.length,
                                 (uint32_t)value_length, false};
    memcpy(entry->bytes + value_length, key->name.data, key->name.length);
    *link = entry;
    shard->entry_count++;
    return entry;
}

struct resp_entry *resp_store_put_string(struct resp_store *store, const struct resp_key *key,
                                         struct resp_bytes value)
{
    struct resp_entry *entry = put(store, key, value.length);
    if (entry)
        memcpy(entry->bytes, value.data, value.length);
    return entry;
}

struct resp_entry *resp_store_put_list(struct resp_store *store, const struct resp_key *key)
{
    struct resp_entry *entry = put(store, key, sizeof(struct resp_list));
    if (entry) {
        entry->is_list = true;
        *resp_entry_list(entry) = (struct resp_list){0};
    }
    return entry;
}

bool resp_store_remove(struct resp_store *store, const struct resp_key *key)
{
    struct shard *shard = &store->shards[key->shard];
    struct resp_entry **link = shard->entry_count ? link_to(shard, key) : NULL;
    if (!link || !*link)
        return false;
    unlink_entry(shard, link, &store->account);
    return true;
}

size_t resp_store_count(const struct resp_store *store)
{
    size_t count = 0;
    for (size_t i = 0; i < SHARD_COUNT; i++)
        count += store->shards[i].entry_count;
    return count;
}

void resp_store_clear(struct resp_store *store)
{
    for (struct shard *shard = store->shards; shard < store->shards + SHARD_COUNT; shard++) {
        for (size_t i = 0; i < shard->bucket_count; i++)
            while (shard->buckets[i])
                unlink_entry(shard, &shard->buckets[i], &store->account);
        resp_account_free(&store->account, shard->buckets, table_bytes(shard->bucket_count));
        shard->buckets = NULL;
        shard->bucket_count = 0;
    }
}
