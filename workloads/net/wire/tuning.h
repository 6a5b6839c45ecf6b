/* Socket options and counters that both ends use. */
#ifndef NET_WIRE_TUNING_H
#define NET_WIRE_TUNING_H

#include "protocol.h"

/* Sets both buffers, unless the size is 0. It is an error if the kernel grants less. */
int net_set_socket_buffers(int socket, uint32_t size_bytes, struct kt_error *error);

/* TCP segments sent again since the connection began, or NET_UNKNOWN. */
uint64_t net_retransmits(int socket);
uint64_t net_retransmits_of_all(const int *sockets, size_t count);

/* Bytes written that the peer has not acknowledged; 0 where the kernel does not say. */
uint64_t net_unacknowledged_bytes(int socket);

#endif
