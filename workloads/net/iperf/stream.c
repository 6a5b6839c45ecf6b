#include "stream.h"

#include "workloads/net/wire/tuning.h"

#include <ktoll/file.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>

enum { DATAGRAMS_PER_WAKE = 64 };

static void set_number(int socket, int level, int option, int value)
{
    setsockopt(socket, level, option, &value, sizeof value);
}

int net_iperf_tune(int socket, const struct net_iperf_parameters *parameters, bool sends,
                   struct kt_error *error)
{
    const char *congestion = parameters->congestion;
    if (net_set_socket_buffers(socket, (uint32_t)parameters->window_bytes, error))
        return NET_IPERF_BAD_WINDOW;
    /* Only the sender's has an effect. */
    if (*congestion && !parameters->udp &&
        setsockopt(socket, IPPROTO_TCP, TCP_CONGESTION, congestion,
                   (socklen_t)strlen(congestion)) &&
        sends) {
        kt_error_set(error, KT_FAILED, 0,
                     "the congestion control '%s' is %s; see net.ipv4.tcp_%s_congestion_control",
                     congestion, errno == EPERM ? "not allowed" : "unknown",
                     errno == EPERM ? "allowed" : "available");
        return NET_IPERF_BAD_CONGESTION;
    }
    /* Each fails only on a socket of the other family, which has no use for it. */
    if (parameters->type_of_service) {
        set_number(socket, IPPROTO_IP, IP_TOS, (int)parameters->type_of_service);
        set_number(socket, IPPROTO_IPV6, IPV6_TCLASS, (int)parameters->type_of_service);
    }
    if (parameters->dont_fragment)
        set_number(socket, IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_DO);
    uint64_t bytes_per_s = parameters->kernel_bits_per_s / 8;
    if (bytes_per_s && sends &&
        setsockopt(socket, SOL_SOCKET, SO_MAX_PACING_RATE, &bytes_per_s, sizeof bytes_per_s)) {
        kt_error_set(error, KT_FAILED, errno, "set --fq-rate");
        return NET_IPERF_UNSUPPORTED;
    }
    return 0;
}

static int end_or_fail(struct net_iperf_stream *stream, const struct kt_error *error)
{
    stream->ended = true;
    return stream->may_close && net_peer_left(error) ? 0 : -1;
}

static int flow_failed(struct net_flow *flow, struct kt_error *error)
{
    return end_or_fail(flow->owner, error);
}

static int no_record(struct net_flow *flow, const struct net_record *record, struct kt_error *error)
{
    (void)flow;
    (void)record;
    return kt_fail(error, "a message arrived damaged");
}

static int receive_datagrams(struct net_iperf_stream *stream, struct kt_error *error)
{
    uint8_t *room = stream->sender.datagram;
    for (unsigned left = DATAGRAMS_PER_WAKE; left; left--) {
        ssize_t count = recv(stream->socket, room, stream->sender.message_bytes + 1, 0);
        if (count < 0)
            return errno == EAGAIN || errno == EINTR ? 0
                                                     : kt_fail_errno(error, "receive a datagram");
        if (net_iperf_receive(stream->receiver, room, (size_t)count, kt_now_ns(), error))
            return -1;
    }
    return 0;
}

static int send_datagrams(struct net_iperf_stream *stream, struct kt_error *error)
{
    uint64_t left = stream->message_limit - stream->sender.sent;
    return net_sender_burst(&stream->sender,
                            left < DATAGRAMS_PER_WAKE ? (unsigned)left : DATAGRAMS_PER_WAKE, error);
}

static int datagrams_ready(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    struct net_iperf_stream *stream = watch->owner;
    /* A pending error wakes the loop until it is read. */
    if (events & EPOLLERR ? kt_socket_pending_error(stream->socket, error) == 0
        : stream->sends   ? send_datagrams(stream, error) == 0
                          : receive_datagrams(stream, error) == 0)
        return 0;
    kt_loop_remove(stream->loop, watch);
    return end_or_fail(stream, error);
}

int net_iperf_stream_join(struct net_iperf_stream *stream, struct kt_loop *loop, bool checked,
                          int pattern_file, struct kt_error *error)
{
    static const struct net_flow_handlers handlers = {.on_record = no_record,
                                                      .on_failure = flow_failed};
    const struct net_iperf_parameters *parameters = stream->parameters;
    struct net_greeting shape = {.no_delay = parameters->no_delay,
                                 .until_busy = true,
                                 .message_bytes = (uint32_t)parameters->message_bytes,
                                 .bits_per_s = parameters->bits_per_s};
    stream->loop = loop;
    if (!parameters->udp) {
        if (net_flow_open(&stream->flow, stream->socket, &shape, stream->sends, error))
            return -1;
        stream->flow.handlers = &handlers;
        stream->flow.owner = stream;
        stream->flow.reader.unchecked = !checked;
        stream->flow.pattern_file = pattern_file;
        return net_flow_join(&stream->flow, loop, error);
    }
    if (net_sender_open(&stream->sender, stream->socket, NULL, &shape, error) ||
        kt_socket_set_blocking(stream->socket, false, error))
        return -1;
    stream->sender.stamp = parameters->wide_numbers ? net_iperf_stamp_wide : net_iperf_stamp;
    stream->receiver = kt_allocate(1, sizeof *stream->receiver);
    stream->receiver->tally.message_bytes = shape.message_bytes;
    stream->receiver->wide_numbers = parameters->wide_numbers;
    stream->receiver->checked = checked;
    stream->watch = (struct kt_watch){.descriptor = stream->socket,
                                      .events = stream->sends ? 0 : EPOLLIN,
                                      .ready = datagrams_ready,
                                      .owner = stream};
    return kt_loop_add(loop, &stream->watch, error);
}

static uint64_t messages_sent(const struct net_iperf_stream *stream)
{
    return stream->parameters->udp ? stream->sender.sent : stream->flow.sent;
}

int net_iperf_stream_send(struct net_iperf_stream *stream, uint64_t count, struct kt_error *error)
{
    bool started = stream->message_limit;
    stream->message_limit = count == UINT64_MAX ? count : messages_sent(stream) + count;
    stream->flow.message_limit = stream->message_limit;
    if (started)
        return 0;
    net_pacer_start(&stream->sender.pacer, 0);
    return stream->parameters->udp ? 0 : net_flow_start(&stream->flow, error);
}

bool net_iperf_stream_sent_all(const struct net_iperf_stream *stream)
{
    return messages_sent(stream) >= stream->message_limit && !stream->flow.message_offset;
}

int net_iperf_stream_pace(struct net_iperf_stream *stream, uint64_t *wake_ns,
                          struct kt_error *error)
{
    const struct net_sender *sender = &stream->sender;
    if (!stream->parameters->udp || !stream->sends || stream->ended)
        return 0;
    bool more = !net_iperf_stream_sent_all(stream);
    /* What is due goes at once, so that room is waited for only when there is none. */
    if (more && !stream->watch.events && datagrams_ready(&stream->watch, EPOLLOUT, error))
        return -1;
    if (stream->ended)
        return 0;
    if (more && net_iperf_stream_sent_all(stream))
        *wake_ns = 0;
    more = !net_iperf_stream_sent_all(stream);
    uint64_t due_ns = net_pacer_due_ns(&sender->pacer, sender->sent);
    if (more && sender->pacer.gap_ns > 0 && !sender->full && due_ns < *wake_ns)
        *wake_ns = due_ns;
    bool waits = more && (sender->full || sender->pacer.gap_ns == 0);
    return kt_loop_change(stream->loop, &stream->watch, waits ? EPOLLOUT : 0, error);
}

void net_iperf_stream_stop(struct net_iperf_stream *stream)
{
    struct kt_error ignored;
    stream->may_close = true;
    if (stream->ended)
        return;
    /* Nagle's algorithm would hold the tail until a delayed acknowledgement. */
    if (!stream->sends) {
        set_number(stream->socket, IPPROTO_TCP, TCP_QUICKACK, 1);
        return;
    }
    kt_socket_no_delay(stream->socket, &ignored);
    stream->ended = true;
    if (stream->parameters->udp)
        kt_loop_remove(stream->loop, &stream->watch);
    else
        net_flow_leave(&stream->flow);
}

uint64_t net_iperf_stream_bytes(const struct net_iperf_stream *stream)
{
    uint64_t message_bytes = stream->parameters->message_bytes;
    if (stream->sends)
        return messages_sent(stream) * message_bytes + stream->flow.message_offset;
    return stream->receiver ? stream->receiver->tally.received * message_bytes
                            : stream->flow.transferred_bytes;
}

struct net_iperf_counts net_iperf_stream_counts(const struct net_iperf_stream *stream)
{
    struct net_iperf_counts counts = {.bytes = net_iperf_stream_bytes(stream),
                                      .retransmits = NET_UNKNOWN,
                                      .datagrams = stream->sender.sent};
    if (stream->sends && !stream->receiver)
        counts.retransmits = net_retransmits(stream->socket);
    if (!stream->sends && stream->receiver) {
        const struct net_tally *tally = &stream->receiver->tally;
        counts.datagrams = tally->next_number;
        counts.lost = tally->next_number - tally->received;
        counts.reordered = tally->reordered;
        counts.jitter_s = stream->receiver->jitter_s;
    }
    return counts;
}

struct net_iperf_counts net_iperf_counts_since(struct net_iperf_counts now,
                                               const struct net_iperf_counts *before)
{
    now.bytes -= before->bytes;
    now.retransmits -= now.retransmits == NET_UNKNOWN ? 0 : before->retransmits;
    now.datagrams -= before->datagrams;
    /* A datagram that seemed lost may have come since. */
    now.lost -= before->lost < now.lost ? before->lost : now.lost;
    now.reordered -= before->reordered;
    return now;
}

void net_iperf_stream_close(struct net_iperf_stream *stream)
{
    net_flow_close(&stream->flow);
    free(stream->sender.datagram);
    free(stream->receiver);
    kt_close(&stream->socket);
}
