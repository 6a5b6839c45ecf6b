/* Bulk TCP between two network namespaces that the test makes. They have no name and no way out,
 * and end with the test's process, which never returns to the namespace that it came from. */
#ifndef NET_NAMESPACES_PAIR_H
#define NET_NAMESPACES_PAIR_H

#include "device.h"
#include "workloads/net/client/bulk.h"

enum net_side { NET_CLIENT_SIDE, NET_SERVER_SIDE, NET_SIDES };

/* A test's state starts with one. */
struct net_pair {
    struct net_bulk bulk;
    /* Options. */
    uint64_t mtu;
    bool ipv6;

    struct net_device devices[NET_SIDES];
    struct kt_address addresses[NET_SIDES];
    int namespaces[NET_SIDES + 1]; /* the sides', then a third if the test wants one */
    size_t namespace_count;
};

extern const struct kt_option net_pair_options[];

/* Setup makes the namespaces, and is left in the last. It then creates pair->devices, and calls
 * net_pair_connect, which leaves it on the client's side. */
int net_pair_create(struct kt_run *run, size_t namespace_count);
int net_pair_connect(struct kt_run *run);
/* Moves the calling thread into one of the namespaces. */
int net_pair_enter(struct kt_run *run, size_t namespace);
/* Fails unless the payload, at least, went through this device of that namespace. */
int net_pair_verify(struct kt_run *run, size_t namespace, int device_index);
void net_pair_teardown(struct kt_run *run);

#endif
