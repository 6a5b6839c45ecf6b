#include "decode.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { BYTE_ORDER_MARK = 0xfeff, REPLACEMENT = 0xfffd, DOS_END_OF_FILE = 0x1a };

struct encoding {
    size_t unit_bytes;
    bool big_endian;
};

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

static uint32_t read_unit(const unsigned char *bytes, struct encoding encoding)
{
    uint32_t unit = 0;

    for (size_t i = 0; i < encoding.unit_bytes; i++)
        unit = unit << 8 | bytes[encoding.big_endian ? i : encoding.unit_bytes - 1 - i];
    return unit;
}

/* A wide encoding shows in its mark, or else in a first character below 256. */
static struct encoding detect_encoding(const unsigned char *bytes, size_t length)
{
    static const struct encoding wide[] = {{4, false}, {4, true}, {2, false}, {2, true}};

    for (size_t i = 0; i < KT_LENGTH(wide); i++) {
        uint32_t first = length >= wide[i].unit_bytes ? read_unit(bytes, wide[i]) : 0;

        if (first == BYTE_ORDER_MARK || (first > 0 && first < 256))
            return wide[i];
    }
    return (struct encoding){1, false};
}

static uint32_t from_windows_1252(unsigned char byte)
{
    static const uint16_t from_0x80[32] = {
        0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178};

    return byte >= 0x80 && byte < 0xa0 ? from_0x80[byte - 0x80] : byte;
}

/* Returns how many bytes the character took, or 0 if the file ends inside it. */
static size_t read_character(const unsigned char *bytes, size_t length, struct encoding encoding,
                             uint32_t *character)
{
    if (length < encoding.unit_bytes)
        return 0;
    *character = read_unit(bytes, encoding);
    if (encoding.unit_bytes == 1 && *character >= 0x80) {
        size_t used = kt_utf8_decode((const char *)bytes, length, character);

        if (used)
            return used;
        *character = from_windows_1252(bytes[0]);
    }
    if (encoding.unit_bytes == 2 && length >= 4 && (*character & 0xfc00) == 0xd800) {
        uint32_t low = read_unit(bytes + 2, encoding);

        if ((low & 0xfc00) == 0xdc00) {
            *character = 0x10000 + ((*character & 0x3ff) << 10 | (low & 0x3ff));
            return 4;
        }
    }
    if (*character > 0x10ffff || (*character >= 0xd800 && *character <= 0xdfff))
        *character = REPLACEMENT;
    return encoding.unit_bytes;
}

static size_t printable_ascii_length(const unsigned char *bytes, size_t length)
{
    size_t count = 0;

    while (count < length && bytes[count] >= ' ' && bytes[count] < 0x80)
        count++;
    return count;
}

char *result_decode(const void *bytes, size_t length, struct kt_error *error)
{
    const unsigned char *at = bytes;
    const char *kind = binary_kind(at, length);
    struct encoding encoding = detect_encoding(at, length);
    struct kt_text text = {0};
    size_t line = 1;
    bool after_return = false;

    if (kind) {
        kt_error_set(error, KT_USAGE, 0, "it is %s", kind);
        return NULL;
    }
    while (length) {
        size_t used = encoding.unit_bytes == 1 ? printable_ascii_length(at, length) : 0;
        uint32_t character = 0;

        if (used) {
            kt_text_add_bytes(&text, at, used);
        } else if ((used = read_character(at, length, encoding, &character)) == 0 || !character) {
            kt_error_set(error, KT_USAGE, 0, "line %zu: %s", line,
                         used ? "a NUL character: the file is damaged, or is not text"
                              : "the file ends in the middle of a character");
            kt_text_free(&text);
            return NULL;
        } else if (character == '\r' || character == '\n') {
            if (character == '\r' || !after_return) {
                kt_text_add_bytes(&text, "\n", 1);
                line++;
            }
        } else if (character != BYTE_ORDER_MARK &&
                   !(character == DOS_END_OF_FILE && used == length)) {
            kt_text_add_utf8(&text, character);
        }
        after_return = character == '\r';
        at += used;
        length -= used;
    }
    return kt_text_take(&text);
}

size_t result_space_length(const char *text)
{
    static const char *const spaces[] = {"\u00a0", "\u2009", "\u200b", "\u202f", "\u3000"};

    if (*text == ' ' || *text == '\t' || *text == '\n' || *text == '\f')
        return 1;
    for (size_t i = 0; (*text & 0x80) && i < KT_LENGTH(spaces); i++)
        if (kt_starts_with(text, spaces[i]))
            return strlen(spaces[i]);
    return 0;
}

char *result_trim(char *text)
{
    while (result_space_length(text))
        text += result_space_length(text);

    char *end = text;

    for (char *at = text; *at;) {
        size_t space = result_space_length(at);

        at += space ? space : 1;
        if (!space)
            end = at;
    }
    *end = '\0';
    return text;
}

void result_plain_spaces(char *text)
{
    char *to = text;

    for (const char *from = text; *from;) {
        size_t space = *from & 0x80 ? result_space_length(from) : 0;

        if (space && (kt_starts_with(from, "\u00a0") || kt_starts_with(from, "\u202f"))) {
            *to++ = ' ';
            from += space;
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
}

char *result_outline(const char *name)
{
    struct kt_text outline = {0};
    uint32_t character, previous = 0;

    for (size_t length = strlen(name), used;
         (used = length ? kt_utf8_decode(name, length, &character) : 0);
         name += used, length -= used) {
        if (character >= 0xff01 && character <= 0xff5e)
            character -= 0xff01 - '!';
        /* An accented Latin letter is one character, or a letter and a combining mark. */
        if (character >= 0x300 && character < 0x370 && outline.length && previous < 0x80)
            outline.data[outline.length - 1] = '\r';
        else if (character >= 0xc0 && character < 0x250)
            kt_text_add(&outline, "\r");
        else if (!(character == ' ' && previous == ' ') && !(character == '.' && used == length))
            kt_text_add_utf8(&outline,
                             character < 0x80 ? (uint32_t)tolower((int)character) : character);
        previous = character;
    }
    return kt_text_take(&outline);
}
