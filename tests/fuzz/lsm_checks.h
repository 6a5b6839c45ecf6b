/* What the LSM engine's targets share. Checksums would stop nearly every mutation at the door, so
 * an input that starts with an odd byte has them put right. */
#ifndef TESTS_FUZZ_LSM_CHECKS_H
#define TESTS_FUZZ_LSM_CHECKS_H

#include "tests/workloads/lib/lsm/disk.h"

/* The input without its first byte. */
struct kt_bytes fuzz_lsm_file(const uint8_t *data, size_t size, bool *repair);
/* Corrects the checksums of the records of a log, or with number 0 of a manifest. */
void fuzz_lsm_repair_records(struct lsm_buffer *contents, uint64_t number);

enum { FUZZ_LSM_TABLE = 2, FUZZ_LSM_LOG = 3 };
/* A closed store with one small table and an empty log, which have those numbers. */
struct disk *fuzz_lsm_disk(void);

/* Opens, reads, writes and compacts the store, then frees the disk. It may report damage, but
 * nothing else. If its tables are `honest`, look-ups and cursors must also agree. */
void fuzz_lsm_exercise(struct disk *disk, bool rocksdb, bool honest);

#endif
