/* HTTP/1.1 heads and bodies (RFC 9112). Nothing here allocates or touches a socket. */
#ifndef NET_HTTP_PARSER_H
#define NET_HTTP_PARSER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NET_HTTP_MAX_HEAD_BYTES = 8192 };
#define NET_HTTP_MAX_BODY_BYTES (UINT64_C(1) << 30)

/* Each parser returns one of these, or the status code that refuses the input. */
enum { NET_HTTP_INCOMPLETE = 0, NET_HTTP_COMPLETE = 1 };

/* Points into the parsed bytes. */
struct net_span {
    const char *data;
    size_t length;
};

bool net_span_is(struct net_span span, const char *text);
/* Digits only. Saturates at UINT64_MAX. */
bool net_span_number(struct net_span span, uint64_t *number);

struct net_http_head {
    size_t size_bytes;              /* with the empty line */
    struct net_span method, target; /* of a request */
    unsigned status;                /* of a response */
    struct net_span reason;         /* the words after the status */
    bool old_version;               /* HTTP/1.0 */
    bool keep_alive, chunked, has_length, expects_continue;
    uint64_t body_bytes;
    /* What an upload's response says about the body that arrived. */
    struct net_span received_bytes, received_crc;
};

int net_http_parse_request(const char *bytes, size_t length, struct net_http_head *head);
int net_http_parse_response(const char *bytes, size_t length, struct net_http_head *head);

/* Decodes a body as it streams in. */
struct net_http_body {
    enum { NET_BODY_DATA, NET_BODY_SIZE, NET_BODY_DATA_END, NET_BODY_TRAILERS } expecting;
    bool chunked;
    uint64_t left_bytes;  /* of the chunk, or of a plain body */
    uint64_t total_bytes; /* of content so far */
    size_t trailer_bytes;
};

struct net_http_body net_http_body_of(const struct net_http_head *head);

/* Takes bytes from the front of the input. They may hold a piece of content, which is otherwise
 * empty. Call it again while it is incomplete and has taken something. */
int net_http_body_take(struct net_http_body *body, struct net_span input, size_t *taken_bytes,
                       struct net_span *content);

#endif
