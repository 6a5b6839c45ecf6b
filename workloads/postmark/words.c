#include "words.h"

#include <stdlib.h>
#include <string.h>

/* The bytes of white space that start here. Text pasted from a web page has no-break spaces. */
static size_t space_at(const char *text, const char *end)
{
    if (end - text >= 2 && memcmp(text, "\xc2\xa0", 2) == 0)
        return 2;
    return *text == ' ' || *text == '\t' || *text == '\f' || *text == '\v';
}

int pm_split_line(const char *line, size_t length, struct kt_strings *words, struct kt_error *error)
{
    if (length > PM_MAX_LINE_BYTES)
        return kt_usage(error, "the line is longer than %d bytes", PM_MAX_LINE_BYTES);
    for (const char *end = line + length; line < end && *line != '#';) {
        if (space_at(line, end)) {
            line += space_at(line, end);
            continue;
        }
        struct kt_text word = {0};
        bool quoted = false;
        for (; line < end && (quoted || !space_at(line, end)); line++) {
            if (*line == '"')
                quoted = !quoted;
            else
                kt_text_add_bytes(&word, line, 1);
        }
        kt_strings_add(words, word.data ? word.data : "");
        kt_text_free(&word);
        if (quoted)
            return kt_usage(error, "a quotation mark is not closed");
    }
    return 0;
}

bool pm_take_phrase(struct pm_words *words, const char *phrase)
{
    size_t used = 0;
    for (; *phrase; used++) {
        size_t length = strcspn(phrase, " ");
        if (used == words->count || strlen(words->items[used]) != length ||
            strncasecmp(words->items[used], phrase, length) != 0)
            return false;
        phrase += length + (phrase[length] == ' ');
    }
    words->items += used;
    words->count -= used;
    return true;
}

bool pm_is_number(const char *word)
{
    word += *word == '+';
    return *word && word[strspn(word, "0123456789")] == '\0';
}

int pm_read_number(const char *word, uint64_t least, uint64_t most, uint64_t *value,
                   struct kt_error *error)
{
    if (!pm_is_number(word))
        return kt_usage(error, "'%.60s' is not a whole number in plain digits", word);
    uint64_t number = strtoull(word, NULL, 10);
    if (number < least || number > most)
        return kt_usage(error, "%.60s is out of range; the nearest valid value is %ju", word,
                        (uintmax_t)(number < least ? least : most));
    *value = number;
    return 0;
}
