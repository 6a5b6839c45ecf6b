#include "line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void line_for_shell(const char *line, struct kt_strings *words)
{
    kt_strings_split(words, "/bin/sh -c", " ");
    kt_strings_add(words, line);
}

bool line_wants_scratch(const char *line)
{
    return line && strstr(line, SCRATCH_VARIABLE);
}

/* If one of our variables stands here, adds its value and returns the length of its spelling. */
static size_t add_variable(struct kt_text *word, const char *at)
{
    static const char *const names[] = {PORT_VARIABLE, SCRATCH_VARIABLE};
    for (size_t i = 0; *at == '$' && i < KT_LENGTH(names); i++) {
        bool braced = at[1] == '{';
        if (!kt_starts_with(at + 1 + braced, names[i]))
            continue;
        const char *end = at + 1 + braced + strlen(names[i]), *value = getenv(names[i]);
        if (braced ? *end != '}' : *end == '_' || isalnum((unsigned char)*end))
            continue;
        kt_text_add(word, value ? value : "");
        return (size_t)(end - at) + braced;
    }
    return 0;
}

static int add_word(const char **line, struct kt_text *word, struct kt_error *error)
{
    const char *at = *line;
    char quote = 0;
    while (*at && (quote || !strchr(" \t", *at))) {
        size_t variable = add_variable(word, at);
        if (variable) {
            at += variable;
        } else if (quote ? *at == quote : *at == '\'' || *at == '"') {
            quote = (char)(quote ? 0 : *at);
            at++;
        } else if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("$`\"\\", at[1])))) {
            kt_text_add_bytes(word, at + 1, 1);
            at += 2;
        } else if ((quote != '\'' && strchr("$`", *at)) ||
                   (!quote && (strchr("|&;<>()*?\n", *at) || (at == *line && *at == '~')))) {
            return kt_usage(error,
                            "the command runs without a shell, so '%c' would not work; quote it, "
                            "or give the test as --command NAME=COMMAND",
                            *at);
        } else {
            kt_text_add_bytes(word, at++, 1);
        }
    }
    *line = at;
    return quote ? kt_usage(error, "the command lacks a closing %c", quote) : 0;
}

int line_split(const char *line, struct kt_strings *words, struct kt_error *error)
{
    int result = 0;
    while (result == 0 && *(line += strspn(line, " \t"))) {
        struct kt_text word = {0};
        result = add_word(&line, &word, error);
        kt_strings_add(words, word.data ? word.data : "");
        kt_text_free(&word);
    }
    return result;
}
