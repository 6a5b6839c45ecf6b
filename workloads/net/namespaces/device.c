#include "device.h"

#include "netlink.h"

#include <ktoll/clock.h>
#include <linux/rtnetlink.h>
#include <linux/veth.h>
#include <net/if.h>
#include <string.h>

enum { CARRIER_ATTEMPTS = 5000 };

static void put_device(struct net_netlink *request, const struct net_device *device)
{
    net_netlink_put_text(request, IFLA_IFNAME, device->name);
    net_netlink_put_number(request, IFLA_MTU, device->mtu);
    net_netlink_put_number(request, IFLA_NET_NS_FD, (uint32_t)device->namespace);
}

static void put_peer(struct net_netlink *request, const struct net_device *peer)
{
    struct ifinfomsg fixed = {.ifi_index = peer->index};
    struct nlattr *data = net_netlink_put(request, IFLA_INFO_DATA, NULL, 0);
    struct nlattr *other_end = net_netlink_put(request, VETH_INFO_PEER, &fixed, sizeof fixed);
    put_device(request, peer);
    net_netlink_end_nest(request, other_end);
    net_netlink_end_nest(request, data);
}

int net_device_create(const char *kind, const struct net_device *device,
                      const struct net_device *peer, struct kt_error *error)
{
    struct net_netlink request;
    struct ifinfomsg fixed = {.ifi_index = device->index};
    net_netlink_begin(&request, RTM_NEWLINK, NLM_F_CREATE | NLM_F_EXCL, &fixed, sizeof fixed);
    put_device(&request, device);
    struct nlattr *info = net_netlink_put(&request, IFLA_LINKINFO, NULL, 0);
    net_netlink_put_text(&request, IFLA_INFO_KIND, kind);
    if (peer)
        put_peer(&request, peer);
    net_netlink_end_nest(&request, info);
    if (net_netlink_call(NETLINK_ROUTE, &request, "create a device", error) == 0)
        return 0;
    if (error->code == EOPNOTSUPP)
        return kt_skip(error,
                       "this kernel has no %s device; run 'modprobe %s', or boot a kernel that "
                       "was built with it",
                       kind, kind);
    if (error->code == EPERM)
        return kt_skip(error, "a security policy forbids creating a device, even in a namespace "
                              "of one's own; run as root");
    return kt_fail_within(error, "%s", kind);
}

const void *net_bare_address(const struct kt_address *address, size_t *size_bytes)
{
    bool ipv6 = address->any.sa_family == AF_INET6;
    *size_bytes = ipv6 ? sizeof address->ipv6.sin6_addr : sizeof address->ipv4.sin_addr;
    return ipv6 ? (const void *)&address->ipv6.sin6_addr : &address->ipv4.sin_addr;
}

int net_device_add_address(int index, const struct kt_address *address, struct kt_error *error)
{
    bool ipv6 = address->any.sa_family == AF_INET6;
    /* Duplicate detection would keep an IPv6 address unusable for a second. */
    struct ifaddrmsg fixed = {.ifa_family = (uint8_t)address->any.sa_family,
                              .ifa_prefixlen = ipv6 ? 64 : 24,
                              .ifa_flags = ipv6 ? IFA_F_NODAD : 0,
                              .ifa_index = (uint32_t)index};
    struct net_netlink request;
    size_t size_bytes;
    const void *bare = net_bare_address(address, &size_bytes);
    net_netlink_begin(&request, RTM_NEWADDR, NLM_F_CREATE | NLM_F_EXCL, &fixed, sizeof fixed);
    net_netlink_put(&request, IFA_LOCAL, bare, size_bytes);
    if (net_netlink_call(NETLINK_ROUTE, &request, "give a device its address", error) == 0)
        return 0;
    if (ipv6 && (error->code == EOPNOTSUPP || error->code == EACCES))
        return kt_skip(error, "this system has no IPv6; leave out --ipv6");
    return -1;
}

int net_device_bring_up(int index, struct kt_error *error)
{
    struct ifinfomsg fixed = {.ifi_index = index, .ifi_flags = IFF_UP, .ifi_change = IFF_UP};
    struct net_netlink request;
    net_netlink_begin(&request, RTM_NEWLINK, 0, &fixed, sizeof fixed);
    return net_netlink_call(NETLINK_ROUTE, &request, "bring a device up", error);
}

static int describe(int index, struct net_netlink *answer, struct kt_error *error)
{
    struct ifinfomsg fixed = {.ifi_index = index};
    net_netlink_begin(answer, RTM_GETLINK, 0, &fixed, sizeof fixed);
    return net_netlink_call(NETLINK_ROUTE, answer, "read a device's state", error);
}

int net_device_await_carrier(int index, struct kt_error *error)
{
    for (int attempt = 0; attempt < CARRIER_ATTEMPTS; attempt++) {
        struct net_netlink answer;
        struct ifinfomsg state;
        if (describe(index, &answer, error))
            return -1;
        memcpy(&state, answer.bytes + sizeof answer.header, sizeof state);
        if (state.ifi_flags & IFF_RUNNING)
            return 0;
        kt_sleep_ns(KT_MILLISECOND);
    }
    return kt_fail(error, "a new device never came up");
}

int net_device_traffic(int index, uint64_t *bytes, struct kt_error *error)
{
    struct net_netlink answer;
    struct rtnl_link_stats64 counters;
    if (describe(index, &answer, error))
        return -1;
    /* The structure has grown over the years, at its end. */
    if (!net_netlink_get(&answer, sizeof(struct ifinfomsg), IFLA_STATS64, &counters,
                         offsetof(struct rtnl_link_stats64, rx_errors)))
        return kt_fail(error, "the kernel gave no counters for a device");
    *bytes = counters.rx_bytes > counters.tx_bytes ? counters.rx_bytes : counters.tx_bytes;
    return 0;
}
