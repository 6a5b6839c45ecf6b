/* iperf3's protocol with peers that are wrong, excessive or silent, and with later releases. */
#include "peers.h"
#include "workloads/net/iperf/control.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char cookie[NET_IPERF_COOKIE_BYTES] = "abcdefghijklmnopqrstuvwxyz234567abcd";

static void send_frame(int socket, const char *text, size_t length)
{
    uint8_t prefix[NET_IPERF_LENGTH_BYTES];
    net_put(prefix, sizeof prefix, length ? length : strlen(text));
    send(socket, prefix, sizeof prefix, MSG_NOSIGNAL);
    send(socket, text, strlen(text), MSG_NOSIGNAL);
}

static void expect(int socket, enum net_iperf_state state)
{
    struct kt_error error;
    assert_ok(net_iperf_expect_state(socket, TIMEOUT_NS, state, &error), error);
}

/* The cookie comes in two pieces, of which the first could begin an HTTP request. */
static int ask(unsigned port, const char *parameters, size_t length)
{
    int socket = connect_to(port);
    send_bytes(socket, cookie, 3);
    kt_sleep_ns(KT_MILLISECOND);
    send_bytes(socket, cookie + 3, sizeof cookie - 3);
    expect(socket, NET_IPERF_PARAMETERS);
    if (parameters)
        send_frame(socket, parameters, length);
    return socket;
}

static const struct {
    const char *parameters;
    int refusal;
    const char *log;
    size_t length;
} refusals[] = {
    {"{\"sctp\": true}", NET_IPERF_NO_SCTP, "SCTP is not supported"},
    {"{\"authtoken\": \"x\"}", NET_IPERF_UNAUTHORISED, "authentication is not supported"},
    {"{\"reverse\": true, \"burst\": 9}", NET_IPERF_UNSUPPORTED, "a burst"},
    {"{\"parallel\": 1025}", NET_IPERF_BAD_STREAMS, "\"parallel\" must be"},
    {"{\"len\": -1}", NET_IPERF_BAD_LENGTH, "\"len\" must be"},
    {"{\"len\": 15, \"udp\": true}", NET_IPERF_BAD_LENGTH, "a datagram must have"},
    {"{\"time\": \"long\"}", NET_IPERF_BAD_TIME, "\"time\" must be"},
    {"{\"congestion\": \"../x\"}", NET_IPERF_BAD_CONGESTION, "no congestion control"},
    {"{", NET_IPERF_BAD_PARAMETERS, "its parameters: "},
    {"", NET_IPERF_BAD_PARAMETERS, "more than 8192 bytes", UINT32_MAX},
};

TEST(the_server_bounds_the_parameters_and_names_what_it_refuses)
{
    struct server server = start_server("--max-connections 8");
    struct kt_error error;
    for (size_t i = 0; i < KT_LENGTH(refusals); i++) {
        int socket = ask(server.port, refusals[i].parameters, refusals[i].length);
        uint8_t bytes[9];
        assert_ok(kt_receive_all(socket, bytes, sizeof bytes, &error), error);
        ck_assert_int_eq((int8_t)bytes[0], NET_IPERF_ERROR);
        ck_assert_int_eq(net_get(bytes + 1, 4), refusals[i].refusal);
        await_log(refusals[i].log);
        close(socket);
    }
    assert_contains(test_shell("ktoll-net -c 127.0.0.1:%u -P 9", server.port).err, "it is busy");
    test_shell_json("ktoll-net -c 127.0.0.1:%u -P 8 -n 1M -J", server.port);
    stop_server(server);
}

static void start_test(unsigned port, const char *parameters)
{
    int control = ask(port, parameters, 0);
    expect(control, NET_IPERF_CREATE_STREAMS);
    send_bytes(connect_to(port), cookie, sizeof cookie);
    expect(control, NET_IPERF_START);
}

TEST(the_server_drops_a_client_that_falls_silent_at_any_step)
{
    struct server server = start_server("--timeout 500ms");
    start_test(server.port, "{\"tcp\": true}");
    ask(server.port, NULL, 0);
    ask(server.port, "{\"udp\": true}", 0);
    await_log("it was silent for longer than --timeout");
    await_log("it sent no parameters");
    await_log("not all its streams came");
    stop_server(server);
}

struct answer {
    const char *results;
    size_t length;
    const char *reason;
};

/* The first connection is the control connection. The stream is left unread. */
static void serve_results(int socket, const void *argument)
{
    const struct answer *answer = argument;
    struct kt_error error;
    char room[NET_IPERF_COOKIE_BYTES];
    kt_receive_all(socket, room, sizeof room, &error);
    if (mkdir(test_path("control"), 0700))
        pause();
    net_iperf_send_state(socket, NET_IPERF_PARAMETERS, &error);
    kt_json_free(net_iperf_receive_json(socket, TIMEOUT_NS, &error));
    send(socket, (char[]){NET_IPERF_CREATE_STREAMS, NET_IPERF_START, NET_IPERF_RUNNING}, 3, 0);
    net_iperf_expect_state(socket, TIMEOUT_NS, NET_IPERF_END, &error);
    net_iperf_send_state(socket, NET_IPERF_RESULTS, &error);
    kt_json_free(net_iperf_receive_json(socket, TIMEOUT_NS, &error));
    send_frame(socket, answer->results, answer->length);
    net_iperf_send_state(socket, NET_IPERF_DISPLAY, &error);
    pause();
}

static const struct answer answers[] = {
    {"", UINT32_MAX, "the limit is 1048576"},
    {"{\"streams\": []}", 0, "0 of 1 streams"},
    {"{\"streams\": [{\"id\": 2, \"bytes\": 1}]}", 0, "a stream that the test had not"},
    {"{\"streams\": [{\"id\": 1, \"bytes\": 1e99}]}", 0, "\"bytes\" must be"},
    {"{\"streams\": [{\"id\": 1, \"bytes\": 101}]}", 0, "it counts 101 bytes, of 100 sent"},
    {"{\"streams\": [{\"id\": 1, \"bytes\": 0}]}", 0, "none of 100 bytes arrived"},
};

TEST_EACH(wrong_results_give_no_score, KT_LENGTH(answers))
{
    struct test_output output = test_shell("ktoll-net -c 127.0.0.1:%u -l 100 -k 1 -J --timeout 30",
                                           start_mock(serve_results, &answers[row]));
    assert_status(output, 1);
    assert_contains(kt_json_string(test_json(output.out), "error", ""), answers[row].reason);
    ck_assert(!kt_json_get(test_json(output.out), "metrics"));
}

TEST(what_later_releases_add_is_understood)
{
    struct net_iperf_parameters parameters;
    struct kt_error error;
    ck_assert_int_eq(
        net_iperf_parameters_decode(
            test_json("{\"udp\": true, \"len\": 1448, \"gso\": 0, \"gso_dg_size\": 0,"
                      " \"gro\": 0, \"pacing_timer\": 1000, \"client_version\": \"3.21\"}"),
            &parameters, &error),
        0);
    struct net_iperf_counts counts;
    struct net_iperf_results results = {.timed = &counts, .stream_count = 1};
    assert_ok(
        net_iperf_results_decode(
            test_json("{\"sender_has_retransmits\": -1, \"streams\": [{\"id\": 1, \"bytes\": 9,"
                      " \"retransmits\": -1, \"errors\": 7, \"omitted_errors\": 3}]}"),
            &results, &error),
        error);
    ck_assert_uint_eq(counts.lost, 4);
    ck_assert(counts.retransmits == NET_UNKNOWN && !results.lost_includes_omitted);
}

/* Delays that alternate by 2 ms, under clocks that differ by a day, and numbers that wrap. */
TEST(jitter_follows_rfc_3550)
{
    static struct net_iperf_receiver receiver = {
        .tally = {.message_bytes = 16, .next_number = UINT32_MAX - 4}};
    struct kt_error error;
    for (uint64_t i = 0; i < 11; i++) {
        uint8_t datagram[16] = {0};
        net_put(datagram, 4, 86400 + i);
        net_put(datagram + 8, 4, UINT32_MAX - 3 + i);
        assert_ok(net_iperf_receive(&receiver, datagram, sizeof datagram,
                                    i * KT_SECOND + i % 2 * 2 * KT_MILLISECOND, &error),
                  error);
    }
    ck_assert_double_eq_tol(receiver.jitter_s, 0.002 * (1 - pow(15.0 / 16, 10)), 1e-9);
    ck_assert_uint_eq(receiver.tally.received, 11);
    ck_assert_uint_eq(receiver.tally.next_number, UINT64_C(1) + UINT32_MAX + 6);
}
