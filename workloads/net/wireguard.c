/* One operation is one 128 KiB message over TCP, through the kernel's WireGuard. Two namespaces
 * each hold one end of the tunnel, and its encrypted datagrams cross the loopback of a third. */
#include "namespaces/pair.h"
#include "namespaces/tunnel.h"

enum { TRANSIT = NET_SIDES, FIRST_PORT = 51820 };

static int join_ends(struct kt_run *run)
{
    const struct net_pair *pair = run->state;
    struct kt_random random = kt_random_seeded(run->seed, 0);
    struct net_tunnel_end ends[NET_SIDES];
    for (size_t side = 0; side < NET_SIDES; side++) {
        ends[side].inner = pair->addresses[side];
        kt_address_parse(pair->ipv6 ? "::1" : "127.0.0.1", (uint16_t)(FIRST_PORT + side),
                         &ends[side].outer);
        if (net_pair_enter(run, side) ||
            net_tunnel_set_key(pair->devices[side].index, &ends[side], &random, run->error))
            return -1;
    }
    for (size_t side = 0; side < NET_SIDES; side++)
        if (net_pair_enter(run, side) ||
            net_tunnel_set_peer(pair->devices[side].index, &ends[!side], run->error))
            return -1;
    return 0;
}

static int setup(struct kt_run *run)
{
    const struct net_pair *pair = run->state;
    if (net_pair_create(run, TRANSIT + 1))
        return -1;
    /* A WireGuard device keeps its UDP socket in the namespace that asked for it. */
    for (size_t side = 0; side < NET_SIDES; side++)
        if (net_device_create("wireguard", &pair->devices[side], NULL, run->error))
            return -1;
    if (net_device_bring_up(NET_LOOPBACK_INDEX, run->error) || join_ends(run))
        return -1;
    return net_pair_connect(run);
}

static int verify(struct kt_run *run)
{
    return net_pair_verify(run, TRANSIT, NET_LOOPBACK_INDEX);
}

KT_TEST(wireguard_test) = {
    .name = "wireguard",
    .summary = "bulk TCP through the kernel's WireGuard",
    .operation = "one message written, encrypted, decrypted, received and checked",
    .stands_for = "WireGuard + Linux Networking Stack Stress Test. The same three namespaces and "
                  "kernel devices, so that one machine both encrypts and decrypts. It gives the "
                  "rate of one TCP stream, where the original times a whole script, with its "
                  "set-up and its other phases.",
    .revision = 2,
    .shortest_slice_ns = 50 * KT_MILLISECOND, /* the device has queues of its own to fill */
    .options = net_pair_options,
    .state_size = sizeof(struct net_pair),
    .defaults = "mtu=1420",
    .full = "placement=free",
    NET_BULK_TEST,
    .setup = setup,
    .verify = verify,
    .teardown = net_pair_teardown,
};
