#include "control.h"

#include "workloads/net/wire/reader.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>

int net_iperf_send_state(int socket, enum net_iperf_state state, struct kt_error *error)
{
    return kt_send_all(socket, &(int8_t){(int8_t)state}, 1, error);
}

void net_iperf_send_refusal(int socket, int refusal)
{
    bool busy = refusal == NET_IPERF_BUSY;
    uint8_t bytes[9] = {(uint8_t)(busy ? NET_IPERF_BUSY : NET_IPERF_ERROR)};
    net_put(bytes + 1, 4, (uint64_t)refusal);
    send(socket, bytes, busy ? 1 : sizeof bytes, MSG_DONTWAIT | MSG_NOSIGNAL);
}

int net_iperf_send_json(int socket, struct kt_json *json, struct kt_error *error)
{
    struct kt_text text = {0};
    kt_text_printf(&text, "%*s", NET_IPERF_LENGTH_BYTES, "");
    kt_json_write(&text, json, KT_JSON_ONE_LINE);
    net_put((uint8_t *)text.data, NET_IPERF_LENGTH_BYTES, text.length - NET_IPERF_LENGTH_BYTES);
    int status = kt_send_all(socket, text.data, text.length, error);
    kt_text_free(&text);
    kt_json_free(json);
    return status;
}

/* One deadline for the whole, so that a trickle cannot hold this end. */
static int receive(int socket, void *bytes, size_t size_bytes, uint64_t timeout_ns,
                   struct kt_error *error)
{
    uint64_t deadline_ns = kt_now_ns() + timeout_ns;
    for (size_t done = 0; done < size_bytes;) {
        if (kt_socket_wait(socket, POLLIN, deadline_ns, error))
            return -1;
        ssize_t count = recv(socket, (char *)bytes + done, size_bytes - done, 0);
        if (count <= 0)
            return count ? kt_fail_errno(error, "receive") : net_peer_closed(error);
        done += (size_t)count;
    }
    return 0;
}

static int receive_refusal(int socket, uint64_t timeout_ns, struct kt_error *error)
{
    static const struct {
        enum net_iperf_refusal number;
        const char *text;
    } reasons[] = {
        {NET_IPERF_BAD_TIME, "the test is too long"},
        {NET_IPERF_BAD_STREAMS, "there are too many streams"},
        {NET_IPERF_BAD_LENGTH, "-l is too large"},
        {NET_IPERF_BAD_WINDOW, "-w is too large"},
        {NET_IPERF_OVER_RATE, "the rate is above its limit"},
        {NET_IPERF_BAD_CPU, "it cannot use the CPU of -A"},
        {NET_IPERF_BAD_CONGESTION, "it lacks the congestion control of -C"},
        {NET_IPERF_UNAUTHORISED, "it wants authentication, which is not supported"},
    };
    uint8_t bytes[8];
    if (receive(socket, bytes, sizeof bytes, timeout_ns, error))
        return -1;
    uint64_t number = net_get(bytes, 4);
    for (size_t i = 0; i < KT_LENGTH(reasons); i++)
        if (reasons[i].number == number)
            return kt_fail(error, "it refused: %s", reasons[i].text);
    return kt_fail(error, "it refused with iperf3's error %" PRIu64 "; its log says why", number);
}

int net_iperf_receive_state(int socket, uint64_t timeout_ns, int *state, struct kt_error *error)
{
    uint8_t byte;
    if (receive(socket, &byte, 1, timeout_ns, error))
        return -1;
    *state = byte > INT8_MAX ? byte - 256 : byte;
    if (*state == NET_IPERF_ERROR)
        return receive_refusal(socket, timeout_ns, error);
    if (*state == NET_IPERF_BUSY)
        return kt_fail(error, "it is busy; try again later, or with fewer streams");
    if (*state == NET_IPERF_SERVER_STOPS || *state == NET_IPERF_CLIENT_STOPS)
        return net_peer_closed(error);
    return 0;
}

int net_iperf_out_of_turn(int state, struct kt_error *error)
{
    return kt_fail(error, "it does not follow iperf3's protocol (state %d out of turn)", state);
}

int net_iperf_expect_state(int socket, uint64_t timeout_ns, enum net_iperf_state expected,
                           struct kt_error *error)
{
    int state;
    if (net_iperf_receive_state(socket, timeout_ns, &state, error))
        return -1;
    return state == expected ? 0 : net_iperf_out_of_turn(state, error);
}

struct kt_json *net_iperf_receive_json(int socket, uint64_t timeout_ns, struct kt_error *error)
{
    uint8_t prefix[NET_IPERF_LENGTH_BYTES];
    if (receive(socket, prefix, sizeof prefix, timeout_ns, error))
        return NULL;
    size_t length = (size_t)net_get(prefix, sizeof prefix);
    if (length > NET_IPERF_MAX_RESULTS_BYTES) {
        kt_error_set(error, KT_FAILED, 0, "its results have %zu bytes, and the limit is %d", length,
                     NET_IPERF_MAX_RESULTS_BYTES);
        return NULL;
    }
    char *text = kt_allocate(length + 1, 1);
    struct kt_json *json = NULL;
    if (receive(socket, text, length, timeout_ns, error) == 0) {
        json = kt_json_parse(text, length, error);
        if (!json)
            kt_error_prefix(error, "its results");
    }
    free(text);
    return json;
}
