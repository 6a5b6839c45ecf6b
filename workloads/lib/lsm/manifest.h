/* The manifest: a log whose last record is the store's whole state.
 *
 *     u32 format | u64 log number | u64 sequence | for each table: u8 level, u64 number
 *
 * Tables hold every change before the sequence, and logs from that number on hold the rest. A seal
 * follows each record once it is synced. */
#ifndef LSM_MANIFEST_H
#define LSM_MANIFEST_H

#include "levels.h"
#include "log.h"

struct lsm_checkpoint {
    uint64_t log_number, sequence;
};

/* Start from {0}, and close log.file at the end. Not locked. */
struct lsm_manifest {
    struct lsm_log log;
    uint64_t record_count;
};

/* Makes the state durable, with the names of the files in it. The first call, and one now and then,
 * replaces the file. After a failure either state may be the one that counts. */
int lsm_manifest_commit(struct lsm_manifest *manifest, const struct lsm_files *files,
                        const struct lsm_levels *levels, struct lsm_checkpoint checkpoint,
                        struct kt_error *error);

/* Reads the state and opens its tables. */
struct lsm_levels *lsm_manifest_load(const struct kt_lsm_options *options,
                                     struct lsm_checkpoint *checkpoint, struct kt_error *error);

#endif
