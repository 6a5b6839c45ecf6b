/* The real iperf3 against ktoll-net, in both roles, and ktoll-net against itself in that protocol.
 */
#include "peers.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static bool lacks_iperf3(void)
{
    if (test_shell("iperf3 --version").status == 0)
        return false;
    test_cannot_run("iperf3 is not installed");
    return true;
}

/* It serves one test, and then writes its JSON to $T/iperf.json. */
static struct server start_iperf3(void)
{
    struct server server = {0};
    close(open_port(&server.port));
    server.process = test_start("iperf3 -s -1 -J -B 127.0.0.1 -p %u >$T/iperf.json", server.port);
    test_eventually("grep -q ' 0100007F:%04X 00000000:0000 0A ' /proc/net/tcp", server.port);
    return server;
}

static double figure(const struct kt_json *result, const char *sum, const char *key)
{
    return kt_json_number(kt_json_get(kt_json_get(result, "end"), sum), key, NAN);
}

/* What the end that wrote this JSON has itself sent, or received. */
static double own_bytes(const struct kt_json *result, bool sent)
{
    double bytes = 0;
    KT_JSON_EACH (interval, kt_json_get(result, "intervals"))
        KT_JSON_EACH (stream, kt_json_get(interval, "streams"))
            if (kt_json_boolean(stream, "sender", !sent) == sent)
                bytes += kt_json_number(stream, "bytes", NAN);
    return bytes;
}

/* The datagrams are few, so that no buffer can overflow. */
#define TCP "-n 4M "
#define UDP "-u -b 8M -l 1000 -n 40000 "

static const struct shape {
    const char *flags;
    double total_bytes;
    bool reverse, both;
} shapes[] = {
    {TCP, 4 << 20},
    {TCP "-P 4 -l 16K -N -w 64K -M 1000", 4 << 20},
    {TCP "-R -Z -C reno", 4 << 20, .reverse = true},
    {"-n 16M -R -P 4", 16 << 20, .reverse = true},
    {TCP "--bidir -P 2 -b 400M", 4 << 20, .both = true},
    {UDP, 40000},
    {UDP "-P 4", 40000},
    {UDP "-R -P 2 -b 400k -n 8000", 8000, .reverse = true},
    {UDP "--bidir -P 2 -b 400k -n 8000", 8000, .both = true},
};

/* By a client's JSON, for the server's streams or the client's. */
static double moved(const struct kt_json *result, const struct shape *shape, bool from_server,
                    bool sent)
{
    if (!shape->both && from_server != shape->reverse)
        return 0;
    if (shape->both && from_server)
        return figure(result, sent ? "sum_sent_bidir_reverse" : "sum_received_bidir_reverse",
                      "bytes");
    return figure(result, sent ? "sum_sent" : "sum_received", "bytes");
}

static void assert_total(const struct kt_json *result, const struct shape *shape)
{
    ck_assert_double_ge(fmax(moved(result, shape, false, true), moved(result, shape, true, true)),
                        shape->total_bytes);
}

TEST_EACH(the_client_agrees_with_an_iperf3_server, KT_LENGTH(shapes))
{
    if (lacks_iperf3())
        return;
    const struct shape *shape = &shapes[row];
    /* A server that is kept from its CPU at the end leaves data unread, and says so. */
    for (int attempt = 0; attempt < 20; attempt++) {
        struct server server = start_iperf3();
        const struct kt_json *ours = test_shell_json(
            "ktoll-net -c 127.0.0.1 -p %u -J --timeout 30 %s", server.port, shape->flags);
        ck_assert_int_eq(test_wait(server.process), 0);
        const struct kt_json *theirs = test_json(test_read(test_path("iperf.json")));
        ck_assert_msg(!kt_json_get(theirs, "error"), "%s", kt_json_string(theirs, "error", ""));
        assert_total(ours, shape);
        ck_assert_double_eq(moved(ours, shape, false, false), own_bytes(theirs, false));
        ck_assert_double_eq(moved(ours, shape, true, false), own_bytes(theirs, true));
        if (own_bytes(theirs, false) == moved(ours, shape, false, true))
            return;
    }
    ck_abort_msg("the server never read all that was sent");
}

TEST_EACH(the_server_agrees_with_an_iperf3_client, KT_LENGTH(shapes))
{
    if (lacks_iperf3())
        return;
    const struct shape *shape = &shapes[row];
    struct server server = start_server("--one-off");
    const struct kt_json *result =
        test_shell_json("iperf3 -c 127.0.0.1 -p %u -J %s", server.port, shape->flags);
    ck_assert_msg(!kt_json_get(result, "error"), "%s", kt_json_string(result, "error", ""));
    ck_assert_int_eq(test_wait(server.process), 0);
    assert_total(result, shape);
    ck_assert_double_eq(moved(result, shape, false, false), own_bytes(result, true));
    /* iperf3 stops reading when it ends the test, so only a total over TCP has surely arrived. */
    double from_server = moved(result, shape, true, true);
    ck_assert_double_ge(from_server, own_bytes(result, false));
    if (shape->reverse && !strstr(shape->flags, "-u"))
        ck_assert_double_eq(from_server, own_bytes(result, false));
    char *line = kt_format("iperf3 ended after %.0f bytes", from_server + own_bytes(result, true));
    assert_contains(test_read(test_path("log")), line);
    free(line);
}

TEST_EACH(between_two_of_ours_everything_arrives_and_is_checked, KT_LENGTH(shapes))
{
    const struct shape *shape = &shapes[row];
    struct server server = start_server("");
    const struct kt_json *result = test_shell_json(
        "ktoll-net -c 127.0.0.1 -p %u -J --timeout 30 %s", server.port, shape->flags);
    assert_total(result, shape);
    double up = moved(result, shape, false, true), down = moved(result, shape, true, true);
    ck_assert_double_eq(moved(result, shape, false, false), up);
    ck_assert_double_eq(moved(result, shape, true, false), down);
    ck_assert_double_eq(own_bytes(result, true), up);
    ck_assert_double_eq_tol(test_metric(result, "throughput"),
                            (up + down) * 8 / 1e6 / kt_json_number(result, "seconds", 0), 1e-6);
    ck_assert_str_eq(kt_json_string(kt_json_get(result, "notes"), "data", ""), "checked");
    if (strstr(shape->flags, "-u")) {
        ck_assert_double_eq(figure(result, "sum", "lost_packets"), 0);
        /* Jitter needs two datagrams of one stream, and the other direction may take nearly all. */
        if (!shape->both)
            ck_assert_double_gt(figure(result, "sum", "jitter_ms"), 0);
    } else {
        ck_assert_double_ge(figure(result, "sum_sent", "retransmits"), 0);
    }
    stop_server(server);
}

TEST(the_flags_reach_the_sockets)
{
    struct server server = start_server("");
    const struct kt_json *result = test_shell_json(
        "ktoll-net -4 -c 127.0.0.1 -p %u -J -n 1M -R -B 127.0.0.3 -M 1000 -C reno", server.port);
    const struct kt_json *start = kt_json_get(result, "start");
    ck_assert_str_eq(
        kt_json_string(kt_json_first(kt_json_get(start, "connected")), "local_host", ""),
        "127.0.0.3");
    ck_assert_double_le(kt_json_number(start, "tcp_mss", NAN), 1000);
    ck_assert_str_eq(kt_json_string(kt_json_get(result, "end"), "sender_tcp_congestion", ""),
                     "reno");

    struct test_output output = test_shell("ktoll-net -c 127.0.0.1:%u -n 1M -f K", server.port);
    assert_contains(output.out, "1.00 MBytes");
    assert_contains(output.out, " KBytes/sec  receiver\n");
    assert_contains(test_shell("ktoll-net -6 -c 127.0.0.1:%u", server.port).err, "no IPv6 address");
    assert_contains(test_shell("ktoll-net -c 127.0.0.1:%u -A 60000", server.port).err, "-A 60000");
    assert_contains(
        test_shell("ktoll-net -c 127.0.0.1:%u -A $(awk '{ print $39 }' /proc/self/stat),60000",
                   server.port)
            .err,
        "cannot use the CPU of -A");
    stop_server(server);
}

TEST_EACH(the_omitted_part_does_not_count, 2)
{
    struct server server = start_server("");
    const struct kt_json *result =
        test_shell_json("ktoll-net -c 127.0.0.1:%u -J -O 50ms -k 20 -l 1000 -b 4M %s", server.port,
                        row ? "-u" : "");
    const struct kt_json *first = kt_json_first(kt_json_get(result, "intervals"));
    ck_assert(kt_json_boolean(kt_json_get(first, "sum"), "omitted", false));
    ck_assert_double_gt(own_bytes(result, true), 20000);
    ck_assert_double_eq(figure(result, "sum_sent", "bytes"), 20000);
    stop_server(server);
}

/* The second datagram would be due after more than three hours. */
TEST(a_low_rate_does_not_lengthen_the_test)
{
    struct server server = start_server("");
    const struct kt_json *result =
        test_shell_json("ktoll-net -c 127.0.0.1:%u -J -u -b 1 -t 50ms", server.port);
    ck_assert_double_eq(figure(result, "sum_received", "bytes"), 1448);
    stop_server(server);
}

TEST(sigint_ends_an_endless_test_with_a_result)
{
    struct server server = start_server("");
    pid_t client = test_start("ktoll-net -c 127.0.0.1:%u -t 0 -b 1M -l 1K -i 20ms >$T/out 2>$T/err",
                              server.port);
    test_eventually("grep -q 0.00- $T/err");
    kill(client, SIGINT);
    ck_assert_int_eq(test_wait(client), 0);
    assert_contains(test_read(test_path("out")), "receiver");
    stop_server(server);
}

TEST(one_listener_serves_many_clients_of_both_protocols_at_once)
{
    struct server server = start_server("");
    struct test_output output = test_shell(
        "for flags in '-n 1M -P 3' '-u -k 9 -P 3' '-uR -k 9 -P 3' '-u -k 9 --bidir' "
        "    '-t 20ms tcp-latency' '-t 20ms -u udp-rate' '-t 20ms http-requests'; do "
        "{ ktoll-net -c 127.0.0.1:%u --timeout 30 $flags >/dev/null && echo ok; } & done | wc -l",
        server.port);
    ck_assert_msg(strcmp(output.out, "7\n") == 0, "%s%s", output.out, output.err);
    stop_server(server);
    assert_lacks(test_read(test_path("log")), "dropped");
}
