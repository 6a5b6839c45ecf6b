#include "score.h"

#include <ktoll/text.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* POSIX has no \d, and would take it for the letter. */
static char *spell_digits(const char *text)
{
    struct kt_text spelled = {0};
    bool in_brackets = false;
    for (const char *at = text; *at;) {
        const char *class_end = kt_starts_with(at, "[:") ? strstr(at, ":]") : NULL;
        size_t length = in_brackets && class_end               ? (size_t)(class_end + 2 - at)
                        : !in_brackets && *at == '\\' && at[1] ? 2
                                                               : 1;
        if (kt_starts_with(at, "\\d")) {
            kt_text_add(&spelled, in_brackets ? "0-9" : "[0-9]");
            length = 2;
        } else {
            kt_text_add_bytes(&spelled, at, length);
        }
        in_brackets = in_brackets ? *at != ']' : *at == '[';
        at += length;
    }
    return kt_text_take(&spelled);
}

int score_compile(regex_t *pattern, const char *text, struct kt_error *error)
{
    char *spelled = spell_digits(text), cause[200];
    int code = regcomp(pattern, spelled, REG_EXTENDED | REG_NEWLINE);
    free(spelled);
    if (code == 0)
        return 0;
    regerror(code, pattern, cause, sizeof cause);
    return kt_usage(error, "--score is no extended regular expression: %s", cause);
}

void score_search(const regex_t *pattern, const char *lines, struct score *score)
{
    regmatch_t groups[2];
    for (const char *at = lines;
         *at && regexec(pattern, at, 2, groups, at > lines && at[-1] != '\n' ? REG_NOTBOL : 0) == 0;
         at += groups->rm_eo ? groups->rm_eo : 1) {
        const regmatch_t *figure = &groups[pattern->re_nsub > 0];
        if (figure->rm_eo > figure->rm_so) {
            score->found = true;
            snprintf(score->text, sizeof score->text, "%.*s", (int)(figure->rm_eo - figure->rm_so),
                     at + figure->rm_so);
        }
        if (!at[groups->rm_eo])
            break;
    }
}

int score_value(const struct score *score, double *value, struct kt_error *error)
{
    char *end;
    *value = strtod(score->text, &end);
    if (!score->found)
        return kt_fail(error, "printed nothing that --score matches");
    if (end == score->text || end[strspn(end, " \t\r")] || !isfinite(*value))
        return kt_fail(error,
                       "printed '%s' where --score wants a plain number; put parentheses around "
                       "the number alone",
                       score->text);
    return *value > 0 ? 0 : kt_fail(error, "scored %s, which is not above zero", score->text);
}
