#include "client.h"

#include "control.h"
#include "report.h"
#include "workloads/net/wire/tuning.h"

#include <inttypes.h>
#include <ktoll/file.h>
#include <math.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>

/* Returns a socket that is bound as -B asks. */
static int open_socket(const struct net_iperf_client *client, struct kt_error *error)
{
    int socket = kt_socket_open(&client->address, SOCK_STREAM, error);
    struct kt_addresses local;
    if (socket < 0 || !client->local_host)
        return socket;
    if (kt_resolve_host(client->local_host, client->address.any.sa_family, &local, error) == 0) {
        if (bind(socket, &local.items[0].any, local.items[0].length) == 0)
            return socket;
        kt_error_set(error, KT_FAILED, errno, "bind to %s", client->local_host);
    }
    kt_close(&socket);
    return kt_fail_within(error, "-B");
}

static int connect_control(struct net_iperf_client *client, struct kt_error *error)
{
    struct net_iperf_session *session = &client->session;
    struct kt_addresses found;
    if (kt_resolve_host(client->server.host, client->family, &found, error))
        return -1;
    size_t attempts = found.count * (client->second_port ? 2 : 1);
    uint64_t deadline_ns = kt_now_ns() + session->timeout_ns;
    for (size_t i = 0; i < attempts; i++) {
        uint64_t now_ns = kt_now_ns(), left_ns = deadline_ns > now_ns ? deadline_ns - now_ns : 0;
        struct kt_error attempt;
        client->address = found.items[i < found.count ? i : i - found.count];
        kt_address_set_port(&client->address,
                            i < found.count ? client->server.port : client->second_port);
        session->control = open_socket(client, &attempt);
        if (session->control >= 0 && kt_socket_connect(session->control, &client->address,
                                                       left_ns / (attempts - i), &attempt) == 0)
            return kt_socket_no_delay(session->control, error);
        kt_close(&session->control);
        if (i == 0 || attempt.code == ECONNREFUSED)
            *error = attempt;
    }
    if (error->code == ETIMEDOUT)
        kt_error_prefix(error, "check the link and any firewall");
    if (error->code == ECONNREFUSED)
        kt_error_prefix(error, "no server is listening; start `iperf3 -s` or `ktoll-net serve` "
                               "there, with --bind if it is another host");
    if (client->second_port && (error->code == ETIMEDOUT || error->code == ECONNREFUSED))
        kt_error_prefix(error, "tried ports %u and %u", client->server.port, client->second_port);
    return -1;
}

static int explain(const struct net_iperf_client *client, struct kt_error *error)
{
    return net_explain_failure(&client->address, client->session.timeout_ns, true, error);
}

static int agree_on_test(struct net_iperf_client *client, struct kt_error *error)
{
    struct net_iperf_session *session = &client->session;
    int control = session->control, state;
    net_iperf_make_cookie(client->cookie);
    if (kt_send_all(control, client->cookie, sizeof client->cookie, error))
        return -1;
    if (net_iperf_expect_state(control, session->timeout_ns, NET_IPERF_PARAMETERS, error))
        return error->code != ETIMEDOUT
                   ? -1
                   : kt_fail(error,
                             "it took the connection, but has been silent for %s; it is "
                             "stuck, or does not speak iperf3's protocol",
                             kt_duration((double)session->timeout_ns / KT_SECOND).text);
    if (net_iperf_send_json(control, net_iperf_parameters_encode(&session->parameters), error) ||
        net_iperf_receive_state(control, session->timeout_ns, &state, error))
        return -1;
    session->peer_is_ktoll = state == NET_IPERF_KTOLL;
    if (session->peer_is_ktoll)
        return net_iperf_expect_state(control, session->timeout_ns, NET_IPERF_CREATE_STREAMS,
                                      error);
    if (state != NET_IPERF_CREATE_STREAMS)
        return net_iperf_out_of_turn(state, error);
    if (session->parameters.omit_ns % KT_SECOND)
        return kt_fail(error, "it is iperf3, which can omit only whole seconds");
    return 0;
}

static int open_tcp_stream(struct net_iperf_client *client, struct net_iperf_stream *stream,
                           struct kt_error *error)
{
    int segment_bytes = (int)stream->parameters->segment_bytes;
    stream->socket = open_socket(client, error);
    if (stream->socket < 0 ||
        net_iperf_tune(stream->socket, stream->parameters, stream->sends, error))
        return -1;
    /* The handshake carries it, so it holds in both directions. */
    if (segment_bytes &&
        setsockopt(stream->socket, IPPROTO_TCP, TCP_MAXSEG, &segment_bytes, sizeof segment_bytes))
        return kt_fail_errno(error, "set the segment size of -M");
    if (kt_socket_connect(stream->socket, &client->address, client->session.timeout_ns, error) ||
        kt_send_all(stream->socket, client->cookie, sizeof client->cookie, error))
        return explain(client, error);
    return 0;
}

static int open_udp_stream(struct net_iperf_client *client, struct net_iperf_stream *stream,
                           struct kt_error *error)
{
    const struct net_iperf_session *session = &client->session;
    stream->socket = net_udp_socket_beside(session->control, error);
    if (stream->socket < 0 ||
        net_iperf_tune(stream->socket, stream->parameters, stream->sends, error) ||
        kt_socket_connect(stream->socket, &client->address, session->timeout_ns, error))
        return -1;
    /* iperf3 takes a repeated hello for data, so there are few. The answer stays in the socket, and
     * is passed over for its size; data that has overtaken it will do as well. */
    uint64_t deadline_ns = kt_now_ns() + session->timeout_ns;
    for (uint64_t now_ns; (now_ns = kt_now_ns()) < deadline_ns;) {
        if (send(stream->socket, NET_IPERF_HELLO, NET_IPERF_HELLO_BYTES, 0) < 0)
            break;
        uint64_t until_ns = now_ns + KT_SECOND < deadline_ns ? now_ns + KT_SECOND : deadline_ns;
        if (kt_socket_wait(stream->socket, POLLIN, until_ns, error))
            continue;
        if (kt_socket_pending_error(stream->socket, error))
            break;
        return 0;
    }
    return kt_fail(
        error,
        "the server at %s answers over TCP, but not a datagram; open the UDP port of the "
        "same number",
        kt_address_format(&client->address).text);
}

static uint64_t earliest(uint64_t left_ns, uint64_t right_ns)
{
    return left_ns < right_ns ? left_ns : right_ns;
}

/* Runs the omitted part or the timed one. */
static int run_part(struct net_iperf_client *client, uint64_t duration_ns, struct kt_error *error)
{
    struct net_iperf_session *session = &client->session;
    uint64_t end_ns = duration_ns ? session->start_ns + duration_ns : UINT64_MAX;
    uint64_t report_ns = client->interval_ns ? session->start_ns + client->interval_ns : UINT64_MAX;
    client->reported_ns = session->start_ns;
    while (!client->stop && !net_iperf_session_reached_total(session)) {
        if (net_iperf_session_step(session, earliest(end_ns, report_ns), error))
            return -1;
        int state;
        if (session->control_ready)
            return net_iperf_receive_state(session->control, session->timeout_ns, &state, error)
                       ? -1
                       : net_iperf_out_of_turn(state, error);
        uint64_t now_ns = kt_now_ns();
        if (now_ns >= end_ns)
            break;
        if (now_ns >= report_ns) {
            net_iperf_report_interval(client, now_ns);
            report_ns =
                now_ns + client->interval_ns - (now_ns - session->start_ns) % client->interval_ns;
        }
    }
    return 0;
}

/* But for the last two segments, whose acknowledgement may be delayed. */
static bool all_acknowledged(const struct net_iperf_session *session)
{
    for (size_t i = 0; i < session->stream_count && !session->parameters.udp; i++) {
        int socket = session->streams[i].socket;
        if (net_unacknowledged_bytes(socket) > UINT64_C(2) * net_tcp_info(socket).tcpi_snd_mss)
            return false;
    }
    return true;
}

/* iperf3 closes its streams when it hears of the end, and never counts what it has not read. */
static int let_server_catch_up(struct net_iperf_client *client, struct kt_error *error)
{
    struct net_iperf_session *session = &client->session;
    while (!all_acknowledged(session)) {
        if (kt_now_ns() > session->stop_ns + NET_IPERF_DRAIN_NS)
            return 0;
        if (net_iperf_session_step(session, kt_now_ns() + 200 * KT_MICROSECOND, error))
            return -1;
    }
    uint64_t from_ns = kt_now_ns();
    while (kt_now_ns() < from_ns + NET_IPERF_PAUSE_NS)
        if (net_iperf_session_step(session, from_ns + NET_IPERF_PAUSE_NS, error))
            return -1;
    client->pause_ns = kt_now_ns() - from_ns;
    return 0;
}

static int exchange_results(struct net_iperf_client *client, struct kt_error *error)
{
    struct net_iperf_session *session = &client->session;
    int control = session->control;
    if (session->peer_is_ktoll)
        net_iperf_session_shut_streams(session);
    else if (!session->parameters.reverse && let_server_catch_up(client, error))
        return -1;
    if (net_iperf_send_state(control, NET_IPERF_END, error) ||
        net_iperf_session_await_control(session, error) ||
        net_iperf_expect_state(control, session->timeout_ns, NET_IPERF_RESULTS, error) ||
        net_iperf_session_send_results(session, false, error))
        return -1;
    struct kt_json *json =
        net_iperf_receive_json(control, session->timeout_ns + NET_IPERF_DRAIN_NS, error);
    int status = json ? net_iperf_results_decode(json, &session->peer, error) : -1;
    kt_json_free(json);
    if (status || net_iperf_expect_state(control, session->timeout_ns, NET_IPERF_DISPLAY, error))
        return -1;
    return net_iperf_send_state(control, NET_IPERF_DONE, error);
}

static int run_test(struct net_iperf_client *client, struct kt_error *error)
{
    struct net_iperf_session *session = &client->session;
    if (net_iperf_expect_state(session->control, session->timeout_ns, NET_IPERF_START, error) ||
        net_iperf_expect_state(session->control, session->timeout_ns, NET_IPERF_RUNNING, error) ||
        net_iperf_session_start(session, error))
        return -1;
    if (session->omitting) {
        if (run_part(client, session->parameters.omit_ns, error))
            return -1;
        if (client->stop)
            return kt_fail(error, "the test was stopped before its timed part");
        net_iperf_report_interval(client, kt_now_ns());
        if (net_iperf_session_start_timing(session, error))
            return -1;
    }
    if (run_part(client, session->parameters.time_ns, error))
        return -1;
    net_iperf_session_stop(session);
    net_iperf_report_interval(client, session->stop_ns);
    return exchange_results(client, error);
}

/* Completes the counts of each stream's two ends from one another, and checks them. */
static int reconcile(struct net_iperf_client *client, struct kt_error *error)
{
    struct net_iperf_session *session = &client->session;
    const struct net_iperf_parameters *parameters = &session->parameters;
    for (size_t i = 0; i < session->stream_count; i++) {
        struct net_iperf_counts *own = &session->own.timed[i], *peer = &session->peer.timed[i];
        bool sends = session->streams[i].sends;
        struct net_iperf_counts *sent = sends ? own : peer, *received = sends ? peer : own;
        if (!parameters->udp && !parameters->omit_ns && received->bytes > sent->bytes && sends)
            return kt_fail(error, "it counts %" PRIu64 " bytes, of %" PRIu64 " sent",
                           received->bytes, sent->bytes);
        /* Nothing went its way during the pause. */
        if (sends)
            peer->seconds = fmax(own->seconds, peer->seconds - (double)client->pause_ns / 1e9);
        else if (peer->seconds == 0)
            peer->seconds = own->seconds;
        /* A client that started late found data waiting. Only for a total over TCP does the
         * server stop before its time ends. */
        if (!sends && (parameters->udp || !(parameters->total_bytes + parameters->total_messages)))
            own->seconds = fmax(own->seconds, peer->seconds);
        if (!parameters->udp)
            continue;
        uint64_t arrived = received->bytes / parameters->message_bytes;
        sent->datagrams = sent->bytes / parameters->message_bytes;
        uint64_t missing = sent->datagrams > arrived ? sent->datagrams - arrived : 0;
        /* After an omitted part, the two ends start counting at different datagrams. */
        if (!parameters->omit_ns ||
            (sends && session->peer.lost_includes_omitted && missing < received->lost))
            received->lost = missing;
        received->datagrams = arrived + received->lost;
    }
    return 0;
}

int net_iperf_client_run(struct net_iperf_client *client, struct kt_error *error)
{
    struct net_iperf_session *session = &client->session;
    session->control = -1;
    net_iperf_session_open(session);
    if (kt_need_descriptors(2 * session->stream_count + 16, error) ||
        connect_control(client, error))
        return -1;
    session->peer_is_local = kt_address_is_loopback(&client->address);
    if (agree_on_test(client, error))
        return explain(client, error);
    for (size_t i = 0; i < session->stream_count; i++)
        if ((session->parameters.udp ? open_udp_stream
                                     : open_tcp_stream)(client, &session->streams[i], error))
            return -1;
    if (net_iperf_session_prepare(session, error))
        return -1;
    net_iperf_report_start(client);
    return run_test(client, error) || reconcile(client, error) ? explain(client, error) : 0;
}

void net_iperf_client_close(struct net_iperf_client *client)
{
    net_iperf_session_close(&client->session);
    kt_close(&client->session.control);
    kt_json_free(client->start);
    kt_json_free(client->intervals);
    free(client->reported);
    free(client->paths);
}
