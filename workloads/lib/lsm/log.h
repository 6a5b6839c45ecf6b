/* Checksummed records, for write-ahead logs and the manifest:
 *
 *     u32 header CRC | u32 payload CRC | u32 payload size | u64 sequence | u64 durable | payload
 *
 * Each record vouches that all sequences below `durable` had been synced when it was written. So a
 * reader can tell damage (a later record vouches for what is unreadable) from what a crash does to
 * unsynced data (none does). A record without payload, a seal, does nothing but vouch. */
#ifndef LSM_LOG_H
#define LSM_LOG_H

#include "files.h"

enum { LSM_RECORD_HEADER_BYTES = 28 };

struct lsm_log {
    struct lsm_file file;
    uint64_t number; /* 0 for the manifest */
    uint64_t durable;
};

/* The record is the payload with room for the header before it. One write. */
int lsm_log_append(struct lsm_log *log, uint64_t sequence, uint8_t *record, size_t record_bytes,
                   struct kt_error *error);
int lsm_log_seal(struct lsm_log *log, uint64_t next_sequence, struct kt_error *error);

struct lsm_log_reader {
    struct kt_bytes contents;
    uint64_t number;
    size_t offset; /* just after the last record returned */
};

/* Takes the next record if it is intact and has this sequence. */
bool lsm_log_next(struct lsm_log_reader *reader, uint64_t sequence, struct kt_bytes *payload);
/* Whether anything in the unread rest vouches for the sequence. */
bool lsm_log_vouches(const struct lsm_log_reader *reader, uint64_t sequence);

/* Whether an intact record of the log with this number lies anywhere in the contents. */
bool lsm_log_has_record(struct kt_bytes contents, uint64_t number);

/* A checksum that holds only at this place in this file, so that stale or misplaced data fails. */
uint32_t lsm_checksum_at(uint64_t file_number, uint64_t offset, const void *data,
                         size_t size_bytes);

#endif
