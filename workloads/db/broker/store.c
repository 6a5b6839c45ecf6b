#include "store.h"

#include <ktoll/memory.h>
#include <ktoll/random.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { STRIPES = 256 };

struct row {
    struct row *next;
    uint64_t key, version;
    size_t size_bytes;
    uint64_t data[];
};

/* Guards the buckets whose number it has, modulo STRIPES. */
struct stripe {
    pthread_mutex_t mutex;
    uint64_t last_version;
    char padding[KT_CACHE_LINE];
};

struct broker_store {
    struct row **buckets;
    size_t bucket_count;
    struct stripe stripes[STRIPES];
};

/* A transaction's accesses are sorted by stripe, the order in which a commit locks them. */
struct broker_access {
    struct broker_access *next;
    uint64_t key, version; /* 0 if the row was absent */
    struct stripe *stripe;
    struct row **bucket, *copy;
    bool changed;
};

struct broker_store *broker_store_create(uint64_t expected_rows)
{
    struct broker_store *store = kt_allocate(1, sizeof *store);
    for (store->bucket_count = STRIPES; store->bucket_count < expected_rows;)
        store->bucket_count *= 2;
    store->buckets = kt_allocate(store->bucket_count, sizeof(struct row *));
    for (size_t i = 0; i < STRIPES; i++)
        pthread_mutex_init(&store->stripes[i].mutex, NULL);
    return store;
}

void broker_store_free(struct broker_store *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < store->bucket_count; i++) {
        for (struct row *row = store->buckets[i], *next; row; row = next) {
            next = row->next;
            free(row);
        }
    }
    free(store->buckets);
    free(store);
}

void broker_store_each(const struct broker_store *store, broker_visitor *visit, void *context)
{
    for (size_t i = 0; i < store->bucket_count; i++)
        for (const struct row *row = store->buckets[i]; row; row = row->next)
            visit(context, row->key, row->data);
}

static void *allocate(struct broker_transaction *transaction, size_t size_bytes)
{
    transaction->allocations++;
    return kt_reallocate(NULL, 1, size_bytes);
}

/* The link to the stored row, or the end of its bucket. Needs the stripe. */
static struct row **link_to(const struct broker_access *access)
{
    struct row **link = access->bucket;
    while (*link && (*link)->key != access->key)
        link = &(*link)->next;
    return link;
}

static struct broker_access *touch(struct broker_transaction *transaction, uint64_t key)
{
    struct broker_store *store = transaction->store;
    size_t bucket = kt_mix(key) & (store->bucket_count - 1);
    struct stripe *stripe = &store->stripes[bucket % STRIPES];
    struct broker_access **place = &transaction->accesses;
    for (; *place && (*place)->stripe <= stripe; place = &(*place)->next)
        if ((*place)->key == key)
            return *place;

    struct broker_access *access = allocate(transaction, sizeof *access);
    *access = (struct broker_access){*place, key, 0, stripe, &store->buckets[bucket]};
    *place = access;
    pthread_mutex_lock(&stripe->mutex);
    const struct row *row = *link_to(access);
    if (row) {
        size_t size_bytes = sizeof *row + row->size_bytes;
        access->version = row->version;
        access->copy = memcpy(allocate(transaction, size_bytes), row, size_bytes);
    }
    pthread_mutex_unlock(&stripe->mutex);
    return access;
}

const void *broker_read(struct broker_transaction *transaction, uint64_t key)
{
    const struct broker_access *access = touch(transaction, key);
    return access->copy ? access->copy->data : NULL;
}

void *broker_edit(struct broker_transaction *transaction, uint64_t key)
{
    struct broker_access *access = touch(transaction, key);
    access->changed = true;
    return access->copy ? access->copy->data : NULL;
}

static void replace_copy(struct broker_transaction *transaction, uint64_t key, struct row *copy)
{
    struct broker_access *access = touch(transaction, key);
    free(access->copy);
    access->copy = copy;
    access->changed = true;
}

void *broker_put(struct broker_transaction *transaction, uint64_t key, size_t size_bytes)
{
    struct row *row = allocate(transaction, sizeof *row + size_bytes);
    row->key = key;
    row->size_bytes = size_bytes;
    replace_copy(transaction, key, row);
    return memset(row->data, 0, size_bytes);
}

void broker_delete(struct broker_transaction *transaction, uint64_t key)
{
    replace_copy(transaction, key, NULL);
}

static bool is_current(const struct broker_access *access)
{
    const struct row *row = *link_to(access);
    return (row ? row->version : 0) == access->version;
}

static void finish(struct broker_transaction *transaction)
{
    for (struct broker_access *access = transaction->accesses, *next; access; access = next) {
        next = access->next;
        free(access->copy);
        free(access);
    }
    transaction->accesses = NULL;
}

/* One lock at a time is enough: rows that are unchanged now were all so at the last read. */
bool broker_roll_back(struct broker_transaction *transaction)
{
    bool current = true;
    for (const struct broker_access *access = transaction->accesses; access && current;
         access = access->next) {
        pthread_mutex_lock(&access->stripe->mutex);
        current = is_current(access);
        pthread_mutex_unlock(&access->stripe->mutex);
    }
    finish(transaction);
    return current;
}

static void for_each_stripe(const struct broker_access *access, int (*action)(pthread_mutex_t *))
{
    for (; access; access = access->next)
        if (!access->next || access->next->stripe != access->stripe)
            action(&access->stripe->mutex);
}

/* Leaves the old row in the access, to be freed outside the locks. */
static void install(struct broker_access *access)
{
    struct row **link = link_to(access), *old = *link, *rest = old ? old->next : NULL;
    if (access->copy) {
        access->copy->version = ++access->stripe->last_version;
        access->copy->next = rest;
    }
    *link = access->copy ? access->copy : rest;
    access->copy = old;
}

bool broker_commit(struct broker_transaction *transaction)
{
    struct broker_access *first = transaction->accesses, *access = first;
    while (access && !access->changed)
        access = access->next;
    if (!access)
        return broker_roll_back(transaction);

    bool current = true;
    for_each_stripe(first, pthread_mutex_lock);
    for (access = first; access && current; access = access->next)
        current = is_current(access);
    for (access = first; access && current; access = access->next)
        if (access->changed)
            install(access);
    for_each_stripe(first, pthread_mutex_unlock);
    finish(transaction);
    return current;
}
