#include "fields.h"

#include <ktoll/version.h>
#include <math.h>
#include <string.h>

static const char *type_name(enum kt_json_type type)
{
    static const char *const names[] = {"null",     "true or false", "a number",
                                        "a string", "an array",      "an object"};

    return names[type];
}

const struct kt_json *fields_get(const struct kt_json *object, const char *key)
{
    const struct kt_json *member = kt_json_get(object, key);

    return member && member->type != KT_JSON_NULL ? member : NULL;
}

int fields_check(struct loader *loader, const struct kt_json *object,
                 const struct field_rule *rules)
{
    if (object->type != KT_JSON_OBJECT)
        return loader_fail(loader, "expected an object, not %s", type_name(object->type));
    for (const struct field_rule *rule = rules; rule->key; rule++) {
        const struct kt_json *member = fields_get(object, rule->key);

        if (!member && rule->required)
            return loader_fail(loader, "\"%s\" is missing", rule->key);
        if (member && member->type != rule->type)
            return loader_fail(loader, "\"%s\" must be %s, not %s", rule->key,
                               type_name(rule->type), type_name(member->type));
    }
    return 0;
}

int fields_check_format(struct loader *loader, const struct kt_json *document)
{
    static const struct field_rule rules[] = {{"format", KT_JSON_NUMBER, true}, {0}};
    double format = kt_json_number(document, "format", 0);

    if (fields_check(loader, document, rules) != 0)
        return kt_fail_within(loader->error, "not a ktoll result");
    if (format > KT_FORMAT)
        return loader_fail(loader,
                           "it has format %g, and ktoll " KT_VERSION " reads format %d; "
                           "open it with a newer ktoll",
                           format, KT_FORMAT);
    if (format != KT_FORMAT)
        return loader_fail(loader, "there is no format %g", format);
    return 0;
}

char *fields_copy(const struct kt_json *object, const char *key)
{
    return kt_copy(kt_json_string(object, key, ""));
}

int fields_count(struct loader *loader, const struct kt_json *object, const char *key,
                 unsigned *count)
{
    if (!fields_get(object, key))
        return 0;

    double number = kt_json_number(object, key, -1);

    if (!(number >= 0 && number <= 1e9) || number != floor(number))
        return loader_fail(loader, "\"%s\" must be a whole number from 0 to 1000000000", key);
    *count = (unsigned)number;
    return 0;
}

int fields_strings(struct loader *loader, const struct kt_json *object, const char *key,
                   struct kt_strings *strings)
{
    enum { MAX_STRINGS = 1000 };
    const struct kt_json *array = fields_get(object, key);

    if (array && (array->type != KT_JSON_ARRAY || array->count > MAX_STRINGS))
        return loader_fail(loader, "\"%s\" must be an array of at most %d strings", key,
                           MAX_STRINGS);
    KT_JSON_EACH (item, array) {
        if (item->type != KT_JSON_STRING)
            return loader_fail(loader, "\"%s\" must hold strings, not %s", key,
                               type_name(item->type));
        kt_strings_add(strings, item->string);
    }
    return 0;
}

int fields_find_choice(const char *word, const char *choices)
{
    for (int position = 0; *choices; position++) {
        size_t length = strcspn(choices, "|");

        if (strncmp(word, choices, length) == 0 && !word[length])
            return position;
        choices += length + (choices[length] == '|');
    }
    return -1;
}

int fields_choice(struct loader *loader, const struct kt_json *object, const char *key,
                  const char *choices, unsigned *position)
{
    const char *value = kt_json_string(object, key, "");
    int found = fields_find_choice(value, choices);

    if (found >= 0)
        *position = (unsigned)found;
    else if (fields_get(object, key))
        return loader_fail(loader, "\"%s\" is \"%.60s\", but must be one of %s", key, value,
                           choices);
    return 0;
}
