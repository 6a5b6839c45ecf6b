#include "lexer.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 100 };

static const char *skip_space(struct app_lexer *lexer, const char *text)
{
    for (;; text++) {
        if (*text == '#')
            text += strcspn(text, "\n");
        if (!isspace((unsigned char)*text))
            return text;
        lexer->line += *text == '\n';
    }
}

static const char *scan_number(struct app_token *token)
{
    char *end;
    token->kind = APP_INTEGER;
    token->integer = strtoull(token->text, &end, token->text[1] == 'x' ? 16 : 10);
    if (*end == '.') {
        token->kind = APP_REAL;
        token->real = strtod(token->text, &end);
    }
    return end;
}

struct app_token app_lexer_next(struct app_lexer *lexer)
{
    struct app_token taken = lexer->token, *token = &lexer->token;
    const char *start = skip_space(lexer, taken.text + taken.length), *end = start;
    *token = (struct app_token){.text = start, .after_space = start > taken.text + taken.length};
    if (isdigit((unsigned char)*start)) {
        end = scan_number(token);
    } else if (isalpha((unsigned char)*start)) {
        token->kind = APP_NAME;
        while (isalnum((unsigned char)*end) || *end == '_')
            end++;
    } else if (*start) {
        token->kind = APP_SYMBOL;
        end += start[1] == '=' && strchr("=!<>", *start) ? 2 : 1;
    }
    token->length = (size_t)(end - start);
    return taken;
}

void app_lexer_start(struct app_lexer *lexer, const char *source, struct kt_error *error)
{
    *lexer = (struct app_lexer){.token.text = source, .line = 1, .error = error};
    app_lexer_next(lexer);
}

void app_lexer_fail(struct app_lexer *lexer, const char *problem)
{
    if (!lexer->failed)
        kt_error_set(lexer->error, KT_FAILED, 0, "line %u, before '%.*s': %s", lexer->line,
                     (int)lexer->token.length, lexer->token.text, problem);
    lexer->failed = true;
    lexer->token = (struct app_token){.text = ""};
}

bool app_token_is(const struct app_token *token, const char *text)
{
    return *token->text == *text && strncmp(token->text, text, token->length) == 0 &&
           text[token->length] == '\0';
}

bool app_tokens_equal(const struct app_token *left, const struct app_token *right)
{
    return left->length == right->length && memcmp(left->text, right->text, left->length) == 0;
}

struct app_token app_lexer_take(struct app_lexer *lexer, enum app_token_kind kind)
{
    if (lexer->token.kind != kind)
        app_lexer_fail(lexer, kind == APP_NAME ? "a name is missing" : "a number is missing");
    return app_lexer_next(lexer);
}

bool app_lexer_accept(struct app_lexer *lexer, const char *text)
{
    if (!app_token_is(&lexer->token, text))
        return false;
    app_lexer_next(lexer);
    return true;
}

void app_lexer_expect(struct app_lexer *lexer, const char *text)
{
    if (app_lexer_accept(lexer, text))
        return;
    char problem[40];
    snprintf(problem, sizeof problem, "'%s' is missing", text);
    app_lexer_fail(lexer, problem);
}

bool app_lexer_until(struct app_lexer *lexer, const char *closing)
{
    if (lexer->token.kind != APP_END && !app_token_is(&lexer->token, closing))
        return true;
    app_lexer_expect(lexer, closing);
    return false;
}

void app_lexer_enter(struct app_lexer *lexer)
{
    if (++lexer->depth > MAX_DEPTH)
        app_lexer_fail(lexer, "the nesting is too deep");
}

void app_lexer_leave(struct app_lexer *lexer)
{
    lexer->depth--;
}
