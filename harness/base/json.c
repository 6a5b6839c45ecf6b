/* The JSON tree: reading and building. */
#include <ktoll/json.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct kt_json *kt_json_first(const struct kt_json *container)
{
    return container ? container->first : NULL;
}

struct kt_json *kt_json_get(const struct kt_json *object, const char *key)
{
    if (!key)
        return (struct kt_json *)object;
    KT_JSON_EACH (member, object)
        if (member->key && strcmp(member->key, key) == 0)
            return member;
    return NULL;
}

const char *kt_json_string(const struct kt_json *object, const char *key, const char *fallback)
{
    const struct kt_json *value = kt_json_get(object, key);
    return value && value->type == KT_JSON_STRING ? value->string : fallback;
}

double kt_json_number(const struct kt_json *object, const char *key, double fallback)
{
    const struct kt_json *value = kt_json_get(object, key);
    return value && value->type == KT_JSON_NUMBER ? value->number : fallback;
}

bool kt_json_boolean(const struct kt_json *object, const char *key, bool fallback)
{
    const struct kt_json *value = kt_json_get(object, key);
    return value && value->type == KT_JSON_BOOLEAN ? value->boolean : fallback;
}

static bool children_equal(const struct kt_json *left, const struct kt_json *right)
{
    if (left->count != right->count)
        return false;
    const struct kt_json *beside = right->first;
    for (const struct kt_json *child = left->first; child; child = child->next) {
        bool in_step = !child->key || strcmp(child->key, beside->key) == 0;
        if (!kt_json_equal(child, in_step ? beside : kt_json_get(right, child->key)))
            return false;
        beside = beside->next;
    }
    return true;
}

bool kt_json_equal(const struct kt_json *left, const struct kt_json *right)
{
    if (!left || !right || left->type != right->type)
        return left == right;
    switch (left->type) {
    case KT_JSON_BOOLEAN:
        return left->boolean == right->boolean;
    case KT_JSON_NUMBER:
        return left->number == right->number;
    case KT_JSON_STRING:
        return strcmp(left->string, right->string) == 0;
    default:
        return children_equal(left, right);
    }
}

struct kt_json *kt_json_new(enum kt_json_type type)
{
    struct kt_json *value = kt_allocate(1, sizeof *value);
    value->type = type;
    return value;
}

void kt_json_append(struct kt_json *parent, struct kt_json *value)
{
    *(parent->first ? &parent->last->next : &parent->first) = value;
    parent->last = value;
    parent->count++;
}

struct kt_json *kt_json_copy(const struct kt_json *value)
{
    struct kt_json *copy = kt_json_new(value ? value->type : KT_JSON_NULL);
    if (!value)
        return copy;
    if (value->type == KT_JSON_BOOLEAN)
        copy->boolean = value->boolean;
    else if (value->type == KT_JSON_NUMBER)
        copy->number = value->number;
    else if (value->type == KT_JSON_STRING)
        copy->string = kt_copy(value->string);
    KT_JSON_EACH (child, value) {
        struct kt_json *child_copy = kt_json_copy(child);
        child_copy->key = child->key ? kt_copy(child->key) : NULL;
        kt_json_append(copy, child_copy);
    }
    return copy;
}

struct kt_json *kt_json_put(struct kt_json *parent, const char *key, struct kt_json *value)
{
    char *own_key = key ? kt_copy(key) : NULL;
    free(value->key);
    value->key = own_key;
    for (struct kt_json **link = &parent->first; own_key && *link; link = &(*link)->next) {
        struct kt_json *old = *link;
        if (old->key && strcmp(old->key, own_key) == 0) {
            value->next = old->next;
            *link = value;
            if (parent->last == old)
                parent->last = value;
            kt_json_free(old);
            return value;
        }
    }
    kt_json_append(parent, value);
    return value;
}

struct kt_json *kt_json_put_null(struct kt_json *parent, const char *key)
{
    return kt_json_put(parent, key, kt_json_new(KT_JSON_NULL));
}

struct kt_json *kt_json_put_boolean(struct kt_json *parent, const char *key, bool boolean)
{
    struct kt_json *value = kt_json_new(KT_JSON_BOOLEAN);
    value->boolean = boolean;
    return kt_json_put(parent, key, value);
}

struct kt_json *kt_json_put_number(struct kt_json *parent, const char *key, double number)
{
    if (!isfinite(number))
        return kt_json_put_null(parent, key);
    struct kt_json *value = kt_json_new(KT_JSON_NUMBER);
    value->number = number;
    return kt_json_put(parent, key, value);
}

struct kt_json *kt_json_put_string(struct kt_json *parent, const char *key, const char *string)
{
    if (!string)
        return kt_json_put_null(parent, key);
    struct kt_json *value = kt_json_new(KT_JSON_STRING);
    value->string = kt_copy(string);
    return kt_json_put(parent, key, value);
}

struct kt_json *kt_json_put_strings(struct kt_json *parent, const char *key,
                                    const struct kt_strings *strings)
{
    struct kt_json *array = kt_json_put_array(parent, key);
    for (size_t i = 0; i < strings->count; i++)
        kt_json_put_string(array, NULL, strings->items[i]);
    return array;
}

struct kt_json *kt_json_put_array(struct kt_json *parent, const char *key)
{
    return kt_json_put(parent, key, kt_json_new(KT_JSON_ARRAY));
}

struct kt_json *kt_json_put_object(struct kt_json *parent, const char *key)
{
    return kt_json_put(parent, key, kt_json_new(KT_JSON_OBJECT));
}

void kt_json_remove(struct kt_json *object, const char *key)
{
    struct kt_json *before = NULL;
    for (struct kt_json *member = kt_json_first(object); member; member = member->next) {
        if (member->key && strcmp(member->key, key) == 0) {
            *(before ? &before->next : &object->first) = member->next;
            if (object->last == member)
                object->last = before;
            object->count--;
            kt_json_free(member);
            return;
        }
        before = member;
    }
}

void kt_json_free(struct kt_json *value)
{
    if (!value)
        return;
    for (struct kt_json *child = value->first, *next; child; child = next) {
        next = child->next;
        kt_json_free(child);
    }
    if (value->type == KT_JSON_STRING)
        free(value->string);
    free(value->key);
    free(value);
}
