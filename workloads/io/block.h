/* Blocks that verify themselves. Every 512-byte sector starts with a stamp: its offset in the
 * file, the file's identity, how often its block has been written, and the seed of its other bytes.
 * So misplaced, stale, torn and damaged data all show, and a write need only change the stamps. */
#ifndef IO_BLOCK_H
#define IO_BLOCK_H

#include <ktoll/error.h>
#include <ktoll/random.h>

enum { IO_SECTOR_BYTES = 512, IO_PAGE_BYTES = 4096 };

/* What a block should be. Its size is a multiple of the sector, and its memory aligned to 8. */
struct io_label {
    uint64_t offset, identity;
    uint32_t generation;
};

/* In the order of --verify's choices. Stamps: the first of each 4 KiB, and the last. */
enum io_scrutiny { IO_CHECK_STAMPS, IO_CHECK_EVERY_BYTE };

/* Gives the sectors new, incompressible bodies. */
void io_block_fill(void *block, size_t size_bytes, struct kt_random *random);
void io_block_stamp(void *block, size_t size_bytes, const struct io_label *label);
/* Spoils the stamps that it has checked, so that a later read that brings nothing cannot pass. */
int io_block_check(void *block, size_t size_bytes, const struct io_label *label,
                   enum io_scrutiny scrutiny, struct kt_error *error);

#endif
