#include "pair.h"

#include <fcntl.h>
#include <inttypes.h>
#include <ktoll/file.h>
#include <sched.h>
#include <string.h>

/* With equal indexes at both ends, the kernel may take a second to notice a veth's carrier. */
enum { FIRST_DEVICE_INDEX = 100 };

const struct kt_option net_pair_options[] = {
    {"mtu", KT_COUNT(struct net_pair, mtu), .preset = "1500", .min = 1280, .max = 65000,
     .help = "of the devices, in bytes"},
    {"ipv6", KT_FLAG(struct net_pair, ipv6), .help = "IPv6 in place of IPv4"},
    KT_INCLUDE(net_bulk_options, struct net_pair, bulk),
    {0},
};

/* Without the privilege, a new user namespace grants it over the namespaces made from then on. */
static int enter_new_namespace(struct kt_error *error)
{
    if (unshare(CLONE_NEWNET) == 0 ||
        (errno == EPERM && unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0))
        return 0;
    if (errno == ENOMEM)
        return kt_fail_errno(error, "make a network namespace");
    return kt_skip(error,
                   "this process may not make a network namespace (%s); run as root, or allow "
                   "user namespaces (user.max_user_namespaces, user.max_net_namespaces, and a "
                   "container's or AppArmor's rules)",
                   strerror(errno));
}

int net_pair_create(struct kt_run *run, size_t namespace_count)
{
    static const char *const names[] = {"client", "server"};
    /* Set aside for benchmarks, by RFC 2544 and RFC 5180. */
    static const char *const hosts[][NET_SIDES] = {{"198.18.0.1", "198.18.0.2"},
                                                   {"2001:2::1", "2001:2::2"}};
    struct net_pair *pair = run->state;
    while (pair->namespace_count < namespace_count) {
        if (enter_new_namespace(run->error))
            return -1;
        int namespace = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
        if (namespace < 0 && errno == ENOENT)
            return kt_skip(run->error, "namespaces are reached through /proc; mount it");
        if (namespace < 0)
            return kt_fail_errno(run->error, "open /proc/self/ns/net");
        pair->namespaces[pair->namespace_count++] = namespace;
    }
    for (int side = 0; side < NET_SIDES; side++) {
        pair->devices[side] = (struct net_device){.name = names[side],
                                                  .index = FIRST_DEVICE_INDEX + side,
                                                  .namespace = pair->namespaces[side],
                                                  .mtu = (uint32_t)pair->mtu};
        kt_address_parse(hosts[pair->ipv6][side], 0, &pair->addresses[side]);
    }
    return 0;
}

int net_pair_enter(struct kt_run *run, size_t namespace)
{
    const struct net_pair *pair = run->state;
    if (setns(pair->namespaces[namespace], CLONE_NEWNET))
        return kt_fail_errno(run->error, "enter a network namespace");
    return 0;
}

int net_pair_connect(struct kt_run *run)
{
    struct net_pair *pair = run->state;
    for (size_t side = 0; side < NET_SIDES; side++)
        if (net_pair_enter(run, side) || net_device_bring_up(pair->devices[side].index, run->error))
            return -1;
    for (size_t side = 0; side < NET_SIDES; side++)
        if (net_pair_enter(run, side) ||
            net_device_await_carrier(pair->devices[side].index, run->error) ||
            net_device_add_address(pair->devices[side].index, &pair->addresses[side], run->error))
            return -1;
    pair->bulk.link.address = pair->addresses[NET_SERVER_SIDE];
    if (net_pair_enter(run, NET_SERVER_SIDE) || net_bulk_open(run) ||
        net_pair_enter(run, NET_CLIENT_SIDE))
        return -1;
    return net_bulk_connect(run);
}

int net_pair_verify(struct kt_run *run, size_t namespace, int device_index)
{
    uint64_t carried_bytes;
    if (net_bulk_verify(run) || net_pair_enter(run, namespace) ||
        net_device_traffic(device_index, &carried_bytes, run->error))
        return -1;
    if (carried_bytes < run->bytes)
        return kt_fail(run->error,
                       "%" PRIu64 " bytes arrived, but only %" PRIu64 " went through the device",
                       run->bytes, carried_bytes);
    return 0;
}

void net_pair_teardown(struct kt_run *run)
{
    struct net_pair *pair = run->state;
    net_bulk_teardown(run);
    while (pair->namespace_count)
        kt_close(&pair->namespaces[--pair->namespace_count]);
}
