#include "link.h"

#include "workloads/net/wire/reader.h"
#include "workloads/net/wire/tuning.h"

#include <ktoll/file.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>

/* A test's own server cannot vanish unnoticed, but it can be slow on a crowded machine. */
#define OWN_SERVER_TIMEOUT_NS (30 * KT_SECOND)

const struct kt_option net_remote_options[] = {
    {"connect", KT_TEXT(struct net_link, connect), .letter = 'c', .value_name = "HOST:PORT",
     .help = "use the `ktoll-net serve` there, in place of a server on loopback"},
    {"timeout", KT_DURATION(struct net_link, timeout_ns), .preset = "4s", .min = 1e8, .max = 3600e9,
     .incidental = true, .help = "with --connect, fail once the server has been silent this long"},
    {0},
};

const struct kt_option net_link_options[] = {
    {"window", KT_BYTES(struct net_link, window_bytes), .letter = 'w',
     .max = NET_MAX_SOCKET_BUFFER_BYTES,
     .help = "size of the socket buffers; 0 leaves it to the kernel"},
    {"interval", KT_DURATION(struct net_link, progress.interval_ns), .letter = 'i', .max = 3600e9,
     .incidental = true, .help = "print the rate this often on standard error; 0 for never"},
    {0},
};

static int run_server(void *server, struct kt_error *error)
{
    return net_server_run(server, error);
}

static int start_server(struct kt_run *run, unsigned flags)
{
    struct net_link *link = run->state;
    struct net_server_settings settings = {.loop_count = run->worker_count,
                                           .udp = flags & NET_WITH_UDP,
                                           .coalesce_ns = link->server_coalesce_ns,
                                           .run = run};
    if (!link->address.length)
        link->address = kt_address_loopback();
    link->timeout_ns = OWN_SERVER_TIMEOUT_NS;
    link->server = net_server_create(&settings, &link->address, run->error);
    if (!link->server)
        return -1;
    if (flags & NET_SERVER_IN_PROCESS) {
        link->helper = kt_thread_start(run, KT_UNPINNED, run_server, link->server, run->error);
    } else {
        link->helper = kt_process_start(run, KT_UNPINNED, run_server, link->server, run->error);
        net_server_free(link->server);
        link->server = NULL;
    }
    return link->helper ? 0 : -1;
}

int net_link_open(struct kt_run *run, size_t connection_count, unsigned flags)
{
    struct net_link *link = run->state;
    net_pattern_prepare();
    if (net_progress_open(&link->progress, run) ||
        (link->connect &&
         kt_endpoint_parse(link->connect, NET_DEFAULT_PORT, &link->endpoint, run->error)))
        return -1;
    /* A connection may have a timer or a second socket, and each thread has an event loop.
     */
    if (kt_need_descriptors(2 * (connection_count + run->worker_count) + 8, run->error))
        return -1;
    if (!link->connect)
        return start_server(run, flags);
    /* So that several clients of one server do not all share its first thread. */
    link->first_thread = (uint16_t)kt_random_fresh();
    return 0;
}

static int connect_socket(struct net_link *link, struct kt_error *error)
{
    if (!link->connect || link->socket_count)
        return kt_connect(&link->address, SOCK_STREAM, link->timeout_ns, error);
    int socket = kt_connect_endpoint(&link->endpoint, link->timeout_ns, &link->address, error);
    if (socket < 0 && error->code == ECONNREFUSED)
        return kt_fail_within(error, "no server is listening; start `ktoll-net serve` there, "
                                     "with --bind if it is another host");
    return socket;
}

int net_link_connect(struct kt_run *run)
{
    struct net_link *link = run->state;
    int socket = connect_socket(link, run->error);
    if (socket < 0)
        return run->error->code == ETIMEDOUT ? net_link_explain(link, run->error) : -1;
    *KT_APPEND(link->sockets, link->socket_count) = socket;
    /* A time-out arms a timer in every wait, which the originals do not pay for. */
    if ((link->connect && kt_socket_set_timeout(socket, link->timeout_ns, run->error)) ||
        kt_socket_no_delay(socket, run->error) ||
        net_set_socket_buffers(socket, (uint32_t)link->window_bytes, run->error))
        return -1;
    return socket;
}

/* Another program's answer is recognised by its first bytes, however short it is. */
static int receive_reply(const struct net_link *link, int socket, struct net_reply *reply,
                         struct kt_error *error)
{
    uint8_t bytes[NET_REPLY_BYTES];
    uint64_t deadline_ns = kt_now_ns() + link->timeout_ns;
    for (size_t length = 0; length < sizeof bytes;) {
        if (kt_socket_wait(socket, POLLIN, deadline_ns, error))
            return -1;
        ssize_t count = recv(socket, bytes + length, sizeof bytes - length, 0);
        if (count <= 0)
            return count ? kt_fail_errno(error, "receive") : net_peer_closed(error);
        length += (size_t)count;
        if (!net_magic_matches(bytes, length))
            return kt_fail(error, "it is not `ktoll-net serve`");
    }
    return net_reply_decode(bytes, reply, error);
}

int net_link_greet(struct kt_run *run, unsigned worker_index, struct net_greeting greeting,
                   struct net_reply *reply)
{
    struct net_link *link = run->state;
    uint8_t bytes[NET_GREETING_BYTES];
    greeting.thread = link->first_thread + worker_index;
    greeting.socket_buffer_bytes = (uint32_t)link->window_bytes;
    net_greeting_encode(&greeting, bytes);
    int socket = net_greeting_check(&greeting, run->error) ? -1 : net_link_connect(run);
    if (socket < 0)
        return -1;
    if (kt_send_all(socket, bytes, sizeof bytes, run->error) ||
        receive_reply(link, socket, reply, run->error)) {
        /* iperf3 waits for more than a greeting has. */
        if (run->error->code == ETIMEDOUT && link->connect)
            return kt_fail(run->error,
                           "the server at %s took the connection, but has been silent for %s; if "
                           "it is iperf3, name no test: ktoll-net -c HOST -p PORT",
                           kt_address_format(&link->address).text,
                           kt_duration((double)link->timeout_ns / KT_SECOND).text);
        return net_link_explain(link, run->error);
    }
    if (!reply->accepted)
        return kt_fail(run->error, "the server at %s refused: %s",
                       kt_address_format(&link->address).text, reply->reason);
    return socket;
}

int net_link_explain(const struct net_link *link, struct kt_error *error)
{
    return net_explain_failure(&link->address, link->timeout_ns, link->connect, error);
}

int net_link_reset(struct kt_run *run)
{
    struct net_link *link = run->state;
    link->warmup_retransmits = net_retransmits_of_all(link->sockets, link->socket_count);
    return net_progress_start(&link->progress, run, link->sockets, link->socket_count);
}

int net_link_finish(struct kt_run *run)
{
    struct net_link *link = run->state;
    net_progress_stop(&link->progress);
    if (link->connect)
        kt_note(run, "server", "%s", kt_address_format(&link->address).text);
    return 0;
}

int net_link_finish_tcp(struct kt_run *run)
{
    struct net_link *link = run->state;
    uint64_t retransmits = net_retransmits_of_all(link->sockets, link->socket_count);
    if (retransmits != NET_UNKNOWN)
        kt_report(run, "retransmits", (double)(retransmits - link->warmup_retransmits));
    /* The algorithm moves a score more than most kernel changes do. */
    char algorithm[32] = "";
    socklen_t length = sizeof algorithm - 1;
    if (getsockopt(link->sockets[0], IPPROTO_TCP, TCP_CONGESTION, algorithm, &length) == 0)
        kt_note(run, "congestion", "%s", algorithm);
    return net_link_finish(run);
}

void net_link_close(struct kt_run *run)
{
    struct net_link *link = run->state;
    net_progress_close(&link->progress);
    if (link->server)
        net_server_stop(link->server);
    kt_helper_end(&link->helper);
    net_server_free(link->server);
    for (size_t i = 0; i < link->socket_count; i++)
        kt_close(&link->sockets[i]);
    free(link->sockets);
}
