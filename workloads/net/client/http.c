#include "http.h"

#include "workloads/net/wire/reader.h"

#include "workloads/lib/checksum.h"
#include <stdlib.h>
#include <string.h>

enum { CHECK_PERIOD = 61, HEAD_ROOM_BYTES = 512 };

int net_http_open(struct kt_run *run, unsigned link_flags)
{
    struct net_http *http = run->state;
    http->link.progress.operations = "requests";
    http->link.progress.shows_retransmits = true;
    return net_link_open(run, run->worker_count, link_flags);
}

static int build_request(struct kt_run *run, struct net_http_call *call, const char *path)
{
    const struct net_link *link = run->state;
    struct kt_text head = {0};
    kt_text_printf(&head, "%s %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: ktoll-net\r\n",
                   call->uploaded_bytes ? "POST" : "GET", path,
                   link->connect ? link->connect : "localhost");
    if (call->uploaded_bytes)
        kt_text_printf(&head, "Content-Type: application/octet-stream\r\nContent-Length: %zu\r\n",
                       call->uploaded_bytes);
    kt_text_add(&head, "\r\n");
    bool failed = kt_buffer_append(&call->request, head.data, head.length) ||
                  kt_buffer_append(&call->request, net_message(0), call->uploaded_bytes);
    kt_text_free(&head);
    return failed ? kt_fail_code(run->error, ENOMEM, "allocate a request") : 0;
}

int net_http_get(struct kt_run *run, const char *path, struct net_span expected_body)
{
    struct net_http *http = run->state;
    http->payload_bytes = expected_body.length;
    http->usual.body = expected_body;
    return build_request(run, &http->usual, path);
}

int net_http_post(struct kt_run *run, size_t body_bytes)
{
    struct net_http *http = run->state;
    http->payload_bytes = body_bytes;
    http->usual = (struct net_http_call){.body = {"ok", 2}, .uploaded_bytes = body_bytes};
    http->checked = http->usual;
    http->checked.has_crc = true;
    http->checked.crc = kt_crc32c(0, net_message(0), body_bytes);
    if (build_request(run, &http->usual, "/upload"))
        return -1;
    return build_request(run, &http->checked, "/checksum");
}

static int receive_more(struct net_http_worker *client, size_t room_bytes, struct kt_error *error)
{
    ssize_t count = kt_buffer_receive(&client->input, client->socket, room_bytes);
    if (count < 0)
        return kt_fail_code(error, errno == EAGAIN ? ETIMEDOUT : errno, "receive");
    return count ? 0 : net_peer_closed(error);
}

static bool field_is(struct net_span field, uint64_t expected)
{
    uint64_t number;
    return net_span_number(field, &number) && number == expected;
}

static int report_refusal(struct net_span reason, struct kt_error *error)
{
    char *words = kt_format("%.*s", (int)reason.length, reason.data), *shown = kt_printable(words);
    kt_error_set(error, KT_FAILED, 0, "it answered with HTTP status 503: %s", shown);
    free(shown);
    free(words);
    return -1;
}

static int check_head(const struct net_http_head *head, const struct net_http_call *call,
                      struct kt_error *error)
{
    if (head->status == 503)
        return report_refusal(head->reason, error);
    if (head->status != 200)
        return kt_fail(error, "it answered with HTTP status %u, so it is not `ktoll-net serve`",
                       head->status);
    if (!head->keep_alive || !head->has_length || head->body_bytes != call->body.length)
        return kt_fail(error, "its response is not a keep-alive one with a body of %zu bytes",
                       call->body.length);
    if ((call->uploaded_bytes && !field_is(head->received_bytes, call->uploaded_bytes)) ||
        (call->has_crc && !field_is(head->received_crc, call->crc)))
        return kt_fail(error, "the request's body arrived damaged");
    return 0;
}

static int receive_response(struct net_http_worker *client, const struct net_http_call *call,
                            struct kt_error *error)
{
    struct kt_buffer *input = &client->input;
    struct net_http_head head;
    int parsed;
    do {
        if (receive_more(client, HEAD_ROOM_BYTES + call->body.length, error))
            return -1;
        parsed = net_http_parse_response(kt_buffer_data(input), kt_buffer_length(input), &head);
    } while (parsed == NET_HTTP_INCOMPLETE);
    if (parsed != NET_HTTP_COMPLETE)
        return kt_fail(error, "its answer is not HTTP");
    if (check_head(&head, call, error))
        return -1;
    size_t whole_bytes = head.size_bytes + call->body.length;
    while (kt_buffer_length(input) < whole_bytes)
        if (receive_more(client, whole_bytes - kt_buffer_length(input), error))
            return -1;
    if (kt_buffer_length(input) > whole_bytes ||
        memcmp(kt_buffer_data(input) + head.size_bytes, call->body.data, call->body.length) != 0)
        return kt_fail(error, "the response's body arrived damaged");
    kt_buffer_consume(input, whole_bytes);
    return 0;
}

static int exchange(const struct net_http *http, struct net_http_worker *client,
                    struct kt_error *error)
{
    bool checked = client->calls++ % CHECK_PERIOD == 0 && http->checked.has_crc;
    const struct net_http_call *call = checked ? &http->checked : &http->usual;
    if (kt_send_all(client->socket, kt_buffer_data(&call->request),
                    kt_buffer_length(&call->request), error) ||
        receive_response(client, call, error))
        return net_link_explain(&http->link, error);
    return 0;
}

int net_http_connect(struct kt_run *run)
{
    const struct net_http *http = run->state;
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct net_http_worker *client = run->workers[index].local;
        client->load = kt_fixed_rate_for(run, http->requests_per_s);
        client->socket = net_link_connect(run);
        /* The server gives out its threads by first request, so this pairs them with the workers.
         */
        if (client->socket < 0 || exchange(http, client, run->error))
            return -1;
    }
    return 0;
}

static int request(struct kt_worker *worker)
{
    struct net_http *http = worker->state;
    struct net_http_worker *client = worker->local;
    if (exchange(http, client, worker->error))
        return -1;
    worker->bytes += http->payload_bytes;
    net_progress_set(&http->link.progress, worker, client->calls,
                     client->calls * http->payload_bytes);
    return 0;
}

int net_http_run(struct kt_worker *worker, uint64_t count)
{
    struct net_http_worker *client = worker->local;
    return kt_run_requests(&client->load, worker, count, request);
}

int net_http_drain(struct kt_worker *worker)
{
    struct net_http_worker *client = worker->local;
    return kt_drain_requests(&client->load, worker, request);
}

void net_http_teardown(struct kt_run *run)
{
    struct net_http *http = run->state;
    for (unsigned index = 0; index < run->worker_count; index++) {
        struct net_http_worker *client = run->workers[index].local;
        kt_buffer_free(&client->input);
    }
    kt_buffer_free(&http->usual.request);
    kt_buffer_free(&http->checked.request);
    net_link_close(run);
}
