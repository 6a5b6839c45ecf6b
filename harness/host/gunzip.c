#include "gunzip.h"

#include <string.h>

enum { HEADER_BYTES = 10, TRAILER_BYTES = 8, MAX_BITS = 15, END_OF_BLOCK = 256, LITERALS = 288 };

/* For each value of the next 15 bits, the symbol whose code they start with. */
struct code {
    struct {
        uint16_t symbol, bits;
    } of[1 << MAX_BITS];
};

struct stream {
    const uint8_t *input;
    size_t bit, end_bit; /* an error puts `bit` past the end */
    struct code literals, distances;
};

static bool is_sound(const struct stream *stream)
{
    return stream->bit <= stream->end_bit;
}

/* Three bytes may always be read, since the trailer follows the end. */
static unsigned peek(const struct stream *stream, unsigned count)
{
    const uint8_t *at = stream->input + (is_sound(stream) ? stream->bit / 8 : 0);
    return (unsigned)(at[0] | at[1] << 8 | at[2] << 16) >> stream->bit % 8 & ((1u << count) - 1);
}

static unsigned take(struct stream *stream, unsigned count)
{
    unsigned value = peek(stream, count);
    stream->bit += count;
    return value;
}

static unsigned take_symbol(struct stream *stream, const struct code *code)
{
    unsigned next = peek(stream, MAX_BITS);
    stream->bit = code->of[next].bits ? stream->bit + code->of[next].bits : stream->end_bit + 1;
    return code->of[next].symbol;
}

/* Codes count up in order of length, and are stored with their highest bit first. */
static void build_code(struct code *code, const uint8_t *lengths, unsigned count)
{
    memset(code, 0, sizeof *code);
    for (unsigned bits = 1, next = 0; bits <= MAX_BITS; bits++, next *= 2) {
        for (unsigned symbol = 0; symbol < count && next < 1u << bits; symbol++) {
            if (lengths[symbol] != bits)
                continue;
            unsigned reversed = 0;
            for (unsigned i = 0; i < bits; i++)
                reversed = reversed << 1 | (next >> i & 1);
            for (next++; reversed < KT_LENGTH(code->of); reversed += 1u << bits) {
                code->of[reversed].symbol = (uint16_t)symbol;
                code->of[reversed].bits = (uint16_t)bits;
            }
        }
    }
}

static void read_codes(struct stream *stream, bool fixed)
{
    static const uint8_t order[] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                    11, 4,  12, 3, 13, 2, 14, 1, 15};
    uint8_t lengths[LITERALS + 32 + 138] = {0}; /* with room for a last repeat that overshoots */
    unsigned literals = fixed ? LITERALS : 257 + take(stream, 5);
    unsigned total = literals + (fixed ? 30 : 1 + take(stream, 5));
    for (unsigned i = 0, count = fixed ? 0 : 4 + take(stream, 4); i < count; i++)
        lengths[order[i]] = (uint8_t)take(stream, 3);
    build_code(&stream->literals, lengths, KT_LENGTH(order));
    for (unsigned i = 0; fixed && i < total; i++)
        lengths[i] = i >= LITERALS ? 5 : i < 144 || i >= 280 ? 8 : i < END_OF_BLOCK ? 9 : 7;
    for (unsigned i = 0, repeats; !fixed && i < total; i += repeats) {
        unsigned symbol = take_symbol(stream, &stream->literals);
        repeats = symbol < 16   ? 1
                  : symbol < 18 ? 3 + take(stream, symbol - 14)
                                : 11 + take(stream, 7);
        memset(lengths + i,
               symbol < 16         ? (int)symbol
               : symbol == 16 && i ? lengths[i - 1]
                                   : 0,
               repeats);
    }
    build_code(&stream->literals, lengths, literals);
    build_code(&stream->distances, lengths + literals, total - literals);
}

/* After the first few, each `group` of symbols takes one more extra bit than the one before. */
static size_t take_number(struct stream *stream, unsigned symbol, unsigned group)
{
    if (symbol < group)
        return symbol;
    unsigned extra = symbol / group - 1;
    return ((group + symbol % group) << extra) + take(stream, extra);
}

static bool read_block(struct stream *stream, struct kt_text *text, size_t limit_bytes)
{
    unsigned kind = take(stream, 2), symbol;
    /* Only data that does not compress is stored as it is, which no configuration is. */
    if (kind != 1 && kind != 2)
        return false;
    read_codes(stream, kind == 1);
    while ((symbol = take_symbol(stream, &stream->literals)) != END_OF_BLOCK && is_sound(stream)) {
        size_t length = 1, distance = 0;
        if (symbol > END_OF_BLOCK) {
            length = symbol == 285 ? 258 : 3 + take_number(stream, symbol - 257, 4);
            distance = 1 + take_number(stream, take_symbol(stream, &stream->distances), 2);
        }
        if (distance > text->length || text->length + length > limit_bytes)
            return false;
        while (length--) {
            uint8_t byte =
                distance ? (uint8_t)text->data[text->length - distance] : (uint8_t)symbol;
            kt_text_add_bytes(text, &byte, 1);
        }
    }
    return is_sound(stream);
}

char *host_gunzip(const void *data, size_t size_bytes, size_t limit_bytes)
{
    if (size_bytes < HEADER_BYTES + TRAILER_BYTES || memcmp(data, "\x1f\x8b\x08\0", 4) != 0)
        return NULL;
    KT_SCOPED_MEMORY struct stream *stream = kt_allocate(1, sizeof *stream);
    stream->input = (const uint8_t *)data + HEADER_BYTES;
    stream->end_bit = (size_bytes - HEADER_BYTES - TRAILER_BYTES) * 8;
    KT_SCOPED(kt_text_free) struct kt_text text = {0};
    bool sound = true;
    /* Setting up a block is dear, and gzip's hold thousands of bytes. */
    for (size_t last = 0, blocks = 0; sound && !last; blocks++) {
        last = take(stream, 1);
        sound = blocks <= text.length / 1000 && read_block(stream, &text, limit_bytes);
    }
    const uint8_t *stated = (const uint8_t *)data + size_bytes - 4;
    for (unsigned i = 0; i < 4; i++)
        sound &= stated[i] == (uint8_t)(text.length >> 8 * i);
    return sound ? kt_text_take(&text) : NULL;
}
