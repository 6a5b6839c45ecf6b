/* CRC32C. The instruction takes three cycles but can start every cycle, so long inputs run as three
 * interleaved stripes, joined by a table that advances a CRC over one stripe of zeros. */
#include "workloads/lib/checksum.h"

#include <endian.h>
#include <stdbool.h>
#include <string.h>

#if defined(__x86_64__)
#include <nmmintrin.h>
#define HARDWARE __attribute__((target("sse4.2")))
#define HARDWARE_PRESENT() (__builtin_cpu_init(), __builtin_cpu_supports("sse4.2"))
#define STEP_WORD(crc, word) ((uint32_t)_mm_crc32_u64(crc, word))
#define STEP_BYTE(crc, byte) _mm_crc32_u8(crc, byte)
#elif defined(__aarch64__)
#include <sys/auxv.h>
#define HARDWARE_PRESENT() (getauxval(AT_HWCAP) & HWCAP_CRC32)
#ifdef __clang__
#define HARDWARE __attribute__((target("crc")))
#define STEP_WORD(crc, word) __builtin_arm_crc32cd(crc, word)
#define STEP_BYTE(crc, byte) __builtin_arm_crc32cb(crc, byte)
#else
#define HARDWARE __attribute__((target("+crc")))
#define STEP_WORD(crc, word) __builtin_aarch64_crc32cx(crc, word)
#define STEP_BYTE(crc, byte) __builtin_aarch64_crc32cb(crc, byte)
#endif
#endif

#define POLYNOMIAL UINT32_C(0x82f63b78)
enum { STRIPE_BYTES = 128 };

/* [n][b]: the state after byte b and n zero bytes. */
static uint32_t byte_tables[8][256];

static uint64_t load_word(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

uint32_t kt_crc32c_portable(uint32_t crc, const void *data, size_t size_bytes)
{
    const uint8_t *bytes = data;
    crc = ~crc;
    for (; size_bytes >= 8; size_bytes -= 8, bytes += 8) {
        uint64_t word = load_word(bytes) ^ crc;
        crc = 0;
        for (unsigned i = 0; i < 8; i++)
            crc ^= byte_tables[7 - i][(word >> (8 * i)) & 0xff];
    }
    for (; size_bytes; size_bytes--)
        crc = byte_tables[0][(crc ^ *bytes++) & 0xff] ^ (crc >> 8);
    return ~crc;
}

#ifdef HARDWARE
static bool use_hardware;
static uint32_t stripe_tables[4][256];

static uint32_t skip_stripe(uint32_t crc)
{
    return stripe_tables[0][crc & 0xff] ^ stripe_tables[1][(crc >> 8) & 0xff] ^
           stripe_tables[2][(crc >> 16) & 0xff] ^ stripe_tables[3][crc >> 24];
}

HARDWARE static uint32_t crc32c_hardware(uint32_t crc, const uint8_t *bytes, size_t size_bytes)
{
    crc = ~crc;
    for (; size_bytes >= 3 * STRIPE_BYTES; size_bytes -= 3 * STRIPE_BYTES) {
        uint32_t second = 0, third = 0;
        for (size_t i = 0; i < STRIPE_BYTES; i += 8) {
            crc = STEP_WORD(crc, load_word(bytes + i));
            second = STEP_WORD(second, load_word(bytes + STRIPE_BYTES + i));
            third = STEP_WORD(third, load_word(bytes + 2 * STRIPE_BYTES + i));
        }
        crc = skip_stripe(skip_stripe(crc) ^ second) ^ third;
        bytes += 3 * STRIPE_BYTES;
    }
    for (; size_bytes >= 8; size_bytes -= 8, bytes += 8)
        crc = STEP_WORD(crc, load_word(bytes));
    for (; size_bytes; size_bytes--)
        crc = STEP_BYTE(crc, *bytes++);
    return ~crc;
}

static void prepare_hardware(void)
{
    static const uint8_t zeros[STRIPE_BYTES];
    for (unsigned position = 0; position < 4; position++)
        for (uint32_t byte = 0; byte < 256; byte++)
            stripe_tables[position][byte] =
                ~kt_crc32c_portable(~(byte << (8 * position)), zeros, sizeof zeros);
    use_hardware = HARDWARE_PRESENT();
}
#endif

__attribute__((constructor)) static void prepare_tables(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (unsigned bit = 0; bit < 8; bit++)
            crc = (crc >> 1) ^ (crc & 1 ? POLYNOMIAL : 0);
        byte_tables[0][byte] = crc;
    }
    for (unsigned zeros = 1; zeros < 8; zeros++)
        for (unsigned byte = 0; byte < 256; byte++) {
            uint32_t crc = byte_tables[zeros - 1][byte];
            byte_tables[zeros][byte] = byte_tables[0][crc & 0xff] ^ (crc >> 8);
        }
#ifdef HARDWARE
    prepare_hardware();
#endif
}

uint32_t kt_crc32c(uint32_t crc, const void *data, size_t size_bytes)
{
#ifdef HARDWARE
    if (use_hardware)
        return crc32c_hardware(crc, data, size_bytes);
#endif
    return kt_crc32c_portable(crc, data, size_bytes);
}
