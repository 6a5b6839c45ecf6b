/* The HTTP server's answers must not depend on how the bytes were cut into packets, and must be
 * well-formed themselves. The same bytes also go to the client's parser. */
#include "fuzz.h"
#include "workloads/net/http/site.h"
#include "workloads/net/wire/pattern.h"

#include "workloads/lib/checksum.h"
#include <string.h>

/* Many downloads in a row would only slow the search. */
enum { ENOUGH_OUTPUT_BYTES = 4 << 20 };

struct transcript {
    size_t size_bytes;
    uint32_t crc;
};

static void take_output(struct net_http_session *session, struct transcript *transcript)
{
    const char *output = kt_buffer_data(&session->output);
    size_t length = kt_buffer_length(&session->output);
    struct net_http_head head;
    FUZZ_REQUIRE(net_http_parse_response(output, length, &head) == NET_HTTP_COMPLETE);
    FUZZ_REQUIRE(head.status == 100 || (head.has_length && head.status != 500));
    FUZZ_REQUIRE(length < 2 * NET_MAX_MESSAGE_BYTES);
    transcript->size_bytes += length;
    transcript->crc = kt_crc32c(transcript->crc, output, length);
    kt_buffer_consume(&session->output, length);
}

static struct transcript converse(const uint8_t *data, size_t size, size_t piece_bytes)
{
    struct net_http_session session = {0};
    struct transcript transcript = {0};
    for (size_t at = 0; at < size && !session.closing; at += piece_bytes) {
        size_t length = size - at < piece_bytes ? size - at : piece_bytes;
        FUZZ_REQUIRE(kt_buffer_append(&session.input, data + at, length) == 0);
        while (transcript.size_bytes < ENOUGH_OUTPUT_BYTES) {
            FUZZ_REQUIRE(net_http_answer(&session, 0) == 0);
            if (!kt_buffer_length(&session.output)) {
                FUZZ_REQUIRE(session.closing ||
                             kt_buffer_length(&session.input) < NET_HTTP_MAX_HEAD_BYTES);
                break;
            }
            take_output(&session, &transcript);
        }
    }
    net_http_session_free(&session);
    return transcript;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    net_pattern_prepare();
    struct transcript whole = converse(data, size, size), cut = converse(data, size, 1 + size / 23);
    if (whole.size_bytes < ENOUGH_OUTPUT_BYTES)
        FUZZ_REQUIRE(whole.size_bytes == cut.size_bytes && whole.crc == cut.crc);

    struct net_http_head head;
    if (net_http_parse_response((const char *)data, size, &head) == NET_HTTP_COMPLETE)
        FUZZ_REQUIRE(head.size_bytes <= size && head.body_bytes <= NET_HTTP_MAX_BODY_BYTES);
    return 0;
}
