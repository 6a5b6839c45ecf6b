/* Listens on a port of its own; to each connection it sends messages of growing size, and closes.
 * Closing first leaves TIME_WAIT on this side, where it holds none of the client's ports. */
#include "internal.h"
#include "workloads/net/wire/tuning.h"

#include <ktoll/file.h>

/* How soon a send to a stalled client notices that the session has been cut. */
#define CUT_CHECK_NS (200 * KT_MILLISECOND)

static int send_messages(struct net_connection *connection, int socket, struct kt_error *error)
{
    for (unsigned number = 1; number <= NET_CHURN_MESSAGES; number++) {
        size_t size_bytes = number * NET_CHURN_STEP_BYTES;
        for (size_t done = 0; done < size_bytes;) {
            ssize_t count =
                send(socket, net_message(number) + done, size_bytes - done, MSG_NOSIGNAL);
            if (count > 0)
                done += (size_t)count;
            else if ((errno != EAGAIN && errno != EINTR) || atomic_load(&connection->cut))
                return kt_fail_errno(error, "send");
        }
    }
    connection->messages++;
    return 0;
}

static int serve(struct net_connection *connection, struct kt_error *error)
{
    struct kt_address address;
    if (kt_socket_address(connection->second_socket, &address, error) ||
        net_connection_reply(connection, kt_address_port(&address), error))
        return -1;
    for (int status = 0;;) {
        int socket = kt_accept(connection->second_socket, 0, &address);
        if (socket < 0)
            return kt_fail_errno(error, "accept");
        if (kt_address_same_host(&address, &connection->peer))
            status = kt_socket_set_timeout(socket, CUT_CHECK_NS, error) ||
                     (connection->greeting.no_delay && kt_socket_no_delay(socket, error)) ||
                     send_messages(connection, socket, error);
        kt_close(&socket);
        if (status)
            return -1;
    }
}

int net_start_churn(struct net_connection *connection, struct kt_error *error)
{
    struct kt_address address;
    if (kt_socket_address(connection->socket, &address, error))
        return -1;
    kt_address_set_port(&address, 0);
    connection->second_socket = kt_listen(&address, SOCK_STREAM, error);
    if (connection->second_socket < 0 ||
        net_set_socket_buffers(connection->second_socket, connection->greeting.socket_buffer_bytes,
                               error))
        return -1;
    connection->serve = serve;
    return net_serve_on_thread(connection, error);
}
