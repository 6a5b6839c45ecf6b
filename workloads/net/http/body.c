/* Bodies, with a length or in chunks. */
#include "parser.h"

#include <string.h>

enum { MAX_LINE_BYTES = 1024 };

struct net_http_body net_http_body_of(const struct net_http_head *head)
{
    return (struct net_http_body){
        .expecting = head->chunked ? NET_BODY_SIZE : NET_BODY_DATA,
        .chunked = head->chunked,
        .left_bytes = head->body_bytes,
    };
}

static int hex_value(char letter)
{
    char lower = (char)(letter | 0x20);
    if (letter >= '0' && letter <= '9')
        return letter - '0';
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

static int take_chunk_size(struct net_http_body *body, struct net_span line)
{
    size_t digits = 0;
    for (body->left_bytes = 0; digits < line.length && hex_value(line.data[digits]) >= 0;
         digits++) {
        body->left_bytes = body->left_bytes * 16 + (uint64_t)hex_value(line.data[digits]);
        if (body->left_bytes > NET_HTTP_MAX_BODY_BYTES - body->total_bytes)
            return 413;
    }
    size_t end = digits;
    while (end < line.length && (line.data[end] == ' ' || line.data[end] == '\t'))
        end++;
    if (digits == 0 || (end < line.length && line.data[end] != ';'))
        return 400;
    body->expecting = body->left_bytes ? NET_BODY_DATA : NET_BODY_TRAILERS;
    return NET_HTTP_INCOMPLETE;
}

static int take_line(struct net_http_body *body, struct net_span line)
{
    if (body->expecting == NET_BODY_SIZE)
        return take_chunk_size(body, line);
    if (body->expecting == NET_BODY_DATA_END) {
        body->expecting = NET_BODY_SIZE;
        return line.length ? 400 : NET_HTTP_INCOMPLETE;
    }
    body->trailer_bytes += line.length;
    if (body->trailer_bytes > NET_HTTP_MAX_HEAD_BYTES)
        return 431;
    return line.length ? NET_HTTP_INCOMPLETE : NET_HTTP_COMPLETE;
}

int net_http_body_take(struct net_http_body *body, struct net_span input, size_t *taken_bytes,
                       struct net_span *content)
{
    *content = (struct net_span){.data = input.data, .length = 0};
    *taken_bytes = 0;
    if (body->expecting == NET_BODY_DATA) {
        content->length = input.length < body->left_bytes ? input.length : body->left_bytes;
        *taken_bytes = content->length;
        body->left_bytes -= content->length;
        body->total_bytes += content->length;
        if (!body->left_bytes && !body->chunked)
            return NET_HTTP_COMPLETE;
        if (!body->left_bytes)
            body->expecting = NET_BODY_DATA_END;
        return NET_HTTP_INCOMPLETE;
    }
    size_t visible = input.length < MAX_LINE_BYTES ? input.length : MAX_LINE_BYTES;
    const char *end = visible ? memchr(input.data, '\n', visible) : NULL;
    if (!end)
        return visible == MAX_LINE_BYTES ? 400 : NET_HTTP_INCOMPLETE;
    struct net_span line = {.data = input.data, .length = (size_t)(end - input.data)};
    *taken_bytes = line.length + 1;
    if (!line.length || line.data[--line.length] != '\r')
        return 400;
    return take_line(body, line);
}
