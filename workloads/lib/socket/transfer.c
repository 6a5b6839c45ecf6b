/* Bounded waits and whole transfers. */
#include "workloads/lib/socket/socket.h"
#include <ktoll/clock.h>
#include <poll.h>

int kt_socket_wait(int socket, short events, uint64_t deadline_ns, struct kt_error *error)
{
    struct pollfd watched = {.fd = socket, .events = events};
    for (;;) {
        int ready = poll(&watched, 1, kt_milliseconds_until(deadline_ns));
        if (ready > 0)
            return 0;
        if (ready < 0 && errno != EINTR)
            return kt_fail_errno(error, "poll");
        if (ready == 0 && kt_now_ns() >= deadline_ns)
            return kt_fail_code(error, ETIMEDOUT, "wait for the peer");
    }
}

static int transfer_failed(const char *action, struct kt_error *error)
{
    return kt_fail_code(error, errno == EAGAIN ? ETIMEDOUT : errno, "%s", action);
}

int kt_send_all(int socket, const void *data, size_t size_bytes, struct kt_error *error)
{
    for (size_t done = 0; done < size_bytes;) {
        ssize_t count = send(socket, (const char *)data + done, size_bytes - done, MSG_NOSIGNAL);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return transfer_failed("send", error);
    }
    return 0;
}

int kt_receive_all(int socket, void *data, size_t size_bytes, struct kt_error *error)
{
    for (size_t done = 0; done < size_bytes;) {
        ssize_t count = recv(socket, (char *)data + done, size_bytes - done, 0);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0) {
            kt_error_set(error, KT_FAILED, 0, "the peer closed the connection");
            error->code = ECONNRESET;
            return -1;
        } else if (errno != EINTR) {
            return transfer_failed("receive", error);
        }
    }
    return 0;
}
