/* An in-memory store of rows with serialisable, optimistic transactions.
 *
 * As an object mapper does, a transaction allocates a private copy of each row that it touches, and
 * a commit swaps changed copies for the stored rows. So memory is allocated on one thread and freed
 * on another. Until its commit has succeeded, what a transaction has read may be inconsistent. */
#ifndef DB_BROKER_STORE_H
#define DB_BROKER_STORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It holds any number of rows, but slows down well beyond the expected one. */
struct broker_store *broker_store_create(uint64_t expected_rows);
void broker_store_free(struct broker_store *store);

/* Calls back for every row. No transaction may be running. */
typedef void broker_visitor(void *context, uint64_t key, const void *row);
void broker_store_each(const struct broker_store *store, broker_visitor *visit, void *context);

/* Start with the store and zeros. It can be used again after each commit or rollback. */
struct broker_transaction {
    struct broker_store *store;
    struct broker_access *accesses;
    uint64_t allocations; /* by all its uses */
};

/* The copies last until the transaction ends. Both give NULL for an absent row. */
const void *broker_read(struct broker_transaction *transaction, uint64_t key);
void *broker_edit(struct broker_transaction *transaction, uint64_t key);
/* A zeroed row, in place of any that has the key. Earlier copies of that one end here. */
void *broker_put(struct broker_transaction *transaction, uint64_t key, size_t size_bytes);
void broker_delete(struct broker_transaction *transaction, uint64_t key);

/* False, with nothing changed, if another transaction has changed a row that this one touched. */
bool broker_commit(struct broker_transaction *transaction);
/* Drops the changes. Returns whether the reads were consistent. */
bool broker_roll_back(struct broker_transaction *transaction);

#endif
