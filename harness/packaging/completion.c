#include "harness/machine/change.h"
#include "harness/packaging/manuals.h"

#include <string.h>

/* Frees the list. */
static struct completion complete_words(struct kt_strings *words)
{
    struct completion completion = {.kind = COMPLETE_WORDS, .words = kt_strings_join(words, " ")};
    kt_strings_free(words);
    return completion;
}

/* "ssbd", and of "env:NAME=VALUE" the "env:". */
static void add_changes(struct kt_strings *words)
{
    KT_SCOPED(kt_strings_free) struct kt_strings spellings = {0};
    kt_strings_split(&spellings, CHANGE_SPELLINGS, ", ");
    for (size_t i = 0; i < spellings.count; i++)
        if (strcmp(spellings.items[i], "or") != 0)
            kt_strings_printf(words, "%.*s", (int)strcspn(spellings.items[i], ":") + 1,
                              spellings.items[i]);
}

struct completion completion_for_value(const struct kt_json *option)
{
    const char *name = kt_json_string(option, "value_name", "");
    if (kt_starts_with(name, "FILE") || strcmp(name, "IMAGE") == 0)
        return (struct completion){.kind = COMPLETE_FILES};
    if (strcmp(name, "DIR") == 0)
        return (struct completion){.kind = COMPLETE_DIRECTORIES};
    if (strcmp(name, "COMMAND") == 0)
        return (struct completion){.kind = COMPLETE_COMMANDS};
    struct kt_strings words = {0};
    kt_strings_split(&words, kt_json_string(option, "choices", ""), "|");
    if (strcmp(name, "CHANGE") == 0)
        add_changes(&words);
    return complete_words(&words);
}

static void add_tests(struct kt_strings *words, const struct kt_json *program, const char *key)
{
    KT_JSON_EACH (test, kt_json_get(program, "tests"))
        kt_strings_add(words, kt_json_string(test, key, ""));
}

struct completion completion_for_operands(const struct manual *manual, const struct kt_json *spec)
{
    const char *operands = kt_json_string(spec, "operands", "");
    struct kt_strings words = {0};
    if (strstr(operands, "PATTERN")) {
        KT_JSON_EACH (family, manual->families)
            add_tests(&words, family, "id");
    } else if (strstr(operands, "TEST")) {
        add_tests(&words, manual->description, "name");
    } else if (strstr(operands, "FILE")) {
        return (struct completion){.kind = COMPLETE_FILES};
    } else if (strstr(operands, "DIR")) {
        return (struct completion){.kind = COMPLETE_DIRECTORIES};
    } else if (strstr(operands, "COMMAND")) {
        return (struct completion){.kind = COMPLETE_COMMANDS};
    }
    return complete_words(&words);
}

struct kt_json *manual_specs(const struct manual *manual)
{
    struct kt_json *specs = kt_json_new(KT_JSON_ARRAY);
    KT_JSON_EACH (test, kt_json_get(manual->description, "tests"))
        kt_json_put(specs, NULL, kt_json_copy(test));
    KT_JSON_EACH (command, kt_json_get(manual->description, "commands"))
        kt_json_put(specs, NULL, kt_json_copy(command));
    return specs;
}
