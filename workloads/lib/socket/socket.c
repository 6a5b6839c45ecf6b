/* Making sockets and setting them up. */
#include "workloads/lib/socket/socket.h"
#include <fcntl.h>
#include <ktoll/clock.h>
#include <ktoll/file.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { LISTEN_BACKLOG = 65535 }; /* the kernel lowers it to net.core.somaxconn */

/* Binding can succeed while loopback is down, and what fails later does not name the cause. */
static int need_loopback(int socket, const struct kt_address *address, struct kt_error *error)
{
    struct ifreq request = {.ifr_name = "lo"};
    if (kt_address_is_loopback(address) && ioctl(socket, SIOCGIFFLAGS, &request) == 0 &&
        !(request.ifr_flags & IFF_UP))
        return kt_skip(error, "the loopback interface is down; "
                              "bring it up with 'ip link set lo up'");
    return 0;
}

int kt_socket_open(const struct kt_address *address, int type, struct kt_error *error)
{
    int descriptor = socket(address->any.sa_family, type | SOCK_CLOEXEC, 0);
    if (descriptor >= 0)
        return descriptor;
    if (errno == EAFNOSUPPORT && address->any.sa_family == AF_INET6)
        return kt_skip(error, "this system has no IPv6; use an IPv4 address");
    if (errno == EAFNOSUPPORT)
        return kt_skip(error, "this system offers no socket for %s; lift the sandbox's rule",
                       kt_address_format(address).text);
    return kt_fail_errno(error, "create a socket");
}

int kt_socket_address(int socket, struct kt_address *address, struct kt_error *error)
{
    *address = (struct kt_address){.length = sizeof address->local};
    if (getsockname(socket, &address->any, &address->length))
        return kt_fail_errno(error, "getsockname");
    return 0;
}

static int bind_and_listen(int socket, struct kt_address *address, bool stream,
                           struct kt_error *error)
{
    if (need_loopback(socket, address, error))
        return -1;
    /* Lets a server restart at once. On a datagram socket it would let others share the port. */
    int on = 1;
    if (stream && kt_address_port(address) &&
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on))
        return kt_fail_errno(error, "set SO_REUSEADDR");
    if (bind(socket, &address->any, address->length) ||
        (stream && listen(socket, LISTEN_BACKLOG))) {
        int code = errno;
        return kt_fail_code(error, code, "listen on %s", kt_address_format(address).text);
    }
    return kt_socket_address(socket, address, error);
}

int kt_listen(struct kt_address *address, int type, struct kt_error *error)
{
    int socket = kt_socket_open(address, type, error);
    bool stream = (type & ~SOCK_NONBLOCK) == SOCK_STREAM;
    if (socket >= 0 && bind_and_listen(socket, address, stream, error))
        kt_close(&socket);
    return socket;
}

int kt_socket_pending_error(int socket, struct kt_error *error)
{
    int code;
    socklen_t length = sizeof code;
    if (getsockopt(socket, SOL_SOCKET, SO_ERROR, &code, &length))
        code = errno;
    return code ? kt_fail_code(error, code, "reach the peer") : 0;
}

/* Returns 0 or an errno value. */
static int connect_until(int socket, const struct kt_address *address, uint64_t deadline_ns)
{
    while (connect(socket, &address->any, address->length)) {
        /* A Unix listener's queue is full, and there is nothing to poll for. */
        if (errno == EAGAIN && address->any.sa_family == AF_UNIX) {
            if (kt_now_ns() >= deadline_ns)
                return ETIMEDOUT;
            kt_sleep_ns(KT_MILLISECOND);
            continue;
        }
        if (errno != EINPROGRESS)
            return errno;
        struct kt_error error;
        if (kt_socket_wait(socket, POLLOUT, deadline_ns, &error) ||
            kt_socket_pending_error(socket, &error))
            return error.code;
        break;
    }
    return 0;
}

int kt_socket_connect(int socket, const struct kt_address *address, uint64_t timeout_ns,
                      struct kt_error *error)
{
    int flags = fcntl(socket, F_GETFL);
    if (flags < 0)
        return kt_fail_errno(error, "fcntl");
    bool blocking = !(flags & O_NONBLOCK);
    if (blocking && kt_socket_set_blocking(socket, false, error))
        return -1;
    int code = connect_until(socket, address, kt_now_ns() + timeout_ns);
    if (code == 0)
        return blocking ? kt_socket_set_blocking(socket, true, error) : 0;
    if (need_loopback(socket, address, error))
        return -1;
    return kt_fail_code(error, code, "connect to %s", kt_address_format(address).text);
}

int kt_connect(const struct kt_address *address, int type, uint64_t timeout_ns,
               struct kt_error *error)
{
    int socket = kt_socket_open(address, type, error);
    if (socket >= 0 && kt_socket_connect(socket, address, timeout_ns, error))
        kt_close(&socket);
    return socket;
}

/* Linux hands a new connection's pending network error to accept. */
static bool died_in_queue(int code)
{
    return code == ECONNABORTED || code == EPROTO || code == ENETDOWN || code == ENETUNREACH ||
           code == EHOSTDOWN || code == EHOSTUNREACH || code == ENONET || code == ENOPROTOOPT;
}

int kt_accept(int listener, int flags, struct kt_address *peer)
{
    for (;;) {
        if (peer)
            *peer = (struct kt_address){.length = sizeof peer->local};
        int socket = accept4(listener, peer ? &peer->any : NULL, peer ? &peer->length : NULL,
                             flags | SOCK_CLOEXEC);
        if (socket >= 0 || (errno != EINTR && !died_in_queue(errno)))
            return socket;
    }
}

int kt_socket_no_delay(int socket, struct kt_error *error)
{
    int on = 1;
    if (setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) && errno != EOPNOTSUPP)
        return kt_fail_errno(error, "set TCP_NODELAY");
    return 0;
}

int kt_socket_set_blocking(int socket, bool blocking, struct kt_error *error)
{
    int non_blocking = !blocking;
    return ioctl(socket, FIONBIO, &non_blocking) ? kt_fail_errno(error, "set FIONBIO") : 0;
}

int kt_socket_set_timeout(int socket, uint64_t timeout_ns, struct kt_error *error)
{
    struct timespec rounded_up = kt_timespec(timeout_ns + KT_MICROSECOND - 1);
    struct timeval timeout = {.tv_sec = rounded_up.tv_sec, .tv_usec = rounded_up.tv_nsec / 1000};
    if (setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) ||
        setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout))
        return kt_fail_errno(error, "set a socket's time-out");
    return 0;
}
