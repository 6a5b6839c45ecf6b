/* Socket options and counters that both ends use. */
#ifndef NET_WIRE_TUNING_H
#define NET_WIRE_TUNING_H

#include "protocol.h"

#include <netinet/tcp.h>

/* Sets both buffers, unless the size is 0. It is an error if the kernel grants less. */
int net_set_socket_buffers(int socket, uint32_t size_bytes, struct kt_error *error);

/* Makes the kernel give up on a peer that has vanished, whether or not data is waiting. */
int net_detect_vanishing(int socket, uint64_t timeout_ns, struct kt_error *error);

/* Returns a UDP socket on the address of a control connection, since a server takes datagrams only
 * from that host. */
int net_udp_socket_beside(int control, struct kt_error *error);

/* Zeros where the kernel does not say. */
struct tcp_info net_tcp_info(int socket);
/* TCP segments sent again since the connection began, or NET_UNKNOWN. */
uint64_t net_retransmits(int socket);
uint64_t net_retransmits_of_all(const int *sockets, size_t count);

/* Bytes written that the peer has not acknowledged; 0 where the kernel does not say. */
uint64_t net_unacknowledged_bytes(int socket);

#endif
