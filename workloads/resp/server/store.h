/* The server's keys: chained hash tables in shards, each under a lock of its own. The caller locks
 * a key's shard around every use of the key and of its entry. */
#ifndef RESP_STORE_H
#define RESP_STORE_H

#include "list.h"

struct resp_store;

/* A set of shards, one to a bit. */
typedef uint32_t resp_shards;
#define RESP_ALL_SHARDS UINT32_MAX

struct resp_key {
    struct resp_bytes name;
    uint32_t hash, shard;
};

struct resp_entry {
    struct resp_entry *next;
    uint32_t hash, name_length, value_length;
    bool is_list;
    _Alignas(struct resp_list) char bytes[]; /* the string or the list, then the name */
};

static inline struct resp_bytes resp_entry_string(const struct resp_entry *entry)
{
    return (struct resp_bytes){entry->bytes, entry->value_length};
}

static inline struct resp_list *resp_entry_list(struct resp_entry *entry)
{
    return (struct resp_list *)(void *)entry->bytes;
}

/* The seed keeps clients from choosing keys that collide. */
struct resp_store *resp_store_create(uint64_t limit_bytes, uint64_t seed);
void resp_store_free(struct resp_store *store);

/* These need no lock. */
struct resp_key resp_store_key(const struct resp_store *store, struct resp_bytes name);
struct resp_account *resp_store_account(struct resp_store *store);
bool resp_store_is_full(const struct resp_store *store);

void resp_store_lock(struct resp_store *store, resp_shards shards);
void resp_store_unlock(struct resp_store *store, resp_shards shards);

struct resp_entry *resp_store_find(struct resp_store *store, const struct resp_key *key);
/* Both replace what the key held. When memory runs out they return NULL and change nothing. */
struct resp_entry *resp_store_put_string(struct resp_store *store, const struct resp_key *key,
                                         struct resp_bytes value);
struct resp_entry *resp_store_put_list(struct resp_store *store, const struct resp_key *key);
/* Whether the key was there. */
bool resp_store_remove(struct resp_store *store, const struct resp_key *key);

/* These need every shard locked. */
size_t resp_store_count(const struct resp_store *store);
void resp_store_clear(struct resp_store *store);

#endif
