/* Reads a whole message and sends it back. */
#include "internal.h"

#include <stdlib.h>

static int serve(struct net_connection *connection, struct kt_error *error)
{
    size_t size_bytes = connection->greeting.message_bytes;
    if (net_connection_reply(connection, 0, error))
        return -1;
    while (kt_receive_all(connection->socket, connection->state, size_bytes, error) == 0 &&
           kt_send_all(connection->socket, connection->state, size_bytes, error) == 0)
        connection->messages++;
    return -1;
}

int net_start_echo(struct net_connection *connection, struct kt_error *error)
{
    connection->state = malloc(connection->greeting.message_bytes);
    connection->free_state = free;
    connection->serve = serve;
    if (!connection->state)
        return kt_fail_code(error, ENOMEM, "allocate a message");
    return net_serve_on_thread(connection, error);
}
