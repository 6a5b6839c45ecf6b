/* One operation is a whole round trip: write one byte, and read the server's echo of it. */
#include "client/link.h"

#include "workloads/lib/fixed_rate.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct state {
    struct net_link link;
    uint64_t message_bytes, requests_per_s;
};

struct client {
    int socket;
    uint64_t round_trips;
    uint8_t *echo;
    struct kt_fixed_rate load;
};

static const struct kt_option options[] = {
    {"length", KT_BYTES(struct state, message_bytes), .letter = 'l', .preset = "1", .min = 1,
     .max = NET_MAX_MESSAGE_BYTES, .help = "size of the message and of its echo"},
    KT_RATE_OPTION(struct state, requests_per_s),
    KT_INCLUDE(net_link_options, struct state, link),
    KT_INCLUDE(net_remote_options, struct state, link),
    {0},
};

static int setup(struct kt_run *run)
{
    struct state *state = run->state;
    struct net_greeting greeting = {.service = NET_ECHO,
                                    .message_bytes = (uint32_t)state->message_bytes};
    struct net_reply reply;
    state->link.progress.operations = "round trips";
    state->link.progress.shows_retransmits = true;
    if (net_link_open(run, run->worker_count, 0))
        return -1;
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct client *client = run->workers[index].local;
        client->load = kt_fixed_rate_for(run, state->requests_per_s);
        client->echo = malloc(state->message_bytes);
        if (!client->echo)
            return kt_fail_code(run->error, ENOMEM, "allocate a message");
        client->socket = net_link_greet(run, index, greeting, &reply);
        if (client->socket < 0)
            return -1;
    }
    return 0;
}

static int exchange(struct client *client, size_t size_bytes, struct kt_error *error)
{
    const uint8_t *message = net_message(client->round_trips++);
    if (kt_send_all(client->socket, message, size_bytes, error) ||
        kt_receive_all(client->socket, client->echo, size_bytes, error))
        return -1;
    if (memcmp(client->echo, message, size_bytes) != 0)
        return kt_fail(error, "echo %" PRIu64 " differs from its message", client->round_trips);
    return 0;
}

static int round_trip(struct kt_worker *worker)
{
    struct state *state = worker->state;
    struct client *client = worker->local;
    if (exchange(client, state->message_bytes, worker->error))
        return net_link_explain(&state->link, worker->error);
    net_progress_set(&state->link.progress, worker, client->round_trips, 0);
    return 0;
}

static int run(struct kt_worker *worker, uint64_t count)
{
    return kt_run_requests(&((struct client *)worker->local)->load, worker, count, round_trip);
}

static int drain(struct kt_worker *worker)
{
    return kt_drain_requests(&((struct client *)worker->local)->load, worker, round_trip);
}

static void teardown(struct kt_run *run)
{
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct client *client = run->workers[index].local;
        free(client->echo);
    }
    net_link_close(run);
}

KT_TEST(tcp_latency_test) = {
    .name = "tcp-latency",
    .summary = "round trips of one byte over TCP",
    .operation = "one whole round trip: a message written and its echo read",
    .stands_for = "Ethr, Protocol: TCP - Test: Latency - Threads: 2. The same single connection, "
                  "one-byte messages and whole round trips, on blocking sockets in place of Go's "
                  "poller. Both ends share one CPU, except in the full profile.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .state_size = sizeof(struct state),
    .worker_size = sizeof(struct client),
    .defaults = "placement=same-cpu",
    .full = "time=20s placement=free",
    .metrics = (const struct kt_metric[]){{"mean", KT_TIME_PER_OP, KT_US, KT_LOWER},
                                          KT_LATENCY_PERCENTILES,
                                          {"retransmits", KT_REPORTED, KT_EVENTS, KT_NEITHER},
                                          {0}},
    .setup = setup,
    .run = run,
    .drain = drain,
    .reset = net_link_reset,
    .verify = net_link_finish_tcp,
    .teardown = teardown,
};
