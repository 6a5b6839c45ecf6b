/* UTF-8, and what its characters do to a terminal. No locale is involved. */
#include <ktoll/text.h>

#include <string.h>

size_t kt_utf8_decode(const char *bytes, size_t length, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (!length)
        return 0;
    uint32_t value = (unsigned char)bytes[0];
    size_t size = value < 0x80 ? 1 : value < 0xc0 ? 0 : value < 0xe0 ? 2 : value < 0xf0 ? 3 : 4;
    if (!size || size > length || value > 0xf4)
        return 0;
    if (size > 1)
        value &= 0xffU >> (size + 1);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (uint32_t)(bytes[i] & 0x3f);
    }
    if (value < smallest[size] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *character = value;
    return size;
}

void kt_text_add_utf8(struct kt_text *text, uint32_t character)
{
    static const unsigned char lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    unsigned char bytes[4];
    size_t size = character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, character >>= 6)
        bytes[i] = (unsigned char)(0x80 | (character & 0x3f));
    bytes[0] = (unsigned char)(lead[size] | character);
    kt_text_add_bytes(text, bytes, size);
}

struct range {
    uint32_t first, last;
};

static bool within(uint32_t character, const struct range *ranges, size_t count)
{
    for (size_t i = 0; i < count && character >= ranges[i].first; i++)
        if (character <= ranges[i].last)
            return true;
    return false;
}

bool kt_is_control(uint32_t character)
{
    static const struct range controls[] = {{0, 0x1f},        {0x7f, 0x9f},     {0x61c, 0x61c},
                                            {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2066, 0x2069}};
    return within(character, controls, KT_LENGTH(controls));
}

char *kt_printable(const char *string)
{
    struct kt_text text = {0};
    for (const char *end = string + strlen(string); string < end;) {
        uint32_t character = (unsigned char)*string;
        size_t size = kt_utf8_decode(string, (size_t)(end - string), &character);
        if (size && !kt_is_control(character))
            kt_text_add_bytes(&text, string, size);
        else if (size > 1)
            kt_text_printf(&text, "\\u%04x", character);
        else
            kt_text_printf(&text, "\\x%02x", character);
        string += size ? size : 1;
    }
    return kt_text_take(&text);
}

size_t kt_character_width(uint32_t character)
{
    static const struct range combining[] = {{0x300, 0x36f},   {0x1ab0, 0x1aff}, {0x200b, 0x200d},
                                             {0x20d0, 0x20ff}, {0xfe00, 0xfe0f}, {0xfeff, 0xfeff}};
    static const struct range wide[] = {{0x1100, 0x115f},   {0x2e80, 0xa4cf},  {0xac00, 0xd7a3},
                                        {0xf900, 0xfaff},   {0xff00, 0xff60},  {0xffe0, 0xffe6},
                                        {0x1f300, 0x1faff}, {0x20000, 0x3fffd}};
    if (within(character, combining, KT_LENGTH(combining)))
        return 0;
    return within(character, wide, KT_LENGTH(wide)) ? 2 : 1;
}

size_t kt_display_width(const char *string)
{
    size_t width = 0;
    for (const char *end = string + strlen(string); string < end;) {
        uint32_t character = '?';
        size_t size = kt_utf8_decode(string, (size_t)(end - string), &character);
        width += kt_character_width(character);
        string += size ? size : 1;
    }
    return width;
}
