/* ktoll-net -c HOST: a test against a server, with iperf's flags and defaults. */
#include "wire/protocol.h"

#include "workloads/lib/socket/socket.h"
#include <ktoll/runner.h>
#include <stdlib.h>
#include <string.h>

/* Values stay text, so that the test that gets them checks them. */
struct settings {
    char *connect, *time, *parallel, *length, *bitrate, *window, *interval, *timeout;
    uint64_t port;
    bool reverse, udp, no_delay, json;
};

static const struct kt_option options[] = {
    {"connect", KT_TEXT(struct settings, connect), .letter = 'c', .value_name = "HOST",
     .help = "where `ktoll-net serve` runs: HOST, HOST:PORT or [IPV6]:PORT"},
    {"port", KT_COUNT(struct settings, port), .letter = 'p', .preset = NET_DEFAULT_PORT_TEXT,
     .min = 1, .max = 65535, .help = "its port, unless the host comes with one"},
    {"time", KT_TEXT(struct settings, time), .letter = 't', .preset = "10", .value_name = "TIME",
     .help = "seconds to measure"},
    {"parallel", KT_TEXT(struct settings, parallel), .letter = 'P', .preset = "1",
     .value_name = "N", .help = "streams or connections"},
    {"length", KT_TEXT(struct settings, length), .letter = 'l', .value_name = "SIZE",
     .help = "size of a message; unless given, 128K, or 1448 with -u"},
    {"reverse", KT_FLAG(struct settings, reverse), .letter = 'R', .help = "the server sends"},
    {"udp", KT_FLAG(struct settings, udp), .letter = 'u', .help = "UDP in place of TCP"},
    {"bitrate", KT_TEXT(struct settings, bitrate), .letter = 'b', .value_name = "N",
     .help = "limit of each stream in bits/s, or 0; unless given, none, or 1M with -u"},
    {"window", KT_TEXT(struct settings, window), .letter = 'w', .value_name = "SIZE",
     .help = "size of the socket buffers"},
    {"interval", KT_TEXT(struct settings, interval), .letter = 'i', .preset = "1",
     .value_name = "TIME", .help = "seconds between lines on standard error; 0 for none"},
    {"no-delay", KT_FLAG(struct settings, no_delay), .letter = 'N',
     .help = "turn Nagle's algorithm off"},
    {"timeout", KT_TEXT(struct settings, timeout), .value_name = "TIME",
     .help = "fail once the server has been silent this long; unless given, 4s"},
    {"json", KT_FLAG(struct settings, json), .letter = 'J', .help = "print the result as JSON"},
    {0},
};

static const struct kt_test *choose_test(const struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    const char *name = call->operands.count ? call->operands.items[0]
                       : settings->udp      ? "udp-rate"
                                            : "tcp-stream";
    struct kt_strings names = {0};
    kt_strings_split(&names,
                     "tcp-stream tcp-bandwidth tcp-latency udp-rate socket-churn http-bandwidth "
                     "http-requests",
                     " ");
    const struct kt_test *test = NULL;
    if (call->operands.count > 1)
        kt_error_set(call->error, KT_USAGE, 0, "unexpected argument '%s'", call->operands.items[1]);
    else if (!kt_strings_contain(&names, name))
        kt_error_set(call->error, KT_USAGE, 0, "'%s' is no test for a server; did you mean '%s'?",
                     name, kt_nearest(name, &names));
    else if (settings->udp && strcmp(name, "udp-rate") != 0)
        kt_error_set(call->error, KT_USAGE, 0, "-u means udp-rate, so it cannot go with %s", name);
    else
        test = kt_test_find(name);
    kt_strings_free(&names);
    return test;
}

static bool has_option(const struct kt_option *table, const char *name)
{
    for (; table->name; table++)
        if (table->type == KT_OPTION_TABLE ? has_option(table->table, name)
                                           : strcmp(table->name, name) == 0)
            return true;
    return false;
}

/* The test would name the long option, which the user never typed, and offer an unrelated one. */
static int check_flags(struct kt_invocation *call, const struct kt_test *test)
{
    for (const struct kt_option *flag = options; flag->name; flag++)
        if (flag->letter && strchr("lRbN", flag->letter) && kt_given(call, flag->name) &&
            !has_option(test->options, flag->name))
            return kt_usage(call->error, "-%c (--%s) does not apply to %s; leave it out",
                            flag->letter, flag->name, test->name);
    return 0;
}

static void add(struct kt_strings *arguments, const char *name, const char *value)
{
    if (value)
        kt_strings_printf(arguments, "--%s=%s", name, value);
}

static void translate(const struct settings *settings, const struct kt_test *test,
                      struct kt_strings *arguments)
{
    bool one_thread = strcmp(test->name, "tcp-stream") == 0;
    bool has_streams = one_thread || strcmp(test->name, "tcp-bandwidth") == 0;
    add(arguments, "placement", "free");
    add(arguments, "time", settings->time);
    add(arguments, "streams", has_streams ? settings->parallel : NULL);
    add(arguments, "threads", one_thread ? NULL : settings->parallel);
    /* The datagram fits an Ethernet frame under IPv6 too. */
    add(arguments, "length", settings->udp && !settings->length ? "1448" : settings->length);
    add(arguments, "bitrate", settings->udp && !settings->bitrate ? "1M" : settings->bitrate);
    add(arguments, "window", settings->window);
    add(arguments, "interval", settings->interval);
    add(arguments, "timeout", settings->timeout);
    add(arguments, "reverse", settings->reverse ? "yes" : NULL);
    add(arguments, "no-delay", settings->no_delay ? "yes" : NULL);
    add(arguments, "json", settings->json ? "yes" : NULL);
}

static int run_client(struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    struct kt_endpoint server;
    if (!settings->connect)
        return kt_usage(call->error, "name the server with -c HOST");
    if (kt_endpoint_parse(settings->connect, (uint16_t)settings->port, &server, call->error))
        return -1;
    if (kt_given(call, "port") && server.port != settings->port)
        return kt_usage(call->error, "-c and -p name different ports");
    const struct kt_test *test = choose_test(call);
    if (!test || check_flags(call, test))
        return -1;
    struct kt_strings arguments = {0};
    kt_strings_printf(&arguments,
                      strchr(server.host, ':') ? "--connect=[%s]:%u" : "--connect=%s:%u",
                      server.host, server.port);
    translate(settings, test, &arguments);
    int code = kt_test_main(test, &arguments, call->error);
    kt_strings_free(&arguments);
    return code < 0 ? kt_fail_within(call->error, "%s", test->name) : code;
}

static bool claims(size_t count, char *const *arguments)
{
    for (size_t i = 0; i < count && arguments[0][0] == '-'; i++) {
        const char *word = arguments[i];
        if (kt_starts_with(word, "--connect") ||
            (word[0] == '-' && word[1 + strspn(word + 1, "uRNJ")] == 'c'))
            return true;
    }
    return false;
}

KT_COMMAND(client_command) = {
    .name = "client",
    .operands = "[TEST]",
    .summary = "run a test against a server, with iperf's flags",
    .description = "Runs tcp-stream, udp-rate (with -u) or the named test against `ktoll-net "
                   "serve`, unpinned and with iperf's defaults. The word client may be left out. "
                   "The protocol is ktoll's own, so the server cannot be iperf's.",
    .examples = "ktoll-net -c host.example -t 5 -P 4\n"
                "ktoll-net -c 2001:db8::1 -p 7000 -u -b 100M -R\n"
                "ktoll-net -c host.example -t 5 tcp-latency",
    .options = options,
    .settings_size = sizeof(struct settings),
    .claims = claims,
    .run = run_client,
};
