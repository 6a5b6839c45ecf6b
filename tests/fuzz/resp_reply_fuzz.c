/* The load generator's reading of replies: one is complete exactly at its last byte, and a number
 * or a string is written back as it came. */
#include "fuzz.h"

#include "workloads/resp/protocol.h"

static void check_reply(const struct resp_reply *reply, const char *data)
{
    struct resp_reply shorter;
    FUZZ_REQUIRE(resp_reply_parse(&shorter, data, reply->size_bytes - 1) == RESP_INCOMPLETE);
    FUZZ_REQUIRE(resp_reply_parse(&shorter, data, reply->size_bytes / 2) == RESP_INCOMPLETE);
    struct kt_buffer again = {0};
    if (reply->type == RESP_BULK)
        FUZZ_REQUIRE(resp_put_bulk(&again, reply->text) == 0);
    else if (reply->type == RESP_INTEGER || reply->type == RESP_ARRAY)
        FUZZ_REQUIRE(resp_put_header(&again, reply->type, reply->number) == 0);
    else
        return;
    FUZZ_REQUIRE(kt_buffer_length(&again) == reply->size_bytes);
    FUZZ_REQUIRE(memcmp(again.memory, data, reply->size_bytes) == 0);
    kt_buffer_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *next = (const char *)data;
    for (struct resp_reply reply; resp_reply_parse(&reply, next, size) == RESP_COMPLETE;) {
        FUZZ_REQUIRE(reply.size_bytes >= 3 && reply.size_bytes <= size);
        check_reply(&reply, next);
        next += reply.size_bytes;
        size -= reply.size_bytes;
    }
    return 0;
}
