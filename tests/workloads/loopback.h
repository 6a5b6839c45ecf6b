/* A client's socket, for the suites of the families that have servers. */
#ifndef TESTS_WORKLOADS_LOOPBACK_H
#define TESTS_WORKLOADS_LOOPBACK_H

#include "tests/support/test.h"

#include "workloads/lib/socket/socket.h"

/* A blocking TCP connection, on which no call waits for longer than timeout_ns. */
static inline int loopback_connect(uint16_t port, uint64_t timeout_ns)
{
    struct kt_error error;
    struct kt_address address = kt_address_loopback();
    kt_address_set_port(&address, port);
    int socket = kt_connect(&address, SOCK_STREAM, timeout_ns, &error);
    ck_assert_msg(socket >= 0, "%s", error.message);
    assert_ok(kt_socket_set_timeout(socket, timeout_ns, &error), error);
    return socket;
}

#endif
