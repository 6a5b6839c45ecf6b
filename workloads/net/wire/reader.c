#include "reader.h"

#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>

static int take_record(struct net_reader *reader, const uint8_t *bytes, size_t size_bytes,
                       struct kt_error *error)
{
    memcpy(reader->record + reader->record_offset, bytes, size_bytes);
    reader->record_offset += size_bytes;
    if (reader->record_offset < NET_RECORD_BYTES)
        return 0;
    reader->record_offset = 0;
    struct net_record record;
    if (net_record_decode(reader->record, &record, error))
        return -1;
    return reader->on_record(reader->owner, &record, error);
}

static int take_message(struct net_reader *reader, const uint8_t *bytes, size_t size_bytes,
                        struct kt_error *error)
{
    if (!net_message_matches(reader->messages, reader->message_offset, bytes, size_bytes))
        return kt_fail(error, "message %" PRIu64 " arrived damaged", reader->messages);
    reader->message_offset += size_bytes;
    if (reader->message_offset == reader->message_bytes) {
        reader->message_offset = 0;
        reader->messages++;
    }
    return 0;
}

int net_reader_feed(struct net_reader *reader, const uint8_t *bytes, size_t size_bytes,
                    struct kt_error *error)
{
    while (size_bytes && !reader->unchecked) {
        bool message = reader->message_offset || (reader->message_bytes && !reader->record_offset &&
                                                  (bytes[0] & NET_MESSAGE_MARKER));
        size_t missing = message ? reader->message_bytes - reader->message_offset
                                 : NET_RECORD_BYTES - reader->record_offset;
        size_t piece = missing < size_bytes ? missing : size_bytes;
        if ((message ? take_message : take_record)(reader, bytes, piece, error))
            return -1;
        bytes += piece;
        size_bytes -= piece;
    }
    return 0;
}

int net_peer_closed(struct kt_error *error)
{
    kt_error_set(error, KT_FAILED, 0, "the peer closed the connection");
    error->code = ECONNRESET;
    return -1;
}

long net_reader_receive(struct net_reader *reader, int socket, int flags, uint8_t *room,
                        size_t room_bytes, struct kt_error *error)
{
    ssize_t count = recv(socket, room, room_bytes, flags);
    if (count < 0)
        return errno == EAGAIN || errno == EINTR ? 0 : kt_fail_errno(error, "receive");
    if (count == 0)
        return net_peer_closed(error);
    return net_reader_feed(reader, room, (size_t)count, error) ? -1 : count;
}
