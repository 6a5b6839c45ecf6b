#include "block.h"

#include <stdbool.h>

enum { BODY_WORDS = IO_SECTOR_BYTES / sizeof(uint64_t) - 4 };

struct sector {
    uint64_t offset, identity, generation, body_seed;
    uint64_t body[BODY_WORDS];
};

void io_block_fill(void *block, size_t size_bytes, struct kt_random *random)
{
    struct sector *sectors = block;
    for (size_t i = 0; i < size_bytes / IO_SECTOR_BYTES; i++) {
        struct kt_random body = {kt_random_next(random)};
        sectors[i].body_seed = body.state;
        for (size_t word = 0; word < BODY_WORDS; word++)
            sectors[i].body[word] = kt_random_next(&body);
    }
}

void io_block_stamp(void *block, size_t size_bytes, const struct io_label *label)
{
    struct sector *sectors = block;
    for (size_t i = 0; i < size_bytes / IO_SECTOR_BYTES; i++) {
        sectors[i].offset = label->offset + i * IO_SECTOR_BYTES;
        sectors[i].identity = label->identity;
        sectors[i].generation = label->generation;
    }
}

static bool has_whole_body(const struct sector *sector)
{
    struct kt_random body = {sector->body_seed};
    uint64_t difference = 0;
    for (size_t word = 0; word < BODY_WORDS; word++)
        difference |= sector->body[word] ^ kt_random_next(&body);
    return difference == 0;
}

static int check_stamp(const struct sector *sector, uint64_t offset, const struct io_label *label,
                       struct kt_error *error)
{
    if (sector->identity != label->identity)
        return kt_fail(error, "the data at offset %ju is not what this test wrote",
                       (uintmax_t)offset);
    if (sector->offset != offset)
        return kt_fail(error, "the data at offset %ju is misplaced: it belongs at %ju",
                       (uintmax_t)offset, (uintmax_t)sector->offset);
    if (sector->generation != label->generation)
        return kt_fail(error, "the data at offset %ju is stale: it is from write %ju, not %u",
                       (uintmax_t)offset, (uintmax_t)sector->generation, label->generation);
    return 0;
}

int io_block_check(void *block, size_t size_bytes, const struct io_label *label,
                   enum io_scrutiny scrutiny, struct kt_error *error)
{
    struct sector *sectors = block;
    size_t last = size_bytes / IO_SECTOR_BYTES - 1;
    size_t step = scrutiny == IO_CHECK_STAMPS ? IO_PAGE_BYTES / IO_SECTOR_BYTES : 1;
    for (size_t i = 0;; i = i + step < last ? i + step : last) {
        uint64_t offset = label->offset + i * IO_SECTOR_BYTES;
        if (check_stamp(&sectors[i], offset, label, error) != 0)
            return -1;
        if (scrutiny == IO_CHECK_EVERY_BYTE && !has_whole_body(&sectors[i]))
            return kt_fail(error, "the sector at offset %ju is damaged", (uintmax_t)offset);
        sectors[i].identity = ~label->identity;
        if (i == last)
            return 0;
    }
}
