/* Splits a TCP stream into messages, which it checks and counts, and the records between them. */
#ifndef NET_WIRE_READER_H
#define NET_WIRE_READER_H

#include "protocol.h"

/* Start with message_bytes (0 where only records may come), on_record and owner. */
struct net_reader {
    size_t message_bytes;
    int (*on_record)(void *owner, const struct net_record *record, struct kt_error *error);
    void *owner;
    bool unchecked;    /* the data is another program's, and is passed over */
    uint64_t messages; /* whole and correct */
    size_t message_offset, record_offset;
    uint8_t record[NET_RECORD_BYTES];
};

int net_reader_feed(struct net_reader *reader, const uint8_t *bytes, size_t size_bytes,
                    struct kt_error *error);

/* One recv, with these flags, and a feed. Returns the count, which is 0 if the socket would block
 * or timed out. The end of the stream is an error (ECONNRESET). */
long net_reader_receive(struct net_reader *reader, int socket, int flags, uint8_t *room,
                        size_t room_bytes, struct kt_error *error);

/* Fills the error for a stream that has ended, as kt_receive_all does. */
int net_peer_closed(struct kt_error *error);

static inline bool net_peer_left(const struct kt_error *error)
{
    return error->code == ECONNRESET || error->code == EPIPE || error->code == ECONNREFUSED;
}

#endif
