/* Configures the kernel's WireGuard device of the calling thread's namespace. */
#ifndef NET_NAMESPACES_TUNNEL_H
#define NET_NAMESPACES_TUNNEL_H

#include "workloads/lib/socket/socket.h"
#include <ktoll/random.h>

struct net_tunnel_end {
    struct kt_address outer; /* where its encrypted datagrams arrive */
    struct kt_address inner; /* its address within the tunnel */
    uint8_t public_key[32];
};

/* Gives the device a private key and the outer port, and stores the public key that the kernel
 * derives. The tunnel never leaves the test's namespaces, so the key need not be secret. */
int net_tunnel_set_key(int index, struct net_tunnel_end *self, struct kt_random *random,
                       struct kt_error *error);
int net_tunnel_set_peer(int index, const struct net_tunnel_end *peer, struct kt_error *error);

#endif
