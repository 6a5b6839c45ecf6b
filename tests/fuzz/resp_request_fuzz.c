/* The RESP server without its sockets: however the bytes are cut into reads, the replies are the
 * same, are whole RESP, and all memory of the data is accounted for. */
#include "fuzz.h"

#include "workloads/resp/server/session.h"

enum { LIMIT_BYTES = 4096 };

static struct kt_buffer converse(const uint8_t *data, size_t size, size_t piece_bytes)
{
    struct resp_store *store = resp_store_create(LIMIT_BYTES, 1);
    struct resp_session session = {.unix_ms = 1};
    struct kt_buffer transcript = {0};
    for (size_t at = 0; at < size; at += piece_bytes) {
        size_t length = size - at < piece_bytes ? size - at : piece_bytes;
        FUZZ_REQUIRE(kt_buffer_append(&session.input, data + at, length) == 0);
        for (bool more = true; more;) {
            more = resp_session_serve(&session, store);
            size_t said = kt_buffer_length(&session.output);
            FUZZ_REQUIRE(kt_buffer_append(&transcript, kt_buffer_data(&session.output), said) == 0);
            kt_buffer_consume(&session.output, said);
        }
    }
    resp_store_clear(store);
    FUZZ_REQUIRE(resp_store_account(store)->used_bytes == 0);
    resp_session_free(&session);
    resp_store_free(store);
    return transcript;
}

static void check_replies(struct kt_buffer transcript)
{
    int64_t owed = 0;
    while (kt_buffer_length(&transcript)) {
        struct resp_reply reply;
        FUZZ_REQUIRE(resp_reply_parse(&reply, kt_buffer_data(&transcript),
                                      kt_buffer_length(&transcript)) == RESP_COMPLETE);
        FUZZ_REQUIRE(owed == 0 || reply.type != RESP_ERROR);
        owed += (reply.type == RESP_ARRAY ? reply.number : 0) - (owed > 0);
        kt_buffer_consume(&transcript, reply.size_bytes);
    }
    FUZZ_REQUIRE(owed == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct kt_buffer whole = converse(data, size, size);
    struct kt_buffer pieces = converse(data, size, 1 + size % 7);
    size_t length = kt_buffer_length(&whole);
    FUZZ_REQUIRE(length == kt_buffer_length(&pieces));
    FUZZ_REQUIRE(!length || memcmp(kt_buffer_data(&whole), kt_buffer_data(&pieces), length) == 0);
    check_replies(whole);
    kt_buffer_free(&whole);
    kt_buffer_free(&pieces);
    return 0;
}
