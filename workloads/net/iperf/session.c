#include "session.h"

#include "control.h"
#include "workloads/net/wire/tuning.h"

#include <ktoll/file.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/timerfd.h>

/* Datagrams may fill the link, and then most keep-alive probes are lost with them. */
enum { UDP_TIMEOUT_FACTOR = 6 };
enum { COALESCE_FROM_BYTES = 8 << 20 };

void net_iperf_session_open(struct net_iperf_session *session)
{
    const struct net_iperf_parameters *parameters = &session->parameters;
    size_t count = parameters->parallel * (parameters->bidirectional ? 2 : 1);
    session->stream_count = session->own.stream_count = session->peer.stream_count = count;
    session->streams = kt_allocate(count, sizeof *session->streams);
    session->own.timed = kt_allocate(count, sizeof *session->own.timed);
    session->own.omitted = kt_allocate(count, sizeof *session->own.omitted);
    session->peer.timed = kt_allocate(count, sizeof *session->peer.timed);
    session->timer.descriptor = session->pattern_file = -1;
    for (size_t i = 0; i < count; i++) {
        bool client_sends = !parameters->reverse && i < parameters->parallel;
        /* A client's streams may close before its word that the test has ended arrives. */
        session->streams[i] = (struct net_iperf_stream){.parameters = parameters,
                                                        .socket = -1,
                                                        .sends = client_sends != session->is_server,
                                                        .may_close = session->is_server};
    }
}

static int notice(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    (void)events;
    (void)error;
    struct net_iperf_session *session = watch->owner;
    if (watch == &session->control_watch)
        session->control_ready = true;
    return 0;
}

int net_iperf_session_prepare(struct net_iperf_session *session, struct kt_error *error)
{
    const struct net_iperf_parameters *parameters = &session->parameters;
    net_pattern_prepare();
    session->loop = kt_loop_create(error);
    if (!session->loop || kt_socket_set_timeout(session->control, session->timeout_ns, error) ||
        net_detect_vanishing(session->control,
                             session->timeout_ns * (parameters->udp ? UDP_TIMEOUT_FACTOR : 1),
                             error))
        return -1;
    session->control_watch = (struct kt_watch){
        .descriptor = session->control, .events = EPOLLIN, .ready = notice, .owner = session};
    /* epoll's own time-out has whole milliseconds, which would send datagrams in bursts. */
    session->timer = (struct kt_watch){.descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC),
                                       .events = EPOLLIN | EPOLLET,
                                       .ready = notice,
                                       .owner = session};
    if (session->timer.descriptor < 0)
        return kt_fail_errno(error, "timerfd_create");
    if (kt_loop_add(session->loop, &session->control_watch, error) ||
        kt_loop_add(session->loop, &session->timer, error))
        return -1;
    if (parameters->zero_copy) {
        session->pattern_file = net_pattern_file(parameters->message_bytes, error);
        if (session->pattern_file < 0)
            return -1;
    }
    for (size_t i = 0; i < session->stream_count; i++)
        if (net_iperf_stream_join(&session->streams[i], session->loop, session->peer_is_ktoll,
                                  session->pattern_file, error))
            return -1;
    return 0;
}

/* A total is rounded up to whole messages. 0 for none. */
static uint64_t total_messages(const struct net_iperf_parameters *parameters)
{
    uint64_t size_bytes = parameters->message_bytes;
    return parameters->total_bytes ? (parameters->total_bytes + size_bytes - 1) / size_bytes
                                   : parameters->total_messages;
}

static int let_send(struct net_iperf_session *session, struct kt_error *error)
{
    const struct net_iperf_parameters *parameters = &session->parameters;
    uint64_t total = total_messages(parameters), parallel = parameters->parallel;
    /* The client waits for the total, so a server goes on where some may be lost or omitted. */
    bool limited = total && !session->omitting &&
                   !(session->is_server && (parameters->udp || parameters->omit_ns));
    for (size_t i = 0; i < session->stream_count; i++) {
        uint64_t share = total / parallel + (i % parallel < total % parallel);
        if (session->streams[i].sends &&
            net_iperf_stream_send(&session->streams[i], limited ? share : UINT64_MAX, error))
            return -1;
    }
    return 0;
}

static int begin_part(struct net_iperf_session *session, bool omitted, struct kt_error *error)
{
    session->omitting = omitted;
    getrusage(RUSAGE_THREAD, &session->start_usage);
    session->start_ns = kt_now_ns();
    return let_send(session, error);
}

int net_iperf_session_start(struct net_iperf_session *session, struct kt_error *error)
{
    return begin_part(session, session->parameters.omit_ns > 0, error);
}

int net_iperf_session_start_timing(struct net_iperf_session *session, struct kt_error *error)
{
    for (size_t i = 0; i < session->stream_count; i++)
        session->own.omitted[i] = net_iperf_stream_counts(&session->streams[i]);
    return begin_part(session, false, error);
}

static int check_silence(struct net_iperf_session *session, struct kt_error *error)
{
    const struct net_iperf_parameters *parameters = &session->parameters;
    uint64_t evidence = session->received_bytes;
    bool expected = false;
    for (size_t i = 0; i < session->stream_count; i++) {
        const struct net_iperf_stream *stream = &session->streams[i];
        expected |= !parameters->udp || !stream->sends;
        if (!parameters->udp && stream->sends)
            evidence += net_iperf_stream_bytes(stream) - net_unacknowledged_bytes(stream->socket);
    }
    double gap_ns = parameters->udp ? session->streams[0].sender.pacer.gap_ns
                                    : session->streams[0].flow.pacer.gap_ns;
    if (!expected || session->stop_ns)
        evidence = session->silence.evidence + 1;
    return net_silence_check(&session->silence, session->timeout_ns, evidence,
                             gap_ns * (double)(parameters->burst + 1), error);
}

/* Once the buffers have had time to grow. A network's own rate could fill them during the sleep. */
static void choose_coalescing(struct net_iperf_session *session)
{
    const struct net_iperf_parameters *parameters = &session->parameters;
    bool wanted = session->peer_is_local && !parameters->udp && !parameters->bidirectional &&
                  !parameters->window_bytes && !parameters->bits_per_s && !session->stop_ns &&
                  session->received_bytes >= COALESCE_FROM_BYTES;
    kt_loop_coalesce(session->loop, wanted ? NET_COALESCE_NS : 0);
}

static int wait_once(struct net_iperf_session *session, uint64_t wake_ns, struct kt_error *error)
{
    bool due = wake_ns <= kt_now_ns();
    if (!due && wake_ns != session->timer_ns) {
        struct itimerspec when = {.it_value = kt_timespec(wake_ns)};
        session->timer_ns = wake_ns;
        if (timerfd_settime(session->timer.descriptor, TFD_TIMER_ABSTIME, &when, NULL))
            return kt_fail_errno(error, "timerfd_settime");
    }
    return kt_loop_step(session->loop, due ? 0 : -1, error) < 0 ? -1 : 0;
}

int net_iperf_session_step(struct net_iperf_session *session, uint64_t until_ns,
                           struct kt_error *error)
{
    uint64_t check_ns = session->silence.checked_ns + NET_SILENCE_CHECK_NS;
    uint64_t wake_ns = check_ns < until_ns ? check_ns : until_ns, received_bytes = 0;
    for (size_t i = 0; i < session->stream_count; i++)
        if (net_iperf_stream_pace(&session->streams[i], &wake_ns, error))
            return -1;
    choose_coalescing(session);
    if (wait_once(session, wake_ns, error))
        return -1;
    uint64_t now_ns = kt_now_ns();
    for (size_t i = 0; i < session->stream_count; i++)
        if (!session->streams[i].sends)
            received_bytes += net_iperf_stream_bytes(&session->streams[i]);
    if (received_bytes != session->received_bytes)
        session->last_arrival_ns = now_ns;
    session->received_bytes = received_bytes;
    return net_silence_check_due(&session->silence, now_ns) ? check_silence(session, error) : 0;
}

bool net_iperf_session_reached_total(const struct net_iperf_session *session)
{
    const struct net_iperf_parameters *parameters = &session->parameters;
    uint64_t total = total_messages(parameters), bytes = 0;
    if (!total || session->omitting)
        return false;
    bool sent_all = !parameters->reverse;
    for (size_t i = 0; i < session->stream_count; i++) {
        const struct net_iperf_stream *stream = &session->streams[i];
        if (stream->sends) {
            sent_all &= net_iperf_stream_sent_all(stream);
            continue;
        }
        struct net_iperf_counts counts =
            net_iperf_counts_since(net_iperf_stream_counts(stream), &session->own.omitted[i]);
        bytes += parameters->udp ? counts.datagrams * parameters->message_bytes : counts.bytes;
    }
    return sent_all || bytes / parameters->message_bytes >= total;
}

void net_iperf_session_stop(struct net_iperf_session *session)
{
    session->stop_ns = kt_now_ns();
    for (size_t i = 0; i < session->stream_count; i++)
        net_iperf_stream_stop(&session->streams[i]);
}

void net_iperf_session_shut_streams(const struct net_iperf_session *session)
{
    for (size_t i = 0; i < session->stream_count && !session->parameters.udp; i++)
        if (session->streams[i].sends)
            shutdown(session->streams[i].socket, SHUT_WR);
}

int net_iperf_session_await_control(struct net_iperf_session *session, struct kt_error *error)
{
    uint64_t deadline_ns = kt_now_ns() + session->timeout_ns;
    for (session->control_ready = false; !session->control_ready;) {
        /* Data that still arrives may be ahead of the answer, in some queue on the way. */
        bool arriving = kt_now_ns() < session->last_arrival_ns + session->timeout_ns &&
                        kt_now_ns() < deadline_ns + 2 * session->timeout_ns;
        if (kt_now_ns() >= deadline_ns && !arriving)
            return kt_fail_code(error, ETIMEDOUT, "wait for the peer");
        if (net_iperf_session_step(session, UINT64_MAX, error))
            return -1;
    }
    return 0;
}

static bool all_arrived(const struct net_iperf_session *session, bool amount_known)
{
    for (size_t i = 0; i < session->stream_count; i++) {
        const struct net_iperf_stream *stream = &session->streams[i];
        if (!stream->ended &&
            !(amount_known && net_iperf_stream_bytes(stream) >= session->peer.timed[i].bytes))
            return false;
    }
    return true;
}

/* A server, and ktoll in either role, ends its TCP streams. Of an iperf3 client there is only its
 * count, which leaves out the omitted part. */
static int drain(struct net_iperf_session *session, bool amount_known, struct kt_error *error)
{
    bool certain =
        !session->parameters.udp && (amount_known || session->peer_is_ktoll || !session->is_server);
    uint64_t now_ns = kt_now_ns(), limit_ns = now_ns + NET_IPERF_DRAIN_NS;
    /* Whatever comes there can wait, and would keep the loop from sleeping. */
    kt_loop_remove(session->loop, &session->control_watch);
    while (!all_arrived(session, amount_known) && now_ns < limit_ns) {
        uint64_t before_bytes = session->received_bytes;
        uint64_t until_ns = certain ? limit_ns : now_ns + NET_IPERF_PAUSE_NS;
        do {
            now_ns = kt_now_ns();
            if (net_iperf_session_step(session, until_ns, error))
                return -1;
        } while (session->received_bytes == before_bytes && now_ns < until_ns &&
                 !all_arrived(session, amount_known));
        if (session->received_bytes == before_bytes)
            break;
        now_ns = kt_now_ns();
    }
    return 0;
}

static double per_cent(struct timeval from, struct timeval to, double seconds)
{
    return ((double)(to.tv_sec - from.tv_sec) + (double)(to.tv_usec - from.tv_usec) / 1e6) * 100 /
           seconds;
}

int net_iperf_session_send_results(struct net_iperf_session *session, bool peer_known,
                                   struct kt_error *error)
{
    const struct net_iperf_parameters *parameters = &session->parameters;
    struct net_iperf_results *own = &session->own;
    bool amount_known = peer_known && !parameters->omit_ns;
    if (drain(session, amount_known, error))
        return -1;
    uint64_t received_ns =
        session->last_arrival_ns > session->stop_ns ? session->last_arrival_ns : session->stop_ns;
    for (size_t i = 0; i < session->stream_count; i++) {
        const struct net_iperf_stream *stream = &session->streams[i];
        struct net_iperf_counts *counts = &own->timed[i];
        *counts = net_iperf_counts_since(net_iperf_stream_counts(stream), &own->omitted[i]);
        counts->seconds =
            (double)((stream->sends ? session->stop_ns : received_ns) - session->start_ns) / 1e9;
        /* The numbers cannot show that the last ones were lost. */
        uint64_t sent = session->peer.timed[i].bytes / parameters->message_bytes;
        if (parameters->udp && !stream->sends && amount_known && sent > counts->datagrams) {
            counts->lost += sent - counts->datagrams;
            counts->datagrams = sent;
        }
    }
    getrusage(RUSAGE_THREAD, &session->end_usage);
    double seconds = (double)(kt_now_ns() - session->start_ns) / 1e9;
    own->cpu_user = per_cent(session->start_usage.ru_utime, session->end_usage.ru_utime, seconds);
    own->cpu_system = per_cent(session->start_usage.ru_stime, session->end_usage.ru_stime, seconds);
    socklen_t length = sizeof own->congestion - 1;
    getsockopt(session->streams[0].socket, IPPROTO_TCP, TCP_CONGESTION, own->congestion, &length);
    return net_iperf_send_json(session->control, net_iperf_results_encode(own), error);
}

void net_iperf_session_close(struct net_iperf_session *session)
{
    if (!session->streams)
        return;
    kt_loop_free(session->loop);
    kt_close(&session->timer.descriptor);
    kt_close(&session->pattern_file);
    for (size_t i = 0; i < session->stream_count; i++)
        net_iperf_stream_close(&session->streams[i]);
    free(session->streams);
    free(session->own.timed);
    free(session->own.omitted);
    free(session->peer.timed);
}
