/* RESP version 2: reading requests and replies, and writing both. No function here does I/O. */
#ifndef RESP_PROTOCOL_H
#define RESP_PROTOCOL_H

#include "workloads/lib/socket/socket.h"
#include <string.h>

enum {
    RESP_MAX_REQUEST_BYTES = 16 << 20,
    RESP_MAX_ARGUMENTS = 1 << 16,
    RESP_MAX_LINE_BYTES = 64 << 10, /* an inline command, a status or an error */
    RESP_MAX_DIGITS = 20,           /* of a 64-bit integer, with its sign */
    RESP_MAX_HEADER_BYTES = 1 + RESP_MAX_DIGITS + 2,
};

struct resp_bytes {
    const char *data;
    size_t length;
};

static inline struct resp_bytes resp_text(const char *text)
{
    return (struct resp_bytes){text, strlen(text)};
}

enum resp_progress { RESP_INCOMPLETE, RESP_COMPLETE, RESP_INVALID };

/* A request as far as it has been read. Start from {0}. It holds offsets, so the bytes may move
 * between calls, and it resumes, so a request that arrives byte by byte is still read only once. */
struct resp_request {
    struct resp_span {
        uint32_t offset, length;
    } * arguments;
    size_t count, capacity, announced;
    size_t size_bytes;
    const char *problem; /* after RESP_INVALID */
};

/* The data starts at the request's first byte. An inline command is unquoted in place. A complete
 * request may have no arguments. */
enum resp_progress resp_request_parse(struct resp_request *request, char *data, size_t length);
void resp_request_free(struct resp_request *request);

static inline void resp_request_reset(struct resp_request *request)
{
    request->count = request->announced = request->size_bytes = 0;
}

enum resp_type {
    RESP_NIL,
    RESP_STATUS = '+',
    RESP_ERROR = '-',
    RESP_INTEGER = ':',
    RESP_BULK = '$',
    RESP_ARRAY = '*',
};

/* An array is only its header: its elements follow as replies of their own, so nothing nests. */
struct resp_reply {
    enum resp_type type;
    int64_t number; /* an integer, or an array's length */
    struct resp_bytes text;
    size_t size_bytes;
};

enum resp_progress resp_reply_parse(struct resp_reply *reply, const char *data, size_t length);

/* Accepts only the spelling that resp_write_integer gives, as Redis does. */
bool resp_parse_integer(struct resp_bytes text, int64_t *number);

/* The writers fill memory that the caller has reserved, and return the end. */
char *resp_write_integer(char *out, int64_t number);

static inline char *resp_write_line_end(char *out)
{
    out[0] = '\r';
    out[1] = '\n';
    return out + 2;
}

/* These append, and return -1 when memory runs out. */
int resp_put_header(struct kt_buffer *buffer, enum resp_type type, int64_t number);
int resp_put_bulk(struct kt_buffer *buffer, struct resp_bytes text);

#endif
