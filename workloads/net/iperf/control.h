/* Messages on iperf3's control connection, which blocks and has a time-out for sending. A peer
 * that takes too long is an error (ETIMEDOUT), and so is one that has left (ECONNRESET). */
#ifndef NET_IPERF_CONTROL_H
#define NET_IPERF_CONTROL_H

#include "protocol.h"

int net_iperf_send_state(int socket, enum net_iperf_state state, struct kt_error *error);
/* As far as the socket takes it at once. The refusal may be NET_IPERF_BUSY. */
void net_iperf_send_refusal(int socket, int refusal);
/* Frees the JSON. */
int net_iperf_send_json(int socket, struct kt_json *json, struct kt_error *error);

/* A refusal, or word that the peer stops, is an error. */
int net_iperf_receive_state(int socket, uint64_t timeout_ns, int *state, struct kt_error *error);
/* So is any other state than this one. */
int net_iperf_expect_state(int socket, uint64_t timeout_ns, enum net_iperf_state expected,
                           struct kt_error *error);
int net_iperf_out_of_turn(int state, struct kt_error *error);
struct kt_json *net_iperf_receive_json(int socket, uint64_t timeout_ns, struct kt_error *error);

#endif
