/* What every message holds. Message n is a window on one fixed random pattern, so sending costs no
 * copy, neighbouring messages differ throughout, and both ends know each byte. */
#ifndef NET_WIRE_PATTERN_H
#define NET_WIRE_PATTERN_H

#include <ktoll/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    NET_MAX_MESSAGE_BYTES = 1 << 20,
    NET_MESSAGE_MARKER = 0x80, /* set in a message's first byte, and in no record's */
};

/* Call it before the others, from any thread. */
void net_pattern_prepare(void);

const uint8_t *net_message(uint64_t number);
/* Returns a file in memory that has each message as far from its start as from message 0. */
int net_pattern_file(size_t message_bytes, struct kt_error *error);

/* Whether a piece belongs at this offset of the message. One message in 61 is compared whole, and
 * the others at both ends of each piece: comparing them all would cost a tenth of the bandwidth. */
bool net_message_matches(uint64_t number, size_t offset, const uint8_t *piece, size_t size_bytes);

#endif
