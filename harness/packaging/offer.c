#include "harness/driver/change.h"
#include "harness/packaging/manuals.h"

#include <string.h>

/* Frees the list. */
static struct offer offer_words(struct kt_strings *words)
{
    struct offer offer = {OFFER_WORDS, kt_strings_join(words, " ")};
    kt_strings_free(words);
    return offer;
}

/* "ssbd", and of "env:NAME=VALUE" the "env:". */
static void add_changes(struct kt_strings *words)
{
    struct kt_strings spellings = {0};
    kt_strings_split(&spellings, CHANGE_SPELLINGS, ", ");
    for (size_t i = 0; i < spellings.count; i++)
        if (strcmp(spellings.items[i], "or") != 0)
            kt_strings_printf(words, "%.*s", (int)strcspn(spellings.items[i], ":") + 1,
                              spellings.items[i]);
    kt_strings_free(&spellings);
}

struct offer offer_for_value(const struct kt_json *option)
{
    const char *name = kt_json_string(option, "value_name", "");
    if (kt_starts_with(name, "FILE") || strcmp(name, "IMAGE") == 0)
        return (struct offer){OFFER_FILES};
    if (strcmp(name, "DIR") == 0)
        return (struct offer){OFFER_DIRECTORIES};
    if (strcmp(name, "COMMAND") == 0)
        return (struct offer){OFFER_COMMANDS};
    struct kt_strings words = {0};
    kt_strings_split(&words, kt_json_string(option, "choices", ""), "|");
    if (strcmp(name, "CHANGE") == 0)
        add_changes(&words);
    return offer_words(&words);
}

static void add_tests(struct kt_strings *words, const struct kt_json *program, const char *key)
{
    KT_JSON_EACH (test, kt_json_get(program, "tests"))
        kt_strings_add(words, kt_json_string(test, key, ""));
}

struct offer offer_for_operands(const struct manual *manual, const struct kt_json *topic)
{
    const char *operands = kt_json_string(topic, "operands", "");
    struct kt_strings words = {0};
    if (strstr(operands, "PATTERN")) {
        KT_JSON_EACH (family, manual->families)
            add_tests(&words, family, "id");
    } else if (strstr(operands, "TEST")) {
        add_tests(&words, manual->description, "name");
    } else if (strstr(operands, "FILE")) {
        return (struct offer){OFFER_FILES};
    } else if (strstr(operands, "DIR")) {
        return (struct offer){OFFER_DIRECTORIES};
    } else if (strstr(operands, "COMMAND")) {
        return (struct offer){OFFER_COMMANDS};
    }
    return offer_words(&words);
}

struct kt_json *manual_topics(const struct manual *manual)
{
    struct kt_json *topics = kt_json_new(KT_JSON_ARRAY);
    KT_JSON_EACH (test, kt_json_get(manual->description, "tests"))
        kt_json_put(topics, NULL, kt_json_copy(test));
    KT_JSON_EACH (command, kt_json_get(manual->description, "commands"))
        kt_json_put(topics, NULL, kt_json_copy(command));
    return topics;
}
