/* What the client shows: iperf3's JSON, and its lines for people, which are printed from that. */
#ifndef NET_IPERF_REPORT_H
#define NET_IPERF_REPORT_H

#include "client.h"

/* Once the streams are open. */
void net_iperf_report_start(struct net_iperf_client *client);
/* Ends an interval, and prints it on standard error. */
void net_iperf_report_interval(struct net_iperf_client *client, uint64_t now_ns);
/* Puts "start" and "intervals" into the result, as far as the test came. */
void net_iperf_report_progress(struct net_iperf_client *client, struct kt_json *result);
/* After a whole test: puts "end" into the result, and prints it unless the stream is NULL. */
void net_iperf_report_end(const struct net_iperf_client *client, struct kt_json *result,
                          FILE *stream);

/* Over some of the streams, at the end that sent or the one that received. */
struct net_iperf_counts net_iperf_sum(const struct net_iperf_session *session, size_t first,
                                      size_t count, bool sent);

#endif
