/* The words of one command line. */
#ifndef POSTMARK_WORDS_H
#define POSTMARK_WORDS_H

#include <ktoll/text.h>

enum { PM_MAX_LINE_BYTES = 8192 };

/* A view of the words that have not been used yet. */
struct pm_words {
    char *const *items;
    size_t count;
};

/* Splits at any white space outside double quotes. A word that starts with # starts a comment. */
int pm_split_line(const char *line, size_t length, struct kt_strings *words,
                  struct kt_error *error);

/* If the words start with the phrase, in any case, removes it from them. */
bool pm_take_phrase(struct pm_words *words, const char *phrase);

bool pm_is_number(const char *word);
/* Plain digits only: PostMark would read 10k as 10, so guessing either way could be wrong. */
int pm_read_number(const char *word, uint64_t least, uint64_t most, uint64_t *value,
                   struct kt_error *error);

#endif
