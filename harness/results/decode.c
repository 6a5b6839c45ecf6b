#include "decode.h"

#include <string.h>

enum { BYTE_ORDER_MARK = 0xfeff, DOS_END_OF_FILE = 0x1a };

static const char *binary_kind(const unsigned char *bytes, size_t length)
{
    static const struct {
        const char *magic, *advice;
    } kinds[] = {
        {"PK\x03\x04", "a ZIP archive or a spreadsheet; unpack it, or save the sheet as CSV"},
        {"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"},
        {"\x1f\x8b", "compressed with gzip; unpack it first"},
        {"\xfd\x37zXZ", "compressed with xz; unpack it first"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
        {"%PDF-", "a PDF document; export the results as XML, text or CSV"},
        {"\177ELF", "a program, not a result file"},
    };

    for (size_t i = 0; i < KT_LENGTH(kinds); i++)
        if (length >= strlen(kinds[i].magic) &&
            memcmp(bytes, kinds[i].magic, strlen(kinds[i].magic)) == 0)
            return kinds[i].advice;
    return NULL;
}

static uint32_t from_windows_1252(unsigned char byte)
{
    static const uint16_t from_0x80[32] = {
        0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178};

    return byte >= 0x80 && byte < 0xa0 ? from_0x80[byte - 0x80] : byte;
}

/* Returns how many bytes the character took, or 0 if they hold none. `high` is the position of a
 * code unit's high byte. */
static size_t read_utf16(const unsigned char *at, size_t length, size_t high, uint32_t *character)
{
    uint32_t first = length >= 2 ? (uint32_t)at[high] << 8 | at[1 - high] : 0xdc00;
    uint32_t second = length >= 4 ? (uint32_t)at[2 + high] << 8 | at[3 - high] : 0;

    if ((first & 0xfc00) == 0xd800 && (second & 0xfc00) == 0xdc00) {
        *character = 0x10000 + ((first & 0x3ff) << 10 | (second & 0x3ff));
        return 4;
    }
    *character = first;
    return (first & 0xf800) == 0xd800 ? 0 : 2;
}

char *result_decode(const void *bytes, size_t length, struct kt_error *error)
{
    const unsigned char *at = bytes, *end = at + length;
    bool utf16 = length >= 2 && (!memcmp(at, "\xff\xfe", 2) || !memcmp(at, "\xfe\xff", 2));
    size_t high = utf16 && *at == 0xff;
    struct kt_text text = {0};

    if (binary_kind(at, length)) {
        kt_error_set(error, KT_USAGE, 0, "it is %s", binary_kind(at, length));
        return NULL;
    }
    for (uint32_t character, previous = 0; at < end; previous = character) {
        size_t used = 0, left = (size_t)(end - at);

        character = from_windows_1252(*at);
        /* Most text is ASCII with \n line ends, and stays as it is. */
        if (!utf16 && previous != '\r')
            while (used < left && ((signed char)at[used] >= ' ' || at[used] == '\n'))
                used++;
        if (used) {
            kt_text_add_bytes(&text, at, used);
            at += used;
            continue;
        }
        used = utf16 ? read_utf16(at, left, high, &character)
                     : kt_utf8_decode((const char *)at, left, &character);
        if (!character || (utf16 && !used)) {
            size_t line = 1;

            for (size_t i = 0; i < text.length; i++)
                line += text.data[i] == '\n';
            kt_error_set(error, KT_USAGE, 0,
                         "line %zu: it is damaged, or is not UTF-8, UTF-16 with a byte-order mark "
                         "or Windows-1252; convert other text with: iconv -f ENCODING -t UTF-8",
                         line);
            kt_text_free(&text);
            return NULL;
        }
        at += used ? used : 1;
        if (character == BYTE_ORDER_MARK || (character == DOS_END_OF_FILE && at == end) ||
            (character == '\n' && previous == '\r'))
            continue;
        kt_text_add_utf8(&text, character == '\r' ? '\n' : character);
    }
    return kt_text_take(&text);
}
