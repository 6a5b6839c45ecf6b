/* The two ends of a UDP stream. Either host may be either end. */
#ifndef NET_WIRE_DATAGRAMS_H
#define NET_WIRE_DATAGRAMS_H

#include "pacer.h"

#include "workloads/lib/socket/socket.h"

/* Numbers this far behind the highest cannot be told from duplicates, and count as lost. */
enum { NET_TALLY_SPAN = 1 << 16 };

/* Counts each datagram once, however often and in whatever order it arrives. Start with
 * message_bytes. */
struct net_tally {
    size_t message_bytes;
    uint64_t received, reordered;
    uint64_t next_number; /* one above the highest so far */
    uint64_t seen[NET_TALLY_SPAN / 64];
};

/* Whether the datagram of this number is new, and was counted. */
bool net_tally_count(struct net_tally *tally, uint64_t number);
/* Whether a datagram holds what a sender puts behind a header of this size. */
bool net_payload_matches(const uint8_t *datagram, size_t header_bytes, size_t size_bytes);
/* Both, for ktoll's own datagrams. Passes over all but data. Data of the wrong size or content is
 * an error. */
int net_tally_add(struct net_tally *tally, const uint8_t *datagram, size_t size_bytes,
                  struct kt_error *error);

/* Writes the header of a datagram. */
typedef void net_datagram_stamp(uint8_t *datagram, uint64_t number);

struct net_sender {
    net_datagram_stamp *stamp; /* ktoll's own, unless changed */
    int socket;
    const struct kt_address *destination; /* NULL on a connected socket */
    struct net_pacer pacer;
    uint64_t sent;
    bool full; /* the socket ended the last burst */
    size_t message_bytes;
    uint8_t *datagram; /* also room for a receiver: one byte longer than a message */
};

/* Borrows the socket and the destination. The caller frees sender->datagram. */
int net_sender_open(struct net_sender *sender, int socket, const struct kt_address *destination,
                    const struct net_greeting *greeting, struct kt_error *error);
/* Sends up to `count` datagrams: fewer when the rate limit says so, or the socket times out. */
int net_sender_burst(struct net_sender *sender, unsigned count, struct kt_error *error);
/* Sends a mark or a hello, which may be lost like any other. */
int net_sender_signal(struct net_sender *sender, enum net_datagram_kind kind, uint64_t number,
                      struct kt_error *error);

#endif
