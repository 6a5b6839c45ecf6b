/* The tests against their own servers. */
#include "peers.h"

#include <math.h>

#define BRIEFLY "--time 20ms --json"

static void assert_near(double value, double expected)
{
    ck_assert_double_eq_tol(value, expected, expected * 1e-6);
}

static const struct {
    const char *arguments;
    double bytes_per_op;
} transfers[] = {
    {"tcp-stream", 131072},
    {"tcp-stream -R -P 3 --threads 2 -l 1M", 1048576},
    {"tcp-stream --placement spread --cpu-count 2", 131072},
    {"tcp-stream --placement spread --cpu-count 2 -R", 131072},
    {"tcp-stream -P 1 -l 1 -w 16K", 1},
    {"tcp-bandwidth", 16000},
    {"tcp-bandwidth -R --threads 5 -l 31", 31},
    {"http-bandwidth", 16000},
    {"http-bandwidth -l 1M", 1048576},
    {"http-bandwidth -R -l 1M", 1048576},
    {"udp-rate", 14},
    {"udp-rate -R -l 65507 --threads 2 --time 100ms", 65507},
    {"socket-churn", 2093056},
    {"socket-churn --threads 3 -N", 2093056},
};

TEST_EACH(throughput_is_the_payload_of_the_operations, KT_LENGTH(transfers))
{
    const char *arguments = transfers[row].arguments, *options = strchrnul(arguments, ' ');
    const struct kt_json *result = test_shell_json("ktoll-net %.*s " BRIEFLY " %s",
                                                   (int)(options - arguments), arguments, options);
    double ops = kt_json_number(result, "ops", 0), seconds = kt_json_number(result, "seconds", 0);
    ck_assert(ops > 0);
    assert_near(test_metric(result, "throughput"),
                ops * transfers[row].bytes_per_op * 8 / seconds / 1e6);
}

TEST_EACH(latencies_are_in_order, 3)
{
    const char *tests[] = {"tcp-latency", "tcp-latency -l 1M --threads 2", "http-requests"};
    const struct kt_json *result = test_shell_json("ktoll-net %s " BRIEFLY, tests[row]);
    ck_assert(test_metric(result, "p50") > 0);
    ck_assert(test_metric(result, "p50") <= test_metric(result, "p99"));
    ck_assert(test_metric(result, "p99") <= test_metric(result, "p99.9"));
    ck_assert(test_metric(result, "p99.9") <= test_metric(result, "max"));
    if (row == 0)
        assert_near(test_metric(result, "mean"),
                    kt_json_number(result, "seconds", 0) * 1e6 / kt_json_number(result, "ops", 0));
}

TEST_EACH(a_rate_limit_is_never_exceeded, 4)
{
    const char *tests[] = {"tcp-stream -P 2", "tcp-stream -P 2 -R", "udp-rate --threads 2",
                           "udp-rate --threads 2 -R"};
    const struct kt_json *result =
        test_shell_json("ktoll-net %s -b 4M -l 1000 --time 100ms --json", tests[row]);
    ck_assert_double_le(test_metric(result, "throughput"), 2 * 4.0);
}

/* Had anything been due in the pause, the second slice would have more, and a latency as long. */
TEST_EACH(a_fixed_rate_has_a_schedule_for_each_slice, 3)
{
    const char *tests[] = {"tcp-latency", "http-requests --threads 3", "http-bandwidth"};
    struct test_output output = test_shell("(echo slice 1; sleep 0.3; echo slice 1) | "
                                           "ktoll-net %s --rate 20 --slices --warmup 0 | tail -n 1",
                                           tests[row]);
    const struct kt_json *result = test_json(output.out);
    ck_assert_double_eq(kt_json_number(result, "ops", 0), 2);
    ck_assert_double_ge(kt_json_number(result, "seconds", 0), 2 / 20.0);
}

static void echo_after_a_stall(int socket, const void *argument)
{
    (void)argument;
    struct kt_error error;
    uint8_t bytes[NET_REPLY_BYTES];
    kt_receive_all(socket, bytes, NET_GREETING_BYTES, &error);
    net_reply_encode(&(struct net_reply){.accepted = true}, bytes);
    kt_send_all(socket, bytes, sizeof bytes, &error);
    for (bool first = true; kt_receive_all(socket, bytes, 1, &error) == 0; first = false) {
        kt_sleep_ns(first ? 200 * KT_MILLISECOND : 0);
        kt_send_all(socket, bytes, 1, &error);
    }
}

TEST(a_stall_delays_every_request_that_was_due)
{
    const struct kt_json *result =
        test_shell_json("ktoll-net tcp-latency -c 127.0.0.1:%u --rate 1000 --time 100ms "
                        "--warmup 0 --timeout 30 --json",
                        start_mock(echo_after_a_stall, NULL));
    ck_assert_double_gt(kt_json_number(result, "ops", 0), 2);
    ck_assert_double_le(kt_json_number(result, "ops", 0), 100);
    ck_assert_double_ge(test_metric(result, "p50"), 100e3);
    ck_assert_double_ge(test_metric(result, "mean"), 100e3);
}

TEST(udp_accounts_for_every_datagram)
{
    const struct kt_json *result =
        test_shell_json("ktoll-net udp-rate -w 2K --threads 4 --placement same-cpu " BRIEFLY);
    ck_assert(test_metric(result, "sent") >= test_metric(result, "rate"));
    assert_near(test_metric(result, "rate"),
                test_metric(result, "sent") * (1 - test_metric(result, "loss") / 100));
}

TEST_EACH(slices_add_up_to_the_result, 5)
{
    const char *tests[] = {"tcp-latency", "tcp-stream -P 2", "tcp-stream -P 2 -R", "udp-rate",
                           "http-requests"};
    struct test_output output = test_shell(
        "printf 'slice 5000000\\n%%.0s' 1 2 3 | ktoll-net %s --slices --warmup 0", tests[row]);
    assert_status(output, 0);
    struct kt_strings lines = {0};
    kt_strings_split(&lines, output.out, "\n");
    ck_assert_uint_eq(lines.count, 5);
    double ops = 0;
    for (size_t i = 1; i <= 3; i++) {
        ck_assert(kt_json_number(test_json(lines.items[i]), "ops", 0) > 0);
        ops += kt_json_number(test_json(lines.items[i]), "ops", 0);
    }
    ck_assert_double_eq(kt_json_number(test_json(lines.items[4]), "ops", NAN), ops);
    kt_strings_free(&lines);
}

TEST(interval_lines_go_to_standard_error)
{
    struct test_output output = test_shell("ktoll-net tcp-stream -i 20ms --time 80ms --json");
    assert_status(output, 0);
    test_json(output.out);
    assert_contains(output.err, "   0.00-");
    assert_contains(output.err, " Mbit/s");
    assert_contains(output.err, " retransmits");
}

static const struct {
    const char *arguments, *message;
} misuses[] = {
    {"tcp-stream -l 2M", "--length"},
    {"udp-rate -l 7", "--length"},
    {"tcp-stream -b 10", "a lower rate needs a smaller --length"},
    {"tcp-stream -i 1ms", "--interval"},
    {"tcp-latency -c 'a b'", "is not HOST:PORT"},
    {"tcp-latency -c 127.0.0.1:65536", "from 1 to 65535"},
    {"veth --connect 127.0.0.1:$PORT", "unknown option --connect"},
    {"client -t 1", "-c HOST"},
    {"-c 127.0.0.1:$PORT -p 1", "different ports"},
    {"-c 127.0.0.1:$PORT tcp-latncy", "did you mean 'tcp-latency'"},
    {"-c 127.0.0.1:$PORT -u tcp-latency", "-u means udp-rate"},
    {"-c 127.0.0.1:$PORT -R tcp-latency", "-R (--reverse) does not apply to tcp-latency"},
    {"-c 127.0.0.1:$PORT -u -N", "-N (--no-delay) does not apply to UDP"},
    {"-c 127.0.0.1:$PORT -n 1M tcp-stream", "-n (--bytes) does not apply to a named test"},
    {"-c 127.0.0.1:$PORT -n 1M -t 1", "only one of -t, -n and -k"},
    {"-c 127.0.0.1:$PORT -R --bidir", "exclude each other"},
    {"-4 -6 -c 127.0.0.1:$PORT", "exclude each other"},
    {"-c 127.0.0.1:$PORT -u -l 15", "16 to 65507"},
    {"-c 127.0.0.1:$PORT -f x", "-f takes"},
    {"-c 127.0.0.1:$PORT -A 0,", "-A takes"},
    {"--client 127.0.0.1:$PORT --sctp", "SCTP is not supported"},
    {"-c 127.0.0.1:$PORT --username=me", "authentication is not supported"},
    {"-s -p 0 --rsa-private-key-path key", "authentication is not supported"},
    {"serve --bind 127.0.0.1:0x", "--bind"},
    {"-s -p 70000", "--port"},
};

TEST_EACH(misuse_exits_2_and_names_the_cause, KT_LENGTH(misuses))
{
    unsigned port;
    open_port(&port);
    struct test_output output = test_shell("PORT=%u; ktoll-net %s", port, misuses[row].arguments);
    assert_status(output, 2);
    assert_contains(output.err, misuses[row].message);
}
