/* CRC32C against published values and its definition, bit by bit. */
#include "tests/support/test.h"

#include "workloads/lib/checksum.h"
#include <ktoll/random.h>

static uint32_t (*const versions[])(uint32_t, const void *, size_t) = {kt_crc32c,
                                                                       kt_crc32c_portable};

/* The usual check value, and the examples of RFC 3720. */
TEST_EACH(gives_the_published_values, KT_LENGTH(versions))
{
    uint8_t zeros[32] = {0}, ones[32], rising[32], falling[32];
    for (uint8_t i = 0; i < 32; i++) {
        ones[i] = 0xff;
        rising[i] = falling[31 - i] = i;
    }
    ck_assert_uint_eq(versions[row](0, NULL, 0), 0);
    ck_assert_uint_eq(versions[row](0, "123456789", 9), 0xe3069283);
    ck_assert_uint_eq(versions[row](0, zeros, 32), 0x8a9136aa);
    ck_assert_uint_eq(versions[row](0, ones, 32), 0x62a8ab43);
    ck_assert_uint_eq(versions[row](0, rising, 32), 0x46dd794e);
    ck_assert_uint_eq(versions[row](0, falling, 32), 0x113fdb5c);
}

TEST_EACH(follows_the_definition_at_every_length_and_alignment, KT_LENGTH(versions))
{
    uint8_t bytes[1300];
    kt_random_fill(&(struct kt_random){7}, bytes, sizeof bytes);
    for (size_t start = 0; start < 8; start++) {
        uint32_t state = UINT32_MAX;
        size_t wrong = 0;
        for (size_t end = start; end < sizeof bytes; end++) {
            wrong += versions[row](0, bytes + start, end - start) != ~state;
            state ^= bytes[end];
            for (unsigned bit = 0; bit < 8; bit++)
                state = state & 1 ? state >> 1 ^ 0x82f63b78 : state >> 1;
        }
        ck_assert_uint_eq(wrong, 0);
    }
}

TEST_EACH(continues_from_any_split, KT_LENGTH(versions))
{
    uint8_t bytes[1000];
    kt_random_fill(&(struct kt_random){8}, bytes, sizeof bytes);
    uint32_t whole = kt_crc32c_portable(0, bytes, sizeof bytes);
    for (size_t split = 0; split <= sizeof bytes; split++)
        ck_assert_uint_eq(
            versions[row](versions[row](0, bytes, split), bytes + split, sizeof bytes - split),
            whole);
}
