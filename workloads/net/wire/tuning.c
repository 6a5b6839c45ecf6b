#include "tuning.h"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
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

uint64_t net_retransmits(int socket)
{
    struct tcp_info info;
    socklen_t length = sizeof info;
    if (getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &length) ||
        length < offsetof(struct tcp_info, tcpi_total_retrans) + sizeof info.tcpi_total_retrans)
        return NET_UNKNOWN;
    return info.tcpi_total_retrans;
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
