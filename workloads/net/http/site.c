#include "site.h"

#include "workloads/net/wire/pattern.h"

#include "workloads/lib/checksum.h"
#include <stdio.h>
#include <string.h>

enum { OUTPUT_PAUSE_BYTES = 64 << 10, MAX_RESPONSE_HEAD_BYTES = 512 };

static const char index_page[] = "ktoll-net\n"
                                 "GET /json\n"
                                 "GET /download/BYTES (at most 1048576)\n"
                                 "POST /upload\n"
                                 "POST /checksum\n";

static const char *status_text(unsigned status)
{
    static const char *const texts[] = {
        "200 OK",
        "400 Bad Request",
        "404 Not Found",
        "405 Method Not Allowed",
        "413 Content Too Large",
        "414 URI Too Long",
        "417 Expectation Failed",
        "431 Request Header Fields Too Large",
        "501 Not Implemented",
        "505 HTTP Version Not Supported",
    };
    uint64_t code;
    for (size_t i = 0; i < KT_LENGTH(texts); i++)
        if (net_span_number((struct net_span){.data = texts[i], .length = 3}, &code) &&
            code == status)
            return texts[i];
    return "500 Internal Server Error";
}

static bool strip_prefix(struct net_span *span, const char *prefix)
{
    size_t length = strlen(prefix);
    if (span->length < length || memcmp(span->data, prefix, length) != 0)
        return false;
    *span = (struct net_span){.data = span->data + length, .length = span->length - length};
    return true;
}

/* Without the query, and without the scheme and host that a proxy's form has. */
static struct net_span path_of(struct net_span target)
{
    const char *query = memchr(target.data, '?', target.length);
    if (query)
        target.length = (size_t)(query - target.data);
    if (!strip_prefix(&target, "http://"))
        return target;
    const char *slash = memchr(target.data, '/', target.length);
    if (!slash)
        return (struct net_span){.data = "/", .length = 1};
    return (struct net_span){.data = slash,
                             .length = target.length - (size_t)(slash - target.data)};
}

static enum net_http_route find_route(struct net_span path, uint64_t *download_bytes)
{
    if (net_span_is(path, "/json"))
        return NET_JSON;
    if (net_span_is(path, "/upload"))
        return NET_UPLOAD;
    if (net_span_is(path, "/checksum"))
        return NET_CHECKSUM;
    if (net_span_is(path, "/"))
        return NET_INDEX;
    if (strip_prefix(&path, "/download/") && net_span_number(path, download_bytes) &&
        *download_bytes <= NET_MAX_MESSAGE_BYTES)
        return NET_DOWNLOAD;
    return NET_REFUSAL;
}

static void begin_request(struct net_http_session *session, const struct net_http_head *head)
{
    session->in_body = true;
    session->body = net_http_body_of(head);
    session->crc = 0;
    session->keep_alive = head->keep_alive;
    session->old_version = head->old_version;
    session->head_only = net_span_is(head->method, "HEAD");
    session->route = find_route(path_of(head->target), &session->download_bytes);

    bool upload = session->route == NET_UPLOAD || session->route == NET_CHECKSUM;
    bool allowed = upload ? net_span_is(head->method, "POST") || net_span_is(head->method, "PUT")
                          : net_span_is(head->method, "GET") || session->head_only;
    session->allowed_methods = upload ? "POST, PUT" : "GET, HEAD";
    session->status = session->route == NET_REFUSAL ? 404 : allowed ? 200 : 405;
    if (session->status != 200)
        session->route = NET_REFUSAL;
}

static char *put_number(char *cursor, uint64_t number)
{
    char digits[20];
    size_t count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while (number /= 10);
    while (count)
        *cursor++ = digits[--count];
    return cursor;
}

static const char *date_of(struct net_http_session *session, time_t now)
{
    struct tm fields;
    if ((now != session->date_second || !session->date[0]) && gmtime_r(&now, &fields))
        strftime(session->date, sizeof session->date, "%a, %d %b %Y %H:%M:%S GMT", &fields);
    session->date_second = now;
    return session->date;
}

static char *put_head(char *cursor, struct net_http_session *session, time_t now, size_t body_bytes)
{
    enum net_http_route route = session->route;
    cursor = stpcpy(stpcpy(cursor, "HTTP/1.1 "), status_text(session->status));
    cursor = stpcpy(stpcpy(cursor, "\r\nServer: ktoll-net\r\nDate: "), date_of(session, now));
    cursor = stpcpy(cursor, "\r\nContent-Type: ");
    cursor = stpcpy(cursor, route == NET_JSON       ? "application/json"
                            : route == NET_DOWNLOAD ? "application/octet-stream"
                                                    : "text/plain");
    cursor = put_number(stpcpy(cursor, "\r\nContent-Length: "), body_bytes);
    if (route == NET_UPLOAD || route == NET_CHECKSUM)
        cursor = put_number(stpcpy(cursor, "\r\nReceived-Bytes: "), session->body.total_bytes);
    if (route == NET_CHECKSUM)
        cursor = put_number(stpcpy(cursor, "\r\nReceived-CRC32C: "), session->crc);
    if (session->status == 405)
        cursor = stpcpy(stpcpy(cursor, "\r\nAllow: "), session->allowed_methods);
    if (!session->keep_alive)
        cursor = stpcpy(cursor, "\r\nConnection: close");
    else if (session->old_version)
        cursor = stpcpy(cursor, "\r\nConnection: keep-alive");
    return stpcpy(cursor, "\r\n\r\n");
}

static struct net_span body_of(const struct net_http_session *session, char *room,
                               size_t room_bytes)
{
    switch (session->route) {
    case NET_DOWNLOAD:
        return (struct net_span){.data = (const char *)net_message(0),
                                 .length = session->download_bytes};
    case NET_INDEX:
        return (struct net_span){.data = index_page, .length = sizeof index_page - 1};
    case NET_JSON: /* formatted for each request, as in the original */
        snprintf(room, room_bytes, "{\"%s\":\"%s\"}", "message", "Hello, World!");
        break;
    case NET_REFUSAL:
        snprintf(room, room_bytes, "%s\n", status_text(session->status));
        break;
    default:
        return (struct net_span){.data = "ok", .length = 2};
    }
    return (struct net_span){.data = room, .length = strlen(room)};
}

static int respond(struct net_http_session *session, time_t now)
{
    char room[64];
    struct net_span body = body_of(session, room, sizeof room);
    char *start = kt_buffer_reserve(&session->output, MAX_RESPONSE_HEAD_BYTES + body.length);
    if (!start)
        return -1;
    char *cursor = put_head(start, session, now, body.length);
    if (!session->head_only)
        cursor = mempcpy(cursor, body.data, body.length);
    session->output.end += (size_t)(cursor - start);
    session->closing = !session->keep_alive;
    session->in_body = session->head_only = false;
    session->answered++;
    return 0;
}

/* After a framing error the next request cannot be found, so the connection ends. */
static int refuse(struct net_http_session *session, int status, time_t now)
{
    session->route = NET_REFUSAL;
    session->status = (unsigned)status;
    session->keep_alive = false;
    return respond(session, now);
}

static int take_body(struct net_http_session *session)
{
    size_t taken_bytes;
    int result;
    do {
        struct net_span input = {.data = kt_buffer_data(&session->input),
                                 .length = kt_buffer_length(&session->input)};
        struct net_span content;
        result = net_http_body_take(&session->body, input, &taken_bytes, &content);
        if (session->route == NET_CHECKSUM && content.length)
            session->crc = kt_crc32c(session->crc, content.data, content.length);
        kt_buffer_consume(&session->input, taken_bytes);
    } while (result == NET_HTTP_INCOMPLETE && taken_bytes);
    return result;
}

int net_http_answer(struct net_http_session *session, time_t now)
{
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    while (!session->closing && kt_buffer_length(&session->output) < OUTPUT_PAUSE_BYTES) {
        int result = NET_HTTP_COMPLETE;
        if (!session->in_body) {
            struct net_http_head head;
            result = net_http_parse_request(kt_buffer_data(&session->input),
                                            kt_buffer_length(&session->input), &head);
            if (result == NET_HTTP_COMPLETE) {
                begin_request(session, &head);
                kt_buffer_consume(&session->input, head.size_bytes);
                if (head.expects_continue &&
                    kt_buffer_append(&session->output, go_on, sizeof go_on - 1))
                    return -1;
            }
        }
        if (result == NET_HTTP_COMPLETE)
            result = take_body(session);
        if (result == NET_HTTP_INCOMPLETE)
            return 0;
        if (result == NET_HTTP_COMPLETE ? respond(session, now) : refuse(session, result, now))
            return -1;
    }
    return 0;
}

void net_http_session_free(struct net_http_session *session)
{
    kt_buffer_free(&session->input);
    kt_buffer_free(&session->output);
}
