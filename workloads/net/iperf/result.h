/* Runs the client, and prints its result with the keys of any ktoll test beside iperf3's. */
#ifndef NET_IPERF_RESULT_H
#define NET_IPERF_RESULT_H

#include "client.h"

/* Returns the exit code. SIGINT and SIGTERM end the test early, with a result. */
int net_iperf_main(struct net_iperf_client *client, bool json);

#endif
