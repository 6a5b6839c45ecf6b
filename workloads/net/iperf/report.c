#include "report.h"

#include "workloads/net/wire/tuning.h"

#include <ctype.h>
#include <ktoll/version.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

enum { WITH_LOSS = 1, SENDER = 2 };

static void put_count(struct kt_json *object, const char *key, uint64_t count)
{
    kt_json_put_number(object, key, (double)count);
}

static void put_address(struct kt_json *object, const char *host_key, const char *port_key,
                        const struct kt_address *address)
{
    struct kt_endpoint endpoint = {0};
    struct kt_error ignored;
    kt_endpoint_parse(kt_address_format(address).text, 0, &endpoint, &ignored);
    kt_json_put_string(object, host_key, endpoint.host);
    put_count(object, port_key, endpoint.port);
}

void net_iperf_report_start(struct net_iperf_client *client)
{
    const struct net_iperf_session *session = &client->session;
    const struct net_iperf_parameters *parameters = &session->parameters;
    struct kt_json *start = client->start = kt_json_new(KT_JSON_OBJECT);
    client->intervals = kt_json_new(KT_JSON_ARRAY);
    client->reported = kt_allocate(session->stream_count, sizeof *client->reported);
    client->paths = kt_allocate(session->stream_count, sizeof *client->paths);
    struct kt_json *connected = kt_json_put_array(start, "connected");
    for (size_t i = 0; i < session->stream_count; i++) {
        struct kt_json *stream = kt_json_put_object(connected, NULL);
        struct kt_address local;
        struct kt_error ignored;
        kt_socket_address(session->streams[i].socket, &local, &ignored);
        put_count(stream, "socket", (uint64_t)session->streams[i].socket);
        put_address(stream, "local_host", "local_port", &local);
        put_address(stream, "remote_host", "remote_port", &client->address);
    }
    struct utsname system;
    char text[sizeof system];
    uname(&system);
    snprintf(text, sizeof text, "%s %s %s %s %s", system.sysname, system.nodename, system.release,
             system.version, system.machine);
    kt_json_put_string(start, "version", "ktoll-net " KT_VERSION);
    kt_json_put_string(start, "system_info", text);
    time_t now = time(NULL);
    strftime(text, sizeof text, "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&now, &(struct tm){0}));
    struct kt_json *timestamp = kt_json_put_object(start, "timestamp");
    kt_json_put_string(timestamp, "time", text);
    put_count(timestamp, "timesecs", (uint64_t)now);
    struct kt_json *server = kt_json_put_object(start, "connecting_to");
    kt_json_put_string(server, "host", client->server.host);
    put_count(server, "port", kt_address_port(&client->address));
    if (!parameters->udp)
        put_count(start, parameters->segment_bytes ? "tcp_mss" : "tcp_mss_default",
                  net_tcp_info(session->streams[0].socket).tcpi_snd_mss);
    struct kt_json *test = kt_json_put_object(start, "test_start");
    kt_json_put_string(test, "protocol", parameters->udp ? "UDP" : "TCP");
    put_count(test, "num_streams", parameters->parallel);
    put_count(test, "blksize", parameters->message_bytes);
    kt_json_put_number(test, "omit", (double)parameters->omit_ns / 1e9);
    kt_json_put_number(test, "duration", (double)parameters->time_ns / 1e9);
    put_count(test, "bytes", parameters->total_bytes);
    put_count(test, "blocks", parameters->total_messages);
    put_count(test, "reverse", parameters->reverse);
    put_count(test, "bidir", parameters->bidirectional);
    put_count(test, "tos", parameters->type_of_service);
    put_count(test, "target_bitrate", parameters->bits_per_s);
}

static void add(struct net_iperf_counts *sum, const struct net_iperf_counts *counts, size_t of)
{
    sum->bytes += counts->bytes;
    sum->datagrams += counts->datagrams;
    sum->lost += counts->lost;
    sum->retransmits = sum->retransmits == NET_UNKNOWN || counts->retransmits == NET_UNKNOWN
                           ? NET_UNKNOWN
                           : sum->retransmits + counts->retransmits;
    sum->reordered = sum->reordered == NET_UNKNOWN || counts->reordered == NET_UNKNOWN
                         ? NET_UNKNOWN
                         : sum->reordered + counts->reordered;
    sum->jitter_s += counts->jitter_s / (double)of;
    sum->seconds = fmax(sum->seconds, counts->seconds);
}

struct net_iperf_counts net_iperf_sum(const struct net_iperf_session *session, size_t first,
                                      size_t count, bool sent)
{
    struct net_iperf_counts sum = {0};
    for (size_t i = first; i < first + count; i++)
        add(&sum, &(session->streams[i].sends == sent ? &session->own : &session->peer)->timed[i],
            count);
    return sum;
}

static void put_loss(struct kt_json *row, const struct net_iperf_counts *received)
{
    kt_json_put_number(row, "jitter_ms", received->jitter_s * 1e3);
    put_count(row, "lost_packets", received->lost);
    kt_json_put_number(row, "lost_percent",
                       100 * (double)received->lost / fmax(1, (double)received->datagrams));
    if (received->reordered != NET_UNKNOWN)
        put_count(row, "out_of_order", received->reordered);
}

static struct kt_json *put_row(struct kt_json *parent, const char *key, bool udp, double start_s,
                               const struct net_iperf_counts *counts, unsigned flags)
{
    struct kt_json *row = kt_json_put_object(parent, key);
    kt_json_put_number(row, "start", start_s);
    kt_json_put_number(row, "end", start_s + counts->seconds);
    kt_json_put_number(row, "seconds", counts->seconds);
    put_count(row, "bytes", counts->bytes);
    kt_json_put_number(row, "bits_per_second", 8 * (double)counts->bytes / counts->seconds);
    if (!udp && counts->retransmits != NET_UNKNOWN)
        put_count(row, "retransmits", counts->retransmits);
    if (udp)
        put_count(row, "packets", counts->datagrams);
    if (udp && flags & WITH_LOSS)
        put_loss(row, counts);
    kt_json_put_boolean(row, "sender", flags & SENDER);
    return row;
}

/* As in iperf3, bytes go by powers of 1024 and bits by powers of 1000. */
static void print_amount(FILE *stream, double amount, bool bits, char unit)
{
    static const char *const prefixes[] = {"", "K", "M", "G", "T"};
    size_t power = 0;
    for (; power < 4 && (unit ? *prefixes[power] != toupper(unit) : amount >= 999.5); power++)
        amount /= bits ? 1000 : 1024;
    int decimals = amount < 9.995 ? 2 : amount < 99.95 ? 1 : 0;
    fprintf(stream, "  %4.*f %s%s", decimals, amount, prefixes[power], bits ? "bits" : "Bytes");
}

/* A row without a socket is a sum. */
static void print_row(FILE *stream, const struct net_iperf_client *client,
                      const struct kt_json *row, bool client_sends, const char *note)
{
    if (kt_json_get(row, "socket"))
        fprintf(stream, "[%3.0f]", kt_json_number(row, "socket", 0));
    else
        fputs("[SUM]", stream);
    if (client->session.parameters.bidirectional)
        fputs(client_sends ? "[TX-C]" : "[RX-C]", stream);
    fprintf(stream, " %6.2f-%-6.2f sec", kt_json_number(row, "start", 0),
            kt_json_number(row, "end", 0));
    bool bits = !isupper(client->unit);
    print_amount(stream, kt_json_number(row, "bytes", 0), false, 0);
    print_amount(stream, kt_json_number(row, "bits_per_second", 0) / (bits ? 1 : 8), bits,
                 client->unit);
    fputs("/sec", stream);
    if (kt_json_get(row, "retransmits"))
        fprintf(stream, "  %.0f retransmits", kt_json_number(row, "retransmits", 0));
    if (kt_json_get(row, "jitter_ms"))
        fprintf(stream, "  %.3f ms  %.0f/%.0f (%.3g%%)", kt_json_number(row, "jitter_ms", 0),
                kt_json_number(row, "lost_packets", 0), kt_json_number(row, "packets", 0),
                kt_json_number(row, "lost_percent", 0));
    fprintf(stream, "%s%s\n", *note ? "  " : "", note);
}

static void put_path(struct kt_json *row, int socket, struct net_iperf_path *path)
{
    struct tcp_info info = net_tcp_info(socket);
    uint64_t window_bytes = (uint64_t)info.tcpi_snd_cwnd * info.tcpi_snd_mss;
    put_count(row, "snd_cwnd", window_bytes);
    put_count(row, "rtt", info.tcpi_rtt);
    put_count(row, "rttvar", info.tcpi_rttvar);
    put_count(row, "pmtu", info.tcpi_pmtu);
    if (!path->count++ || info.tcpi_rtt < path->min_rtt_us)
        path->min_rtt_us = info.tcpi_rtt;
    if (info.tcpi_rtt > path->max_rtt_us)
        path->max_rtt_us = info.tcpi_rtt;
    if (window_bytes > path->max_window_bytes)
        path->max_window_bytes = window_bytes;
    path->rtt_sum_us += info.tcpi_rtt;
}

void net_iperf_report_interval(struct net_iperf_client *client, uint64_t now_ns)
{
    const struct net_iperf_session *session = &client->session;
    size_t parallel = session->parameters.parallel;
    bool udp = session->parameters.udp;
    double start_s = (double)(client->reported_ns - session->start_ns) / 1e9;
    struct kt_json *interval = kt_json_new(KT_JSON_OBJECT);
    struct kt_json *streams = kt_json_put_array(interval, "streams");
    for (size_t first = 0; first < session->stream_count; first += parallel) {
        bool sends = session->streams[first].sends;
        unsigned flags = sends ? SENDER : WITH_LOSS;
        struct net_iperf_counts sum = {0};
        struct kt_json *row = NULL;
        for (size_t i = first; i < first + parallel; i++) {
            struct net_iperf_counts total = net_iperf_stream_counts(&session->streams[i]);
            struct net_iperf_counts counts = net_iperf_counts_since(total, &client->reported[i]);
            counts.seconds = (double)(now_ns - client->reported_ns) / 1e9;
            client->reported[i] = total;
            add(&sum, &counts, parallel);
            row = put_row(streams, NULL, udp, start_s, &counts, flags);
            put_count(row, "socket", (uint64_t)session->streams[i].socket);
            kt_json_put_boolean(row, "omitted", session->omitting);
            if (sends && !udp)
                put_path(row, session->streams[i].socket,
                         session->omitting ? &(struct net_iperf_path){0} : &client->paths[i]);
        }
        struct kt_json *sum_row =
            put_row(interval, first ? "sum_bidir_reverse" : "sum", udp, start_s, &sum, flags);
        kt_json_put_boolean(sum_row, "omitted", session->omitting);
        if (client->interval_ns)
            print_row(stderr, client, parallel > 1 ? sum_row : row, sends,
                      session->omitting ? "(omitted)" : "");
    }
    client->reported_ns = now_ns;
    if (client->keeps_intervals)
        kt_json_put(client->intervals, NULL, interval);
    else
        kt_json_free(interval);
}

void net_iperf_report_progress(struct net_iperf_client *client, struct kt_json *result)
{
    kt_json_put(result, "start", client->start ? client->start : kt_json_new(KT_JSON_OBJECT));
    kt_json_put(result, "intervals",
                client->start ? client->intervals : kt_json_new(KT_JSON_ARRAY));
    client->start = client->intervals = NULL;
}

/* Puts and prints the two ends of one stream (count 0), or of a direction. */
static void put_ends(const struct net_iperf_client *client, struct kt_json *parent,
                     const char *const keys[3], size_t first, size_t count, FILE *stream)
{
    const struct net_iperf_session *session = &client->session;
    bool udp = session->parameters.udp, sends = session->streams[first].sends;
    struct net_iperf_counts sent = net_iperf_sum(session, first, count ? count : 1, true);
    struct net_iperf_counts received = net_iperf_sum(session, first, count ? count : 1, false);
    received.retransmits = NET_UNKNOWN;
    struct kt_json *rows[] = {
        put_row(parent, keys[0], udp, 0, &sent, sends || udp ? SENDER : 0),
        put_row(parent, keys[1], udp, 0, &received, WITH_LOSS | (sends && !udp ? SENDER : 0)),
    };
    for (size_t i = 0; i < 2; i++) {
        if (!count)
            put_count(rows[i], "socket", (uint64_t)session->streams[first].socket);
        if (stream)
            print_row(stream, client, rows[i], sends, i ? "receiver" : "sender");
    }
    const struct net_iperf_path *path = &client->paths[first];
    if (!count && path->count) {
        put_count(rows[0], "max_snd_cwnd", path->max_window_bytes);
        put_count(rows[0], "max_rtt", path->max_rtt_us);
        put_count(rows[0], "min_rtt", path->min_rtt_us);
        put_count(rows[0], "mean_rtt", path->rtt_sum_us / path->count);
    }
    /* iperf3's oldest row for UDP mixes the sender's amounts with the receiver's loss. */
    if (udp) {
        put_loss(rows[0], &received);
        kt_json_put_boolean(kt_json_put(parent, keys[2], kt_json_copy(rows[0])), "sender", sends);
    }
}

void net_iperf_report_end(const struct net_iperf_client *client, struct kt_json *result,
                          FILE *stream)
{
    static const char *const keys[][3] = {
        {"sender", "receiver", "udp"},
        {"sum_sent", "sum_received", "sum"},
        {"sum_sent_bidir_reverse", "sum_received_bidir_reverse", "sum_bidir_reverse"},
    };
    const struct net_iperf_session *session = &client->session;
    size_t parallel = session->parameters.parallel;
    struct kt_json *end = kt_json_put_object(result, "end");
    struct kt_json *streams = kt_json_put_array(end, "streams");
    for (size_t first = 0; first < session->stream_count; first += parallel) {
        for (size_t i = first; i < first + parallel; i++)
            put_ends(client, kt_json_put_object(streams, NULL), keys[0], i, 0, stream);
        put_ends(client, end, keys[first ? 2 : 1], first, parallel, parallel > 1 ? stream : NULL);
    }
    const struct net_iperf_results *own = &session->own, *peer = &session->peer;
    struct kt_json *cpu = kt_json_put_object(end, "cpu_utilization_percent");
    kt_json_put_number(cpu, "host_total", own->cpu_user + own->cpu_system);
    kt_json_put_number(cpu, "host_user", own->cpu_user);
    kt_json_put_number(cpu, "host_system", own->cpu_system);
    kt_json_put_number(cpu, "remote_total", peer->cpu_user + peer->cpu_system);
    kt_json_put_number(cpu, "remote_user", peer->cpu_user);
    kt_json_put_number(cpu, "remote_system", peer->cpu_system);
    bool reverse = session->parameters.reverse;
    if (*own->congestion)
        kt_json_put_string(end, reverse ? "receiver_tcp_congestion" : "sender_tcp_congestion",
                           own->congestion);
    if (*peer->congestion)
        kt_json_put_string(end, reverse ? "sender_tcp_congestion" : "receiver_tcp_congestion",
                           peer->congestion);
}
