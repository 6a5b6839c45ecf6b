#include "table.h"

enum { FIRST_BUCKET_COUNT = 16, SPARSEST_LOAD = 8 };

static bool has_name(const struct resp_entry *entry, const struct resp_key *key)
{
    return entry->hash == key->hash && entry->name_length == key->name.length &&
           memcmp(entry->bytes + entry->value_length, key->name.data, key->name.length) == 0;
}

/* The link to the key's entry, or the NULL that ends its chain. The table must have buckets. */
static struct resp_entry **link_to(const struct resp_table *table, const struct resp_key *key)
{
    struct resp_entry **link = &table->buckets[key->hash & (table->bucket_count - 1)];
    while (*link && !has_name(*link, key))
        link = &(*link)->next;
    return link;
}

struct resp_entry *resp_table_find(const struct resp_table *table, const struct resp_key *key)
{
    return table->entry_count ? *link_to(table, key) : NULL;
}

static size_t pointer_bytes(size_t count)
{
    return count * sizeof(struct resp_entry *);
}

/* Without memory the table merely stays as it is. */
static void resize(struct resp_table *table, size_t count, struct resp_account *account)
{
    struct resp_entry **buckets = resp_account_allocate(account, pointer_bytes(count));
    if (!buckets)
        return;
    memset(buckets, 0, pointer_bytes(count));
    for (size_t i = 0; i < table->bucket_count; i++) {
        for (struct resp_entry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            entry->next = buckets[entry->hash & (count - 1)];
            buckets[entry->hash & (count - 1)] = entry;
        }
    }
    resp_account_free(account, table->buckets, pointer_bytes(table->bucket_count));
    table->buckets = buckets;
    table->bucket_count = count;
}

static void unlink_entry(struct resp_table *table, struct resp_entry **link,
                         struct resp_account *account)
{
    struct resp_entry *entry = *link;
    *link = entry->next;
    table->entry_count--;
    if (entry->kind == RESP_LIST) {
        resp_list_clear(resp_entry_value(entry), account);
    } else if (entry->kind == RESP_STREAM) {
        resp_list_clear(&((struct resp_event_stream *)resp_entry_value(entry))->items, account);
    } else if (entry->kind != RESP_STRING) {
        struct resp_collection *collection = resp_entry_value(entry);
        resp_table_clear(&collection->members, account);
        resp_account_free(account, collection->heap, pointer_bytes(collection->heap_capacity));
    }
    resp_account_free(account, entry, sizeof *entry + entry->value_length + entry->name_length);
}

/* Makes the key's entry a string with room for a value, which the caller fills. */
static struct resp_entry *put(struct resp_table *table, const struct resp_key *key,
                              size_t value_length, struct resp_account *account)
{
    if (table->entry_count >= table->bucket_count)
        resize(table, table->bucket_count ? 2 * table->bucket_count : FIRST_BUCKET_COUNT, account);
    if (!table->bucket_count)
        return NULL;
    struct resp_entry **link = link_to(table, key), *entry = *link;
    if (entry && entry->kind == RESP_STRING && entry->value_length == value_length)
        return entry;
    entry = resp_account_allocate(account, sizeof *entry + value_length + key->name.length);
    if (!entry)
        return NULL;
    if (*link)
        unlink_entry(table, link, account);
    *entry = (struct resp_entry){.next = *link,
                                 .hash = key->hash,
                                 .name_length = (uint32_t)key->name.length,
                                 .value_length = (uint32_t)value_length,
                                 .kind = RESP_STRING};
    memcpy(entry->bytes + value_length, key->name.data, key->name.length);
    *link = entry;
    table->entry_count++;
    return entry;
}

struct resp_entry *resp_table_put_string(struct resp_table *table, const struct resp_key *key,
                                         struct resp_bytes value, struct resp_account *account)
{
    struct resp_entry *entry = put(table, key, value.length, account);
    if (entry)
        memcpy(entry->bytes, value.data, value.length);
    return entry;
}

struct resp_entry *resp_table_put_empty(struct resp_table *table, const struct resp_key *key,
                                        enum resp_kind kind, struct resp_account *account)
{
    size_t size_bytes = kind == RESP_LIST     ? sizeof(struct resp_list)
                        : kind == RESP_STREAM ? sizeof(struct resp_event_stream)
                                              : sizeof(struct resp_collection);
    struct resp_entry *entry = put(table, key, size_bytes, account);
    if (entry) {
        entry->kind = kind;
        memset(entry->bytes, 0, size_bytes);
    }
    return entry;
}

bool resp_table_remove(struct resp_table *table, const struct resp_key *key,
                       struct resp_account *account)
{
    struct resp_entry **link = table->entry_count ? link_to(table, key) : NULL;
    if (!link || !*link)
        return false;
    unlink_entry(table, link, account);
    return true;
}

/* A table that is being drawn empty shrinks, so that a draw soon meets an entry. */
struct resp_entry *resp_table_draw(struct resp_table *table, uint64_t bits,
                                   struct resp_account *account)
{
    if (table->bucket_count > FIRST_BUCKET_COUNT &&
        table->entry_count < table->bucket_count / SPARSEST_LOAD)
        resize(table, table->bucket_count / 2, account);
    /* An odd stride reaches every bucket, and empties no stretch of them before the others. */
    size_t mask = table->bucket_count - 1, index = bits & mask, stride = bits >> 32 | 1;
    while (!table->buckets[index])
        index = (index + stride) & mask;
    return table->buckets[index];
}

void resp_table_clear(struct resp_table *table, struct resp_account *account)
{
    for (size_t i = 0; i < table->bucket_count; i++)
        while (table->buckets[i])
            unlink_entry(table, &table->buckets[i], account);
    resp_account_free(account, table->buckets, pointer_bytes(table->bucket_count));
    *table = (struct resp_table){0};
}
