/* The protocol's bytes, and the counting of messages and datagrams. */
#include "peers.h"
#include "workloads/net/wire/datagrams.h"
#include "workloads/net/wire/reader.h"

#include "workloads/lib/checksum.h"

/* Hosts with different releases meet, so version 1 must stay as it is. */
TEST(version_1_keeps_its_bytes)
{
    uint8_t bytes[NET_GREETING_BYTES];
    struct net_greeting greeting = {NET_BULK, true, false, true, 2, 0x10000, 0x300, 0x5000000};
    struct kt_error error;
    net_greeting_encode(&greeting, bytes);
    ck_assert_mem_eq(bytes, "\x89KTOLL\r\n\0\1\1\5\0\0\0\2\0\1\0\0\0\0\3\0\0\0\0\0\5\0\0\0", 32);
    bytes[9] = 2;
    ck_assert_int_eq(net_greeting_decode(bytes, &greeting, &error), -1);
    assert_contains(error.message, "protocol versions 2 and 1 differ");
    net_pattern_prepare();
    ck_assert_uint_eq(kt_crc32c(0, net_message(63), NET_MAX_MESSAGE_BYTES), 202952862);
}

TEST(a_missing_or_repeated_message_is_noticed)
{
    net_pattern_prepare();
    for (uint64_t wrong = 0; wrong < 64; wrong++) {
        struct net_reader reader = {.message_bytes = 100};
        struct kt_error error;
        assert_ok(net_reader_feed(&reader, net_message(0), 100, &error), error);
        ck_assert_int_eq(net_reader_feed(&reader, net_message(wrong), 100, &error),
                         wrong == 1 ? 0 : -1);
    }
}

static int add(struct net_tally *tally, uint64_t number, size_t size_bytes, uint8_t flip)
{
    uint8_t datagram[16];
    struct kt_error error;
    net_pattern_prepare();
    net_datagram_encode(NET_DATAGRAM_DATA, number, datagram);
    memcpy(datagram + NET_DATAGRAM_HEADER_BYTES, net_message(0), 8);
    datagram[13] ^= flip;
    return net_tally_add(tally, datagram, size_bytes, &error);
}

TEST(a_damaged_datagram_is_an_error)
{
    static struct net_tally tally = {.message_bytes = 14};
    ck_assert_int_eq(add(&tally, 0, 14, 0), 0);
    ck_assert_int_eq(add(&tally, 1, 14, 1), -1);
    ck_assert_int_eq(add(&tally, 2, 13, 0), -1);
    ck_assert_int_eq(add(&tally, 3, 15, 0), -1);
    ck_assert_uint_eq(tally.received, 1);
}

TEST(the_tally_agrees_with_a_model_under_loss_repeats_and_reordering)
{
    enum { COUNT = 5 * NET_TALLY_SPAN, JITTER = 3000 };
    static struct net_tally tally = {.message_bytes = 14};
    static bool seen[COUNT + JITTER];
    struct kt_random random = kt_random_seeded(1, 0);
    uint64_t received = 0, reordered = 0, highest = 0;
    int failures = 0;
    for (uint64_t step = 0; step < COUNT; step++) {
        uint64_t number = step + kt_random_below(&random, JITTER);
        received += !seen[number];
        reordered += !seen[number] && number < highest;
        highest = number > highest ? number : highest;
        seen[number] = true;
        failures -= add(&tally, number, 14, 0);
    }
    ck_assert_int_eq(failures, 0);
    ck_assert_uint_eq(tally.received, received);
    ck_assert_uint_eq(tally.reordered, reordered);
}
