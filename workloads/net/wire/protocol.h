/* ktoll's own control messages. Numbers are big-endian, and sizes here are in bytes. Decoding
 * checks every field, so its result is safe to act on.
 *
 *   greeting  "\x89KTOLL\r\n", version 2, service 1, flags 1, server thread 4, message size 4,
 *             socket buffer 4, bits/s 8
 *   reply     "\x89KTOLL\r\n", version 2, accepted 1, zero 1, churn port 2, zeros 2, token 8,
 *             reason 232
 *   record    kind 1, zeros 7, sent 8, received 8, irregular 8
 *   datagram  kind 1, number 7, the payload
 *
 * Records travel between a stream's messages, whose first byte alone has its top bit set. A window
 * ends with a mark, which the server answers with its own counts. */
#ifndef NET_WIRE_PROTOCOL_H
#define NET_WIRE_PROTOCOL_H

#include "pattern.h"

#include <ktoll/clock.h>
#include <ktoll/error.h>

enum {
    NET_PROTOCOL_VERSION = 1,
    NET_DEFAULT_PORT = 5310,
    NET_GREETING_FIRST_BYTE = 0x89, /* which starts no HTTP request */
    NET_GREETING_BYTES = 32,
    NET_REPLY_BYTES = 256,
    NET_RECORD_BYTES = 32,
    NET_DATAGRAM_HEADER_BYTES = 8,
    NET_MAX_DATAGRAM_BYTES = 65507,
    NET_MAX_SOCKET_BUFFER_BYTES = 256 << 20,
    /* A churn connection carries messages of 16, 32 ... 8176 bytes. */
    NET_CHURN_STEP_BYTES = 16,
    NET_CHURN_MESSAGES = 511,
};

#define NET_DEFAULT_PORT_TEXT "5310"
#define NET_MAX_BITS_PER_S UINT64_C(10000000000000)
#define NET_MAX_MESSAGE_GAP_NS (10 * KT_SECOND) /* under a rate limit */
#define NET_LEASE_NS (2 * KT_SECOND)            /* how long one NET_START keeps datagrams coming */
#define NET_UNKNOWN UINT64_MAX

enum net_service {
    NET_BULK = 1,
    NET_ECHO,
    NET_DATAGRAMS,
    NET_CHURN,
    /* These two have no greeting. */
    NET_HTTP,
    NET_IPERF,
};

/* What a client asks for, first thing on each connection. */
struct net_greeting {
    enum net_service service;
    bool reverse;    /* the server sends */
    bool no_delay;   /* the sender turns Nagle's algorithm off */
    bool until_busy; /* both ends transfer until the socket would block, and only then poll */
    uint32_t thread; /* connections with one number share a server thread */
    uint32_t message_bytes;
    uint32_t socket_buffer_bytes; /* 0 leaves it to the kernel */
    uint64_t bits_per_s;          /* 0 for no limit */
};

struct net_reply {
    bool accepted;
    uint16_t port;    /* NET_CHURN: where to connect */
    uint64_t token;   /* NET_DATAGRAMS: what the hello must carry */
    char reason[232]; /* for a refusal; printable ASCII */
};

enum net_record_kind {
    NET_START = 1, /* start sending, or go on */
    NET_MARK,      /* this is all, so far; the server answers with its own */
    NET_READY,     /* the hello has arrived */
};

struct net_record {
    enum net_record_kind kind;
    uint64_t sent, received; /* messages since the connection began */
    uint64_t irregular; /* TCP: segments sent again, or NET_UNKNOWN; UDP: datagrams reordered */
};

/* A datagram starts with a kind and a 56-bit number. */
enum net_datagram_kind {
    NET_DATAGRAM_DATA = 'D',  /* its sequence number */
    NET_DATAGRAM_MARK = 'M',  /* how many have been sent */
    NET_DATAGRAM_HELLO = 'H', /* the token */
};
#define NET_DATAGRAM_NUMBER_MASK (UINT64_MAX >> 8)

/* Big-endian numbers. */
static inline void net_put(uint8_t *bytes, unsigned size_bytes, uint64_t value)
{
    for (unsigned i = 0; i < size_bytes; i++)
        bytes[i] = (uint8_t)(value >> (8 * (size_bytes - 1 - i)));
}

static inline uint64_t net_get(const uint8_t *bytes, unsigned size_bytes)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size_bytes; i++)
        value = value << 8 | bytes[i];
    return value;
}

const char *net_service_name(enum net_service service);

/* The limits that both ends apply. Errors are KT_USAGE. */
int net_greeting_check(const struct net_greeting *greeting, struct kt_error *error);
void net_greeting_encode(const struct net_greeting *greeting, uint8_t bytes[NET_GREETING_BYTES]);
int net_greeting_decode(const uint8_t bytes[NET_GREETING_BYTES], struct net_greeting *greeting,
                        struct kt_error *error);

/* Whether these bytes, however few, could begin a greeting or a reply. */
bool net_magic_matches(const uint8_t *bytes, size_t size_bytes);

void net_reply_encode(const struct net_reply *reply, uint8_t bytes[NET_REPLY_BYTES]);
int net_reply_decode(const uint8_t bytes[NET_REPLY_BYTES], struct net_reply *reply,
                     struct kt_error *error);

void net_record_encode(const struct net_record *record, uint8_t bytes[NET_RECORD_BYTES]);
int net_record_decode(const uint8_t bytes[NET_RECORD_BYTES], struct net_record *record,
                      struct kt_error *error);
/* On a socket that has room for it, or blocks. */
int net_record_send(int socket, const struct net_record *record, struct kt_error *error);

void net_datagram_encode(enum net_datagram_kind kind, uint64_t number,
                         uint8_t bytes[NET_DATAGRAM_HEADER_BYTES]);
/* Whether it is of this kind. */
bool net_datagram_decode(enum net_datagram_kind kind, const uint8_t *bytes, size_t size_bytes,
                         uint64_t *number);

#endif
