/* ktoll-net serve, with good clients and bad ones. */
#include "peers.h"
#include "workloads/net/wire/datagrams.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

static const struct net_greeting echo = {NET_ECHO, .message_bytes = 1};

static void assert_serves(struct server server)
{
    test_shell_json("ktoll-net tcp-latency -c 127.0.0.1:%u -t 5ms --json", server.port);
}

TEST(every_test_runs_against_one_server_at_once)
{
    struct server server = start_server("");
    assert_contains(test_read(test_path("address")), "listening on 127.0.0.1:");
    struct test_output output = test_shell(
        "for test in tcp-stream 'tcp-stream -R' tcp-bandwidth tcp-latency udp-rate socket-churn "
        "    'udp-rate -R --threads 2' http-bandwidth 'http-bandwidth -R' http-requests; do "
        "ktoll-net $test -c 127.0.0.1:%u --time 100ms --timeout 30 --json & done | "
        "grep -c '\"server\": \"127.0.0.1:%u\"'",
        server.port, server.port);
    ck_assert_msg(strcmp(output.out, "10\n") == 0, "%s%s", output.out, output.err);
    stop_server(server);
    assert_lacks(test_read(test_path("log")), "dropped");
}

static const struct {
    const char *flags, *test, *options;
} spellings[] = {
    {"", "net.tcp-stream", "{\"streams\": 1, \"length\": 131072, \"bitrate\": 0, \"interval\": 1}"},
    {"-P3 -l 8K -R -b 50M -w 64K -i 0 -N", "net.tcp-stream",
     "{\"streams\": 3, \"threads\": 1, \"length\": 8192, \"reverse\": true, \"bitrate\": 5e7,"
     " \"window\": 65536, \"interval\": 0, \"no-delay\": true, \"time\": 0.03}"},
    {"-u", "net.udp-rate", "{\"length\": 1448, \"bitrate\": 1e6}"},
    {"-u -P 2 -b 0 -l 100", "net.udp-rate", "{\"streams\": 2, \"length\": 100, \"bitrate\": 0}"},
    {"-4 -u -P 2 -O 0.01 udp-rate", "net.udp-rate",
     "{\"threads\": 2, \"length\": 1448, \"warmup\": 0.01}"},
    {"-P 3 http-requests", "net.http-requests", "{\"threads\": 3}"},
};

TEST_EACH(iperf_flags_choose_the_test_and_its_options, KT_LENGTH(spellings))
{
    struct server server = start_server("-s");
    const struct kt_json *result = test_shell_json("ktoll-net -c 127.0.0.1 -p %u -t 0.03 -J %s",
                                                   server.port, spellings[row].flags);
    ck_assert_str_eq(kt_json_string(result, "test", ""), spellings[row].test);
    KT_JSON_EACH (expected, test_json(spellings[row].options))
        ck_assert_msg(
            kt_json_equal(expected, kt_json_get(kt_json_get(result, "options"), expected->key)),
            "%s differs", expected->key);
    stop_server(server);
}

TEST(a_taken_port_is_named)
{
    unsigned port;
    open_port(&port);
    struct test_output output = test_shell("ktoll-net -s -p %u", port);
    assert_status(output, 1);
    assert_contains(output.err, "listen on 127.0.0.1:");
    assert_contains(output.err, "in use");
}

static const struct {
    struct net_greeting greeting;
    const char *reason;
} excesses[] = {
    {{NET_BULK, .message_bytes = 0}, "a message must have 1 to 1048576 bytes"},
    {{NET_ECHO, .message_bytes = UINT32_MAX}, "a message must have 1 to 1048576 bytes"},
    {{NET_DATAGRAMS, .message_bytes = 65508}, "a message must have 8 to 65507 bytes"},
    {{NET_BULK, .message_bytes = 1, .socket_buffer_bytes = 1 << 30}, "a socket buffer"},
    {{NET_BULK, .message_bytes = 1000, .bits_per_s = 1}, "--bitrate"},
    {{NET_HTTP, .message_bytes = 1}, "unknown"},
};

TEST(it_bounds_what_a_client_asks_for)
{
    struct server server = start_server("");
    for (size_t i = 0; i < KT_LENGTH(excesses); i++) {
        struct net_reply reply;
        close(greet(server.port, excesses[i].greeting, &reply));
        ck_assert(!reply.accepted);
        assert_contains(reply.reason, excesses[i].reason);
    }
    assert_serves(server);
    stop_server(server);
}

TEST(it_survives_garbage_and_keeps_no_descriptor)
{
    struct server server = start_server("--threads 1");
    test_shell_json("ktoll-net http-requests -c 127.0.0.1:%u --time 5ms --json", server.port);
    const char *before = test_shell("ls /proc/%d/fd | wc -l", server.process).out;
    struct kt_random random = kt_random_seeded(1, 0);
    for (unsigned round = 0; round < 200; round++) {
        uint8_t bytes[2000];
        struct net_greeting greeting = {NET_BULK + round % 4, round % 8 > 3, .message_bytes = 100};
        kt_random_fill(&random, bytes, sizeof bytes);
        if (round % 3)
            net_greeting_encode(&greeting, bytes);
        int socket = connect_to(server.port);
        send(socket, bytes, kt_random_below(&random, round % 5 ? sizeof bytes : 40), MSG_NOSIGNAL);
        if (round % 2)
            setsockopt(socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
                       sizeof(struct linger));
        close(socket);
    }
    assert_serves(server);
    test_eventually("[ $(ls /proc/%d/fd | wc -l) -le %ld ]", server.process,
                    strtol(before, NULL, 10));
    stop_server(server);
}

TEST(it_refuses_connections_beyond_its_limit)
{
    struct server server = start_server("--max-connections 1");
    struct net_reply reply;
    int first = greet(server.port, echo, &reply);
    ck_assert(reply.accepted);
    for (int http = 0; http < 2; http++) {
        struct test_output output = test_shell("ktoll-net %s -c 127.0.0.1:%u",
                                               http ? "http-requests" : "udp-rate", server.port);
        assert_status(output, 1);
        assert_contains(output.err, "busy with 1 of its --max-connections");
    }
    close(first);
    await_log("TCP echo ended after 0 messages");
    assert_serves(server);
    stop_server(server);
}

TEST(silent_connections_keep_nobody_out)
{
    struct server server = start_server("--max-connections 1 --timeout 1h");
    for (int i = 0; i < 100; i++)
        connect_to(server.port);
    assert_serves(server);
    stop_server(server);
}

TEST(it_ends_connections_that_outstay_their_time)
{
    struct server server = start_server("--timeout 500ms --max-time 100ms --idle 100ms");
    struct net_reply reply;
    int sockets[] = {greet(server.port, echo, &reply), connect_to(server.port),
                     connect_to(server.port)};
    send_bytes(sockets[1], "GET /js", 7);
    for (size_t i = 0; i < KT_LENGTH(sockets); i++)
        free(read_to_end(sockets[i]));
    await_log("it reached --max-time");
    await_log("it sent no greeting");
    stop_server(server);
}

static int udp_socket_at(const char *host)
{
    struct kt_error error;
    struct kt_address address;
    kt_address_parse(host, 0, &address);
    int socket = kt_listen(&address, SOCK_DGRAM, &error);
    ck_assert_msg(socket >= 0, "%s", error.message);
    return socket;
}

static void send_hello(int socket, unsigned port, uint64_t token)
{
    uint8_t bytes[NET_DATAGRAM_HEADER_BYTES];
    struct kt_address address = kt_address_loopback();
    kt_address_set_port(&address, (uint16_t)port);
    net_datagram_encode(NET_DATAGRAM_HELLO, token, bytes);
    ck_assert(sendto(socket, bytes, sizeof bytes, 0, &address.any, address.length) > 0);
}

TEST(datagrams_go_only_to_the_peer_that_asked)
{
    struct server server = start_server("");
    struct net_greeting greeting = {NET_DATAGRAMS, true, .message_bytes = 100,
                                    .bits_per_s = 1000000};
    struct net_reply reply;
    struct kt_error error;
    int control = greet(server.port, greeting, &reply), asker = udp_socket_at("127.0.0.1");
    struct pollfd others[] = {{udp_socket_at("127.0.0.2"), POLLIN},
                              {udp_socket_at("127.0.0.1"), POLLIN},
                              {udp_socket_at("127.0.0.1"), POLLIN}};
    send_hello(others[0].fd, server.port, reply.token);     /* another host */
    send_hello(others[1].fd, server.port, reply.token ^ 1); /* another token */
    send_hello(asker, server.port, reply.token);
    ck_assert_int_eq(receive_record(control).kind, NET_READY);
    send_hello(others[2].fd, server.port, reply.token); /* too late */
    assert_ok(net_record_send(control, &(struct net_record){NET_START}, &error), error);
    for (int i = 0; i < 20; i++) {
        uint8_t room[200];
        assert_ok(kt_socket_wait(asker, POLLIN, kt_now_ns() + TIMEOUT_NS, &error), error);
        ck_assert_int_eq(recv(asker, room, sizeof room, 0), 100);
    }
    ck_assert_int_eq(poll(others, KT_LENGTH(others), 0), 0);
    stop_server(server);
}

TEST(a_churn_port_serves_only_the_host_that_asked)
{
    struct server server = start_server("");
    struct net_reply reply;
    struct kt_error error;
    struct kt_address other, listener = kt_address_loopback();
    greet(server.port, (struct net_greeting){NET_CHURN, .message_bytes = 1}, &reply);
    kt_address_parse("127.0.0.2", 0, &other);
    kt_address_set_port(&listener, reply.port);
    int socket = kt_socket_open(&other, SOCK_STREAM, &error);
    ck_assert_int_eq(bind(socket, &other.any, other.length), 0);
    assert_ok(kt_socket_connect(socket, &listener, TIMEOUT_NS, &error), error);
    char byte;
    ck_assert_int_eq(recv(socket, &byte, 1, 0), 0);
    ck_assert_int_eq(recv(connect_to(reply.port), &byte, 1, 0), 1);
    stop_server(server);
}
