#include "protocol.h"

#include <ktoll/random.h>
#include <ktoll/version.h>
#include <math.h>
#include <string.h>

#define LARGEST_COUNT 0x1p53
#define LONGEST_S 1e8
#define FIELD(name) offsetof(struct net_iperf_parameters, name)

enum { TCP_MESSAGE_BYTES = 128 << 10, UDP_MESSAGE_BYTES = 1460 };

static const struct {
    const char *key;
    size_t offset;
    double max;
    enum net_iperf_refusal refusal;
} numbers[] = {
    {"parallel", FIELD(parallel), NET_IPERF_MAX_STREAMS, NET_IPERF_BAD_STREAMS},
    {"len", FIELD(message_bytes), NET_MAX_MESSAGE_BYTES, NET_IPERF_BAD_LENGTH},
    {"window", FIELD(window_bytes), NET_MAX_SOCKET_BUFFER_BYTES, NET_IPERF_BAD_WINDOW},
    {"MSS", FIELD(segment_bytes), UINT16_MAX, NET_IPERF_BAD_PARAMETERS},
    {"TOS", FIELD(type_of_service), UINT8_MAX, NET_IPERF_BAD_PARAMETERS},
    {"bandwidth", FIELD(bits_per_s), (double)NET_MAX_BITS_PER_S, NET_IPERF_OVER_RATE},
    {"fqrate", FIELD(kernel_bits_per_s), (double)NET_MAX_BITS_PER_S, NET_IPERF_OVER_RATE},
    {"burst", FIELD(burst), 1000, NET_IPERF_BAD_PARAMETERS},
    {"zerocopy", FIELD(zero_copy), 1, NET_IPERF_BAD_PARAMETERS},
    {"udp_counters_64bit", FIELD(wide_numbers), 1, NET_IPERF_BAD_PARAMETERS},
    {"dont_fragment", FIELD(dont_fragment), 1, NET_IPERF_BAD_PARAMETERS},
    {"num", FIELD(total_bytes), LARGEST_COUNT, NET_IPERF_BAD_PARAMETERS},
    {"blockcount", FIELD(total_messages), LARGEST_COUNT, NET_IPERF_BAD_PARAMETERS},
};

static const struct {
    const char *key;
    size_t offset;
} flags[] = {
    {"udp", FIELD(udp)},          {"reverse", FIELD(reverse)},
    {"nodelay", FIELD(no_delay)}, {"bidirectional", FIELD(bidirectional)},
    {"ktoll", FIELD(from_ktoll)},
};

/* What would change the work if it were passed over. Other unknown keys are, as by iperf3. */
static const struct {
    const char *key, *name;
    enum { ALWAYS, SENDING, RECEIVING } when;
    enum net_iperf_refusal refusal;
} unsupported[] = {
    {"authtoken", "authentication", ALWAYS, NET_IPERF_UNAUTHORISED},
    {"sctp", "SCTP", ALWAYS, NET_IPERF_NO_SCTP},
    {"mptcp", "--mptcp", ALWAYS, NET_IPERF_UNSUPPORTED},
    {"burst", "a burst in --bitrate", SENDING, NET_IPERF_UNSUPPORTED},
    {"flowlabel", "--flowlabel", SENDING, NET_IPERF_UNSUPPORTED},
    {"repeating_payload", "--repeating-payload", SENDING, NET_IPERF_UNSUPPORTED},
    {"skip_rx_copy", "--skip-rx-copy", RECEIVING, NET_IPERF_UNSUPPORTED},
};

enum net_iperf_match net_iperf_match_cookie(const uint8_t *bytes, size_t size_bytes)
{
    size_t last = NET_IPERF_COOKIE_BYTES - 1;
    for (size_t i = 0; i < size_bytes && i < last; i++)
        if (bytes[i] <= ' ' || bytes[i] > '~')
            return NET_IPERF_NO_COOKIE;
    if (size_bytes <= last)
        return NET_IPERF_PART_OF_COOKIE;
    return bytes[last] ? NET_IPERF_NO_COOKIE : NET_IPERF_COOKIE;
}

void net_iperf_make_cookie(char cookie[NET_IPERF_COOKIE_BYTES])
{
    struct kt_random random = kt_random_seeded(kt_random_fresh(), 0);
    for (size_t i = 0; i < NET_IPERF_COOKIE_BYTES - 1; i++)
        cookie[i] = (char)('a' + kt_random_below(&random, 26));
    cookie[NET_IPERF_COOKIE_BYTES - 1] = '\0';
}

bool net_iperf_copy_name(char to[NET_IPERF_NAME_BYTES], const char *name)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-");
    if (name[length] || length >= NET_IPERF_NAME_BYTES)
        return false;
    memcpy(to, name, length + 1);
    return true;
}

struct kt_json *net_iperf_parameters_encode(const struct net_iperf_parameters *parameters)
{
    const char *fields = (const char *)parameters;
    struct kt_json *json = kt_json_new(KT_JSON_OBJECT);
    /* To iperf3, a flag that is there is set. */
    if (!parameters->udp)
        kt_json_put_boolean(json, "tcp", true);
    for (size_t i = 0; i < KT_LENGTH(flags); i++)
        if (*(const bool *)(fields + flags[i].offset))
            kt_json_put_boolean(json, flags[i].key, true);
    for (size_t i = 0; i < KT_LENGTH(numbers); i++) {
        uint64_t value = *(const uint64_t *)(fields + numbers[i].offset);
        if (value)
            kt_json_put_number(json, numbers[i].key, (double)value);
    }
    kt_json_put_number(json, "omit", (double)parameters->omit_ns / KT_SECOND);
    /* In whole seconds. It only bounds the test, which the client ends. */
    kt_json_put_number(json, "time", ceil((double)parameters->time_ns / KT_SECOND));
    if (parameters->server_cpu >= 0)
        kt_json_put_number(json, "server_affinity", parameters->server_cpu);
    if (*parameters->congestion)
        kt_json_put_string(json, "congestion", parameters->congestion);
    kt_json_put_string(json, "client_version", "ktoll " KT_VERSION);
    return json;
}

/* An absent number is 0. */
static int read_number(const struct kt_json *object, const char *key, double max, double *number,
                       struct kt_error *error)
{
    *number = kt_json_get(object, key) ? kt_json_number(object, key, NAN) : 0;
    if (*number >= 0 && *number <= max)
        return 0;
    return kt_fail(error, "\"%s\" must be a number from 0 to %.0f", key, max);
}

static bool is_set(const struct kt_json *object, const char *key)
{
    return kt_json_boolean(object, key, false) || kt_json_number(object, key, 0) != 0 ||
           kt_json_string(object, key, NULL);
}

#define REFUSE(refusal, ...) (kt_error_set(error, KT_FAILED, 0, __VA_ARGS__), (int)(refusal))

static int check_parameters(const struct kt_json *json, struct net_iperf_parameters *parameters,
                            struct kt_error *error)
{
    bool applies[] = {[ALWAYS] = true,
                      [SENDING] = parameters->reverse || parameters->bidirectional,
                      [RECEIVING] = !parameters->reverse};
    for (size_t i = 0; i < KT_LENGTH(unsupported); i++)
        if (applies[unsupported[i].when] && is_set(json, unsupported[i].key))
            return REFUSE(unsupported[i].refusal, "%s is not supported", unsupported[i].name);
    if (parameters->reverse && parameters->bidirectional)
        return REFUSE(NET_IPERF_BAD_PARAMETERS, "-R and --bidir exclude each other");
    if (!parameters->parallel)
        parameters->parallel = 1;
    if (!parameters->message_bytes)
        parameters->message_bytes = parameters->udp ? UDP_MESSAGE_BYTES : TCP_MESSAGE_BYTES;
    if (parameters->udp && (parameters->message_bytes < NET_IPERF_HEADER_BYTES ||
                            parameters->message_bytes > NET_MAX_DATAGRAM_BYTES))
        return REFUSE(NET_IPERF_BAD_LENGTH, "a datagram must have %d to %d bytes",
                      NET_IPERF_HEADER_BYTES, NET_MAX_DATAGRAM_BYTES);
    if (!net_iperf_copy_name(parameters->congestion, kt_json_string(json, "congestion", "")))
        return REFUSE(NET_IPERF_BAD_CONGESTION, "no congestion control has such a name");
    return 0;
}

int net_iperf_parameters_decode(const struct kt_json *json, struct net_iperf_parameters *parameters,
                                struct kt_error *error)
{
    char *fields = (char *)parameters;
    double number, time_s, omit_s;
    *parameters = (struct net_iperf_parameters){.server_cpu = -1};
    if (json->type != KT_JSON_OBJECT)
        return REFUSE(NET_IPERF_BAD_PARAMETERS, "the parameters are not a JSON object");
    for (size_t i = 0; i < KT_LENGTH(flags); i++)
        *(bool *)(fields + flags[i].offset) = is_set(json, flags[i].key);
    for (size_t i = 0; i < KT_LENGTH(numbers); i++) {
        if (read_number(json, numbers[i].key, numbers[i].max, &number, error))
            return (int)numbers[i].refusal;
        *(uint64_t *)(fields + numbers[i].offset) = (uint64_t)number;
    }
    if (read_number(json, "time", LONGEST_S, &time_s, error) ||
        read_number(json, "omit", LONGEST_S, &omit_s, error))
        return NET_IPERF_BAD_TIME;
    parameters->omit_ns = (uint64_t)(omit_s * KT_SECOND);
    /* Some clients send their default time beside a total. */
    if (!parameters->total_bytes && !parameters->total_messages)
        parameters->time_ns = (uint64_t)(time_s * KT_SECOND);
    if (read_number(json, "server_affinity", UINT16_MAX, &number, error))
        return NET_IPERF_BAD_CPU;
    if (kt_json_get(json, "server_affinity"))
        parameters->server_cpu = (int)number;
    return check_parameters(json, parameters, error);
}

size_t net_iperf_stream_id(size_t index)
{
    return index ? index + 2 : 1;
}

struct kt_json *net_iperf_results_encode(const struct net_iperf_results *results)
{
    struct kt_json *json = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(json, "cpu_util_total", results->cpu_user + results->cpu_system);
    kt_json_put_number(json, "cpu_util_user", results->cpu_user);
    kt_json_put_number(json, "cpu_util_system", results->cpu_system);
    if (*results->congestion)
        kt_json_put_string(json, "congestion_used", results->congestion);
    struct kt_json *streams = kt_json_put_array(json, "streams");
    bool has_retransmits = false;
    for (size_t i = 0; i < results->stream_count; i++) {
        const struct net_iperf_counts *timed = &results->timed[i], *omitted = &results->omitted[i];
        struct kt_json *stream = kt_json_put_object(streams, NULL);
        bool known = timed->retransmits != NET_UNKNOWN;
        has_retransmits |= known;
        kt_json_put_number(stream, "id", (double)net_iperf_stream_id(i));
        kt_json_put_number(stream, "bytes", (double)timed->bytes);
        kt_json_put_number(stream, "retransmits", known ? (double)timed->retransmits : -1);
        kt_json_put_number(stream, "jitter", timed->jitter_s);
        kt_json_put_number(stream, "errors", (double)(omitted->lost + timed->lost));
        kt_json_put_number(stream, "omitted_errors", (double)omitted->lost);
        kt_json_put_number(stream, "packets", (double)(omitted->datagrams + timed->datagrams));
        kt_json_put_number(stream, "omitted_packets", (double)omitted->datagrams);
        kt_json_put_number(stream, "reordered", (double)timed->reordered); /* ours */
        kt_json_put_number(stream, "start_time", 0);
        kt_json_put_number(stream, "end_time", timed->seconds);
    }
    kt_json_put_number(json, "sender_has_retransmits", has_retransmits);
    return json;
}

/* NET_UNKNOWN for what cannot be a count: 3.12 writes -1 as 2^64 - 1. */
static uint64_t optional_count(const struct kt_json *stream, const char *key)
{
    double number = kt_json_number(stream, key, -1);
    return number >= 0 && number <= UINT32_MAX ? (uint64_t)number : NET_UNKNOWN;
}

static int decode_stream(const struct kt_json *stream, struct net_iperf_counts *counts,
                         struct kt_error *error)
{
    double bytes, lost, omitted_lost, start_s, end_s;
    if (!kt_json_get(stream, "bytes"))
        return kt_fail(error, "a stream has no \"bytes\"");
    if (read_number(stream, "bytes", LARGEST_COUNT, &bytes, error) ||
        read_number(stream, "errors", LARGEST_COUNT, &lost, error) ||
        read_number(stream, "omitted_errors", LARGEST_COUNT, &omitted_lost, error) ||
        read_number(stream, "jitter", LONGEST_S, &counts->jitter_s, error) ||
        read_number(stream, "start_time", LONGEST_S, &start_s, error) ||
        read_number(stream, "end_time", LONGEST_S, &end_s, error))
        return -1;
    counts->bytes = (uint64_t)bytes;
    counts->lost = (uint64_t)fmax(0, lost - omitted_lost);
    counts->seconds = fmax(0, end_s - start_s);
    counts->retransmits = optional_count(stream, "retransmits");
    counts->reordered = optional_count(stream, "reordered");
    return 0;
}

int net_iperf_results_decode(const struct kt_json *json, struct net_iperf_results *results,
                             struct kt_error *error)
{
    size_t index = 0;
    KT_JSON_EACH (stream, kt_json_get(json, "streams")) {
        if (index == results->stream_count ||
            kt_json_number(stream, "id", 0) != (double)net_iperf_stream_id(index))
            return kt_fail(error, "the results have a stream that the test had not");
        struct net_iperf_counts *counts = &results->timed[index++];
        if (decode_stream(stream, counts, error))
            return kt_fail_within(error, "the results");
        if (kt_json_number(json, "sender_has_retransmits", 0) != 1)
            counts->retransmits = NET_UNKNOWN;
        results->lost_includes_omitted = !kt_json_get(stream, "omitted_errors");
    }
    if (index < results->stream_count)
        return kt_fail(error, "the results have %zu of %zu streams", index, results->stream_count);
    results->cpu_user = kt_json_number(json, "cpu_util_user", 0);
    results->cpu_system = kt_json_number(json, "cpu_util_system", 0);
    net_iperf_copy_name(results->congestion, kt_json_string(json, "congestion_used", ""));
    return 0;
}

static void stamp(uint8_t *datagram, unsigned number_bytes, uint64_t number)
{
    uint64_t now_ns = kt_now_ns();
    net_put(datagram, 4, now_ns / KT_SECOND);
    net_put(datagram + 4, 4, now_ns % KT_SECOND / KT_MICROSECOND);
    net_put(datagram + 8, number_bytes, number + 1);
}

void net_iperf_stamp(uint8_t *datagram, uint64_t number)
{
    stamp(datagram, 4, number);
}

void net_iperf_stamp_wide(uint8_t *datagram, uint64_t number)
{
    stamp(datagram, 8, number);
}

int net_iperf_receive(struct net_iperf_receiver *receiver, const uint8_t *datagram,
                      size_t size_bytes, uint64_t now_ns, struct kt_error *error)
{
    struct net_tally *tally = &receiver->tally;
    if (size_bytes != tally->message_bytes)
        return 0;
    if (receiver->checked &&
        !net_payload_matches(datagram, NET_IPERF_HEADER_BYTES, tally->message_bytes))
        return kt_fail(error, "a datagram arrived damaged");
    /* The number nearest to the next that has these low bits, since narrow ones wrap around. */
    uint32_t low_bits = (uint32_t)net_get(datagram + (receiver->wide_numbers ? 12 : 8), 4) - 1;
    int64_t number =
        (int64_t)tally->next_number + (int32_t)(low_bits - (uint32_t)tally->next_number);
    if (number < 0 || (double)number > LARGEST_COUNT || !net_tally_count(tally, (uint64_t)number))
        return 0;
    /* The clocks' offset is in every delay, and cancels. */
    double delay_s = (double)now_ns / KT_SECOND - (double)net_get(datagram, 4) -
                     (double)net_get(datagram + 4, 4) / 1e6;
    if (tally->received > 1)
        receiver->jitter_s += (fabs(delay_s - receiver->delay_s) - receiver->jitter_s) / 16;
    receiver->delay_s = delay_s;
    return 0;
}
