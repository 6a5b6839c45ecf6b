/* Request lines, status lines and header fields. */
#include "parser.h"

#include <string.h>
#include <strings.h>

struct fields {
    unsigned host_count;
    bool close, keep_alive;
};

bool net_span_is(struct net_span span, const char *text)
{
    return span.length == strlen(text) && memcmp(span.data, text, span.length) == 0;
}

static bool span_is_any_case(struct net_span span, const char *text)
{
    return span.length == strlen(text) && strncasecmp(span.data, text, span.length) == 0;
}

bool net_span_number(struct net_span span, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < span.length; i++) {
        unsigned digit = (unsigned)(span.data[i] - '0');
        if (digit > 9)
            return false;
        *number = *number > (UINT64_MAX - digit) / 10 ? UINT64_MAX : *number * 10 + digit;
    }
    return span.length > 0;
}

/* Splits off what comes before the separator. Without one, it takes everything and is false. */
static bool split(struct net_span *rest, char separator, struct net_span *before)
{
    const char *found = rest->length ? memchr(rest->data, separator, rest->length) : NULL;
    *before = (struct net_span){.data = rest->data,
                                .length = found ? (size_t)(found - rest->data) : rest->length};
    size_t taken = before->length + (found != NULL);
    if (taken)
        *rest = (struct net_span){.data = rest->data + taken, .length = rest->length - taken};
    return found != NULL;
}

static bool next_line(struct net_span *rest, struct net_span *line)
{
    if (!split(rest, '\n', line))
        return false;
    line->length -= line->length && line->data[line->length - 1] == '\r';
    return true;
}

static struct net_span trimmed(struct net_span span)
{
    while (span.length && (span.data[0] == ' ' || span.data[0] == '\t'))
        span = (struct net_span){.data = span.data + 1, .length = span.length - 1};
    while (span.length && (span.data[span.length - 1] == ' ' || span.data[span.length - 1] == '\t'))
        span.length--;
    return span;
}

static bool is_token(struct net_span span)
{
    for (size_t i = 0; i < span.length; i++) {
        char letter = span.data[i], lower = (char)(letter | 0x20);
        if (!(lower >= 'a' && lower <= 'z') && !(letter >= '0' && letter <= '9') &&
            !(letter && strchr("-!#$%&'*+.^_`|~", letter)))
            return false;
    }
    return span.length > 0;
}

static bool has_control_character(struct net_span span)
{
    for (size_t i = 0; i < span.length; i++)
        if (((unsigned char)span.data[i] < ' ' && span.data[i] != '\t') || span.data[i] == 0x7f)
            return true;
    return false;
}

static int parse_version(struct net_span version, struct net_http_head *head)
{
    uint64_t major, minor;
    if (version.length != 8 || memcmp(version.data, "HTTP/", 5) != 0 || version.data[6] != '.' ||
        !net_span_number((struct net_span){.data = version.data + 5, .length = 1}, &major) ||
        !net_span_number((struct net_span){.data = version.data + 7, .length = 1}, &minor))
        return 400;
    head->old_version = minor == 0;
    return major == 1 ? NET_HTTP_COMPLETE : 505;
}

static int parse_request_line(struct net_span line, struct net_http_head *head)
{
    if (!split(&line, ' ', &head->method) || !split(&line, ' ', &head->target) ||
        !is_token(head->method) || !head->target.length || has_control_character(head->target))
        return 400;
    return parse_version(line, head);
}

static int parse_status_line(struct net_span line, struct net_http_head *head)
{
    struct net_span version, code;
    uint64_t status;
    split(&line, ' ', &version);
    split(&line, ' ', &code);
    if (code.length != 3 || !net_span_number(code, &status))
        return 400;
    head->status = (unsigned)status;
    head->reason = line;
    return parse_version(version, head);
}

static void parse_connection(struct net_span value, struct fields *fields)
{
    while (value.length) {
        struct net_span option;
        split(&value, ',', &option);
        fields->close |= span_is_any_case(trimmed(option), "close");
        fields->keep_alive |= span_is_any_case(trimmed(option), "keep-alive");
    }
}

static int parse_field(struct net_span line, struct net_http_head *head, struct fields *fields)
{
    struct net_span name;
    if (!split(&line, ':', &name) || !is_token(name) || has_control_character(line))
        return 400;
    struct net_span value = trimmed(line);
    if (span_is_any_case(name, "content-length")) {
        uint64_t length;
        if (!net_span_number(value, &length) || (head->has_length && length != head->body_bytes))
            return 400;
        head->has_length = true;
        head->body_bytes = length;
    } else if (span_is_any_case(name, "transfer-encoding")) {
        if (head->chunked || !span_is_any_case(value, "chunked"))
            return 501;
        head->chunked = true;
    } else if (span_is_any_case(name, "expect")) {
        if (!span_is_any_case(value, "100-continue"))
            return 417;
        head->expects_continue = !head->old_version;
    } else if (span_is_any_case(name, "connection")) {
        parse_connection(value, fields);
    } else if (span_is_any_case(name, "host")) {
        fields->host_count++;
    } else if (span_is_any_case(name, "received-bytes")) {
        head->received_bytes = value;
    } else if (span_is_any_case(name, "received-crc32c")) {
        head->received_crc = value;
    }
    return NET_HTTP_COMPLETE;
}

static int finish_head(struct net_http_head *head, const struct fields *fields, bool request)
{
    head->keep_alive = !fields->close && (!head->old_version || fields->keep_alive);
    /* Two ways to find the body's end would let two readers disagree about it. */
    if (head->chunked && (head->has_length || head->old_version))
        return 400;
    if (request && (fields->host_count > 1 || (!fields->host_count && !head->old_version)))
        return 400;
    return head->body_bytes > NET_HTTP_MAX_BODY_BYTES ? 413 : NET_HTTP_COMPLETE;
}

static int parse_head(const char *bytes, size_t length, bool request, struct net_http_head *head)
{
    bool full = length >= NET_HTTP_MAX_HEAD_BYTES, started = false;
    struct net_span rest = {.data = bytes, .length = full ? NET_HTTP_MAX_HEAD_BYTES : length}, line;
    struct fields fields = {0};
    *head = (struct net_http_head){0};
    while (next_line(&rest, &line)) {
        if (!line.length && started) {
            head->size_bytes = (size_t)(rest.data - bytes);
            return finish_head(head, &fields, request);
        }
        if (!line.length)
            continue; /* some clients end a body with a spare line break */
        int result = started   ? parse_field(line, head, &fields)
                     : request ? parse_request_line(line, head)
                               : parse_status_line(line, head);
        if (result != NET_HTTP_COMPLETE)
            return result;
        started = true;
    }
    if (!full)
        return NET_HTTP_INCOMPLETE;
    return started ? 431 : 414;
}

int net_http_parse_request(const char *bytes, size_t length, struct net_http_head *head)
{
    return parse_head(bytes, length, true, head);
}

int net_http_parse_response(const char *bytes, size_t length, struct net_http_head *head)
{
    return parse_head(bytes, length, false, head);
}
