#include "harness/machine/change.h"
#include "harness/packaging/manuals.h"

#include <string.h>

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
    struct completion completion = {.kind = COMPLETE_WORDS};
    if (kt_starts_with(name, "FILE") || strcmp(name, "IMAGE") == 0)
        completion.kind = COMPLETE_FILES;
    else if (strcmp(name, "DIR") == 0)
        completion.kind = COMPLETE_DIRECTORIES;
    else if (strcmp(name, "COMMAND") == 0)
        completion.kind = COMPLETE_COMMANDS;
    else if (strcmp(name, "CHANGE") == 0)
        add_changes(&completion.words);
    else
        kt_strings_split(&completion.words, kt_json_string(option, "choices", ""), "|");
    return completion;
}

static void add_tests(struct kt_strings *words, const struct kt_json *program, const char *key)
{
    KT_JSON_EACH (test, kt_json_get(program, "tests"))
        kt_strings_add(words, kt_json_string(test, key, ""));
}

struct completion completion_for_operands(const struct manual *manual, const struct kt_json *spec)
{
    const char *operands = kt_json_string(spec, "operands", "");
    struct completion completion = {.kind = COMPLETE_WORDS};
    if (strstr(operands, "PATTERN"))
        KT_JSON_EACH (family, manual->families)
            add_tests(&completion.words, family, "id");
    else if (strstr(operands, "TEST"))
        add_tests(&completion.words, manual->description, "name");
    else if (strstr(operands, "FILE"))
        completion.kind = COMPLETE_FILES;
    else if (strstr(operands, "DIR"))
        completion.kind = COMPLETE_DIRECTORIES;
    else if (strstr(operands, "COMMAND"))
        completion.kind = COMPLETE_COMMANDS;
    return completion;
}
