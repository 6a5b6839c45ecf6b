#include "servers.h"
#include "tests/workloads/loopback.h"

#include "workloads/resp/server/session.h"
#include <ktoll/clock.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#define TIMEOUT_NS (60 * KT_SECOND)

enum { MOST_SOCKETS = 64 };

pid_t server_process;

int start_ktoll(const char *before, const char *options)
{
    server_process = test_start("sh -c '%s\nexec ktoll-resp serve --port 0 %s' >\"$T/address\" "
                                "2>\"$T/errors\"",
                                before, options);
    test_eventually("grep -qs 'listening on' \"$T/address\"");
    return (int)strtol(strrchr(test_read(test_path("address")), ':') + 1, NULL, 10);
}

bool have_redis_tools(void)
{
    if (test_shell("command -v redis-server redis-cli && command -v redis-benchmark").status == 0)
        return true;
    test_cannot_run("redis-server or redis-tools is not installed");
    return false;
}

static int listen_on_loopback(int *port)
{
    struct kt_error error;
    struct kt_address address = kt_address_loopback();
    int listener = kt_listen(&address, SOCK_STREAM, &error);
    ck_assert_msg(listener >= 0, "%s", error.message);
    *port = kt_address_port(&address);
    return listener;
}

/* Redis cannot pick a port. Its own log says whether it got the one that was free just now, so a
 * test never talks to a server that is not its own. */
int start_redis(const char *options)
{
    if (!have_redis_tools())
        return 0;
    for (int attempt = 0; attempt < 10; attempt++) {
        int port;
        close(listen_on_loopback(&port));
        server_process =
            test_start("redis-server --bind 127.0.0.1 --port %d --save '' --dir \"$T\" "
                       "%s >\"$T/redis-%d\"",
                       port, options, attempt);
        test_eventually("grep -qsE 'Ready to accept|already in use' \"$T/redis-%d\"", attempt);
        if (test_shell("grep -q 'Ready to accept' \"$T/redis-%d\"", attempt).status == 0)
            return port;
    }
    ck_abort_msg("Redis found no free port");
    return 0;
}

/* False if the connection is to be closed. */
static bool tamper(struct kt_buffer *bytes, const struct fault *fault)
{
    char *next = kt_buffer_data(bytes), *end = bytes->memory + bytes->end;
    size_t length = strlen(fault->from);
    for (; next && (next = memmem(next, (size_t)(end - next), fault->from, length));
         next += length) {
        if (!fault->to)
            return false;
        if (!*fault->to)
            kt_buffer_consume(bytes, kt_buffer_length(bytes));
        memcpy(next, fault->to, strlen(fault->to));
    }
    return true;
}

static bool serve_turn(int socket, struct resp_session *session, struct resp_store *store,
                       const struct fault *fault)
{
    if (kt_buffer_receive(&session->input, socket, 1 << 16) <= 0 ||
        (!fault->in_replies && !tamper(&session->input, fault)))
        return false;
    resp_session_serve(session, store);
    return (!fault->in_replies || tamper(&session->output, fault)) &&
           kt_buffer_send(&session->output, socket) == 0;
}

static _Noreturn void serve_with_fault(int listener, const struct fault *fault)
{
    static struct resp_session sessions[MOST_SOCKETS];
    struct pollfd sockets[MOST_SOCKETS] = {{listener, POLLIN, 0}};
    struct resp_store *store = resp_store_create(UINT64_MAX, 1);
    for (nfds_t count = 1; poll(sockets, count, -1) > 0;) {
        for (nfds_t i = 1; i < count; i++) {
            if (sockets[i].revents && !serve_turn(sockets[i].fd, &sessions[i], store, fault)) {
                close(sockets[i].fd);
                sockets[i].fd = -1;
            }
        }
        if (sockets[0].revents && count < MOST_SOCKETS)
            sockets[count++] = (struct pollfd){kt_accept(listener, 0, NULL), POLLIN, 0};
    }
    _exit(1);
}

int start_faulty(struct fault fault)
{
    int port, listener = listen_on_loopback(&port);
    server_process = fork();
    ck_assert_int_ge(server_process, 0);
    if (server_process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        serve_with_fault(listener, &fault);
    }
    close(listener);
    return port;
}

int connect_to(int port)
{
    return loopback_connect((uint16_t)port, TIMEOUT_NS);
}

void send_text(int socket, const char *text)
{
    struct kt_error error;
    assert_ok(kt_send_all(socket, text, strlen(text), &error), error);
}

void expect_text(int socket, const char *text)
{
    struct kt_error error;
    char *received = kt_allocate(strlen(text) + 1, 1);
    int result = kt_receive_all(socket, received, strlen(text), &error);
    ck_assert_msg(result == 0 && strcmp(received, text) == 0, "got '%.500s', not '%.500s'",
                  received, text);
    free(received);
}

void expect_end(int socket)
{
    char byte;
    ck_assert_int_eq(recv(socket, &byte, 1, 0), 0);
}

void set_big(int socket, size_t size_bytes)
{
    char *value = memset(kt_allocate(size_bytes + 1, 1), 'x', size_bytes);
    char *request = kt_format("*3\r\n$3\r\nSET\r\n$3\r\nbig\r\n$%zu\r\n%s\r\n", size_bytes, value);
    send_text(socket, request);
    expect_text(socket, "+OK\r\n");
    free(request);
    free(value);
}
