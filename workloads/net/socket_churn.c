/* One operation is one whole connection: connect, receive 511 messages of growing size (2,093,056
 * bytes), and close. The server closes first, so TIME_WAIT never holds one of the client's ports.
 */
#include "client/link.h"
#include "wire/tuning.h"

#include <ktoll/file.h>
#include <sys/ioctl.h>

enum { RECEIVE_BYTES = 8192 };

struct state {
    struct net_link link;
    bool no_delay;
};

struct client {
    struct kt_address listener;
    uint64_t connections, bytes;
    _Alignas(KT_CACHE_LINE) uint8_t room[RECEIVE_BYTES];
};

/* How far a connection's messages have come. They are numbered from 1. */
struct position {
    size_t number, offset;
};

static const struct kt_option options[] = {
    {"no-delay", KT_FLAG(struct state, no_delay), .letter = 'N',
     .help = "turn Nagle's algorithm off"},
    KT_INCLUDE(net_link_options, struct state, link),
    KT_INCLUDE(net_remote_options, struct state, link),
    {0},
};

static int setup(struct kt_run *run)
{
    struct state *state = run->state;
    struct net_greeting greeting = {
        .service = NET_CHURN, .no_delay = state->no_delay, .message_bytes = RECEIVE_BYTES};
    state->link.progress.operations = "connections";
    state->link.progress.shows_bytes = true;
    if (net_link_open(run, run->worker_count, 0))
        return -1;
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct client *client = run->workers[index].local;
        struct net_reply reply;
        if (net_link_greet(run, index, greeting, &reply) < 0)
            return -1;
        client->listener = state->link.address;
        kt_address_set_port(&client->listener, reply.port);
    }
    return 0;
}

static int check(struct position *at, const uint8_t *bytes, size_t size_bytes,
                 struct kt_error *error)
{
    while (size_bytes) {
        size_t missing = at->number * NET_CHURN_STEP_BYTES - at->offset;
        size_t piece = missing < size_bytes ? missing : size_bytes;
        if (at->number > NET_CHURN_MESSAGES ||
            !net_message_matches(at->number, at->offset, bytes, piece))
            return kt_fail(error, "message %zu arrived damaged", at->number);
        *at = piece == missing
                  ? (struct position){.number = at->number + 1, .offset = 0}
                  : (struct position){.number = at->number, .offset = at->offset + piece};
        bytes += piece;
        size_bytes -= piece;
    }
    return 0;
}

static int receive_messages(struct client *client, int socket, struct kt_error *error)
{
    struct position at = {.number = 1, .offset = 0};
    for (;;) {
        int waiting_bytes; /* asked for only because the original asks */
        if (ioctl(socket, FIONREAD, &waiting_bytes))
            return kt_fail_errno(error, "ioctl FIONREAD");
        ssize_t count = recv(socket, client->room, sizeof client->room, 0);
        if (count == 0)
            break;
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return kt_fail_code(error, errno == EAGAIN ? ETIMEDOUT : errno, "receive");
        if (check(&at, client->room, (size_t)count, error))
            return -1;
        client->bytes += (size_t)count;
    }
    if (at.number <= NET_CHURN_MESSAGES)
        return kt_fail(error, "a connection ended after %zu of %d messages", at.number - 1,
                       NET_CHURN_MESSAGES);
    shutdown(socket, SHUT_RDWR);
    return 0;
}

static int use_connection(const struct net_link *link, struct client *client, int socket,
                          struct kt_error *error)
{
    if (net_set_socket_buffers(socket, (uint32_t)link->window_bytes, error) ||
        (link->connect && kt_socket_set_timeout(socket, link->timeout_ns, error)))
        return -1;
    if (kt_socket_connect(socket, &client->listener, link->timeout_ns, error) == 0)
        return receive_messages(client, socket, error) ? net_link_explain(link, error) : 0;
    if (link->connect && !client->connections)
        return kt_fail_within(error, "this test needs a second port, which a firewall may block");
    return net_link_explain(link, error);
}

static int run(struct kt_worker *worker, uint64_t count)
{
    struct net_link *link = worker->state;
    struct client *client = worker->local;
    uint64_t bytes_before = client->bytes;
    for (uint64_t done = 0; done < count; done++) {
        int socket = kt_socket_open(&client->listener, SOCK_STREAM, worker->error);
        int status = socket < 0 ? -1 : use_connection(link, client, socket, worker->error);
        kt_close(&socket);
        if (status)
            return -1;
        client->connections++;
    }
    worker->ops += count;
    worker->bytes += client->bytes - bytes_before;
    net_progress_set(&link->progress, worker, client->connections, client->bytes);
    return 0;
}

KT_TEST(socket_churn_test) = {
    .name = "socket-churn",
    .summary = "TCP connections opened, filled with 2 MB and closed",
    .operation = "one connection: accept, 511 sends of 16 to 8176 bytes, close",
    .stands_for = "Stress-NG Socket Activity. The same connection as in version 0.11, with Nagle's "
                  "algorithm on and an ioctl before each 8 KiB read, and with the bytes checked. "
                  "One pair runs, except in the full profile, which has the original's unpinned "
                  "pair for each CPU.",
    .revision = 1,
    .shortest_slice_ns = 2 * KT_MILLISECOND,
    .options = options,
    .state_size = sizeof(struct state),
    .worker_size = sizeof(struct client),
    .full = "time=30s threads=cpus placement=free",
    .metrics = (const struct kt_metric[]){{"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_HIGHER},
                                          {"throughput", KT_BYTES_RATE, KT_MBIT_PER_S, KT_NEITHER},
                                          {0}},
    .setup = setup,
    .run = run,
    .reset = net_link_reset,
    .verify = net_link_finish,
    .teardown = net_link_close,
};
