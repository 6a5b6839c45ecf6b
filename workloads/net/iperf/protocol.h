/* iperf3's protocol, as of releases 3.12 to 3.22. Decoding bounds every field, so its result is
 * safe to act on.
 *
 * A client opens a control connection with a cookie. The server then leads it through the states
 * below, one signed byte each, and JSON travels behind a 4-byte big-endian length:
 *
 *   PARAMETERS      the client sends its parameters
 *   CREATE_STREAMS  it opens each stream: TCP with the same cookie, UDP with a hello that the
 * server answers. Where both ends send, the client's streams come first. START, RUNNING  data
 * flows, until the client sends END RESULTS         the client sends its results, and the server
 * its own DISPLAY         the client sends DONE
 *
 * A datagram starts with seconds 4, microseconds 4, and its number from 1 in 4 or 8 bytes. */
#ifndef NET_IPERF_PROTOCOL_H
#define NET_IPERF_PROTOCOL_H

#include "workloads/net/wire/datagrams.h"

#include <ktoll/json.h>

enum {
    NET_IPERF_PORT = 5201,
    NET_IPERF_COOKIE_BYTES = 37,
    NET_IPERF_LENGTH_BYTES = 4,
    NET_IPERF_HELLO_BYTES = 4,
    NET_IPERF_HEADER_BYTES = 16, /* of a datagram, at most; also the least size of one */
    NET_IPERF_MAX_STREAMS = 1024,
    NET_IPERF_MAX_PARAMETERS_BYTES = 8 << 10,
    NET_IPERF_MAX_RESULTS_BYTES = 1 << 20,
    NET_IPERF_NAME_BYTES = 16, /* of a congestion control, with its NUL */
};

#define NET_IPERF_HELLO "9876"
#define NET_IPERF_HELLO_ANSWER "6789"

enum net_iperf_state {
    NET_IPERF_ERROR = -2, /* a refusal and an errno value follow, in 4 bytes each */
    NET_IPERF_BUSY = -1,
    NET_IPERF_START = 1,
    NET_IPERF_RUNNING = 2,
    NET_IPERF_END = 4,
    NET_IPERF_PARAMETERS = 9,
    NET_IPERF_CREATE_STREAMS = 10,
    NET_IPERF_SERVER_STOPS = 11,
    NET_IPERF_CLIENT_STOPS = 12,
    NET_IPERF_RESULTS = 13,
    NET_IPERF_DISPLAY = 14,
    NET_IPERF_DONE = 16,
    /* Ours, only in answer to the parameter "ktoll": both ends send ktoll's pattern and check it.
     */
    NET_IPERF_KTOLL = 'K',
};

/* iperf3's error numbers, from which its client words a message. */
enum net_iperf_refusal {
    NET_IPERF_BAD_TIME = 5,
    NET_IPERF_BAD_STREAMS = 6,
    NET_IPERF_BAD_LENGTH = 7,
    NET_IPERF_BAD_WINDOW = 8,
    NET_IPERF_UNSUPPORTED = 13,
    NET_IPERF_NO_SCTP = 18,
    NET_IPERF_OVER_RATE = 27,
    NET_IPERF_BAD_PARAMETERS = 114,
    NET_IPERF_BAD_CPU = 132,
    NET_IPERF_BAD_CONGESTION = 134,
    NET_IPERF_UNAUTHORISED = 142,
};

struct net_iperf_parameters {
    bool udp, reverse, bidirectional, no_delay, from_ktoll;
    uint64_t parallel; /* streams in each direction */
    uint64_t message_bytes, window_bytes, segment_bytes, type_of_service;
    uint64_t bits_per_s, kernel_bits_per_s, burst;
    uint64_t zero_copy, wide_numbers, dont_fragment; /* flags that travel as numbers */
    uint64_t omit_ns, time_ns;            /* no time and no total: until the client ends */
    uint64_t total_bytes, total_messages; /* of all streams in one direction */
    int server_cpu;                       /* or -1 */
    char congestion[NET_IPERF_NAME_BYTES];
};

/* What one end has counted of one stream. */
struct net_iperf_counts {
    uint64_t bytes;
    uint64_t retransmits; /* or NET_UNKNOWN */
    uint64_t datagrams;   /* sent, as far as this end knows */
    uint64_t lost, reordered;
    double jitter_s, seconds;
};

struct net_iperf_results {
    double cpu_user, cpu_system; /* per cent */
    char congestion[NET_IPERF_NAME_BYTES];
    bool lost_includes_omitted; /* early releases do not tell them apart */
    /* For each stream: the timed part, and what came before it. The second is only encoded. */
    struct net_iperf_counts *timed, *omitted;
    size_t stream_count;
};

enum net_iperf_match { NET_IPERF_NO_COOKIE, NET_IPERF_PART_OF_COOKIE, NET_IPERF_COOKIE };
/* An HTTP request has a space before a cookie would end. */
enum net_iperf_match net_iperf_match_cookie(const uint8_t *bytes, size_t size_bytes);
void net_iperf_make_cookie(char cookie[NET_IPERF_COOKIE_BYTES]);

/* Copies the name of a congestion control, if it can be one. */
bool net_iperf_copy_name(char to[NET_IPERF_NAME_BYTES], const char *name);

struct kt_json *net_iperf_parameters_encode(const struct net_iperf_parameters *parameters);
/* Returns 0, or a refusal with the error filled. */
int net_iperf_parameters_decode(const struct kt_json *json, struct net_iperf_parameters *parameters,
                                struct kt_error *error);

struct kt_json *net_iperf_results_encode(const struct net_iperf_results *results);
/* With `timed` and `stream_count` set. */
int net_iperf_results_decode(const struct kt_json *json, struct net_iperf_results *results,
                             struct kt_error *error);
/* iperf3 numbers its streams 1, 3, 4 and so on. */
size_t net_iperf_stream_id(size_t index);

/* For a net_sender, by the width of the number. */
net_datagram_stamp net_iperf_stamp, net_iperf_stamp_wide;

/* Counts datagrams, and smooths the change in their delay as RFC 3550 does. */
struct net_iperf_receiver {
    struct net_tally tally;
    bool wide_numbers, checked;
    double delay_s, jitter_s;
};
/* Passes over a datagram of another size. Only checked data can be an error. */
int net_iperf_receive(struct net_iperf_receiver *receiver, const uint8_t *datagram,
                      size_t size_bytes, uint64_t now_ns, struct kt_error *error);

#endif
