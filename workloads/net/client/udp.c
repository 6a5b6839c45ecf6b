#include "udp.h"

#include "workloads/net/wire/tuning.h"

#include <inttypes.h>
#include <ktoll/file.h>
#include <poll.h>
#include <stdlib.h>

#define HELLO_PERIOD_NS (50 * KT_MILLISECOND)
#define MARK_PERIOD_NS (20 * KT_MILLISECOND)
#define RECEIVE_WAIT_NS (10 * KT_MILLISECOND)
/* How far a datagram may trail the TCP record that was sent after it. */
enum { STRAGGLER_WAIT_MS = 2 };

static uint64_t earlier(uint64_t left_ns, uint64_t right_ns)
{
    return left_ns < right_ns ? left_ns : right_ns;
}

static int take_record(void *owner, const struct net_record *record, struct kt_error *error)
{
    struct net_udp *udp = owner;
    if (record->kind != (udp->ready ? NET_MARK : NET_READY))
        return kt_fail(error, "it sent a control record out of turn");
    udp->ready = true;
    if (record->kind == NET_READY)
        return 0;
    udp->mark_count++;
    /* A mark that was overtaken has a low number, and is still no more than we have sent. */
    if (!udp->reverse && (record->sent > udp->sender.sent || record->received > udp->sender.sent ||
                          record->received < udp->received))
        return kt_fail(error, "it counts %" PRIu64 " datagrams, of %" PRIu64 " sent",
                       record->received, udp->sender.sent);
    udp->sent = record->sent > udp->sent ? record->sent : udp->sent;
    if (!udp->reverse) {
        udp->received = record->received;
        udp->reordered = record->irregular;
    }
    return 0;
}

static int read_records(struct net_udp *udp, struct kt_error *error)
{
    uint8_t room[16 * NET_RECORD_BYTES];
    long count =
        net_reader_receive(&udp->reader, udp->control, MSG_DONTWAIT, room, sizeof room, error);
    return count < 0 ? -1 : 0;
}

static int await_records(struct net_udp *udp, uint64_t wait_ns, struct kt_error *error)
{
    struct pollfd control = {.fd = udp->control, .events = POLLIN};
    struct timespec wait = kt_timespec(wait_ns);
    return ppoll(&control, 1, &wait, NULL) > 0 ? read_records(udp, error) : 0;
}

static int check_silence(struct net_udp *udp, struct kt_error *error)
{
    if (!net_silence_check_due(&udp->silence, kt_now_ns()))
        return 0;
    return net_silence_check(&udp->silence, udp->link->timeout_ns,
                             udp->mark_count + udp->tally.received,
                             udp->reverse ? udp->sender.pacer.gap_ns : 0, error);
}

/* The hello shows the server which port is ours, and opens the way back through a firewall. */
static int say_hello(struct net_udp *udp, uint64_t token, struct kt_error *error)
{
    while (!udp->ready && !kt_stopping()) {
        if (net_sender_signal(&udp->sender, NET_DATAGRAM_HELLO, token, error) ||
            await_records(udp, HELLO_PERIOD_NS, error))
            return net_link_explain(udp->link, error);
        if (check_silence(udp, error))
            return kt_fail(error,
                           "the server at %s answers over TCP, but no datagram reaches it; "
                           "open the UDP port of the same number",
                           kt_address_format(&udp->link->address).text);
    }
    return 0;
}

static int open_socket(struct net_udp *udp, struct kt_error *error)
{
    udp->socket = net_udp_socket_beside(udp->control, error);
    if (udp->socket < 0 || kt_socket_set_timeout(udp->socket, RECEIVE_WAIT_NS, error) ||
        net_set_socket_buffers(udp->socket, (uint32_t)udp->link->window_bytes, error))
        return -1;
    /* A sender stays unconnected, as in sockperf; a receiver must hear nobody but the server. */
    return udp->reverse ? kt_socket_connect(udp->socket, &udp->link->address, KT_SECOND, error) : 0;
}

int net_udp_open(struct net_udp *udp, struct kt_worker *worker, const struct net_greeting *greeting)
{
    struct kt_run *run = worker->run;
    struct net_reply reply;
    udp->link = run->state;
    udp->socket = -1;
    udp->reverse = greeting->reverse;
    udp->reader = (struct net_reader){.on_record = take_record, .owner = udp};
    udp->tally.message_bytes = greeting->message_bytes;
    udp->control = net_link_greet(run, worker->index, *greeting, &reply);
    if (udp->control < 0 || open_socket(udp, run->error) ||
        net_sender_open(&udp->sender, udp->socket, udp->reverse ? NULL : &udp->link->address,
                        greeting, run->error))
        return -1;
    return say_hello(udp, reply.token, run->error);
}

/* Marks travel among the datagrams, and their answers show that the server still hears us. */
static int send_mark(struct net_udp *udp, struct kt_error *error)
{
    return net_sender_signal(&udp->sender, NET_DATAGRAM_MARK, udp->sender.sent, error);
}

static int send_some(struct net_udp *udp, unsigned count, uint64_t deadline_ns,
                     struct kt_error *error)
{
    struct net_sender *sender = &udp->sender;
    if (net_sender_burst(sender, count, error))
        return -1;
    uint64_t now_ns = kt_now_ns();
    if (now_ns >= udp->signal_ns) {
        /* Where most datagrams are lost, it takes many marks for one to get through. */
        udp->signal_ns = now_ns + (udp->silence.silent_ns ? KT_MILLISECOND : MARK_PERIOD_NS);
        if (read_records(udp, error) || check_silence(udp, error) || send_mark(udp, error))
            return -1;
    }
    if (sender->pacer.gap_ns > 0)
        net_sleep_until(earlier(net_pacer_due_ns(&sender->pacer, sender->sent),
                                earlier(udp->signal_ns, deadline_ns)));
    return 0;
}

/* Returns 1 for a datagram, and 0 if none came. */
static int receive_one(struct net_udp *udp, int flags, struct kt_error *error)
{
    uint8_t *room = udp->sender.datagram;
    ssize_t count = recv(udp->socket, room, udp->tally.message_bytes + 1, flags);
    if (count < 0)
        return errno == EAGAIN || errno == EINTR ? 0 : kt_fail_errno(error, "receive a datagram");
    if (net_tally_add(&udp->tally, room, (size_t)count, error))
        return -1;
    udp->received = udp->tally.received;
    udp->reordered = udp->tally.reordered;
    return 1;
}

static int receive_some(struct net_udp *udp, unsigned count, struct kt_error *error)
{
    uint64_t now_ns = kt_now_ns();
    if (now_ns >= udp->signal_ns) {
        udp->signal_ns = now_ns + NET_LEASE_NS / 8;
        if (net_record_send(udp->control, &(struct net_record){.kind = NET_START}, error))
            return -1;
    }
    /* Under a rate limit, a whole batch could take far longer than the window has left. */
    int got = 1;
    for (unsigned left = udp->sender.pacer.gap_ns > 0 ? 1 : count; left && got > 0; left--)
        got = receive_one(udp, 0, error);
    if (got < 0 || (got == 0 && read_records(udp, error)))
        return -1;
    return check_silence(udp, error);
}

int net_udp_move(struct net_udp *udp, unsigned count, uint64_t deadline_ns, struct kt_error *error)
{
    if (!udp->window_open) {
        udp->window_open = true;
        udp->silence = (struct net_silence){0};
        udp->signal_ns = 0;
        net_pacer_start(&udp->sender.pacer, udp->sender.sent);
    }
    return udp->reverse ? receive_some(udp, count, error)
                        : send_some(udp, count, deadline_ns, error);
}

static int drain_sent(struct net_udp *udp, struct kt_error *error)
{
    net_sleep_until(net_pacer_due_ns(&udp->sender.pacer, udp->sender.sent));
    /* A full queue drops the mark too, so it is repeated: soon at first, since the wait is timed.
     */
    uint64_t wait_ns = 200 * KT_MICROSECOND;
    while (udp->sent != udp->sender.sent && !kt_stopping()) {
        if (send_mark(udp, error) || await_records(udp, wait_ns, error) ||
            check_silence(udp, error))
            return -1;
        wait_ns = earlier(wait_ns * 2, MARK_PERIOD_NS / 4);
    }
    return 0;
}

static int drain_received(struct net_udp *udp, struct kt_error *error)
{
    uint64_t marks_before = udp->mark_count;
    if (net_record_send(udp->control, &(struct net_record){.kind = NET_MARK}, error))
        return -1;
    struct pollfd sources[] = {{udp->socket, POLLIN, 0}, {udp->control, POLLIN, 0}};
    for (bool marked = false; !kt_stopping(); marked = udp->mark_count > marks_before) {
        int got = receive_one(udp, MSG_DONTWAIT, error);
        if (got < 0 || check_silence(udp, error))
            return -1;
        if (got)
            continue;
        bool complete = !udp->link->connect || udp->tally.next_number >= udp->sent;
        if (marked && (complete || poll(sources, 1, STRAGGLER_WAIT_MS) == 0))
            break;
        if (!marked && poll(sources, 2, (int)(NET_SILENCE_CHECK_NS / KT_MILLISECOND)) > 0 &&
            sources[1].revents && read_records(udp, error))
            return -1;
    }
    if (udp->tally.next_number > udp->sent && !kt_stopping())
        return kt_fail(error, "datagram %" PRIu64 " arrived, but it sent only %" PRIu64,
                       udp->tally.next_number, udp->sent);
    return 0;
}

int net_udp_drain(struct net_udp *udp, struct kt_error *error)
{
    udp->window_open = false;
    return udp->reverse ? drain_received(udp, error) : drain_sent(udp, error);
}

void net_udp_close(struct net_udp *udp)
{
    if (!udp->link)
        return;
    kt_close(&udp->socket);
    free(udp->sender.datagram);
}
