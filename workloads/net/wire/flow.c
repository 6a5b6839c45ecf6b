#include "flow.h"

#include "tuning.h"

#include "workloads/lib/socket/socket.h"
#include <inttypes.h>
#include <ktoll/file.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/timerfd.h>

/* Transfers for each wake-up. The first two are iperf's; the last only keeps flows fair. */
enum { SENDS_PER_WAKE = 10, RECEIVES_PER_WAKE = 1, UNTIL_BUSY_PER_WAKE = 64 };

static int set_nagle(const struct net_flow *flow, bool on, struct kt_error *error)
{
    int no_delay = !on;
    if (setsockopt(flow->watch.descriptor, IPPROTO_TCP, TCP_NODELAY, &no_delay, sizeof no_delay))
        return kt_fail_errno(error, "set TCP_NODELAY");
    return 0;
}

static int want_room(struct net_flow *flow, bool wanted, struct kt_error *error)
{
    return kt_loop_change(flow->loop, &flow->watch, EPOLLIN | (wanted ? EPOLLOUT : 0), error);
}

static int await_turn(struct net_flow *flow, struct kt_error *error)
{
    struct itimerspec when = {.it_value = kt_timespec(net_pacer_due_ns(&flow->pacer, flow->sent))};
    if (timerfd_settime(flow->timer.descriptor, TFD_TIMER_ABSTIME, &when, NULL))
        return kt_fail_errno(error, "timerfd_settime");
    return want_room(flow, false, error);
}

static int begin_mark(struct net_flow *flow, struct kt_error *error)
{
    struct net_record record = {.kind = NET_MARK,
                                .sent = flow->sent,
                                .received = flow->reader.messages,
                                .irregular = net_retransmits(flow->watch.descriptor)};
    net_record_encode(&record, flow->mark);
    flow->mark_left_bytes = NET_RECORD_BYTES;
    flow->mark_wanted = false;
    /* Nagle's algorithm would hold the tail of the window until a delayed acknowledgement. */
    return flow->nagle ? set_nagle(flow, false, error) : 0;
}

/* Sends the rest of the mark or message. Returns 1 if it all went, 0 if the socket is full. */
static int send_rest(struct net_flow *flow, struct kt_error *error)
{
    size_t left_bytes = flow->reader.message_bytes - flow->message_offset;
    const uint8_t *bytes = net_message(flow->sent) + flow->message_offset;
    if (flow->mark_left_bytes) {
        left_bytes = flow->mark_left_bytes;
        bytes = flow->mark + NET_RECORD_BYTES - left_bytes;
    }
    int socket = flow->watch.descriptor;
    ssize_t count =
        flow->pattern_file < 0 || flow->mark_left_bytes
            ? send(socket, bytes, left_bytes, MSG_NOSIGNAL)
            : sendfile(socket, flow->pattern_file, &(off_t){bytes - net_message(0)}, left_bytes);
    if (count < 0)
        return errno == EAGAIN || errno == EINTR ? 0 : kt_fail_errno(error, "send");
    bool whole = (size_t)count == left_bytes;
    flow->transferred_bytes += (size_t)count;
    if (flow->mark_left_bytes) {
        flow->mark_left_bytes -= (size_t)count;
    } else {
        flow->message_offset = whole ? 0 : flow->message_offset + (size_t)count;
        flow->sent += whole;
    }
    return whole;
}

static int send_some(struct net_flow *flow, struct kt_error *error)
{
    for (int left = flow->until_busy ? UNTIL_BUSY_PER_WAKE : SENDS_PER_WAKE; left > 0; left--) {
        if (!flow->message_offset && !flow->mark_left_bytes) {
            if ((!flow->sending || flow->sent >= flow->message_limit) && !flow->mark_wanted)
                return want_room(flow, false, error);
            if (flow->timer.descriptor >= 0 && !net_pacer_allows(&flow->pacer, flow->sent))
                return await_turn(flow, error);
            if (flow->mark_wanted && begin_mark(flow, error))
                return -1;
        }
        int whole = send_rest(flow, error);
        if (whole < 0)
            return -1;
        if (!whole)
            break;
    }
    return want_room(flow, true, error);
}

static int receive_some(struct net_flow *flow, struct kt_error *error)
{
    for (int left = flow->until_busy ? UNTIL_BUSY_PER_WAKE : RECEIVES_PER_WAKE; left > 0; left--) {
        long count = net_reader_receive(&flow->reader, flow->watch.descriptor, 0, flow->inbox,
                                        flow->inbox_bytes, error);
        if (count <= 0)
            return (int)count;
        flow->transferred_bytes += (uint64_t)count;
    }
    return 0;
}

void net_flow_leave(struct net_flow *flow)
{
    kt_loop_remove(flow->loop, &flow->watch);
    if (flow->timer.descriptor >= 0)
        kt_loop_remove(flow->loop, &flow->timer);
}

static int fail(struct net_flow *flow, struct kt_error *error)
{
    net_flow_leave(flow);
    return flow->handlers->on_failure(flow, error);
}

static int socket_ready(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    struct net_flow *flow = watch->owner;
    if (((events & ~(uint32_t)EPOLLOUT) && receive_some(flow, error)) ||
        ((events & EPOLLOUT) && send_some(flow, error)))
        return fail(flow, error);
    return 0;
}

/* Edge-triggered, so the timer needs no read. */
static int timer_ready(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    (void)events;
    struct net_flow *flow = watch->owner;
    return send_some(flow, error) ? fail(flow, error) : 0;
}

static int record_arrived(void *owner, const struct net_record *record, struct kt_error *error)
{
    struct net_flow *flow = owner;
    if (record->kind == NET_MARK && record->sent != flow->reader.messages)
        return kt_fail(error, "%" PRIu64 " messages were sent, but %" PRIu64 " arrived",
                       record->sent, flow->reader.messages);
    return flow->handlers->on_record(flow, record, error);
}

int net_flow_open(struct net_flow *flow, int socket, const struct net_greeting *greeting,
                  bool is_sender, struct kt_error *error)
{
    bool small = is_sender || greeting->message_bytes < NET_RECORD_BYTES;
    *flow = (struct net_flow){
        .reader = {.message_bytes = greeting->message_bytes,
                   .on_record = record_arrived,
                   .owner = flow},
        .message_limit = UINT64_MAX,
        .pattern_file = -1,
        .watch = {.descriptor = socket, .events = EPOLLIN, .ready = socket_ready, .owner = flow},
        .timer = {.descriptor = -1,
                  .events = EPOLLIN | EPOLLET,
                  .ready = timer_ready,
                  .owner = flow},
        .pacer = net_pacer_for(greeting),
        .nagle = is_sender && !greeting->no_delay,
        .until_busy = greeting->until_busy,
        .inbox_bytes = small ? NET_RECORD_BYTES : greeting->message_bytes,
    };
    size_t lines = (flow->inbox_bytes + KT_CACHE_LINE - 1) / KT_CACHE_LINE;
    flow->inbox = aligned_alloc(KT_CACHE_LINE, lines * KT_CACHE_LINE);
    if (!flow->inbox)
        return kt_fail_code(error, ENOMEM, "allocate a receive buffer");
    if (kt_socket_set_blocking(socket, false, error))
        return -1;
    return set_nagle(flow, false, error);
}

int net_flow_join(struct net_flow *flow, struct kt_loop *loop, struct kt_error *error)
{
    flow->loop = loop;
    return kt_loop_add(loop, &flow->watch, error);
}

int net_flow_start(struct net_flow *flow, struct kt_error *error)
{
    if (flow->pacer.gap_ns > 0 && flow->timer.descriptor < 0) {
        flow->timer.descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
        if (flow->timer.descriptor < 0)
            return kt_fail_errno(error, "timerfd_create");
        if (kt_loop_add(flow->loop, &flow->timer, error))
            return -1;
    }
    if (flow->nagle && set_nagle(flow, true, error))
        return -1;
    flow->sending = true;
    net_pacer_start(&flow->pacer, flow->sent);
    return send_some(flow, error);
}

int net_flow_mark(struct net_flow *flow, struct kt_error *error)
{
    flow->sending = false;
    flow->mark_wanted = true;
    return send_some(flow, error);
}

void net_flow_close(struct net_flow *flow)
{
    if (!flow->inbox)
        return;
    kt_close(&flow->timer.descriptor);
    free(flow->inbox);
    flow->inbox = NULL;
}
