/* One operation is one 128 KiB message over TCP, between two network namespaces that a veth pair
 * joins: the path into and out of a container. */
#include "namespaces/pair.h"

static int setup(struct kt_run *run)
{
    struct net_pair *pair = run->state;
    if (net_pair_create(run, NET_SIDES) ||
        net_device_create("veth", &pair->devices[NET_SERVER_SIDE], &pair->devices[NET_CLIENT_SIDE],
                          run->error))
        return -1;
    return net_pair_connect(run);
}

static int verify(struct kt_run *run)
{
    const struct net_pair *pair = run->state;
    return net_pair_verify(run, NET_CLIENT_SIDE, pair->devices[NET_CLIENT_SIDE].index);
}

KT_TEST(veth_test) = {
    .name = "veth",
    .summary = "bulk TCP between two network namespaces",
    .operation = "one message written, carried by a veth pair, received and checked",
    .stands_for = "WireGuard + Linux Networking Stack Stress Test, without its encryption: the "
                  "same TCP stream between two namespaces, for kernels that lack WireGuard. Both "
                  "ends share one CPU, except in the full profile.",
    .revision = 2,
    .shortest_slice_ns = 2 * KT_MILLISECOND,
    .options = net_pair_options,
    .state_size = sizeof(struct net_pair),
    .defaults = "placement=same-cpu",
    .full = "placement=free",
    NET_BULK_TEST,
    .setup = setup,
    .verify = verify,
    .teardown = net_pair_teardown,
};
