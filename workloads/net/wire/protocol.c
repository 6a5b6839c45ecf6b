#include "protocol.h"

#include "workloads/lib/socket/socket.h"
#include <inttypes.h>
#include <string.h>

static const uint8_t magic[8] = {NET_GREETING_FIRST_BYTE, 'K', 'T', 'O', 'L', 'L', '\r', '\n'};

enum { FLAG_REVERSE = 1, FLAG_NO_DELAY = 2, FLAG_UNTIL_BUSY = 4, ALL_FLAGS = 7 };
enum { REASON_OFFSET = 24 };

const char *net_service_name(enum net_service service)
{
    static const char *const names[] = {
        [NET_BULK] = "TCP stream", [NET_ECHO] = "TCP echo", [NET_DATAGRAMS] = "UDP",
        [NET_CHURN] = "TCP churn", [NET_HTTP] = "HTTP",     [NET_IPERF] = "iperf3",
    };
    return names[service];
}

bool net_magic_matches(const uint8_t *bytes, size_t size_bytes)
{
    return memcmp(bytes, magic, size_bytes < sizeof magic ? size_bytes : sizeof magic) == 0;
}

static void put_preamble(uint8_t *bytes)
{
    memcpy(bytes, magic, sizeof magic);
    net_put(bytes + 8, 2, NET_PROTOCOL_VERSION);
}

static int check_preamble(const uint8_t *bytes, struct kt_error *error)
{
    if (!net_magic_matches(bytes, sizeof magic))
        return kt_fail(error, "the peer is not ktoll-net");
    if (net_get(bytes + 8, 2) != NET_PROTOCOL_VERSION)
        return kt_fail(error, "protocol versions %d and %d differ; run one release on both hosts",
                       (int)net_get(bytes + 8, 2), NET_PROTOCOL_VERSION);
    return 0;
}

int net_greeting_check(const struct net_greeting *greeting, struct kt_error *error)
{
    bool datagrams = greeting->service == NET_DATAGRAMS;
    uint32_t least = datagrams ? NET_DATAGRAM_HEADER_BYTES : 1;
    uint32_t most = datagrams ? NET_MAX_DATAGRAM_BYTES : NET_MAX_MESSAGE_BYTES;
    if (greeting->message_bytes < least || greeting->message_bytes > most)
        return kt_usage(error, "a message must have %u to %u bytes, not %u", least, most,
                        greeting->message_bytes);
    if (greeting->socket_buffer_bytes > NET_MAX_SOCKET_BUFFER_BYTES)
        return kt_usage(error, "a socket buffer may have at most %d bytes",
                        NET_MAX_SOCKET_BUFFER_BYTES);
    uint64_t gap_seconds = NET_MAX_MESSAGE_GAP_NS / KT_SECOND;
    uint64_t slowest = (greeting->message_bytes * UINT64_C(8) + gap_seconds - 1) / gap_seconds;
    if (greeting->bits_per_s > NET_MAX_BITS_PER_S ||
        (greeting->bits_per_s && greeting->bits_per_s < slowest))
        return kt_usage(error,
                        "with messages of %u bytes, --bitrate must be 0 or from %" PRIu64
                        " to %" PRIu64 "; a lower rate needs a smaller --length",
                        greeting->message_bytes, slowest, NET_MAX_BITS_PER_S);
    return 0;
}

void net_greeting_encode(const struct net_greeting *greeting, uint8_t bytes[NET_GREETING_BYTES])
{
    put_preamble(bytes);
    bytes[10] = (uint8_t)greeting->service;
    bytes[11] = (uint8_t)((greeting->reverse ? FLAG_REVERSE : 0) |
                          (greeting->no_delay ? FLAG_NO_DELAY : 0) |
                          (greeting->until_busy ? FLAG_UNTIL_BUSY : 0));
    net_put(bytes + 12, 4, greeting->thread);
    net_put(bytes + 16, 4, greeting->message_bytes);
    net_put(bytes + 20, 4, greeting->socket_buffer_bytes);
    net_put(bytes + 24, 8, greeting->bits_per_s);
}

int net_greeting_decode(const uint8_t bytes[NET_GREETING_BYTES], struct net_greeting *greeting,
                        struct kt_error *error)
{
    if (check_preamble(bytes, error))
        return -1;
    if (bytes[10] < NET_BULK || bytes[10] > NET_CHURN || (bytes[11] & ~ALL_FLAGS))
        return kt_fail(error, "service %d with flags %d is unknown", bytes[10], bytes[11]);
    *greeting = (struct net_greeting){
        .service = bytes[10],
        .reverse = bytes[11] & FLAG_REVERSE,
        .no_delay = bytes[11] & FLAG_NO_DELAY,
        .until_busy = bytes[11] & FLAG_UNTIL_BUSY,
        .thread = (uint32_t)net_get(bytes + 12, 4),
        .message_bytes = (uint32_t)net_get(bytes + 16, 4),
        .socket_buffer_bytes = (uint32_t)net_get(bytes + 20, 4),
        .bits_per_s = net_get(bytes + 24, 8),
    };
    return net_greeting_check(greeting, error);
}

void net_reply_encode(const struct net_reply *reply, uint8_t bytes[NET_REPLY_BYTES])
{
    memset(bytes, 0, NET_REPLY_BYTES);
    put_preamble(bytes);
    bytes[10] = reply->accepted;
    net_put(bytes + 12, 2, reply->port);
    net_put(bytes + 16, 8, reply->token);
    memcpy(bytes + REASON_OFFSET, reply->reason, strnlen(reply->reason, sizeof reply->reason - 1));
}

int net_reply_decode(const uint8_t bytes[NET_REPLY_BYTES], struct net_reply *reply,
                     struct kt_error *error)
{
    if (check_preamble(bytes, error))
        return -1;
    *reply = (struct net_reply){
        .accepted = bytes[10] == 1,
        .port = (uint16_t)net_get(bytes + 12, 2),
        .token = net_get(bytes + 16, 8),
    };
    const uint8_t *reason = bytes + REASON_OFFSET;
    for (size_t i = 0; i < sizeof reply->reason - 1 && reason[i]; i++)
        reply->reason[i] = (char)(reason[i] >= ' ' && reason[i] <= '~' ? reason[i] : '?');
    return 0;
}

void net_record_encode(const struct net_record *record, uint8_t bytes[NET_RECORD_BYTES])
{
    net_put(bytes, 8, (uint64_t)record->kind << 56);
    net_put(bytes + 8, 8, record->sent);
    net_put(bytes + 16, 8, record->received);
    net_put(bytes + 24, 8, record->irregular);
}

int net_record_decode(const uint8_t bytes[NET_RECORD_BYTES], struct net_record *record,
                      struct kt_error *error)
{
    if (bytes[0] < NET_START || bytes[0] > NET_READY || net_get(bytes + 1, 7) != 0)
        return kt_fail(error, "the peer sent a damaged control record");
    *record = (struct net_record){.kind = bytes[0],
                                  .sent = net_get(bytes + 8, 8),
                                  .received = net_get(bytes + 16, 8),
                                  .irregular = net_get(bytes + 24, 8)};
    return 0;
}

int net_record_send(int socket, const struct net_record *record, struct kt_error *error)
{
    uint8_t bytes[NET_RECORD_BYTES];
    net_record_encode(record, bytes);
    return kt_send_all(socket, bytes, sizeof bytes, error);
}

void net_datagram_encode(enum net_datagram_kind kind, uint64_t number,
                         uint8_t bytes[NET_DATAGRAM_HEADER_BYTES])
{
    bytes[0] = (uint8_t)kind;
    net_put(bytes + 1, 7, number);
}

bool net_datagram_decode(enum net_datagram_kind kind, const uint8_t *bytes, size_t size_bytes,
                         uint64_t *number)
{
    if (size_bytes < NET_DATAGRAM_HEADER_BYTES || bytes[0] != kind)
        return false;
    *number = net_get(bytes + 1, 7);
    return true;
}
