/* A chained hash table of named values: the server's keys, or the members of one. Start from {0}.
 * Not locked. */
#ifndef RESP_TABLE_H
#define RESP_TABLE_H

#include "list.h"

struct resp_key {
    struct resp_bytes name;
    uint32_t hash, shard;
};

/* What an entry's value is: bytes, a resp_list, a resp_collection (the next three), or a
 * resp_event_stream. */
enum resp_kind { RESP_STRING, RESP_LIST, RESP_SET, RESP_HASH, RESP_SORTED_SET, RESP_STREAM };

struct resp_entry {
    struct resp_entry *next;
    uint32_t hash, name_length, value_length;
    enum resp_kind kind;
    _Alignas(uint64_t) char bytes[]; /* the value, then the name */
};

struct resp_table {
    struct resp_entry **buckets;
    size_t bucket_count, entry_count;
};

struct resp_collection {
    struct resp_table members;
    size_t longest_name_bytes; /* that it has ever held */
    uint64_t draws;            /* a set's random numbers so far */
    struct resp_entry **heap;  /* a sorted set's members, the lowest first */
    size_t heap_capacity;
};

struct resp_event_stream {
    struct resp_list items; /* each entry's id, fields and values */
    uint64_t last_ms, last_sequence;
};

static inline void *resp_entry_value(struct resp_entry *entry)
{
    return entry->bytes;
}

static inline struct resp_bytes resp_entry_string(const struct resp_entry *entry)
{
    return (struct resp_bytes){entry->bytes, entry->value_length};
}

static inline struct resp_bytes resp_entry_name(const struct resp_entry *entry)
{
    return (struct resp_bytes){entry->bytes + entry->value_length, entry->name_length};
}

struct resp_entry *resp_table_find(const struct resp_table *table, const struct resp_key *key);
/* Both replace what the key held. When memory runs out they return NULL and change nothing. */
struct resp_entry *resp_table_put_string(struct resp_table *table, const struct resp_key *key,
                                         struct resp_bytes value, struct resp_account *account);
struct resp_entry *resp_table_put_empty(struct resp_table *table, const struct resp_key *key,
                                        enum resp_kind kind, struct resp_account *account);
/* Whether the key was there. It may be the entry's own name. */
bool resp_table_remove(struct resp_table *table, const struct resp_key *key,
                       struct resp_account *account);
/* The entry that these random bits choose, in a table that is not empty. */
struct resp_entry *resp_table_draw(struct resp_table *table, uint64_t bits,
                                   struct resp_account *account);
void resp_table_clear(struct resp_table *table, struct resp_account *account);

#endif
