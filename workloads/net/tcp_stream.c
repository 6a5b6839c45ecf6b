/* One operation is one 128 KiB message that has crossed one of ten TCP streams. Each end is one
 * thread, which serves all its streams in turn. */
#include "client/bulk.h"

static int setup(struct kt_run *run)
{
    return net_bulk_open(run) ? -1 : net_bulk_connect(run);
}

KT_TEST(tcp_stream_test) = {
    .name = "tcp-stream",
    .summary = "bulk TCP over ten streams, one thread at each end",
    .operation = "one message written, received and checked",
    .stands_for =
        "iPerf, Test: TCP - Parallel: 10. The same ten streams, 128 KiB writes of random "
        "data and one thread at each end, but around epoll in place of select. It counts "
        "the bytes received, and checks them. Both ends share one CPU, except in the full profile.",
    .revision = 2,
    .shortest_slice_ns = 10 * KT_MILLISECOND,
    .options = net_bulk_remote_options,
    .state_size = sizeof(struct net_bulk),
    .defaults = "streams=10 placement=same-cpu",
    .full = "time=30s placement=free",
    NET_BULK_TEST,
    .setup = setup,
    .verify = net_bulk_verify,
    .teardown = net_bulk_teardown,
};
