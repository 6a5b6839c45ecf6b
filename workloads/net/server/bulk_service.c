/* Receives or sends a stream of messages, and answers each mark with its own counts. */
#include "internal.h"
#include "workloads/net/wire/flow.h"

#include <stdlib.h>

static int on_record(struct net_flow *flow, const struct net_record *record, struct kt_error *error)
{
    struct net_connection *connection = flow->owner;
    if (record->kind == NET_MARK)
        return net_flow_mark(flow, error);
    if (record->kind == NET_START && connection->greeting.reverse && !flow->sending)
        return net_flow_start(flow, error);
    return kt_fail(error, "the client sent a control record out of turn");
}

static int on_failure(struct net_flow *flow, struct kt_error *error)
{
    struct net_connection *connection = flow->owner;
    connection->messages = flow->sent + flow->reader.messages;
    net_connection_finish(connection, error);
    return 0;
}

static void free_flow(void *flow)
{
    net_flow_close(flow);
    free(flow);
}

int net_start_bulk(struct net_connection *connection, struct kt_error *error)
{
    static const struct net_flow_handlers handlers = {.on_record = on_record,
                                                      .on_failure = on_failure};
    const struct net_greeting *greeting = &connection->greeting;
    struct net_flow *flow = kt_allocate(1, sizeof *flow);
    connection->state = flow;
    connection->free_state = free_flow;
    struct kt_loop *loop = net_shared_loop(connection->server, greeting->thread, error);
    if (!loop || net_flow_open(flow, connection->socket, greeting, greeting->reverse, error) ||
        net_connection_reply(connection, 0, error))
        return -1;
    flow->handlers = &handlers;
    flow->owner = connection;
    return net_flow_join(flow, loop, error);
}
