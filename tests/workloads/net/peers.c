#include "peers.h"
#include "tests/workloads/loopback.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

struct server start_server(const char *options)
{
    struct server server = {
        test_start("ktoll-net serve --port 0 %s >$T/address 2>$T/log", options)};
    test_eventually("grep -q '^listening on .*:[0-9]*$' $T/address");
    server.port = (unsigned)strtoul(strrchr(test_read(test_path("address")), ':') + 1, NULL, 10);
    return server;
}

void stop_server(struct server server)
{
    kill(server.process, SIGTERM);
    int status = test_wait(server.process);
    ck_assert_msg(status == 0, "the server's status is %d: %.1500s", status,
                  test_read(test_path("log")));
}

void await_log(const char *text)
{
    test_eventually("grep -qF -e '%s' $T/log", text);
}

int open_port(unsigned *port)
{
    struct kt_error error;
    struct kt_address address = kt_address_loopback();
    int listener = kt_listen(&address, SOCK_STREAM, &error);
    ck_assert_msg(listener >= 0, "%s", error.message);
    *port = kt_address_port(&address);
    return listener;
}

unsigned closed_port(void)
{
    struct kt_error error;
    struct kt_address address = kt_address_loopback();
    int socket = kt_socket_open(&address, SOCK_STREAM, &error);
    ck_assert_int_eq(bind(socket, &address.any, address.length), 0);
    assert_ok(kt_socket_address(socket, &address, &error), error);
    return kt_address_port(&address);
}

int connect_to(unsigned port)
{
    return loopback_connect((uint16_t)port, TIMEOUT_NS);
}

void send_bytes(int socket, const void *bytes, size_t size_bytes)
{
    struct kt_error error;
    assert_ok(kt_send_all(socket, bytes, size_bytes, &error), error);
}

char *read_to_end(int socket)
{
    struct kt_text text = {0};
    char room[4096];
    ssize_t count;
    kt_text_add(&text, "");
    while ((count = recv(socket, room, sizeof room, 0)) > 0)
        kt_text_add_bytes(&text, room, (size_t)count);
    ck_assert_msg(count == 0 || errno == ECONNRESET, "the connection stays open");
    return kt_text_take(&text);
}

int greet(unsigned port, struct net_greeting greeting, struct net_reply *reply)
{
    struct kt_error error;
    uint8_t bytes[NET_REPLY_BYTES];
    int socket = connect_to(port);
    net_greeting_encode(&greeting, bytes);
    send_bytes(socket, bytes, NET_GREETING_BYTES);
    assert_ok(kt_receive_all(socket, bytes, sizeof bytes, &error), error);
    assert_ok(net_reply_decode(bytes, reply, &error), error);
    return socket;
}

struct net_record receive_record(int socket)
{
    struct kt_error error;
    struct net_record record;
    uint8_t bytes[NET_RECORD_BYTES];
    assert_ok(kt_receive_all(socket, bytes, sizeof bytes, &error), error);
    assert_ok(net_record_decode(bytes, &record, &error), error);
    return record;
}

static bool fork_dependent(void)
{
    pid_t parent = getpid();
    if (fork() != 0)
        return false;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(0);
    return true;
}

unsigned start_mock(void (*serve)(int socket, const void *argument), const void *argument)
{
    unsigned port;
    int listener = open_port(&port);
    if (!fork_dependent()) {
        close(listener);
        return port;
    }
    signal(SIGCHLD, SIG_IGN);
    for (int socket; (socket = kt_accept(listener, 0, NULL)) >= 0; close(socket)) {
        if (fork_dependent()) {
            serve(socket, argument);
            _exit(0);
        }
    }
    _exit(1);
}
