#include "tests/support/test.h"
#include "workloads/io/block.h"

enum { BLOCK_BYTES = 2 * IO_PAGE_BYTES + 3 * IO_SECTOR_BYTES };

static const struct io_label label = {.offset = 5 * BLOCK_BYTES, .identity = 77, .generation = 3};
static uint64_t block[BLOCK_BYTES / sizeof(uint64_t)];

static void make_block(void)
{
    struct kt_random random = kt_random_seeded(1, 0);
    io_block_fill(block, BLOCK_BYTES, &random);
    io_block_stamp(block, BLOCK_BYTES, &label);
}

TEST(a_flipped_bit_in_any_byte_shows)
{
    struct kt_error error;
    size_t missed = 0;
    make_block();
    for (size_t i = 0; i < BLOCK_BYTES; i++) {
        io_block_stamp(block, BLOCK_BYTES, &label);
        ((unsigned char *)block)[i] ^= 1U << i % 8;
        missed += io_block_check(block, BLOCK_BYTES, &label, IO_CHECK_EVERY_BYTE, &error) == 0;
        ((unsigned char *)block)[i] ^= 1U << i % 8;
    }
    ck_assert_uint_eq(missed, 0);
    io_block_stamp(block, BLOCK_BYTES, &label);
    assert_ok(io_block_check(block, BLOCK_BYTES, &label, IO_CHECK_EVERY_BYTE, &error), error);
}

static const struct {
    size_t from;
    struct io_label change;
    const char *message;
} tails[] = {
    {0, {.offset = BLOCK_BYTES}, "misplaced"},
    {IO_PAGE_BYTES, {.identity = 1}, "not what this test wrote"},
    {BLOCK_BYTES - IO_SECTOR_BYTES, {.generation = 1}, "stale"},
};

TEST_EACH(the_stamps_alone_show_a_wrong_tail, KT_LENGTH(tails))
{
    struct kt_error error;
    size_t from = tails[row].from;
    struct io_label wrong = {label.offset + from - tails[row].change.offset,
                             label.identity - tails[row].change.identity,
                             label.generation - tails[row].change.generation};
    make_block();
    io_block_stamp((char *)block + from, BLOCK_BYTES - from, &wrong);
    ck_assert_int_eq(io_block_check(block, BLOCK_BYTES, &label, IO_CHECK_STAMPS, &error), -1);
    assert_contains(error.message, tails[row].message);
}

TEST(a_buffer_passes_only_once)
{
    struct kt_error error;
    make_block();
    assert_ok(io_block_check(block, BLOCK_BYTES, &label, IO_CHECK_STAMPS, &error), error);
    ck_assert_int_eq(io_block_check(block, BLOCK_BYTES, &label, IO_CHECK_STAMPS, &error), -1);
}
