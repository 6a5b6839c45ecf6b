/* What the HTTP server answers, from one buffer into another:
 *
 *     GET /json             {"message":"Hello, World!"}
 *     GET /download/N       the first N bytes of message 0
 *     POST or PUT /upload   "ok", with the body's size in Received-Bytes
 *     ... /checksum         the same, and its CRC32C in Received-CRC32C
 */
#ifndef NET_HTTP_SITE_H
#define NET_HTTP_SITE_H

#include "parser.h"

#include "workloads/lib/socket/socket.h"
#include <time.h>

#define NET_HTTP_JSON_BODY "{\"message\":\"Hello, World!\"}"

enum net_http_route { NET_JSON, NET_DOWNLOAD, NET_UPLOAD, NET_CHECKSUM, NET_INDEX, NET_REFUSAL };

/* One connection. Start from {0}. */
struct net_http_session {
    struct kt_buffer input, output;
    bool closing; /* no more is read; close once the output has gone */
    uint64_t answered;

    /* The request whose body is arriving. */
    bool in_body, head_only, keep_alive, old_version;
    struct net_http_body body;
    enum net_http_route route;
    unsigned status;
    const char *allowed_methods;
    uint64_t download_bytes;
    uint32_t crc;

    time_t date_second;
    char date[32];
};

/* Answers the requests in the input, and pauses while much output waits. Returns -1 only for lack
 * of memory. */
int net_http_answer(struct net_http_session *session, time_t now);
void net_http_session_free(struct net_http_session *session);

#endif
