/* One operation is one 16,000-byte message that has crossed one of two TCP streams. Each end of a
 * stream has a thread, which polls only when its socket would block, as Go's runtime does. */
#include "client/bulk.h"

static int setup(struct kt_run *run)
{
    struct net_bulk *bulk = run->state;
    bulk->until_busy = true;
    return net_bulk_open(run) ? -1 : net_bulk_connect(run);
}

KT_TEST(tcp_bandwidth_test) = {
    .name = "tcp-bandwidth",
    .summary = "bulk TCP in small writes, one thread for each stream",
    .operation = "one message written, received and checked",
    .stands_for = "Ethr, Protocol: TCP - Test: Bandwidth - Threads: 2. The same two connections "
                  "and 16,000-byte writes on non-blocking sockets. It counts the bytes received, "
                  "over the measured time, where Ethr counts those sent in each nominal second.",
    .revision = 2,
    .shortest_slice_ns = 5 * KT_MILLISECOND,
    .options = net_bulk_remote_options,
    .state_size = sizeof(struct net_bulk),
    .defaults = "threads=2 streams=2 length=16000 no-delay",
    .full = "time=20s placement=free",
    NET_BULK_TEST,
    .setup = setup,
    .verify = net_bulk_verify,
    .teardown = net_bulk_teardown,
};
