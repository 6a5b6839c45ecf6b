#include "warning.h"

#include <stdlib.h>
#include <string.h>

static struct kt_warning *find_alike(const struct kt_warnings *warnings, const char *code,
                                     double value, const char *text)
{
    for (size_t i = 0; i < warnings->count; i++) {
        struct kt_warning *kept = &warnings->items[i];
        bool have_values = *code && !isnan(value) && !isnan(kept->value);
        if (strcmp(kept->text, text) == 0 || (have_values && strcmp(kept->code, code) == 0))
            return kept;
    }
    return NULL;
}

void kt_warn(struct kt_warnings *warnings, const char *code, double value, const char *format, ...)
{
    struct kt_text built = {0};
    va_list arguments;
    va_start(arguments, format);
    kt_text_vprintf(&built, format, arguments);
    va_end(arguments);
    char *text = kt_text_take(&built);
    struct kt_warning *kept = find_alike(warnings, code, value, text);
    if (!kept && warnings->count < KT_MAX_WARNINGS) {
        *KT_APPEND(warnings->items, warnings->count) =
            (struct kt_warning){.code = kt_copy(code), .value = value, .text = text};
    } else if (kept && value > kept->value) {
        free(kept->text);
        kept->text = text;
        kept->value = value;
    } else {
        free(text);
    }
}

void kt_warnings_add_all(struct kt_warnings *warnings, const struct kt_warnings *more)
{
    for (size_t i = 0; i < more->count; i++)
        kt_warn(warnings, more->items[i].code, more->items[i].value, "%s", more->items[i].text);
}

bool kt_warnings_contain(const struct kt_warnings *warnings, const char *code)
{
    for (size_t i = 0; i < warnings->count; i++)
        if (strcmp(warnings->items[i].code, code) == 0)
            return true;
    return false;
}

void kt_warnings_texts(const struct kt_warnings *warnings, struct kt_strings *texts)
{
    for (size_t i = 0; i < warnings->count; i++)
        kt_strings_add(texts, warnings->items[i].text);
}

void kt_warnings_free(struct kt_warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++) {
        free(warnings->items[i].code);
        free(warnings->items[i].text);
    }
    free(warnings->items);
    *warnings = (struct kt_warnings){0};
}
