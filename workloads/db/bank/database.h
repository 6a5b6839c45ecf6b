/* The database that the server processes share. A transaction keeps its changes to itself until
 * its log record is durable, so pages hold only committed data: readers take no row lock, nothing
 * is ever undone, and the pool may write any page at any time. */
#ifndef DB_BANK_DATABASE_H
#define DB_BANK_DATABASE_H

#include "locks.h"
#include "log.h"
#include "tables.h"

struct bank {
    struct bank_shape shape;
    struct bank_file files[BANK_FILES + 1]; /* the log comes last */
    unsigned open_count;
    struct bank_pool *pool;
    struct bank_locks *locks;
    struct bank_log *log;
};

/* Writes a new database durably into an empty directory. Skips if there is no room. */
int bank_create(const char *directory, const struct bank_shape *shape, struct kt_error *error);
/* Opens it into a zeroed struct, and redoes what the log holds. Only a new database may be written
 * to: in a recovered one, records could still lie behind a torn one. */
int bank_open(struct bank *bank, const char *directory, const struct bank_shape *shape,
              struct kt_error *error);
/* Drops the pool unwritten, as a crash would. Call it after a failed opening too. */
void bank_close(struct bank *bank);

/* Waits until the log needs a checkpoint, and makes one. */
int bank_checkpoint(struct bank *bank, struct kt_error *error);

/* One client's state. Zero the record to start; a commit does so too. */
struct bank_transaction {
    struct bank *bank;
    unsigned client;
    struct bank_record record;
};

/* The committed balance, or the transaction's own new one. */
int bank_select(struct bank_transaction *transaction, enum bank_table table, uint32_t id,
                int64_t *balance, struct kt_error *error);
/* Locks the row until the commit, and gives its new balance. See locks.h for the order. */
int bank_update(struct bank_transaction *transaction, enum bank_table table, uint32_t id,
                int32_t amount, int64_t *balance, struct kt_error *error);
int bank_commit(struct bank_transaction *transaction, struct kt_error *error);

/* Fails unless accounts, tellers, branches and history all add up to what the clients saw
 * committed. No transaction may be running. */
int bank_audit(struct bank *bank, const struct bank_totals *committed, struct kt_error *error);

#endif
