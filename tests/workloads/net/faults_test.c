/* A client gives no score, and says why, when the server is absent, silent, foreign or wrong. */
#include "peers.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

static const char *const remote_tests[] = {"client",         "tcp-stream",   "tcp-bandwidth",
                                           "tcp-latency",    "udp-rate",     "socket-churn",
                                           "http-bandwidth", "http-requests"};

static void assert_fails(const char *arguments, unsigned port, const char *reason)
{
    struct test_output output = test_shell("ktoll-net %s -c 127.0.0.1:%u --json", arguments, port);
    assert_status(output, 1);
    const struct kt_json *result = test_json(output.out);
    assert_contains(kt_json_string(result, "reason", ""), reason);
    ck_assert(!kt_json_get(result, "metrics"));
}

TEST_EACH(an_absent_server_is_named, KT_LENGTH(remote_tests))
{
    assert_fails(remote_tests[row], closed_port(), "no server is listening");
}

TEST_EACH(a_silent_server_times_out, 2)
{
    unsigned port;
    open_port(&port);
    assert_fails(row ? "http-requests --timeout 100ms" : "tcp-stream --timeout 100ms", port,
                 "silent for 100 ms");
}

static void say(int socket, const void *text)
{
    char request[4096];
    recv(socket, request, sizeof request, 0);
    send(socket, text, strlen(text), MSG_NOSIGNAL);
    pause();
}

static const struct {
    const char *test, *answer, *reason;
} strangers[] = {
    {"tcp-latency", "220 mail\r\n", "it is not `ktoll-net serve`"},
    {"client", "220 mail\r\n", "it does not follow iperf3's protocol"},
    {"client --timeout 100ms", "", "does not speak iperf3's protocol"},
    {"tcp-latency --timeout 100ms", "", "if it is iperf3, name no test"},
    {"client", "\xff", "it is busy"},
    {"client --timeout 100ms", "\x09", "silent for 100 ms"},
    {"http-requests", "220 mail\r\n", "its answer is not HTTP"},
    {"http-requests", "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n", "HTTP status 404"},
    {"http-requests", "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabc", "a body of 27 bytes"},
    {"http-bandwidth -l 9", "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok", "arrived damaged"},
};

TEST_EACH(another_program_is_recognised, KT_LENGTH(strangers))
{
    assert_fails(strangers[row].test, start_mock(say, strangers[row].answer),
                 strangers[row].reason);
}

enum direction { TO_SERVER, TO_CLIENT };

struct damage {
    const char *test;
    enum direction direction;
    size_t offset;
    const char *reason, *log;
    unsigned server_port;
};

/* Passes everything on, with one bit flipped. */
static void relay(int client, const void *argument)
{
    const struct damage *damage = argument;
    struct pollfd ends[] = {{client, POLLIN}, {connect_to(damage->server_port), POLLIN}};
    size_t passed[2] = {0};
    static uint8_t room[1 << 16];
    struct kt_error error;
    while (poll(ends, 2, -1) > 0) {
        unsigned from = ends[TO_CLIENT].revents ? TO_CLIENT : TO_SERVER;
        ssize_t count = recv(ends[from].fd, room, sizeof room, 0);
        if (count <= 0)
            return;
        if (from == damage->direction && damage->offset - passed[from] < (size_t)count)
            room[damage->offset - passed[from]] ^= 1;
        passed[from] += (size_t)count;
        if (kt_send_all(ends[!from].fd, room, (size_t)count, &error))
            return;
    }
}

static const struct damage damages[] = {
    {"tcp-stream -P 1", TO_SERVER, 70000, "closed the connection", "message 0 arrived damaged"},
    {"tcp-stream -P 1 -R", TO_CLIENT, NET_REPLY_BYTES + 131072, "message 1 arrived damaged"},
    {"tcp-bandwidth", TO_SERVER, NET_GREETING_BYTES + 31999, "closed", "message 1 arrived damaged"},
    /* The last byte of the count in the server's mark. */
    {"tcp-stream -P 1 --warmup 1ms", TO_CLIENT, NET_REPLY_BYTES + 23, "messages were sent, but"},
    {"client -R", TO_CLIENT, 70000, "message 0 arrived damaged"},
    {"client", TO_SERVER, 70000, "closed the connection", "message 0 arrived damaged"},
    {"tcp-latency", TO_CLIENT, NET_REPLY_BYTES + 2, "echo 3 differs"},
    {"http-bandwidth", TO_SERVER, 8000, "the request's body arrived damaged"},
    {"http-bandwidth -R", TO_CLIENT, 8000, "the response's body arrived damaged"},
    {"http-requests", TO_CLIENT, 140, "the response's body arrived damaged"},
};

TEST_EACH(one_flipped_bit_gives_no_score, KT_LENGTH(damages))
{
    struct server server = start_server("");
    struct damage damage = damages[row];
    damage.server_port = server.port;
    assert_fails(damage.test, start_mock(relay, &damage), damage.reason);
    if (damage.log)
        await_log(damage.log);
    stop_server(server);
}

static void send_two_messages(int socket, const void *second_number)
{
    send(socket, net_message(1), 16, MSG_NOSIGNAL);
    send(socket, net_message(*(const unsigned *)second_number), 32, MSG_NOSIGNAL);
}

static void accept_greeting(int socket, const void *reply)
{
    struct kt_error error;
    uint8_t bytes[NET_REPLY_BYTES];
    kt_receive_all(socket, bytes, NET_GREETING_BYTES, &error);
    net_reply_encode(reply, bytes);
    kt_send_all(socket, bytes, sizeof bytes, &error);
    pause();
}

TEST_EACH(churn_checks_what_a_connection_carries, 2)
{
    net_pattern_prepare();
    unsigned second_number = row ? 2 : 3;
    struct net_reply reply = {true, (uint16_t)start_mock(send_two_messages, &second_number)};
    assert_fails("socket-churn", start_mock(accept_greeting, &reply),
                 row ? "ended after 2 of 511 messages" : "message 2 arrived damaged");
}

TEST_EACH(a_server_that_stalls_after_the_greeting_times_out, 3)
{
    const char *tests[] = {"tcp-stream -P 1 --time 1min --timeout 200ms",
                           "tcp-stream -P 1 --time 1min --timeout 200ms -R",
                           "tcp-latency --timeout 200ms"};
    assert_fails(tests[row], start_mock(accept_greeting, &(struct net_reply){true}), "silent for");
}

TEST(a_refusal_cannot_steer_the_terminal)
{
    struct net_reply reply = {.reason = "no\033[2J"};
    assert_fails("tcp-stream", start_mock(accept_greeting, &reply), "refused: no?[2J");
}

TEST(a_killed_server_ends_its_clients)
{
    const char *tests[] = {"tcp-stream",    "udp-rate -b 1M", "udp-rate -b 1M -R",
                           "http-requests", "client -b 9M",   "client -uR"};
    struct server server = start_server("");
    pid_t clients[KT_LENGTH(tests)];
    for (size_t i = 0; i < KT_LENGTH(tests); i++) {
        clients[i] = test_start("ktoll-net %s -c 127.0.0.1:%u --time 1min %s -i 20ms "
                                "2>$T/client%zu",
                                tests[i], server.port, *tests[i] == 'c' ? "" : "--warmup 0", i);
        test_eventually("grep -q 0.00- $T/client%zu", i);
    }
    kill(server.process, SIGKILL);
    for (size_t i = 0; i < KT_LENGTH(tests); i++) {
        ck_assert_int_eq(test_wait(clients[i]), 1);
        assert_contains(test_shell("tail -n 1 $T/client%zu", i).out, "closed the connection");
    }
}
