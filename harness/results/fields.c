#include "fields.h"

#include <ktoll/version.h>
#include <string.h>

enum { MAX_STRINGS = 1000, MAX_COUNT = 1000000000 };

static const char *const type_names[] = {"null",     "true or false", "a number",
                                         "a string", "an array",      "an object"};

const struct kt_json *fields_get(const struct kt_json *object, const char *key)
{
    const struct kt_json *member = kt_json_get(object, key);
    return member && member->type != KT_JSON_NULL ? member : NULL;
}

char *fields_copy(const struct kt_json *object, const char *key)
{
    return kt_copy(kt_json_string(object, key, ""));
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

static unsigned most_of(const struct field *field)
{
    return field->most ? field->most : MAX_COUNT;
}

/* The count, or the position of the choice; -1 if the member is not one. */
static double count_of(const struct field *field, const struct kt_json *member)
{
    if (field->choices)
        return fields_find_choice(kt_json_string(member, NULL, ""), field->choices);
    double number = kt_json_number(member, NULL, -1);
    bool fits = number >= field->least && number <= most_of(field) && number == floor(number);
    return fits ? number : -1;
}

static int check_strings(struct loader *loader, const struct kt_json *array)
{
    if (array->type != KT_JSON_ARRAY || array->count > MAX_STRINGS)
        return loader_fail(loader, "\"%s\" must be an array of at most %d strings", array->key,
                           MAX_STRINGS);
    KT_JSON_EACH (item, array)
        if (item->type != KT_JSON_STRING)
            return loader_fail(loader, "\"%s\" must hold strings, not %s", array->key,
                               type_names[item->type]);
    return 0;
}

static int check_member(struct loader *loader, const struct field *field,
                        const struct kt_json *member)
{
    if (field->kind == FIELD_COUNT && !field->choices && (member || field->most) &&
        count_of(field, member) < 0)
        return loader_fail(loader, "\"%s\" must be a whole number from %u to %u", field->key,
                           field->least, most_of(field));
    if (!member)
        return field->required ? loader_fail(loader, "\"%s\" is missing", field->key) : 0;
    if (field->type && field->kind == FIELD_STRINGS)
        return check_strings(loader, member);
    if (field->type && member->type != field->type)
        return loader_fail(loader, "\"%s\" must be %s, not %s", field->key, type_names[field->type],
                           type_names[member->type]);
    if (field->choices && count_of(field, member) < 0)
        return loader_fail(loader, "\"%s\" is \"%.60s\", but must be one of %s", field->key,
                           kt_json_string(member, NULL, ""), field->choices);
    return 0;
}

int fields_check(struct loader *loader, const struct kt_json *object, const struct field *fields)
{
    if (object->type != KT_JSON_OBJECT)
        return loader_fail(loader, "expected an object, not %s", type_names[object->type]);
    for (const struct field *field = fields; field->key; field++)
        if (check_member(loader, field, fields_get(object, field->key)) != 0)
            return -1;
    return 0;
}

int fields_check_format(struct loader *loader, const struct kt_json *document)
{
    static const struct field fields[] = {{"format", .type = KT_JSON_NUMBER, .required = true},
                                          {0}};
    double format = kt_json_number(document, "format", 0);
    if (fields_check(loader, document, fields) != 0)
        return kt_fail_within(loader->error, "not a ktoll result");
    if (format > KT_FORMAT)
        return loader_fail(loader,
                           "it has format %g, and ktoll " KT_VERSION " reads format %d; "
                           "open it with a newer ktoll",
                           format, KT_FORMAT);
    return format == KT_FORMAT ? 0 : loader_fail(loader, "there is no format %g", format);
}

void fields_read(const struct kt_json *object, const struct field *fields, void *record)
{
    for (const struct field *field = fields; field->key; field++) {
        const struct kt_json *member = field->kind ? fields_get(object, field->key) : NULL;
        void *place = (char *)record + field->offset;
        if (field->kind == FIELD_STRING && (!field->nullable || kt_json_string(member, NULL, NULL)))
            *(char **)place = fields_copy(member, NULL);
        else if (field->kind == FIELD_STRINGS)
            KT_JSON_EACH (item, member)
                kt_strings_add(place, kt_json_string(item, NULL, ""));
        else if (field->kind == FIELD_NUMBER)
            *(double *)place = kt_json_number(member, NULL, NAN);
        else if (field->kind == FIELD_COUNT && count_of(field, member) >= 0)
            *(unsigned *)place = (unsigned)count_of(field, member);
        else if (field->kind == FIELD_BOOLEAN)
            *(bool *)place = kt_json_boolean(member, NULL, *(bool *)place);
        else if (field->kind == FIELD_JSON)
            *(const struct kt_json **)place = member;
    }
}

int fields_strings(struct loader *loader, const struct kt_json *object, const char *key,
                   struct kt_strings *strings)
{
    const struct field list[] = {{key, .kind = FIELD_STRINGS, .type = KT_JSON_ARRAY}, {0}};
    if (fields_check(loader, object, list) != 0)
        return -1;
    fields_read(object, list, strings);
    return 0;
}

static struct kt_json *put_member(struct kt_json *object, const struct field *field,
                                  const void *place)
{
    if (field->kind == FIELD_COUNT && field->choices) {
        KT_SCOPED(kt_strings_free) struct kt_strings words = {0};
        kt_strings_split(&words, field->choices, "|");
        return kt_json_put_string(object, field->key, words.items[*(const unsigned *)place]);
    }
    switch (field->kind) {
    case FIELD_STRING:
        return kt_json_put_string(object, field->key, *(char *const *)place);
    case FIELD_STRINGS:
        return kt_json_put_strings(object, field->key, place);
    case FIELD_NUMBER:
        return kt_json_put_number(object, field->key, *(const double *)place);
    case FIELD_COUNT:
        return kt_json_put_number(object, field->key, *(const unsigned *)place);
    case FIELD_BOOLEAN:
        return kt_json_put_boolean(object, field->key, *(const bool *)place);
    case FIELD_JSON:
        return kt_json_put(object, field->key, kt_json_copy(*(const struct kt_json *const *)place));
    default:
        return kt_json_put_null(object, field->key);
    }
}

void fields_write(struct kt_json *object, const struct field *fields, const void *record)
{
    for (const struct field *field = fields; field->key; field++) {
        const struct kt_json *member =
            put_member(object, field, (const char *)record + field->offset);
        bool empty = member->type == KT_JSON_NULL || !kt_json_boolean(member, NULL, true) ||
                     (field->kind == FIELD_STRING && !*member->string) ||
                     (field->kind == FIELD_COUNT && kt_json_number(member, NULL, 1) == 0);
        if (empty && field->sparse)
            kt_json_remove(object, field->key);
    }
}

void fields_complete(struct loader *loader, const struct field *fields, void *record)
{
    for (const struct field *field = fields; field->key; field++) {
        void *place = (char *)record + field->offset;
        if (field->kind == FIELD_STRING && !field->nullable && !*(char **)place)
            *(char **)place = kt_copy("");
        else if (field->kind == FIELD_JSON)
            *(const struct kt_json **)place = loader_share(loader, *(const struct kt_json **)place);
    }
}

void fields_free(const struct field *fields, void *record)
{
    for (const struct field *field = fields; field->key; field++) {
        void *place = (char *)record + field->offset;
        if (field->kind == FIELD_STRING)
            free(*(char **)place);
        else if (field->kind == FIELD_STRINGS)
            kt_strings_free(place);
    }
}
