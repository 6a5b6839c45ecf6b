#include "mutate.h"

#include <string.h>

/* Lengths at their limits, and what opens or ends something in the formats that ktoll reads. */
static const char *const tokens[] = {
    "0",  "-1", "65536", "2147483648", "4294967296", "18446744073709551615", "1e308", "1e-320",
    "\"", "\\", "\r\n",  "\n",         "<",          "\xff\xff\xff\xff",     "&",     "\x1b[2J",
    "{",  "[",  ",",     ";",          ":",          "\xef\xbb\xbf",         " ",     "null",
};

static void replace(struct input *input, size_t at, size_t removed, const char *bytes, size_t added)
{
    if (input->size - removed + added > INPUT_MAX_BYTES)
        return;
    memmove(input->bytes + at + added, input->bytes + at + removed, input->size - at - removed);
    memcpy(input->bytes + at, bytes, added);
    input->size = input->size - removed + added;
}

static size_t span(struct kt_random *random, size_t available, size_t longest)
{
    return kt_random_below(random, (available < longest ? available : longest) + 1);
}

void mutate(struct input *input, const struct kt_text *donor, struct kt_random *random)
{
    size_t at = kt_random_below(random, input->size + 1), rest = input->size - at;
    size_t from = kt_random_below(random, donor->length + 1);
    const char *token = tokens[kt_random_below(random, KT_LENGTH(tokens))];
    char byte = (char)kt_random_next(random);

    switch (kt_random_below(random, 8)) {
    case 0:
        input->size = at;
        break;
    case 1:
        replace(input, at, span(random, rest, 40), "", 0);
        break;
    case 2:
        replace(input, at, rest > 0, &byte, 1);
        break;
    case 3:
    case 4:
        if (rest)
            input->bytes[at] = (char)(input->bytes[at] ^ 1 << (byte & 7));
        break;
    case 5:
    case 6:
        replace(input, at, span(random, rest, 4), token, strlen(token));
        break;
    default:
        replace(input, at, 0, donor->data + from, span(random, donor->length - from, 200));
    }
}
