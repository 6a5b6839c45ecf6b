/* ktoll-net's own protocol. The input is read as a greeting and the stream after it, as a reply,
 * and as a row of datagrams. */
#include "fuzz.h"
#include "workloads/net/wire/datagrams.h"
#include "workloads/net/wire/reader.h"

#include <string.h>

struct reading {
    int status;
    uint64_t messages, records;
};

static int take_record(void *owner, const struct net_record *record, struct kt_error *error)
{
    (void)error;
    struct reading *reading = owner;
    FUZZ_REQUIRE(record->kind >= NET_START && record->kind <= NET_READY);
    reading->records++;
    return 0;
}

static struct reading read_stream(size_t message_bytes, const uint8_t *data, size_t size,
                                  size_t piece_bytes)
{
    struct reading reading = {0};
    struct net_reader reader = {message_bytes, take_record, &reading};
    struct kt_error error;
    for (size_t at = 0; at < size && reading.status == 0; at += piece_bytes)
        reading.status = net_reader_feed(&reader, data + at,
                                         size - at < piece_bytes ? size - at : piece_bytes, &error);
    reading.messages = reader.messages;
    FUZZ_REQUIRE(reading.messages * message_bytes + reading.records * NET_RECORD_BYTES <= size);
    return reading;
}

static void check_greeting(const uint8_t *data, size_t size)
{
    struct net_greeting greeting;
    struct kt_error error;
    uint8_t again[NET_GREETING_BYTES];
    if (size < NET_GREETING_BYTES || net_greeting_decode(data, &greeting, &error))
        return;
    net_greeting_encode(&greeting, again);
    FUZZ_REQUIRE(memcmp(again, data, sizeof again) == 0);
    FUZZ_REQUIRE(greeting.message_bytes >= 1 && greeting.message_bytes <= NET_MAX_MESSAGE_BYTES);
    FUZZ_REQUIRE(greeting.socket_buffer_bytes <= NET_MAX_SOCKET_BUFFER_BYTES);
    FUZZ_REQUIRE(net_pacer_for(&greeting).gap_ns <= NET_MAX_MESSAGE_GAP_NS);

    /* Byte by byte everything is compared, so what passes then must pass in one piece too. */
    data += NET_GREETING_BYTES;
    size -= NET_GREETING_BYTES;
    struct reading strict = read_stream(greeting.message_bytes, data, size, 1);
    struct reading whole = read_stream(greeting.message_bytes, data, size, size);
    FUZZ_REQUIRE(strict.status || (whole.status == 0 && whole.messages == strict.messages &&
                                   whole.records == strict.records));
}

static void check_reply(const uint8_t *data, size_t size)
{
    struct net_reply reply;
    struct kt_error error;
    uint8_t bytes[NET_REPLY_BYTES] = {0};
    memcpy(bytes, data, size < sizeof bytes ? size : sizeof bytes);
    if (net_reply_decode(bytes, &reply, &error))
        return;
    FUZZ_REQUIRE(memchr(reply.reason, 0, sizeof reply.reason));
    for (const char *letter = reply.reason; *letter; letter++)
        FUZZ_REQUIRE(*letter >= ' ' && *letter <= '~');
}

/* Hearing everything a second time must add nothing. */
static void check_datagrams(const uint8_t *data, size_t size)
{
    struct net_tally tally = {.message_bytes = NET_DATAGRAM_HEADER_BYTES};
    struct kt_error error;
    uint64_t received[2];
    for (int pass = 0; pass < 2; pass++) {
        for (size_t at = 0; at + tally.message_bytes <= size; at += tally.message_bytes)
            FUZZ_REQUIRE(net_tally_add(&tally, data + at, tally.message_bytes, &error) == 0);
        received[pass] = tally.received;
    }
    FUZZ_REQUIRE(received[0] == received[1] && tally.received <= tally.next_number);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    net_pattern_prepare();
    check_greeting(data, size);
    check_reply(data, size);
    check_datagrams(data, size);
    return 0;
}
