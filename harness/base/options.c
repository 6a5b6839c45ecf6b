/* Binding option tables, and parsing command lines against them. */
#include "option_value.h"

#include <stdlib.h>
#include <string.h>

int kt_options_bind(struct kt_options *options, const struct kt_option *table, void *values,
                    struct kt_error *error)
{
    for (const struct kt_option *option = table; option && option->name; option++) {
        void *field = (char *)values + option->offset;
        if (option->type == KT_OPTION_TABLE) {
            if (kt_options_bind(options, option->table, field, error) < 0)
                return -1;
            continue;
        }
        if (kt_options_find(options, option->name))
            return kt_fail(error, "the option --%s is defined twice", option->name);
        struct kt_bound_option *bound = KT_APPEND(options->items, options->count);
        *bound = (struct kt_bound_option){.option = option, .field = field};
        if (option->preset && kt_option_store(options, bound, option->preset, error) < 0)
            return -1;
    }
    return 0;
}

bool kt_option_names_match(const char *left, const char *right)
{
    for (; *left && *right; left++, right++)
        if (*left != *right && !(strchr("-_", *left) && strchr("-_", *right)))
            return false;
    return *left == *right;
}

struct kt_bound_option *kt_options_find(const struct kt_options *options, const char *name)
{
    for (size_t i = 0; i < options->count; i++)
        if (kt_option_names_match(options->items[i].option->name, name))
            return &options->items[i];
    return NULL;
}

static int unknown(const struct kt_options *options, const char *dashes, const char *name,
                   struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
    for (size_t i = 0; i < options->count; i++)
        kt_strings_add(&names, options->items[i].option->name);
    kt_strings_add(&names, "help");
    struct kt_suggestion suggestion = kt_did_you_mean("--", name, &names);
    kt_error_set(error, KT_USAGE, 0, "unknown option %s%s%s", dashes, name,
                 *suggestion.text ? suggestion.text : "; --help lists them");
    return -1;
}

int kt_options_set(struct kt_options *options, const char *name, const char *value,
                   struct kt_error *error)
{
    struct kt_bound_option *bound = kt_options_find(options, name);
    return bound ? kt_option_store(options, bound, value, error)
                 : unknown(options, "--", name, error);
}

int kt_options_apply(struct kt_options *options, const char *settings, struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings words = {0};
    int result = 0;
    kt_strings_split(&words, settings ? settings : "", " ");
    for (size_t i = 0; result == 0 && i < words.count; i++) {
        char *value = words.items[i], *name = strsep(&value, "=");
        result = kt_options_set(options, name, value ? value : "true", error);
    }
    return result;
}

struct arguments {
    char *const *next, *const *end;
};

static int give(struct kt_options *options, struct kt_bound_option *bound, const char *value,
                struct arguments *rest, struct kt_error *error)
{
    if (!value && bound->option->type == KT_OPTION_FLAG)
        value = "true";
    else if (!value && rest->next < rest->end)
        value = *rest->next++;
    else if (!value)
        return kt_usage(error, "--%s needs a value", bound->option->name);
    bound->given = true;
    return kt_option_store(options, bound, value, error);
}

static int parse_long(struct kt_options *options, const char *word, struct arguments *rest,
                      struct kt_error *error)
{
    KT_SCOPED_MEMORY char *copy = kt_copy(word);
    char *value = copy, *name = strsep(&value, "=");
    struct kt_bound_option *bound = kt_options_find(options, name);
    if (bound)
        return give(options, bound, value, rest, error);
    bound = !value && kt_starts_with(name, "no-") ? kt_options_find(options, name + 3) : NULL;
    if (bound && bound->option->type == KT_OPTION_FLAG)
        return give(options, bound, "false", rest, error);
    return unknown(options, "--", name, error);
}

static struct kt_bound_option *find_letter(const struct kt_options *options, char letter)
{
    for (size_t i = 0; i < options->count; i++)
        if (options->items[i].option->letter == letter)
            return &options->items[i];
    return NULL;
}

/* -R, -P 4, -P4 and -uR; also -threads=4, as programs built on gflags accept it. */
static int parse_short(struct kt_options *options, const char *word, struct arguments *rest,
                       struct kt_error *error)
{
    char *name = kt_copy_bytes(word, strcspn(word, "="));
    bool is_long = name[0] && name[1] && kt_options_find(options, name);
    free(name);
    if (is_long)
        return parse_long(options, word, rest, error);
    for (const char *at = word; *at; at++) {
        struct kt_bound_option *bound = find_letter(options, *at);
        /* One letter is equally near to every name. */
        if (!bound && !word[1])
            return kt_usage(error, "unknown option -%s; --help lists them", word);
        if (!bound)
            return unknown(options, "-", word, error);
        if (bound->option->type != KT_OPTION_FLAG)
            return give(options, bound, at[1] ? at + 1 : NULL, rest, error);
        if (give(options, bound, NULL, rest, error) < 0)
            return -1;
    }
    return 0;
}

int kt_options_parse(struct kt_options *options, size_t count, char *const *arguments,
                     struct kt_strings *operands, struct kt_error *error)
{
    if (!count)
        return 0;
    struct arguments rest = {.next = arguments, .end = arguments + count};
    bool options_ended = false;
    int result = 0;
    while (result == 0 && rest.next < rest.end) {
        const char *word = *rest.next++;
        bool operand = options_ended || word[0] != '-' || !word[1];
        options->after_dashes += options_ended;
        if (operand && operands)
            kt_strings_add(operands, word);
        else if (operand)
            result = kt_usage(error, "unexpected argument '%s'", word);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (word[1] == '-')
            result = parse_long(options, word + 2, &rest, error);
        else
            result = parse_short(options, word + 1, &rest, error);
    }
    return result;
}

void kt_options_free(struct kt_options *options)
{
    for (size_t i = 0; i < options->count; i++) {
        const struct kt_bound_option *bound = &options->items[i];
        if (bound->option->type == KT_OPTION_LIST) {
            kt_strings_free(bound->field);
        } else if (bound->option->type == KT_OPTION_TEXT) {
            free(*(char **)bound->field);
            *(char **)bound->field = NULL;
        }
    }
    free(options->items);
    *options = (struct kt_options){0};
}

struct kt_json *kt_options_values(const struct kt_options *options)
{
    struct kt_json *values = kt_json_new(KT_JSON_OBJECT);
    for (size_t i = 0; i < options->count; i++)
        kt_option_put_json(values, &options->items[i]);
    return values;
}

static const char *value_name(const struct kt_option *option)
{
    static const char *const by_type[KT_OPTION_TABLE] = {
        [KT_OPTION_COUNT] = "N",     [KT_OPTION_BYTES] = "SIZE",      [KT_OPTION_DURATION] = "TIME",
        [KT_OPTION_REAL] = "NUMBER", [KT_OPTION_PERCENT] = "PERCENT", [KT_OPTION_CHOICE] = "CHOICE",
        [KT_OPTION_TEXT] = "TEXT",   [KT_OPTION_LIST] = "TEXT"};
    return option->value_name ? option->value_name : by_type[option->type];
}

struct kt_json *kt_options_describe(const struct kt_options *options)
{
    struct kt_json *rows = kt_json_new(KT_JSON_ARRAY);
    for (size_t i = 0; i < options->count; i++) {
        const struct kt_option *option = options->items[i].option;
        struct kt_json *row = kt_json_put_object(rows, NULL);
        char *preset = kt_option_text(&options->items[i]), *range = kt_option_range(option);
        const char letter[] = {option->letter, '\0'};
        kt_json_put_string(row, "name", option->name);
        kt_json_put_string(row, "letter", option->letter ? letter : NULL);
        kt_json_put_string(row, "value_name", value_name(option));
        kt_json_put_string(row, "choices", option->choices);
        /* Man pages are read on other machines than the one that wrote them. */
        const char *per_cpu = options->items[i].per_cpu;
        kt_json_put_string(row, "default", *per_cpu ? per_cpu : preset);
        kt_json_put_string(row, "range", range);
        kt_json_put_boolean(row, "defining", !option->incidental);
        kt_json_put_string(row, "help", option->help);
        free(preset);
        free(range);
    }
    return rows;
}
