/* iperf3's protocol. The input is read as a cookie, as parameters, as results, as a control
 * connection's states and messages, and as a row of datagrams. */
#include "fuzz.h"
#include "workloads/net/iperf/control.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static void check_parameters(const struct kt_json *json)
{
    struct net_iperf_parameters first, second;
    struct kt_error error;
    if (net_iperf_parameters_decode(json, &first, &error))
        return;
    FUZZ_REQUIRE(first.parallel >= 1 && first.parallel <= NET_IPERF_MAX_STREAMS);
    FUZZ_REQUIRE(first.message_bytes >= (first.udp ? NET_IPERF_HEADER_BYTES : 1));
    FUZZ_REQUIRE(first.message_bytes <=
                 (first.udp ? NET_MAX_DATAGRAM_BYTES : NET_MAX_MESSAGE_BYTES));
    FUZZ_REQUIRE(first.window_bytes <= NET_MAX_SOCKET_BUFFER_BYTES);
    FUZZ_REQUIRE(first.time_ns + first.omit_ns < UINT64_MAX / 4);
    FUZZ_REQUIRE(memchr(first.congestion, 0, sizeof first.congestion));
    struct kt_json *again = net_iperf_parameters_encode(&first);
    FUZZ_REQUIRE(net_iperf_parameters_decode(again, &second, &error) == 0);
    FUZZ_REQUIRE(second.udp == first.udp && second.reverse == first.reverse &&
                 second.parallel == first.parallel && second.message_bytes == first.message_bytes &&
                 second.total_bytes == first.total_bytes && second.server_cpu == first.server_cpu);
    kt_json_free(again);
}

static void check_results(const struct kt_json *json)
{
    struct net_iperf_counts counts[2];
    struct net_iperf_results results = {.timed = counts, .stream_count = KT_LENGTH(counts)};
    struct kt_error error;
    if (net_iperf_results_decode(json, &results, &error))
        return;
    for (size_t i = 0; i < KT_LENGTH(counts); i++)
        FUZZ_REQUIRE(counts[i].bytes <= UINT64_C(1) << 53 && counts[i].lost <= UINT64_C(1) << 53 &&
                     counts[i].seconds >= 0 && isfinite(counts[i].seconds + counts[i].jitter_s));
    for (const char *letter = results.congestion; *letter; letter++)
        FUZZ_REQUIRE(*letter > ' ' && *letter <= '~');
}

static void check_json(struct kt_json *json)
{
    if (!json)
        return;
    check_parameters(json);
    check_results(json);
    kt_json_free(json);
}

static void check_control(const uint8_t *data, size_t size)
{
    struct kt_error error;
    int ends[2], state;
    FUZZ_REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    send(ends[1], data, size, MSG_DONTWAIT);
    close(ends[1]);
    while (net_iperf_receive_state(ends[0], KT_SECOND, &state, &error) == 0 &&
           state == NET_IPERF_RESULTS)
        check_json(net_iperf_receive_json(ends[0], KT_SECOND, &error));
    close(ends[0]);
}

static void check_datagrams(const uint8_t *data, size_t size)
{
    struct net_iperf_receiver receiver = {.tally.message_bytes = NET_IPERF_HEADER_BYTES,
                                          .wide_numbers = size % 2};
    struct kt_error error;
    for (size_t at = 0; at + NET_IPERF_HEADER_BYTES <= size; at += NET_IPERF_HEADER_BYTES)
        FUZZ_REQUIRE(net_iperf_receive(&receiver, data + at, NET_IPERF_HEADER_BYTES, at, &error) ==
                     0);
    FUZZ_REQUIRE(receiver.tally.received <= receiver.tally.next_number);
    FUZZ_REQUIRE(receiver.jitter_s >= 0 && isfinite(receiver.jitter_s));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct kt_error error;
    if (size == 0)
        return 0;
    FUZZ_REQUIRE(net_iperf_match_cookie(data, size) != NET_IPERF_COOKIE ||
                 strnlen((const char *)data, size) == NET_IPERF_COOKIE_BYTES - 1);
    check_json(kt_json_parse((const char *)data, size, &error));
    check_control(data, size);
    check_datagrams(data, size);
    return 0;
}
