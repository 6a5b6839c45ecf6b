#include "datagrams.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static uint64_t *word_of(struct net_tally *tally, uint64_t number)
{
    return &tally->seen[number % NET_TALLY_SPAN / 64];
}

/* Clears the words that the numbers up to this one are about to use again. */
static void advance(struct net_tally *tally, uint64_t number)
{
    if (number - tally->next_number >= NET_TALLY_SPAN)
        memset(tally->seen, 0, sizeof tally->seen);
    else
        for (uint64_t start = (tally->next_number + 63) / 64 * 64; start <= number; start += 64)
            *word_of(tally, start) = 0;
    tally->next_number = number + 1;
}

bool net_tally_count(struct net_tally *tally, uint64_t number)
{
    bool late = number < tally->next_number;
    uint64_t bit = UINT64_C(1) << number % 64;
    if (!late)
        advance(tally, number);
    else if (tally->next_number - number > NET_TALLY_SPAN - 64 || (*word_of(tally, number) & bit))
        return false;
    *word_of(tally, number) |= bit;
    tally->received++;
    tally->reordered += late;
    return true;
}

/* Every datagram carries message 0, so that the sender copies nothing. */
bool net_payload_matches(const uint8_t *datagram, size_t header_bytes, size_t size_bytes)
{
    const uint8_t *expected = net_message(0) + (header_bytes - NET_DATAGRAM_HEADER_BYTES);
    return memcmp(datagram + header_bytes, expected, size_bytes - header_bytes) == 0;
}

int net_tally_add(struct net_tally *tally, const uint8_t *datagram, size_t size_bytes,
                  struct kt_error *error)
{
    uint64_t number;
    if (!net_datagram_decode(NET_DATAGRAM_DATA, datagram, size_bytes, &number))
        return 0;
    if (size_bytes != tally->message_bytes ||
        !net_payload_matches(datagram, NET_DATAGRAM_HEADER_BYTES, size_bytes))
        return kt_fail(error, "datagram %" PRIu64 " arrived damaged", number);
    net_tally_count(tally, number);
    return 0;
}

static void stamp_data(uint8_t *datagram, uint64_t number)
{
    net_datagram_encode(NET_DATAGRAM_DATA, number, datagram);
}

int net_sender_open(struct net_sender *sender, int socket, const struct kt_address *destination,
                    const struct net_greeting *greeting, struct kt_error *error)
{
    *sender = (struct net_sender){
        .stamp = stamp_data,
        .socket = socket,
        .destination = destination,
        .pacer = net_pacer_for(greeting),
        .message_bytes = greeting->message_bytes,
        .datagram = malloc(greeting->message_bytes + 1),
    };
    if (!sender->datagram)
        return kt_fail_code(error, ENOMEM, "allocate a datagram");
    memcpy(sender->datagram + NET_DATAGRAM_HEADER_BYTES, net_message(0),
           sender->message_bytes - NET_DATAGRAM_HEADER_BYTES);
    return 0;
}

/* Returns 1 once it has left, 0 if it should be tried again later. */
static int transmit(const struct net_sender *sender, const uint8_t *bytes, size_t size_bytes,
                    struct kt_error *error)
{
    const struct kt_address *to = sender->destination;
    if (sendto(sender->socket, bytes, size_bytes, MSG_NOSIGNAL, to ? &to->any : NULL,
               to ? to->length : 0) >= 0)
        return 1;
    /* This host's own queue or firewall dropped it, which is loss like any other. */
    if (errno == ENOBUFS || errno == EPERM)
        return 1;
    return errno == EAGAIN || errno == EINTR ? 0 : kt_fail_errno(error, "send a datagram");
}

int net_sender_burst(struct net_sender *sender, unsigned count, struct kt_error *error)
{
    for (; count && net_pacer_allows(&sender->pacer, sender->sent); count--) {
        sender->stamp(sender->datagram, sender->sent);
        int left = transmit(sender, sender->datagram, sender->message_bytes, error);
        sender->full = left == 0;
        if (left <= 0)
            return left;
        sender->sent++;
    }
    return 0;
}

int net_sender_signal(struct net_sender *sender, enum net_datagram_kind kind, uint64_t number,
                      struct kt_error *error)
{
    uint8_t bytes[NET_DATAGRAM_HEADER_BYTES];
    net_datagram_encode(kind, number, bytes);
    return transmit(sender, bytes, sizeof bytes, error) < 0 ? -1 : 0;
}
