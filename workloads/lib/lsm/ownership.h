/* Which files in a store's directory are the store's. A name proves nothing, since 20261229.log may
 * be anybody's. Contents do: every checksum is bound to its file's number. So a file that a crash
 * left empty or wholly garbled passes for somebody else's, and stays. */
#ifndef LSM_OWNERSHIP_H
#define LSM_OWNERSHIP_H

#include "files.h"

/* Each returns 1 if a store wrote the file, 0 if not, or -1. The log numbered 0 is the manifest. */
int lsm_owns_log(const struct lsm_files *files, uint64_t number, struct kt_error *error);
int lsm_owns_table(const struct lsm_files *files, uint64_t number, struct kt_error *error);

#endif
