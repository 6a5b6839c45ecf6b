/* The redo log: a preallocated ring of records, one for each commit, behind a block that says where
 * the last checkpoint is. Commits that arrive during a sync share the next one. */
#ifndef DB_BANK_LOG_H
#define DB_BANK_LOG_H

#include "schema.h"
#include <ktoll/error.h>
#include <stdbool.h>

/* Holds new balances and not amounts, so replaying it twice, or over a torn page, does no harm. */
struct bank_record {
    uint64_t sequence; /* counts commits from 0, and is the entry's place in the history */
    struct bank_change {
        uint32_t id, place; /* an id of 0 for no change */
        int64_t balance;
    } changes[BANK_TABLES];
    struct bank_entry entry;
    char padding[20];
    uint32_t checksum;
};

/* Writes an empty log of about this size into an empty file. The caller syncs it. */
int bank_log_format(int descriptor, uint64_t size_bytes, struct kt_error *error);

/* Replays the records since the last checkpoint, up to the first that is torn or old. Open it
 * before forking. The descriptor stays the caller's. */
typedef int bank_redo(void *context, const struct bank_record *record, struct kt_error *error);
struct bank_log *bank_log_open(int descriptor, const struct bank_shape *shape, bank_redo *redo,
                               void *context, struct kt_error *error);
void bank_log_free(struct bank_log *log);

/* Numbers the record and returns once it is durable. While the ring is full it waits for a
 * checkpoint. After a failure no commit returns any more: end the server. */
int bank_log_commit(struct bank_log *log, unsigned client, struct bank_record *record,
                    struct kt_error *error);
/* Says that the client's last record has reached the buffer pool. */
void bank_log_applied(struct bank_log *log, unsigned client);

bool bank_log_is_checkpointing(struct bank_log *log);
/* Sleeps until half the ring is in use. Returns the sequence below which all is in the pool. */
uint64_t bank_log_await_checkpoint(struct bank_log *log);
/* Once the pool has been flushed: frees the ring below that sequence. */
int bank_log_checkpoint(struct bank_log *log, uint64_t sequence, struct kt_error *error);

struct bank_log_counts {
    uint64_t commits, syncs, checkpoints;
};
struct bank_log_counts bank_log_counts(struct bank_log *log);

#endif
