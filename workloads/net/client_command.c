/* ktoll-net -c HOST: iperf3's flags and defaults. They run iperf3's test in its protocol, or a
 * named test of ktoll's against `ktoll-net serve`. */
#include "iperf/flags.h"
#include "iperf/result.h"

#include <inttypes.h>
#include <ktoll/runner.h>
#include <stdlib.h>
#include <string.h>

/* The datagram fits an Ethernet frame under IPv6 too. */
enum { TCP_MESSAGE_BYTES = 128 << 10, UDP_MESSAGE_BYTES = 1448, UDP_BITS_PER_S = 1000000 };

struct settings {
    struct net_iperf_parameters test;
    struct net_ip_flags ip;
    char *connect, *congestion, *tos, *bind, *affinity, *format;
    uint64_t port, interval_ns, timeout_ns;
    bool zero_copy, json;
};

static const struct kt_option options[] = {
    {"connect", KT_TEXT(struct settings, connect), .letter = 'c', .value_name = "HOST",
     .help = "where iperf3 or ktoll-net serves: HOST, HOST:PORT or [IPV6]:PORT"},
    {"port", KT_COUNT(struct settings, port), .letter = 'p', .preset = NET_DEFAULT_PORT_TEXT,
     .min = 1, .max = 65535, .help = "its port; unless one is given, iperf3's 5201 is tried next"},
    {"time", KT_DURATION(struct settings, test.time_ns), .letter = 't', .preset = "10",
     .max = 86400e9, .help = "seconds to measure; 0 for until SIGINT"},
    {"bytes", KT_BYTES(struct settings, test.total_bytes), .letter = 'n',
     .help = "in place of a time, move this much over all streams, in whole messages"},
    {"blockcount", KT_COUNT(struct settings, test.total_messages), .letter = 'k', .max = 1e12,
     .help = "in place of a time, move this many messages"},
    {"omit", KT_DURATION(struct settings, test.omit_ns), .letter = 'O', .max = 86400e9,
     .help = "seconds to run first, which do not count"},
    {"parallel", KT_COUNT(struct settings, test.parallel), .letter = 'P', .preset = "1", .min = 1,
     .max = NET_IPERF_MAX_STREAMS, .help = "streams or connections"},
    {"length", KT_BYTES(struct settings, test.message_bytes), .letter = 'l', .min = 1,
     .max = NET_MAX_MESSAGE_BYTES,
     .help = "size of a message; unless given, 128K, or 1448 with -u"},
    {"reverse", KT_FLAG(struct settings, test.reverse), .letter = 'R', .help = "the server sends"},
    {"bidir", KT_FLAG(struct settings, test.bidirectional), .help = "both ends send"},
    {"udp", KT_FLAG(struct settings, test.udp), .letter = 'u', .help = "UDP in place of TCP"},
    {"bitrate", KT_COUNT(struct settings, test.bits_per_s), .letter = 'b',
     .max = (double)NET_MAX_BITS_PER_S,
     .help = "limit of each stream in bits/s, or 0; unless given, none, or 1M with -u"},
    {"window", KT_BYTES(struct settings, test.window_bytes), .letter = 'w',
     .max = NET_MAX_SOCKET_BUFFER_BYTES, .help = "size of the socket buffers"},
    {"no-delay", KT_FLAG(struct settings, test.no_delay), .letter = 'N',
     .help = "turn Nagle's algorithm off"},
    {"set-mss", KT_BYTES(struct settings, test.segment_bytes), .letter = 'M', .min = 88,
     .max = 32767, .help = "largest TCP segment"},
    {"congestion", KT_TEXT(struct settings, congestion), .letter = 'C', .value_name = "NAME",
     .help = "TCP's congestion control, such as cubic or bbr"},
    {"zerocopy", KT_FLAG(struct settings, zero_copy), .letter = 'Z',
     .help = "send with sendfile, which copies nothing"},
    {"tos", KT_TEXT(struct settings, tos), .letter = 'S', .value_name = "N",
     .help = "IP's type of service, such as 184 or 0xb8"},
    {"bind", KT_TEXT(struct settings, bind), .letter = 'B', .value_name = "ADDR",
     .help = "connect from this address of this host"},
    KT_INCLUDE(net_ip_options, struct settings, ip),
    {"affinity", KT_TEXT(struct settings, affinity), .letter = 'A', .value_name = "N[,M]",
     .help = "run on CPU N, and the server's end on CPU M"},
    {"interval", KT_DURATION(struct settings, interval_ns), .letter = 'i', .preset = "1",
     .max = 3600e9, .help = "seconds between lines on standard error; 0 for none"},
    {"format", KT_TEXT(struct settings, format), .letter = 'f', .value_name = "UNIT",
     .help = "print rates in k, m, g or t bits, or in K, M, G or T bytes"},
    {"timeout", KT_DURATION(struct settings, timeout_ns), .preset = "4s", .min = 1e8, .max = 3600e9,
     .help = "fail once the server has been silent this long"},
    {"json", KT_FLAG(struct settings, json), .letter = 'J',
     .help = "print the result as JSON, with ktoll's keys and iperf3's"},
    {0},
};

/* Refuses the first of these options that was given. */
static int refuse_given(struct kt_invocation *call, const char *names, const char *test)
{
    struct kt_strings refused = {0};
    int status = 0;
    kt_strings_split(&refused, names, " ");
    for (size_t i = 0; i < refused.count && status == 0; i++) {
        const struct kt_bound_option *bound = kt_options_find(call->options, refused.items[i]);
        char letter[] = {'-', bound->option->letter, ' ', '\0'};
        if (bound->given)
            status = kt_usage(call->error, "%s(--%s) does not apply to %s; leave it out",
                              letter[1] ? letter : "", refused.items[i], test);
    }
    kt_strings_free(&refused);
    return status;
}

static const struct named_test {
    const char *name;
    const char *parallel; /* the options that -P sets */
    const char *refused;
} named_tests[] = {
    {"tcp-stream", "streams", ""},
    {"tcp-bandwidth", "streams threads", ""},
    {"tcp-latency", "threads", "reverse bitrate no-delay"},
    {"udp-rate", "threads", "no-delay"},
    {"socket-churn", "threads", "length reverse bitrate"},
    {"http-bandwidth", "threads", "bitrate no-delay"},
    {"http-requests", "threads", "length reverse bitrate no-delay"},
};

static const struct named_test *find_test(const char *name, struct kt_error *error)
{
    struct kt_strings names = {0};
    for (size_t i = 0; i < KT_LENGTH(named_tests); i++)
        if (strcmp(named_tests[i].name, name) == 0)
            return &named_tests[i];
    for (size_t i = 0; i < KT_LENGTH(named_tests); i++)
        kt_strings_add(&names, named_tests[i].name);
    kt_error_set(error, KT_USAGE, 0, "'%s' is no test for a server%s", name,
                 kt_did_you_mean("", name, &names).text);
    kt_strings_free(&names);
    return NULL;
}

static void translate(const struct kt_invocation *call, const struct named_test *named,
                      struct kt_strings *arguments)
{
    const struct settings *settings = call->settings;
    const struct net_iperf_parameters *test = &settings->test;
    struct kt_strings parallel = {0};
    kt_strings_split(&parallel, named->parallel, " ");
    for (size_t i = 0; i < parallel.count; i++)
        kt_strings_printf(arguments, "--%s=%" PRIu64, parallel.items[i], test->parallel);
    kt_strings_free(&parallel);
    const struct {
        const char *name, *unit;
        uint64_t value;
        bool wanted;
    } rows[] = {
        {"time", "ns", test->time_ns, true},
        {"warmup", "ns", test->omit_ns, kt_given(call, "omit")},
        {"interval", "ns", settings->interval_ns, true},
        {"timeout", "ns", settings->timeout_ns, true},
        {"length", "", test->message_bytes, test->message_bytes != 0},
        {"bitrate", "", test->bits_per_s, test->bits_per_s != 0},
        {"window", "", test->window_bytes, true},
        {"reverse", "", 1, test->reverse},
        {"no-delay", "", 1, test->no_delay},
        {"json", "", 1, settings->json},
    };
    kt_strings_add(arguments, "--placement=free");
    for (size_t i = 0; i < KT_LENGTH(rows); i++)
        if (rows[i].wanted)
            kt_strings_printf(arguments, "--%s=%" PRIu64 "%s", rows[i].name, rows[i].value,
                              rows[i].unit);
}

static int run_named(struct kt_invocation *call, struct kt_endpoint server, int family)
{
    const struct settings *settings = call->settings;
    struct kt_error *error = call->error;
    if (call->operands.count > 1)
        return kt_usage(error, "unexpected argument '%s'", call->operands.items[1]);
    const struct named_test *named = find_test(call->operands.items[0], error);
    if (!named)
        return -1;
    if (settings->test.udp && strcmp(named->name, "udp-rate") != 0)
        return kt_usage(error, "-u means udp-rate, so it cannot go with %s", named->name);
    if (refuse_given(call, named->refused, named->name) ||
        refuse_given(call, "bytes blockcount bidir set-mss congestion zerocopy tos bind format",
                     "a named test") ||
        net_iperf_apply_affinity(settings->affinity, NULL, error))
        return -1;
    struct kt_address_text address;
    struct kt_addresses found;
    if (family != AF_UNSPEC) {
        if (kt_resolve_host(server.host, family, &found, error))
            return -1;
        kt_address_set_port(&found.items[0], server.port);
        address = kt_address_format(&found.items[0]);
    }
    struct kt_strings arguments = {0};
    kt_strings_printf(&arguments, "--connect=%s",
                      family != AF_UNSPEC ? address.text : kt_endpoint_format(&server).text);
    translate(call, named, &arguments);
    int code = kt_test_main(kt_test_find(named->name), &arguments, error);
    kt_strings_free(&arguments);
    return code < 0 ? kt_fail_within(error, "%s", named->name) : code;
}

/* Completes the parameters, and refuses what a server would, before it is troubled. */
static int check_test(struct kt_invocation *call)
{
    struct settings *settings = call->settings;
    struct net_iperf_parameters *test = &settings->test, decoded;
    struct kt_error *error = call->error;
    if (test->udp && refuse_given(call, "no-delay set-mss congestion zerocopy", "UDP"))
        return -1;
    if (kt_given(call, "time") + (test->total_bytes > 0) + (test->total_messages > 0) > 1)
        return kt_usage(error, "give only one of -t, -n and -k");
    if (test->total_bytes || test->total_messages)
        test->time_ns = 0;
    if (settings->interval_ns && settings->interval_ns < 10 * KT_MILLISECOND)
        return kt_usage(error, "--interval must be 0, or at least 10ms");
    if (settings->format &&
        (strlen(settings->format) != 1 || !strchr("kmgtKMGT", *settings->format)))
        return kt_usage(error, "-f takes one of k, m, g, t, K, M, G and T, not '%s'",
                        settings->format);
    if (settings->congestion && !net_iperf_copy_name(test->congestion, settings->congestion))
        return kt_usage(error, "-C: '%s' is no name of a congestion control", settings->congestion);
    char *end = NULL;
    test->type_of_service = settings->tos ? strtoull(settings->tos, &end, 0) : 0;
    if (settings->tos && (*end || end == settings->tos || test->type_of_service > UINT8_MAX))
        return kt_usage(error, "-S takes a number from 0 to 255, not '%s'", settings->tos);
    if (!test->message_bytes)
        test->message_bytes = TCP_MESSAGE_BYTES;
    test->zero_copy = settings->zero_copy;
    test->from_ktoll = true;
    test->server_cpu = -1;
    if (net_iperf_apply_affinity(settings->affinity, &test->server_cpu, error))
        return -1;
    struct kt_json *json = net_iperf_parameters_encode(test);
    int refusal = net_iperf_parameters_decode(json, &decoded, error);
    kt_json_free(json);
    if (refusal)
        error->status = KT_USAGE;
    return refusal ? -1 : 0;
}

static int run_client(struct kt_invocation *call)
{
    struct settings *settings = call->settings;
    struct kt_endpoint server, bare;
    int family = net_ip_family(&settings->ip, call->error);
    if (family < 0)
        return -1;
    if (!settings->connect)
        return kt_usage(call->error, "name the server with -c HOST");
    bool has_port = kt_endpoint_parse(settings->connect, 0, &bare, &(struct kt_error){0}) == 0;
    if (kt_endpoint_parse(settings->connect, (uint16_t)settings->port, &server, call->error))
        return -1;
    if (kt_given(call, "port") && server.port != settings->port)
        return kt_usage(call->error, "-c and -p name different ports");
    if (settings->test.udp && !kt_given(call, "length"))
        settings->test.message_bytes = UDP_MESSAGE_BYTES;
    if (settings->test.udp && !kt_given(call, "bitrate"))
        settings->test.bits_per_s = UDP_BITS_PER_S;
    if (call->operands.count)
        return run_named(call, server, family);
    if (check_test(call))
        return -1;
    struct net_iperf_client client = {
        .server = server,
        .second_port = has_port || kt_given(call, "port") ? 0 : NET_IPERF_PORT,
        .family = family,
        .local_host = settings->bind,
        .interval_ns = settings->interval_ns,
        .unit = (char)(settings->format ? *settings->format : 0),
        .session = {.parameters = settings->test, .timeout_ns = settings->timeout_ns},
    };
    return net_iperf_main(&client, settings->json);
}

static bool claims(size_t count, char *const *arguments)
{
    for (size_t i = 0; i < count && arguments[0][0] == '-'; i++) {
        const char *word = arguments[i];
        if (kt_starts_with(word, "--connect") || kt_starts_with(word, "--client") ||
            (word[0] == '-' && word[1 + strspn(word + 1, "uRNJZ46")] == 'c'))
            return true;
    }
    return false;
}

KT_COMMAND(client_command) = {
    .name = "client",
    .operands = "[TEST]",
    .summary = "test against iperf3 or ktoll-net on another host, with iperf3's flags",
    .description =
        "Runs iperf3's TCP or UDP test, in its protocol, against `iperf3 -s` or "
        "`ktoll-net serve`. The word client may be left out. Authentication and SCTP "
        "are not supported.\n"
        "A named test runs unpinned in ktoll's own protocol, so it needs ktoll's server.",
    .examples = "ktoll-net -c host.example -t 5 -P 4\n"
                "ktoll-net -c 2001:db8::1 -p 7000 -u -b 100M -R\n"
                "ktoll-net -c host.example -t 5 tcp-latency",
    .options = options,
    .settings_size = sizeof(struct settings),
    .claims = claims,
    .translate = net_iperf_translate,
    .run = run_client,
};
