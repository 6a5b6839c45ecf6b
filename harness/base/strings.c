/* Lists of strings, and finding the one that a user meant. */
#include <ktoll/text.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void adopt(struct kt_strings *list, char *string)
{
    if (!list->items)
        list->items = kt_grow(NULL, 0, sizeof *list->items);
    list->items[list->count++] = string;
    list->items = kt_grow(list->items, list->count, sizeof *list->items);
}

void kt_strings_add(struct kt_strings *list, const char *string)
{
    adopt(list, kt_copy(string));
}

void kt_strings_add_once(struct kt_strings *list, const char *string)
{
    if (!kt_strings_contain(list, string))
        kt_strings_add(list, string);
}

void kt_strings_add_all(struct kt_strings *list, const struct kt_strings *more)
{
    for (size_t i = 0; i < more->count; i++)
        kt_strings_add(list, more->items[i]);
}

void kt_strings_printf(struct kt_strings *list, const char *format, ...)
{
    struct kt_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    kt_text_vprintf(&text, format, arguments);
    va_end(arguments);
    adopt(list, kt_text_take(&text));
}

void kt_strings_split(struct kt_strings *list, const char *string, const char *separators)
{
    while (*(string += strspn(string, separators))) {
        size_t length = strcspn(string, separators);
        adopt(list, kt_copy_bytes(string, length));
        string += length;
    }
}

bool kt_strings_contain(const struct kt_strings *list, const char *string)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], string) == 0)
            return true;
    return false;
}

bool kt_strings_same_set(const struct kt_strings *left, const struct kt_strings *right)
{
    for (size_t i = 0; i < left->count; i++)
        if (!kt_strings_contain(right, left->items[i]))
            return false;
    return left->count == right->count;
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void kt_strings_sort(struct kt_strings *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_strings);
}

char *kt_strings_join(const struct kt_strings *list, const char *separator)
{
    struct kt_text text = {0};
    for (size_t i = 0; i < list->count; i++)
        kt_text_printf(&text, "%s%s", i ? separator : "", list->items[i]);
    return kt_text_take(&text);
}

void kt_strings_free(struct kt_strings *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct kt_strings){0};
}

enum { COMPARED_LENGTH = 64 };

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edits_between(const char *from, const char *to)
{
    size_t rows = strnlen(from, COMPARED_LENGTH), columns = strnlen(to, COMPARED_LENGTH);
    unsigned char edits[COMPARED_LENGTH + 1][COMPARED_LENGTH + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j) {
                bool differ =
                    tolower((unsigned char)from[i - 1]) != tolower((unsigned char)to[j - 1]);
                best = smaller(smaller(edits[i - 1][j], edits[i][j - 1]) + 1,
                               (size_t)edits[i - 1][j - 1] + differ);
            }
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
                best = smaller(best, (size_t)edits[i - 2][j - 2] + 1);
            edits[i][j] = (unsigned char)best;
        }
    }
    return edits[rows][columns];
}

/* NULL only for an empty list. */
static const char *nearest_to(const char *word, const struct kt_strings *candidates)
{
    const char *nearest = NULL;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < candidates->count; i++) {
        const char *candidate = candidates->items[i];
        size_t edits = edits_between(word, candidate);
        /* Part of a name is a better hint than two slips, however much of it is missing. */
        size_t score = 100 * edits;
        if (strlen(word) > 2 && strcasestr(candidate, word))
            score = smaller(score, 100 + edits);
        if (score < fewest) {
            fewest = score;
            nearest = candidate;
        }
    }
    return nearest;
}

struct kt_suggestion kt_did_you_mean(const char *lead, const char *word,
                                     const struct kt_strings *candidates)
{
    struct kt_suggestion suggestion = {""};
    const char *nearest = nearest_to(word, candidates);
    size_t length = strlen(word), allowed_slips = length < 8 ? 1 : 2;
    if (nearest && (edits_between(word, nearest) <= allowed_slips ||
                    (length > 2 && strcasestr(nearest, word))))
        snprintf(suggestion.text, sizeof suggestion.text, "; did you mean '%s%s'?", lead, nearest);
    return suggestion;
}
