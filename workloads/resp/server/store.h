/* The server's keys: tables in shards, each under a lock of its own. The caller locks
 * a key's shard around every use of the key and of its entry. */
#ifndef RESP_STORE_H
#define RESP_STORE_H

#include "table.h"

struct resp_store;

/* A set of shards, one to a bit. */
typedef uint32_t resp_shards;
#define RESP_ALL_SHARDS UINT32_MAX

/* The seed keeps clients from choosing keys that collide. */
struct resp_store *resp_store_create(uint64_t limit_bytes, uint64_t seed);
void resp_store_free(struct resp_store *store);

/* These need no lock. */
struct resp_key resp_store_key(const struct resp_store *store, struct resp_bytes name);
struct resp_account *resp_store_account(struct resp_store *store);
bool resp_store_is_full(const struct resp_store *store);

void resp_store_lock(struct resp_store *store, resp_shards shards);
void resp_store_unlock(struct resp_store *store, resp_shards shards);

struct resp_table *resp_store_table(struct resp_store *store, const struct resp_key *key);

/* These need every shard locked. */
size_t resp_store_count(const struct resp_store *store);
void resp_store_clear(struct resp_store *store);

#endif
