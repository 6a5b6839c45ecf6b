/* Changes as a log record's payload holds them, one after another:
 *
 *     u16 key size | u32 value size, or all ones for a removal | key | value */
#ifndef LSM_BATCH_H
#define LSM_BATCH_H

#include "bytes.h"

/* Replaces the buffer's contents with room for a record header, then the changes. Refuses what is
 * past the limits. */
int lsm_batch_encode(struct lsm_buffer *record, const struct kt_lsm_change *changes, size_t count,
                     struct kt_error *error);

/* Takes the first change off the batch. False at its end, or where it is malformed. */
bool lsm_batch_next(struct kt_bytes *batch, struct kt_lsm_change *change);

#endif
