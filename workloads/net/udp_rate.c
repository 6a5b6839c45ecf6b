/* One operation is one 14-byte datagram that has arrived. Those that were sent and lost take time,
 * and count for nothing. */
#include "client/udp.h"

#include <inttypes.h>

/* The runner's batches follow completed work, which only a drain reveals here. */
enum { BATCH = 64 };

struct state {
    struct net_link link;
    uint64_t message_bytes, bits_per_s;
    bool reverse;
};

struct client {
    struct net_udp udp;
    uint64_t counted, warmup_sent, warmup_reordered;
};

static const struct kt_option options[] = {
    {"length", KT_BYTES(struct state, message_bytes), .letter = 'l', .preset = "14",
     .min = NET_DATAGRAM_HEADER_BYTES, .max = NET_MAX_DATAGRAM_BYTES,
     .help = "size of a datagram's payload"},
    {"reverse", KT_FLAG(struct state, reverse), .letter = 'R', .help = "the server sends"},
    {"bitrate", KT_COUNT(struct state, bits_per_s), .letter = 'b',
     .max = (double)NET_MAX_BITS_PER_S, .help = "limit of each worker in bits/s; 0 for none"},
    KT_INCLUDE(net_link_options, struct state, link),
    KT_INCLUDE(net_remote_options, struct state, link),
    {0},
};

static int setup(struct kt_run *run)
{
    struct state *state = run->state;
    struct net_greeting greeting = {.service = NET_DATAGRAMS,
                                    .reverse = state->reverse,
                                    .message_bytes = (uint32_t)state->message_bytes,
                                    .bits_per_s = state->bits_per_s};
    state->link.progress.operations = "delivered";
    state->link.progress.shows_bytes = true;
    if (net_link_open(run, run->worker_count, NET_WITH_UDP))
        return -1;
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct client *client = run->workers[index].local;
        if (net_udp_open(&client->udp, &run->workers[index], &greeting))
            return -1;
    }
    return 0;
}

static int publish(struct kt_worker *worker, int status)
{
    struct state *state = worker->state;
    const struct client *client = worker->local;
    net_progress_set(&state->link.progress, worker, client->udp.received,
                     client->udp.received * state->message_bytes);
    return status ? net_link_explain(&state->link, worker->error) : 0;
}

static int run(struct kt_worker *worker, uint64_t count)
{
    (void)count;
    struct client *client = worker->local;
    return publish(worker, net_udp_move(&client->udp, BATCH, worker->deadline_ns, worker->error));
}

static int drain(struct kt_worker *worker)
{
    const struct state *state = worker->state;
    struct client *client = worker->local;
    if (publish(worker, net_udp_drain(&client->udp, worker->error)))
        return -1;
    worker->ops = client->udp.received - client->counted;
    worker->bytes = worker->ops * state->message_bytes;
    client->counted = client->udp.received;
    return 0;
}

static int reset(struct kt_run *run)
{
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct client *client = run->workers[index].local;
        client->warmup_sent = client->udp.sent;
        client->warmup_reordered = client->udp.reordered;
    }
    return net_link_reset(run);
}

static int verify(struct kt_run *run)
{
    uint64_t sent = 0, reordered = 0;
    for (unsigned index = 0; index < run->worker_count; index++) {
        const struct client *client = run->workers[index].local;
        sent += client->udp.sent - client->warmup_sent;
        reordered += client->udp.reordered - client->warmup_reordered;
    }
    if (sent && !run->ops)
        return kt_fail(run->error, "none of %" PRIu64 " datagrams arrived; try a smaller --length",
                       sent);
    /* A straggler of the warm-up can put the count a little above what this window sent. */
    uint64_t lost = sent > run->ops ? sent - run->ops : 0;
    kt_report(run, "sent", (double)sent * KT_SECOND / (double)run->elapsed_ns);
    kt_report(run, "loss", (double)lost / (double)sent);
    kt_report(run, "reordered", (double)reordered);
    return net_link_finish(run);
}

static void teardown(struct kt_run *run)
{
    net_link_close(run);
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct client *client = run->workers[index].local;
        net_udp_close(&client->udp);
    }
}

KT_TEST(udp_rate_test) = {
    .name = "udp-rate",
    .summary = "small UDP datagrams delivered, and the share lost",
    .operation = "one datagram sent, received and checked",
    .stands_for = "Sockperf, Test: Throughput. The same 14-byte datagrams, one sendto each on an "
                  "unconnected socket, to a server that blocks in recv. It counts those delivered; "
                  "sockperf's figure is the metric 'sent'.",
    .revision = 1,
    .shortest_slice_ns = 2 * KT_MILLISECOND,
    .options = options,
    .state_size = sizeof(struct state),
    .worker_size = sizeof(struct client),
    .full = "time=1s placement=free",
    .metrics = (const struct kt_metric[]){{"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_HIGHER},
                                          {"throughput", KT_BYTES_RATE, KT_MBIT_PER_S, KT_NEITHER},
                                          {"sent", KT_REPORTED, KT_OPS_PER_S, KT_NEITHER},
                                          {"loss", KT_REPORTED, KT_PERCENTAGE, KT_NEITHER},
                                          {"reordered", KT_REPORTED, KT_EVENTS, KT_NEITHER},
                                          {0}},
    .setup = setup,
    .run = run,
    .drain = drain,
    .reset = reset,
    .verify = verify,
    .teardown = teardown,
};
