/* Serves an iperf3 client. The accepting thread reads its parameters and gathers its streams, and a
 * thread of its own then runs the test. */
#include "internal.h"
#include "workloads/net/iperf/control.h"
#include "workloads/net/iperf/session.h"

#include <ktoll/cpus.h>
#include <stdlib.h>
#include <string.h>

struct client {
    struct net_iperf_session session;
    bool invited; /* asked for its streams */
    size_t stream_count;
    uint64_t *serials; /* of their connections */
    size_t length;
    uint8_t parameters[NET_IPERF_LENGTH_BYTES + NET_IPERF_MAX_PARAMETERS_BYTES];
};

static void free_client(void *state)
{
    struct client *client = state;
    net_iperf_session_close(&client->session);
    free(client->serials);
    free(client);
}

static int set_up(struct net_iperf_session *session, struct kt_error *error)
{
    unsigned cpu = (unsigned)session->parameters.server_cpu;
    int refusal = 0;
    if (session->parameters.server_cpu >= 0 && kt_cpus_confine(&cpu, 1, error))
        refusal = NET_IPERF_BAD_CPU;
    for (size_t i = 0; i < session->stream_count && !refusal; i++)
        refusal = net_iperf_tune(session->streams[i].socket, &session->parameters,
                                 session->streams[i].sends, error);
    if (!refusal)
        return net_iperf_session_prepare(session, error);
    net_iperf_send_refusal(session->control, refusal);
    return -1;
}

static int run_test(struct net_iperf_session *session, struct kt_error *error)
{
    const struct net_iperf_parameters *parameters = &session->parameters;
    if (net_iperf_send_state(session->control, NET_IPERF_START, error) ||
        net_iperf_send_state(session->control, NET_IPERF_RUNNING, error) ||
        net_iperf_session_start(session, error))
        return -1;
    while (!session->control_ready) {
        uint64_t until_ns = UINT64_MAX;
        if (session->omitting)
            until_ns = session->start_ns + parameters->omit_ns;
        else if (parameters->time_ns)
            until_ns =
                session->start_ns + parameters->time_ns + NET_IPERF_DRAIN_NS + session->timeout_ns;
        bool over = kt_now_ns() >= until_ns;
        if (over && !session->omitting)
            return kt_fail(error, "it did not end its test when its time was over");
        if (over ? net_iperf_session_start_timing(session, error)
                 : net_iperf_session_step(session, until_ns, error))
            return -1;
    }
    return net_iperf_expect_state(session->control, session->timeout_ns, NET_IPERF_END, error);
}

/* The client's results come first, so this end knows how much is still on its way. */
static int exchange_results(struct net_iperf_session *session, struct kt_error *error)
{
    struct kt_error ignored;
    net_iperf_session_stop(session);
    net_iperf_session_shut_streams(session);
    if (net_iperf_send_state(session->control, NET_IPERF_RESULTS, error) ||
        net_iperf_session_await_control(session, error))
        return -1;
    struct kt_json *json = net_iperf_receive_json(session->control, session->timeout_ns, error);
    if (!json)
        return -1;
    bool known = net_iperf_results_decode(json, &session->peer, &ignored) == 0;
    kt_json_free(json);
    if (net_iperf_session_send_results(session, known, error) ||
        net_iperf_send_state(session->control, NET_IPERF_DISPLAY, error))
        return -1;
    return net_iperf_expect_state(session->control, session->timeout_ns, NET_IPERF_DONE, error);
}

static int serve(struct net_connection *connection, struct kt_error *error)
{
    struct net_iperf_session *session = &((struct client *)connection->state)->session;
    if (set_up(session, error))
        return -1;
    int status = run_test(session, error) || exchange_results(session, error) ? -1 : 0;
    for (size_t i = 0; i < session->stream_count; i++)
        connection->messages += net_iperf_stream_bytes(&session->streams[i]);
    if (status && error->code == ETIMEDOUT)
        return kt_fail(error, "it was silent for longer than --timeout");
    return status;
}

/* The client of this host that has been asked for streams of this kind: over TCP, by its cookie. */
static struct net_connection *find_invited(const struct net_server *server,
                                           const struct kt_address *host, const uint8_t *cookie)
{
    for (struct net_connection *each = server->connections; each; each = each->next) {
        const struct client *client = each->state;
        if (each->phase == NET_AWAITING_STREAMS && each->watched && client->invited &&
            kt_address_same_host(&each->peer, host) && client->session.parameters.udp == !cookie &&
            (!cookie || memcmp(each->first_bytes, cookie, NET_IPERF_COOKIE_BYTES) == 0))
            return each;
    }
    return NULL;
}

void net_iperf_invite(struct net_server *server)
{
    for (struct net_connection *each = server->connections; each; each = each->next) {
        if (each->phase != NET_AWAITING_STREAMS || !each->watched)
            continue;
        struct client *client = each->state;
        struct kt_error why;
        /* A hello does not say whose it is, so a host's UDP clients take turns. */
        if (client->invited ||
            (client->session.parameters.udp && find_invited(server, &each->peer, NULL)))
            continue;
        client->invited = true;
        if (net_iperf_send_state(each->socket, NET_IPERF_CREATE_STREAMS, &why))
            net_connection_refuse(each, &why);
    }
}

/* The streams' order is that of their connections, whenever their cookies came. */
static void add_stream(struct net_connection *connection, int socket, uint64_t serial)
{
    struct client *client = connection->state;
    struct net_iperf_stream *streams = client->session.streams;
    size_t place = client->stream_count++;
    for (; place && client->serials[place - 1] > serial; place--) {
        streams[place].socket = streams[place - 1].socket;
        client->serials[place] = client->serials[place - 1];
    }
    streams[place].socket = socket;
    client->serials[place] = serial;
    net_connection_set_deadline(connection, connection->server->settings.timeout_ns);
    if (client->stream_count < client->session.stream_count)
        return;
    struct kt_error why;
    net_connection_unwatch(connection);
    net_connection_set_deadline(connection, connection->server->settings.max_time_ns);
    connection->serve = serve;
    if (net_serve_on_thread(connection, &why))
        net_connection_refuse(connection, &why);
    else
        connection->phase = NET_SERVED;
    net_iperf_invite(connection->server);
}

bool net_iperf_take_stream(struct net_connection *stream)
{
    struct net_connection *owner = find_invited(stream->server, &stream->peer, stream->first_bytes);
    if (!owner)
        return false;
    net_connection_unwatch(stream);
    add_stream(owner, stream->socket, stream->serial);
    stream->socket = -1;
    net_connection_finish(stream, NULL);
    return true;
}

void net_iperf_take_hello(struct net_server *server, const struct kt_address *source)
{
    struct net_connection *owner = find_invited(server, source, NULL);
    if (!owner)
        return;
    struct kt_error why;
    int socket = net_connection_open_udp(owner, source, &why);
    if (socket < 0) {
        net_connection_refuse(owner, &why);
        return;
    }
    send(socket, NET_IPERF_HELLO_ANSWER, NET_IPERF_HELLO_BYTES, MSG_DONTWAIT);
    add_stream(owner, socket, 0);
}

static int take_parameters(struct net_connection *connection, struct kt_error *error)
{
    struct client *client = connection->state;
    struct net_iperf_session *session = &client->session;
    struct kt_json *json = kt_json_parse((const char *)client->parameters + NET_IPERF_LENGTH_BYTES,
                                         client->length - NET_IPERF_LENGTH_BYTES, error);
    if (!json)
        return kt_fail_within(error, "its parameters");
    connection->refusal = net_iperf_parameters_decode(json, &session->parameters, error);
    kt_json_free(json);
    if (connection->refusal)
        return -1;
    connection->refusal = NET_IPERF_BUSY;
    session->peer_is_ktoll = session->parameters.from_ktoll;
    net_iperf_session_open(session);
    client->serials = kt_allocate(session->stream_count, sizeof *client->serials);
    if (net_connection_take_places(connection, session->stream_count - 1, error) ||
        (session->peer_is_ktoll &&
         net_iperf_send_state(connection->socket, NET_IPERF_KTOLL, error)))
        return -1;
    connection->phase = NET_AWAITING_STREAMS;
    net_iperf_invite(connection->server);
    return 0;
}

int net_iperf_read_parameters(struct net_connection *connection, struct kt_error *error)
{
    struct client *client = connection->state;
    for (;;) {
        size_t wanted = NET_IPERF_LENGTH_BYTES;
        if (client->length >= wanted) {
            uint64_t length = net_get(client->parameters, NET_IPERF_LENGTH_BYTES);
            if (length > NET_IPERF_MAX_PARAMETERS_BYTES)
                return kt_fail(error, "its parameters have more than %d bytes",
                               NET_IPERF_MAX_PARAMETERS_BYTES);
            wanted += (size_t)length;
            if (client->length == wanted)
                return take_parameters(connection, error);
        }
        size_t count = net_connection_receive(connection, client->parameters + client->length,
                                              wanted - client->length, 0);
        if (!count)
            return 0;
        client->length += count;
    }
}

int net_start_iperf(struct net_connection *connection, struct kt_error *error)
{
    struct client *client = kt_allocate(1, sizeof *client);
    client->session.is_server = true;
    client->session.peer_is_local = kt_address_is_loopback(&connection->peer);
    client->session.control = connection->socket;
    client->session.timeout_ns = connection->server->settings.timeout_ns;
    connection->state = client;
    connection->free_state = free_client;
    connection->phase = NET_AWAITING_PARAMETERS;
    connection->refusal = NET_IPERF_BAD_PARAMETERS;
    return net_iperf_send_state(connection->socket, NET_IPERF_PARAMETERS, error);
}
