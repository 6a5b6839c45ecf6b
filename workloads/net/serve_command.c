/* ktoll-net serve: the other end of --connect. */
#include "iperf/flags.h"
#include "server/server.h"
#include "wire/protocol.h"

#include <ktoll/file.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

/* A connection's socket, and its timer or two more sockets. */
enum { DESCRIPTORS_PER_CONNECTION = 3, SPARE_DESCRIPTORS = 48 };

struct settings {
    char *bind, *affinity;
    struct net_ip_flags ip;
    uint64_t port, thread_count, max_connections, max_time_ns, timeout_ns, idle_ns;
    bool server, one_off;
};

static const struct kt_option options[] = {
    {"bind", KT_TEXT(struct settings, bind), .letter = 'B', .preset = "127.0.0.1",
     .value_name = "ADDR", .help = "address or name to listen on; 0.0.0.0 or :: for all"},
    {"port", KT_COUNT(struct settings, port), .letter = 'p', .preset = NET_DEFAULT_PORT_TEXT,
     .max = 65535, .help = "TCP and UDP port; 0 picks a free one"},
    KT_INCLUDE(net_ip_options, struct settings, ip),
    {"affinity", KT_TEXT(struct settings, affinity), .letter = 'A', .value_name = "N",
     .help = "run on this CPU"},
    {"one-off", KT_FLAG(struct settings, one_off), .letter = '1',
     .help = "end once the first client has left"},
    {"threads", KT_COUNT(struct settings, thread_count), .preset = "cpus", .min = 1, .max = 16384,
     .help = "event loops, which the bulk TCP and HTTP connections share"},
    {"max-connections", KT_COUNT(struct settings, max_connections), .preset = "256", .min = 1,
     .max = 16384, .help = "refuse connections beyond this many; each stream is one"},
    {"max-time", KT_DURATION(struct settings, max_time_ns), .preset = "1h", .max = 365 * 86400e9,
     .help = "end a test's connection after this long; 0 for never"},
    {"timeout", KT_DURATION(struct settings, timeout_ns), .preset = "10s", .min = 1e8,
     .max = 3600e9, .help = "drop a client that has not greeted, or acknowledged, for this long"},
    {"idle", KT_DURATION(struct settings, idle_ns), .preset = "60s", .min = 1e8, .max = 86400e9,
     .help = "close an HTTP connection that has completed no request for this long"},
    {"server", KT_FLAG(struct settings, server), .letter = 's',
     .help = "stands for the word serve, as in iperf3"},
    {0},
};

static struct net_server *_Atomic running;

static void stop(int signal_number)
{
    (void)signal_number;
    net_server_stop(running);
}

static void on_stop_signals(void (*handler)(int))
{
    signal(SIGINT, handler);
    signal(SIGTERM, handler);
}

static void log_line(const char *line)
{
    fprintf(stderr, "%s %s\n", kt_timestamp_now().text, line);
}

static int find_address(const struct kt_invocation *call, struct kt_address *address)
{
    const struct settings *settings = call->settings;
    struct kt_error *error = call->error;
    struct kt_endpoint endpoint;
    struct kt_addresses found;
    int family = net_ip_family(&settings->ip, error);
    if (family < 0)
        return -1;
    const char *host = family == AF_INET6 && !kt_given(call, "bind") ? "::1" : settings->bind;
    if (kt_endpoint_parse(host, 0, &endpoint, error) == 0)
        return kt_usage(error, "--bind takes no port; give that with --port");
    if (kt_endpoint_parse(host, NET_DEFAULT_PORT, &endpoint, error) ||
        kt_resolve_host(endpoint.host, family, &found, error))
        return kt_fail_within(error, "--bind");
    *address = found.items[0];
    kt_address_set_port(address, (uint16_t)settings->port);
    return 0;
}

static int serve(struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    struct net_server_settings limits = {.loop_count = (unsigned)settings->thread_count,
                                         .udp = true,
                                         .max_connections = settings->max_connections,
                                         .timeout_ns = settings->timeout_ns,
                                         .idle_ns = settings->idle_ns,
                                         .max_time_ns = settings->max_time_ns,
                                         .one_off = settings->one_off,
                                         .ipv6_only = settings->ip.ipv6,
                                         .log = log_line};
    struct kt_address address;
    if (find_address(call, &address) ||
        net_iperf_apply_affinity(settings->affinity, NULL, call->error))
        return -1;
    /* With fewer, it still serves as many clients as they allow. */
    struct kt_error ignored;
    kt_need_descriptors(DESCRIPTORS_PER_CONNECTION * settings->max_connections +
                            2 * settings->thread_count + SPARE_DESCRIPTORS,
                        &ignored);
    running = net_server_create(&limits, &address, call->error);
    if (!running)
        return -1;
    signal(SIGPIPE, SIG_IGN); /* a closed log must not end the server */
    on_stop_signals(stop);
    printf("listening on %s\n", kt_address_format(&address).text);
    fflush(stdout);
    if (!kt_given(call, "bind"))
        fputs("Only this host can connect; --bind 0.0.0.0 or --bind :: lets others in.\n", stderr);
    if (!kt_given(call, "port"))
        fputs("An iperf3 client needs -p " NET_DEFAULT_PORT_TEXT
              "; or serve with its port, -p 5201.\n",
              stderr);
    int status = net_server_run(running, call->error);
    on_stop_signals(SIG_DFL);
    net_server_free(running);
    return status;
}

static bool claims(size_t count, char *const *arguments)
{
    for (size_t i = 0; i < count && arguments[0][0] == '-'; i++)
        if ((arguments[i][0] == '-' && arguments[i][1 + strspn(arguments[i] + 1, "146")] == 's' &&
             !arguments[i][1 + strspn(arguments[i] + 1, "146s")]) ||
            strcmp(arguments[i], "--server") == 0)
            return true;
    return false;
}

KT_COMMAND(serve_command) = {
    .name = "serve",
    .summary = "serve the TCP, UDP and HTTP tests of ktoll-net and iperf3 on other hosts",
    .description = "Serves any number of clients, until SIGINT or SIGTERM. It prints its address "
                   "on standard output, and logs to standard error.\n"
                   "There is no authentication: whoever reaches the port can load this host and "
                   "its network. It listens on loopback unless --bind says otherwise.",
    .examples = "ktoll-net serve --bind 0.0.0.0\n"
                "ktoll-net -s -B :: -p 7000",
    .options = options,
    .settings_size = sizeof(struct settings),
    .claims = claims,
    .translate = net_iperf_translate,
    .run = serve,
};
