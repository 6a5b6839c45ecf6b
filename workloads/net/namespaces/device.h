/* Network devices of the calling thread's namespace, known by their indexes. */
#ifndef NET_NAMESPACES_DEVICE_H
#define NET_NAMESPACES_DEVICE_H

#include "workloads/lib/socket/socket.h"

enum { NET_LOOPBACK_INDEX = 1 };

/* A device to create, in a namespace that need not be the current one. */
struct net_device {
    const char *name;
    int index, namespace;
    uint32_t mtu;
};

/* Only veth has a peer. Skips if the kernel lacks the kind of device. */
int net_device_create(const char *kind, const struct net_device *device,
                      const struct net_device *peer, struct kt_error *error);
/* On a /24 or a /64. */
int net_device_add_address(int index, const struct kt_address *address, struct kt_error *error);
int net_device_bring_up(int index, struct kt_error *error);
/* Until the kernel has noticed its carrier, a device drops what it is given. */
int net_device_await_carrier(int index, struct kt_error *error);
/* Bytes sent or received, whichever is more. */
int net_device_traffic(int index, uint64_t *bytes, struct kt_error *error);

/* The address without its family and port, as netlink wants it. */
const void *net_bare_address(const struct kt_address *address, size_t *size_bytes);

#endif
