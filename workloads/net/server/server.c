/* The server's life: its ports, its main loop and its end. */
#include "internal.h"

#include <ktoll/file.h>
#include <stdlib.h>
#include <sys/eventfd.h>

enum { SWEEP_PERIOD_MS = 100, PORT_ATTEMPTS = 32 };

static int finishes_ready(struct kt_watch *watch, uint32_t events, struct kt_error *error)
{
    (void)events;
    eventfd_t count;
    eventfd_read(watch->descriptor, &count);
    return net_connections_reap(watch->owner, error);
}

static int open_udp_port(struct net_server *server, struct kt_address *address,
                         struct kt_error *error)
{
    server->hellos.descriptor = kt_listen(address, SOCK_DGRAM | SOCK_NONBLOCK, error);
    if (server->hellos.descriptor < 0)
        return kt_fail_within(error, "UDP");
    /* Only after binding, so that the port is ours alone. Each client's socket then shares it. */
    int on = 1;
    if (setsockopt(server->hellos.descriptor, SOL_SOCKET, SO_REUSEPORT, &on, sizeof on))
        return kt_fail_errno(error, "set SO_REUSEPORT");
    return kt_loop_add(server->loop, &server->hellos, error);
}

static int open_ports(struct net_server *server, struct kt_address *address, struct kt_error *error)
{
    for (int attempt = 1;; attempt++) {
        struct kt_address bound = *address;
        server->listener.descriptor = kt_listen(&bound, SOCK_STREAM | SOCK_NONBLOCK, error);
        if (server->listener.descriptor < 0)
            return -1;
        if (!server->settings.udp || open_udp_port(server, &bound, error) == 0) {
            *address = bound;
            return kt_loop_add(server->loop, &server->listener, error);
        }
        /* The number that the kernel picked for TCP may be taken for UDP. */
        if (kt_address_port(address) || error->code != EADDRINUSE || attempt == PORT_ATTEMPTS)
            return -1;
        kt_close(&server->listener.descriptor);
    }
}

static int open_server(struct net_server *server, struct kt_address *address,
                       struct kt_error *error)
{
    server->loop = kt_loop_create(error);
    if (!server->loop)
        return -1;
    server->finishes.descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (server->finishes.descriptor < 0)
        return kt_fail_errno(error, "eventfd");
    if (kt_loop_add(server->loop, &server->finishes, error))
        return -1;
    return open_ports(server, address, error);
}

struct net_server *net_server_create(const struct net_server_settings *settings,
                                     struct kt_address *address, struct kt_error *error)
{
    net_pattern_prepare();
    struct net_server *server = kt_allocate(1, sizeof *server);
    *server = (struct net_server){
        .settings = *settings,
        .listener = {.descriptor = -1,
                     .events = EPOLLIN,
                     .ready = net_listener_ready,
                     .owner = server},
        .hellos = {.descriptor = -1, .events = EPOLLIN, .ready = net_hello_ready, .owner = server},
        .finishes = {.descriptor = -1, .events = EPOLLIN, .ready = finishes_ready, .owner = server},
        .loops = kt_allocate(settings->loop_count, sizeof(struct net_loop_thread)),
    };
    if (open_server(server, address, error) == 0)
        return server;
    net_server_free(server);
    return NULL;
}

static void cut_overdue(struct net_server *server, uint64_t now_ns)
{
    static const char *const reasons[] = {
        [NET_AWAITING_GREETING] = "it sent no greeting",
        [NET_AWAITING_HELLO] = "no datagram came from it",
        [NET_AWAITING_PARAMETERS] = "it sent no parameters",
        [NET_AWAITING_STREAMS] = "not all its streams came",
        [NET_SERVED] = "it reached --max-time",
    };
    for (struct net_connection *each = server->connections; each; each = each->next) {
        uint64_t deadline_ns = atomic_load_explicit(&each->deadline_ns, memory_order_relaxed);
        if (deadline_ns && now_ns >= deadline_ns)
            net_connection_cut(each,
                               each->greeting.service == NET_HTTP ? NULL : reasons[each->phase]);
    }
}

static int serve_until_stopped(struct net_server *server, struct kt_error *error)
{
    uint64_t sweep_ns = 0;
    while (!kt_loop_stopped(server->loop)) {
        bool sweeps = !server->settings.run && (server->connections || !server->listener.events);
        if (kt_loop_step(server->loop, sweeps ? kt_milliseconds_until(sweep_ns) : -1, error) < 0)
            return -1;
        uint64_t now_ns = kt_now_ns();
        if (now_ns < sweep_ns)
            continue;
        sweep_ns = now_ns + SWEEP_PERIOD_MS * KT_MILLISECOND;
        cut_overdue(server, now_ns);
        net_iperf_invite(server);
        /* The listener pauses when descriptors run out. */
        if (kt_loop_change(server->loop, &server->listener, EPOLLIN, error))
            return -1;
    }
    return 0;
}

int net_server_run(struct net_server *server, struct kt_error *error)
{
    int status = serve_until_stopped(server, error);
    /* A test's client must learn of the failure from the runner, before its connections close. */
    if (status && server->settings.run)
        return -1;
    struct kt_error later;
    status |= net_loops_stop(server, status ? &later : error);
    return status;
}

void net_server_stop(struct net_server *server)
{
    kt_loop_stop(server->loop);
}

void net_server_free(struct net_server *server)
{
    if (!server)
        return;
    struct kt_error ignored;
    net_loops_stop(server, &ignored);
    for (struct net_connection *each = server->connections; each; each = each->next)
        net_connection_cut(each, NULL);
    for (struct net_connection *each = server->connections; each; each = each->next) {
        net_thread_join(&each->thread);
        atomic_store(&each->finished, true);
    }
    net_connections_reap(server, &ignored);
    for (unsigned i = 0; i < server->settings.loop_count; i++)
        kt_loop_free(server->loops[i].loop);
    kt_close(&server->listener.descriptor);
    kt_close(&server->hellos.descriptor);
    kt_close(&server->finishes.descriptor);
    kt_loop_free(server->loop);
    free(server->loops);
    free(server);
}
