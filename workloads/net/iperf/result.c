#include "result.h"

#include "report.h"

#include <inttypes.h>
#include <ktoll/runner.h>
#include <ktoll/text.h>
#include <ktoll/version.h>
#include <signal.h>

static struct net_iperf_client *_Atomic running;
static atomic_int stop_signal;

static void stop(int signal_number)
{
    stop_signal = signal_number;
    running->stop = true;
}

static void put_metric(struct kt_json *metrics, const char *name, double value, enum kt_unit unit,
                       enum kt_better better)
{
    struct kt_json *metric = kt_json_put_object(metrics, NULL);
    kt_json_put_string(metric, "name", name);
    kt_json_put_number(metric, "value", kt_unit_from_base(unit, value));
    kt_json_put_string(metric, "unit", kt_unit_name(unit));
    kt_json_put_string(metric, "better", kt_better_name(better));
}

static double nanoseconds(struct timeval time)
{
    return (double)time.tv_sec * 1e9 + (double)time.tv_usec * 1e3;
}

static void put_usage(struct kt_json *usage, const struct rusage *from, const struct rusage *to,
                      double ops)
{
    const struct {
        const char *key;
        double amount;
    } rows[] = {
        {"user_ns", nanoseconds(to->ru_utime) - nanoseconds(from->ru_utime)},
        {"system_ns", nanoseconds(to->ru_stime) - nanoseconds(from->ru_stime)},
        {"voluntary_switches", (double)(to->ru_nvcsw - from->ru_nvcsw)},
        {"involuntary_switches", (double)(to->ru_nivcsw - from->ru_nivcsw)},
        {"minor_faults", (double)(to->ru_minflt - from->ru_minflt)},
        {"major_faults", (double)(to->ru_majflt - from->ru_majflt)},
    };
    for (size_t i = 0; i < KT_LENGTH(rows); i++)
        kt_json_put_number(usage, rows[i].key, rows[i].amount / ops);
}

/* What has arrived, in both directions together. */
static void put_score(struct kt_json *result, const struct net_iperf_client *client)
{
    const struct net_iperf_session *session = &client->session;
    struct net_iperf_counts sent = net_iperf_sum(session, 0, session->stream_count, true);
    struct net_iperf_counts received = net_iperf_sum(session, 0, session->stream_count, false);
    double message_bytes = (double)session->parameters.message_bytes, omitted_bytes = 0;
    double ops = (double)received.bytes / message_bytes, seconds = received.seconds;
    for (size_t i = 0; i < session->stream_count; i++)
        omitted_bytes += (double)session->own.omitted[i].bytes;
    kt_json_put_number(result, "ops", ops);
    kt_json_put_number(result, "seconds", seconds);
    kt_json_put_number(result, "warmup_ops", omitted_bytes / message_bytes);
    struct kt_json *metrics = kt_json_put_array(result, "metrics");
    bool udp = session->parameters.udp;
    if (udp)
        put_metric(metrics, "rate", ops / seconds, KT_OPS_PER_S, KT_HIGHER);
    put_metric(metrics, "throughput", (double)received.bytes / seconds, KT_MBIT_PER_S,
               udp ? KT_NEITHER : KT_HIGHER);
    if (udp) {
        put_metric(metrics, "sent", (double)sent.datagrams / sent.seconds, KT_OPS_PER_S,
                   KT_NEITHER);
        put_metric(metrics, "loss", (double)received.lost / (double)received.datagrams,
                   KT_PERCENTAGE, KT_NEITHER);
        if (received.reordered != NET_UNKNOWN)
            put_metric(metrics, "reordered", (double)received.reordered, KT_EVENTS, KT_NEITHER);
        put_metric(metrics, "jitter", received.jitter_s * 1e9, KT_MS, KT_NEITHER);
    } else if (sent.retransmits != NET_UNKNOWN) {
        put_metric(metrics, "retransmits", (double)sent.retransmits, KT_EVENTS, KT_NEITHER);
    }
    put_usage(kt_json_put_object(result, "usage"), &session->start_usage, &session->end_usage, ops);
    struct kt_json *notes = kt_json_put_object(result, "notes");
    const char *congestion =
        (session->parameters.reverse ? &session->peer : &session->own)->congestion;
    if (*congestion)
        kt_json_put_string(notes, "congestion", congestion);
    kt_json_put_string(notes, "server", kt_address_format(&client->address).text);
    kt_json_put_string(notes, "data",
                       session->peer_is_ktoll ? "checked" : "not checked: the server is iperf3");
}

/* Under the names of the stand-in test's options. "protocol" keeps the two from being compared. */
static void put_options(struct kt_json *result, const struct net_iperf_client *client)
{
    const struct net_iperf_parameters *parameters = &client->session.parameters;
    struct kt_json *options = kt_json_put_object(result, "options");
    kt_json_put_string(options, "protocol", "iperf3");
    kt_json_put_string(options, "connect", kt_endpoint_format(&client->server).text);
    kt_json_put_number(options, "streams", (double)parameters->parallel);
    kt_json_put_number(options, "threads", 1);
    kt_json_put_string(options, "placement", "free");
    kt_json_put_number(options, "length", (double)parameters->message_bytes);
    kt_json_put_boolean(options, "reverse", parameters->reverse);
    kt_json_put_boolean(options, "bidir", parameters->bidirectional);
    kt_json_put_number(options, "bitrate", (double)parameters->bits_per_s);
    kt_json_put_boolean(options, "no-delay", parameters->no_delay);
    kt_json_put_number(options, "window", (double)parameters->window_bytes);
    kt_json_put_number(options, "bytes", (double)parameters->total_bytes);
    kt_json_put_number(options, "blockcount", (double)parameters->total_messages);
    kt_json_put_number(options, "set-mss", (double)parameters->segment_bytes);
    kt_json_put_number(options, "tos", (double)parameters->type_of_service);
    kt_json_put_string(options, "congestion",
                       *parameters->congestion ? parameters->congestion : NULL);
    kt_json_put_boolean(options, "zerocopy", parameters->zero_copy);
    struct kt_json *defining = kt_json_put_array(result, "defining");
    KT_JSON_EACH (option, options)
        kt_json_put_string(defining, NULL, option->key);
    kt_json_put_number(options, "interval", (double)client->interval_ns / 1e9);
    kt_json_put_number(options, "timeout", (double)client->session.timeout_ns / 1e9);
    kt_json_put_number(options, "time", (double)parameters->time_ns / 1e9);
    kt_json_put_number(options, "warmup", (double)parameters->omit_ns / 1e9);
}

static int run(struct net_iperf_client *client, struct kt_error *error)
{
    const struct net_iperf_session *session = &client->session;
    struct sigaction action = {.sa_handler = stop, .sa_flags = (int)SA_RESETHAND};
    running = client;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* sendfile has no flag against it. */
    void (*pipe_action)(int) = signal(SIGPIPE, SIG_IGN);
    int status = net_iperf_client_run(client, error);
    signal(SIGPIPE, pipe_action);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    size_t parallel = session->parameters.parallel;
    for (size_t first = 0; first < session->stream_count && status == 0; first += parallel)
        if (!net_iperf_sum(session, first, parallel, false).bytes)
            status = kt_fail(error, "none of %" PRIu64 " bytes arrived%s",
                             net_iperf_sum(session, first, parallel, true).bytes,
                             session->parameters.udp ? "; try a smaller -l" : "");
    return status;
}

int net_iperf_main(struct net_iperf_client *client, bool json)
{
    const struct net_iperf_parameters *parameters = &client->session.parameters;
    const char *id = parameters->udp ? "net.udp-rate" : "net.tcp-stream";
    struct kt_error error;
    client->keeps_intervals = json;
    enum kt_status status = run(client, &error) ? error.status : KT_OK;

    struct kt_json *result = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(result, "format", KT_FORMAT);
    kt_json_put_string(result, "test", id);
    kt_json_put_number(result, "revision", kt_test_find(id + sizeof "net")->revision);
    kt_json_put_string(result, "status", kt_status_name(status));
    if (status == KT_OK)
        put_score(result, client);
    put_options(result, client);
    net_iperf_report_progress(client, result);
    if (status == KT_OK) {
        net_iperf_report_end(client, result, json ? NULL : stdout);
    } else {
        kt_json_put_object(result, "end");
        kt_json_put_string(result, "reason", error.message);
        kt_json_put_string(result, "error", error.message);
        kt_print_wrapped(stderr, "", "%s %s: %s", id, kt_status_name(status), error.message);
    }
    if (json)
        kt_json_print(stdout, result, KT_JSON_ONE_LINE);
    else
        KT_JSON_EACH (note, kt_json_get(result, "notes"))
            kt_print_wrapped(stdout, "  ", "%s: %s", note->key, note->string);
    kt_json_free(result);
    net_iperf_client_close(client);
    /* A signal is the ordinary end only of a test that has no other. */
    if (stop_signal &&
        (parameters->time_ns || parameters->total_bytes || parameters->total_messages)) {
        fflush(stdout);
        raise(stop_signal);
    }
    return (int)status;
}
