/* Strings: building them, listing them, and showing users' text safely. */
#ifndef KTOLL_TEXT_H
#define KTOLL_TEXT_H

#include <ktoll/memory.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A growing string. Start from {0}; data is NULL until the first append, then NUL-terminated. */
struct kt_text {
    char *data;
    size_t length, capacity;
};

void kt_text_add(struct kt_text *text, const char *string);
void kt_text_add_bytes(struct kt_text *text, const void *bytes, size_t length);
void kt_text_printf(struct kt_text *text, const char *format, ...) KT_PRINTF(2);
void kt_text_vprintf(struct kt_text *text, const char *format, va_list arguments) KT_VPRINTF(2);
/* Adds the string as one word of a POSIX shell command, quoted if it needs to be. */
void kt_text_add_shell_word(struct kt_text *text, const char *word);
/* Hands the string over to the caller and empties the text. */
KT_ALLOCATES char *kt_text_take(struct kt_text *text);
void kt_text_free(struct kt_text *text);

/* A list of owned strings. Start from {0}; once there is an item, items[count] is NULL. */
struct kt_strings {
    char **items;
    size_t count;
};

void kt_strings_add(struct kt_strings *list, const char *string);
/* Unless the list has it. */
void kt_strings_add_once(struct kt_strings *list, const char *string);
void kt_strings_add_all(struct kt_strings *list, const struct kt_strings *more);
void kt_strings_printf(struct kt_strings *list, const char *format, ...) KT_PRINTF(2);
/* Adds the non-empty pieces between any of the separators. */
void kt_strings_split(struct kt_strings *list, const char *string, const char *separators);
bool kt_strings_contain(const struct kt_strings *list, const char *string);
/* Whether two lists without repeats hold the same strings, in any order. */
bool kt_strings_same_set(const struct kt_strings *left, const struct kt_strings *right);
void kt_strings_sort(struct kt_strings *list);
KT_ALLOCATES char *kt_strings_join(const struct kt_strings *list, const char *separator);
void kt_strings_free(struct kt_strings *list);

bool kt_starts_with(const char *string, const char *prefix);
/* Cuts white space from both ends, in place. */
char *kt_trim(char *string);
/* "; did you mean 'LEADNAME'?" where a candidate is really close to the word, else "". For use
 * inside one expression: kt_did_you_mean("--", word, &names).text. */
struct kt_suggestion {
    char text[160];
};
struct kt_suggestion kt_did_you_mean(const char *lead, const char *word,
                                     const struct kt_strings *candidates);

/* Decodes one character and returns its length, or 0 where the bytes are not valid UTF-8. */
size_t kt_utf8_decode(const char *bytes, size_t length, uint32_t *character);
void kt_text_add_utf8(struct kt_text *text, uint32_t character);
/* Control characters, line separators and direction overrides. */
bool kt_is_control(uint32_t character);
size_t kt_character_width(uint32_t character);

/* A copy in which control characters, direction overrides and invalid bytes are spelled out
 * (\x1b), so that a terminal shows them and does not obey them. */
KT_ALLOCATES char *kt_printable(const char *string);
/* Prints the lead and a paragraph, wrapped to the terminal with later lines indented to match. */
void kt_print_wrapped(FILE *stream, const char *lead, const char *format, ...) KT_PRINTF(3);
/* The columns that a printable string takes on a terminal. */
size_t kt_display_width(const char *string);

/* Short strings by value, for use inside one expression: kt_number(x).text. */
struct kt_short_text {
    char text[40];
};
/* Four significant digits, without an exponent in any usual range; "-" for NaN. */
struct kt_short_text kt_number(double value);
/* "850 ms", "12 s", "3 min 20 s", "2 h 05 min". */
struct kt_short_text kt_duration(double seconds);

#endif
