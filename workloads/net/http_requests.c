/* One operation is one GET /json and its 27-byte answer, on a keep-alive connection. The server's
 * threads are in the clients' process. */
#include "client/http.h"
#include "http/site.h"

static const struct kt_option options[] = {
    KT_RATE_OPTION(struct net_http, requests_per_s),
    KT_INCLUDE(net_link_options, struct net_http, link),
    KT_INCLUDE(net_remote_options, struct net_http, link),
    {0},
};

static int setup(struct kt_run *run)
{
    struct net_span body = {.data = NET_HTTP_JSON_BODY, .length = sizeof NET_HTTP_JSON_BODY - 1};
    if (net_http_open(run, NET_SERVER_IN_PROCESS) || net_http_get(run, "/json", body))
        return -1;
    return net_http_connect(run);
}

KT_TEST(http_requests_test) = {
    .name = "http-requests",
    .summary = "small requests over keep-alive HTTP/1.1",
    .operation = "one GET and its response",
    .stands_for = "Renaissance Twitter HTTP Requests (finagle-http). The same sequential client "
                  "for each CPU, in the server's process, and the same 27-byte JSON answer with "
                  "Server and Date headers. It gives a rate in place of the time for 12,000 "
                  "requests, and there is no JVM. Each client shares a CPU with its server thread, "
                  "except in the full profile.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .state_size = sizeof(struct net_http),
    .worker_size = sizeof(struct net_http_worker),
    .defaults = "threads=cpus",
    .full = "placement=free",
    .metrics = (const struct kt_metric[]){{"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_HIGHER},
                                          KT_LATENCY_PERCENTILES,
                                          {"retransmits", KT_REPORTED, KT_EVENTS, KT_NEITHER},
                                          {0}},
    .setup = setup,
    .run = net_http_run,
    .drain = net_http_drain,
    .reset = net_link_reset,
    .verify = net_link_finish_tcp,
    .teardown = net_http_teardown,
};
