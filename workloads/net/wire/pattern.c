#include "pattern.h"

#include <ktoll/file.h>
#include <ktoll/random.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum { WINDOW_COUNT = 64, WINDOW_STEP_BYTES = 64, WHOLE_CHECK_PERIOD = 61, EDGE_BYTES = 16 };

static _Alignas(4096) uint8_t pattern[NET_MAX_MESSAGE_BYTES + WINDOW_COUNT * WINDOW_STEP_BYTES];

/* Part of the protocol: the same on every machine, whatever its byte order. */
static void fill_pattern(void)
{
    for (size_t word = 0; word < sizeof pattern / 8; word++) {
        uint64_t bits = kt_mix(word + 1);
#pragma GCC unroll 8
        for (unsigned byte = 0; byte < 8; byte++)
            pattern[word * 8 + byte] = (uint8_t)(bits >> (8 * byte));
    }
    for (size_t window = 0; window < WINDOW_COUNT; window++)
        pattern[window * WINDOW_STEP_BYTES] = (uint8_t)(NET_MESSAGE_MARKER | window);
}

void net_pattern_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_pattern);
}

const uint8_t *net_message(uint64_t number)
{
    return pattern + number % WINDOW_COUNT * WINDOW_STEP_BYTES;
}

int net_pattern_file(size_t message_bytes, struct kt_error *error)
{
    int file = memfd_create("pattern", MFD_CLOEXEC);
    if (file < 0 ||
        kt_write_all(file, pattern, message_bytes + sizeof pattern - NET_MAX_MESSAGE_BYTES)) {
        kt_error_set(error, KT_FAILED, errno, "make a file for zero copy");
        kt_close(&file);
    }
    return file;
}

bool net_message_matches(uint64_t number, size_t offset, const uint8_t *piece, size_t size_bytes)
{
    const uint8_t *expected = net_message(number) + offset;
    if (size_bytes <= 2 * EDGE_BYTES || number % WHOLE_CHECK_PERIOD == 0)
        return memcmp(piece, expected, size_bytes) == 0;
    size_t tail = size_bytes - EDGE_BYTES;
    return memcmp(piece, expected, EDGE_BYTES) == 0 &&
           memcmp(piece + tail, expected + tail, EDGE_BYTES) == 0;
}
