/* Row locks between server processes. A waiter sleeps, and waiters are served in order. Each
 * client may lock one row of each table, in the tables' order, which rules out deadlock. */
#ifndef DB_BANK_LOCKS_H
#define DB_BANK_LOCKS_H

#include "schema.h"
#include <ktoll/error.h>

/* Create them before forking. */
struct bank_locks *bank_locks_create(size_t clients, struct kt_error *error);
void bank_locks_free(struct bank_locks *locks);

void bank_lock_row(struct bank_locks *locks, unsigned client, enum bank_table table, uint32_t id);
void bank_unlock_rows(struct bank_locks *locks, unsigned client);
/* How often a client has had to sleep. */
uint64_t bank_lock_waits(const struct bank_locks *locks);

#endif
