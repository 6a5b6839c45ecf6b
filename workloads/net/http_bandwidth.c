/* One operation is one POST of 16,000 bytes and its two-byte answer, on a keep-alive connection.
 * Only the body counts as throughput. */
#include "client/http.h"

struct state {
    struct net_http http;
    uint64_t body_bytes;
    bool reverse;
};

static const struct kt_option options[] = {
    {"length", KT_BYTES(struct state, body_bytes), .letter = 'l', .preset = "16000", .min = 1,
     .max = NET_MAX_MESSAGE_BYTES, .help = "size of each body"},
    {"reverse", KT_FLAG(struct state, reverse), .letter = 'R',
     .help = "GET the body, in place of a POST"},
    KT_RATE_OPTION(struct state, http.requests_per_s),
    KT_INCLUDE(net_link_options, struct state, http.link),
    KT_INCLUDE(net_remote_options, struct state, http.link),
    {0},
};

static int setup(struct kt_run *run)
{
    struct state *state = run->state;
    if (net_http_open(run, 0))
        return -1;
    state->http.link.progress.shows_bytes = true;
    state->http.link.progress.shows_retransmits = !state->reverse;
    struct net_span body = {.data = (const char *)net_message(0), .length = state->body_bytes};
    char path[32];
    snprintf(path, sizeof path, "/download/%zu", body.length);
    if (state->reverse ? net_http_get(run, path, body) : net_http_post(run, body.length))
        return -1;
    return net_http_connect(run);
}

/* A download's retransmits are the server's, and HTTP does not tell them. */
static int verify(struct kt_run *run)
{
    const struct state *state = run->state;
    return state->reverse ? net_link_finish(run) : net_link_finish_tcp(run);
}

KT_TEST(http_bandwidth_test) = {
    .name = "http-bandwidth",
    .summary = "uploads over keep-alive HTTP/1.1",
    .operation = "one POST and its response",
    .stands_for = "Ethr, Protocol: HTTP - Test: Bandwidth - Threads: 2. The same two persistent "
                  "clients, 16,000-byte bodies and two-byte answers, counting body bits only. The "
                  "bodies are random and checked, and each request is one write. All threads share "
                  "one CPU, except in the full profile.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .state_size = sizeof(struct state),
    .worker_size = sizeof(struct net_http_worker),
    .defaults = "threads=2 placement=same-cpu",
    .full = "time=20s placement=free",
    .metrics = (const struct kt_metric[]){{"throughput", KT_BYTES_RATE, KT_MBIT_PER_S, KT_HIGHER},
                                          {"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_NEITHER},
                                          KT_LATENCY_PERCENTILES,
                                          {"retransmits", KT_REPORTED, KT_EVENTS, KT_NEITHER},
                                          {0}},
    .setup = setup,
    .run = net_http_run,
    .drain = net_http_drain,
    .reset = net_link_reset,
    .verify = verify,
    .teardown = net_http_teardown,
};
