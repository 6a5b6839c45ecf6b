/* The tokens of the family's three small languages: scripts, style sheets and modules. The first
 * error sticks and ends the input, so a parser can run on and ask once, at the end. */
#ifndef APP_LEXER_H
#define APP_LEXER_H

#include <ktoll/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum app_token_kind { APP_END, APP_NAME, APP_INTEGER, APP_REAL, APP_SYMBOL };

/* Points into the source. */
struct app_token {
    enum app_token_kind kind;
    const char *text;
    size_t length;
    bool after_space;
    uint64_t integer;
    double real;
};

struct app_lexer {
    struct app_token token; /* the next one */
    unsigned line, depth;
    bool failed;
    struct kt_error *error;
};

/* The source ends with NUL. A comment runs from # to the end of its line. */
void app_lexer_start(struct app_lexer *lexer, const char *source, struct kt_error *error);
void app_lexer_fail(struct app_lexer *lexer, const char *problem);

/* Each consumes the next token; accept does so only if it is that text. */
struct app_token app_lexer_next(struct app_lexer *lexer);
struct app_token app_lexer_take(struct app_lexer *lexer, enum app_token_kind kind);
bool app_lexer_accept(struct app_lexer *lexer, const char *text);
void app_lexer_expect(struct app_lexer *lexer, const char *text);
/* For a loop over a list: false once the closing text is consumed, or after an error. */
bool app_lexer_until(struct app_lexer *lexer, const char *closing);

/* Around a parser's recursion, which they limit. */
void app_lexer_enter(struct app_lexer *lexer);
void app_lexer_leave(struct app_lexer *lexer);

bool app_token_is(const struct app_token *token, const char *text);
bool app_tokens_equal(const struct app_token *left, const struct app_token *right);

#endif
