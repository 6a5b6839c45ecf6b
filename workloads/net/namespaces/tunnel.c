#include "tunnel.h"

#include "device.h"
#include "netlink.h"

#include <linux/genetlink.h>

/* From <linux/wireguard.h>, which headers before Linux 5.6 do not have. */
enum { GET_DEVICE, SET_DEVICE };
enum { DEVICE_INDEX = 1, PRIVATE_KEY = 3, PUBLIC_KEY = 4, LISTEN_PORT = 6, PEERS = 8 };
enum { PEER_KEY = 1, PEER_ENDPOINT = 4, PEER_ALLOWED = 9 };
enum { ALLOWED_FAMILY = 1, ALLOWED_ADDRESS, ALLOWED_PREFIX };

static int begin(struct net_netlink *request, uint8_t command, int index, struct kt_error *error)
{
    struct genlmsghdr fixed = {.cmd = CTRL_CMD_GETFAMILY, .version = 1};
    uint16_t family;
    net_netlink_begin(request, GENL_ID_CTRL, 0, &fixed, sizeof fixed);
    net_netlink_put_text(request, CTRL_ATTR_FAMILY_NAME, "wireguard");
    if (net_netlink_call(NETLINK_GENERIC, request, "find WireGuard's netlink family", error))
        return -1;
    if (!net_netlink_get(request, sizeof fixed, CTRL_ATTR_FAMILY_ID, &family, sizeof family))
        return kt_fail(error, "the kernel gave no number for WireGuard's netlink family");
    fixed.cmd = command;
    net_netlink_begin(request, family, command == GET_DEVICE ? NLM_F_DUMP : 0, &fixed,
                      sizeof fixed);
    net_netlink_put_number(request, DEVICE_INDEX, (uint32_t)index);
    return 0;
}

int net_tunnel_set_key(int index, struct net_tunnel_end *self, struct kt_random *random,
                       struct kt_error *error)
{
    struct net_netlink message;
    uint8_t private_key[sizeof self->public_key];
    uint16_t port = kt_address_port(&self->outer);
    kt_random_fill(random, private_key, sizeof private_key);
    if (begin(&message, SET_DEVICE, index, error))
        return -1;
    net_netlink_put(&message, PRIVATE_KEY, private_key, sizeof private_key);
    net_netlink_put(&message, LISTEN_PORT, &port, sizeof port);
    if (net_netlink_call(NETLINK_GENERIC, &message, "set WireGuard's private key", error) ||
        begin(&message, GET_DEVICE, index, error) ||
        net_netlink_call(NETLINK_GENERIC, &message, "read WireGuard's public key", error))
        return -1;
    if (!net_netlink_get(&message, sizeof(struct genlmsghdr), PUBLIC_KEY, self->public_key,
                         sizeof self->public_key))
        return kt_fail(error, "WireGuard derived no public key");
    return 0;
}

static void put_allowed(struct net_netlink *request, const struct kt_address *address)
{
    size_t size_bytes;
    const void *bare = net_bare_address(address, &size_bytes);
    uint16_t family = address->any.sa_family;
    uint8_t prefix_bits = (uint8_t)(8 * size_bytes);
    struct nlattr *list = net_netlink_begin_nest(request, PEER_ALLOWED);
    struct nlattr *entry = net_netlink_begin_nest(request, 0);
    net_netlink_put(request, ALLOWED_FAMILY, &family, sizeof family);
    net_netlink_put(request, ALLOWED_ADDRESS, bare, size_bytes);
    net_netlink_put(request, ALLOWED_PREFIX, &prefix_bits, sizeof prefix_bits);
    net_netlink_end_nest(request, entry);
    net_netlink_end_nest(request, list);
}

int net_tunnel_set_peer(int index, const struct net_tunnel_end *peer, struct kt_error *error)
{
    struct net_netlink request;
    if (begin(&request, SET_DEVICE, index, error))
        return -1;
    struct nlattr *list = net_netlink_begin_nest(&request, PEERS);
    struct nlattr *entry = net_netlink_begin_nest(&request, 0);
    net_netlink_put(&request, PEER_KEY, peer->public_key, sizeof peer->public_key);
    net_netlink_put(&request, PEER_ENDPOINT, &peer->outer.any, peer->outer.length);
    put_allowed(&request, &peer->inner);
    net_netlink_end_nest(&request, entry);
    net_netlink_end_nest(&request, list);
    return net_netlink_call(NETLINK_GENERIC, &request, "set WireGuard's peer", error);
}
