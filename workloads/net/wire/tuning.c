#include "tuning.h"

#include "workloads/lib/socket/socket.h"
#include <linux/sockios.h>
#include <sys/ioctl.h>

static int set_buffer(int socket, int option, int wanted_bytes, const char *limit_name,
                      struct kt_error *error)
{
    int doubled_bytes; /* the kernel adds as much again for its bookkeeping */
    socklen_t length = sizeof doubled_bytes;
    if (setsockopt(socket, SOL_SOCKET, option, &wanted_bytes, sizeof wanted_bytes) ||
        getsockopt(socket, SOL_SOCKET, option, &doubled_bytes, &length))
        return kt_fail_errno(error, "set a socket buffer");
    if (doubled_bytes / 2 < wanted_bytes)
        return kt_skip(error,
                       "a socket buffer of %d bytes is above %s, which is %d; "
                       "raise that or lower --window",
                       wanted_bytes, limit_name, doubled_bytes / 2);
    return 0;
}

int net_set_socket_buffers(int socket, uint32_t size_bytes, struct kt_error *error)
{
    if (size_bytes == 0)
        return 0;
    if (set_buffer(socket, SO_SNDBUF, (int)size_bytes, "net.core.wmem_max", error) ||
        set_buffer(socket, SO_RCVBUF, (int)size_bytes, "net.core.rmem_max", error))
        return -1;
    /* An established connection would keep the window that its first, small buffer allowed. A UDP
     * socket has no such option, and needs none. */
    int window_bytes = 2 * (int)size_bytes;
    setsockopt(socket, IPPROTO_TCP, TCP_WINDOW_CLAMP, &window_bytes, sizeof window_bytes);
    return 0;
}

int net_detect_vanishing(int socket, uint64_t timeout_ns, struct kt_error *error)
{
    int on = 1, timeout_ms = (int)(timeout_ns / KT_MILLISECOND);
    int probe_seconds = timeout_ms < 3000 ? 1 : timeout_ms / 3000;
    if (setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on) ||
        setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &probe_seconds, sizeof probe_seconds) ||
        setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &probe_seconds, sizeof probe_seconds) ||
        setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &timeout_ms, sizeof timeout_ms))
        return kt_fail_errno(error, "set keep-alive options");
    return 0;
}

int net_udp_socket_beside(int control, struct kt_error *error)
{
    struct kt_address local;
    if (kt_socket_address(control, &local, error))
        return -1;
    kt_address_set_port(&local, 0);
    return kt_listen(&local, SOCK_DGRAM, error);
}

struct tcp_info net_tcp_info(int socket)
{
    struct tcp_info info = {0};
    getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    return info;
}

uint64_t net_retransmits(int socket)
{
    struct tcp_info info = net_tcp_info(socket);
    return info.tcpi_state ? info.tcpi_total_retrans : NET_UNKNOWN;
}

uint64_t net_retransmits_of_all(const int *sockets, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t retransmits = net_retransmits(sockets[i]);
        if (retransmits == NET_UNKNOWN)
            return NET_UNKNOWN;
        sum += retransmits;
    }
    return sum;
}

uint64_t net_unacknowledged_bytes(int socket)
{
    int queued_bytes = 0;
    return ioctl(socket, SIOCOUTQ, &queued_bytes) ? 0 : (uint64_t)queued_bytes;
}
