/* The flags of RocksDB's db_bench as gflags reads them. A flag is one of ktoll's options, or states
 * what ktoll does anyway, or is refused: none that would change the work is ignored. */
#include "db_bench.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct translation {
    const struct kt_options *options;
    struct kt_strings fixed; /* name, values, name, values... */
    size_t first_of_rocksdb;
    bool rocksdb;
    struct kt_strings kept, refused;
};

/* Gives "1" or "0" for gflags' words for those. */
static const char *plain_value(const char *value)
{
    static const char *const words[] = {"false", "true", "f", "t", "no", "yes", "n", "y"};
    for (size_t i = 0; i < KT_LENGTH(words); i++)
        if (strcasecmp(value, words[i]) == 0)
            return i % 2 ? "1" : "0";
    return value;
}

/* The position of its values, or 0. */
static size_t find_fixed(const struct translation *translation, const char *name)
{
    for (size_t i = 0; i < translation->fixed.count; i += 2)
        if (kt_option_names_match(translation->fixed.items[i], name))
            return i + 1;
    return 0;
}

static bool is_known(const struct translation *translation, const char *name)
{
    return kt_options_find(translation->options, name) || find_fixed(translation, name);
}

static void check_fixed(struct translation *translation, size_t position, const char *value)
{
    struct kt_strings allowed = {0};
    kt_strings_split(&allowed, translation->fixed.items[position], "|");
    translation->rocksdb |= position >= translation->first_of_rocksdb;
    if (!kt_strings_contain(&allowed, plain_value(value)))
        kt_strings_printf(&translation->refused, "--%s=%s (ktoll has %s)",
                          translation->fixed.items[position - 1], value, allowed.items[0]);
    kt_strings_free(&allowed);
}

static void refuse_unknown(struct translation *translation, const char *name)
{
    struct kt_strings known = {0};
    for (size_t i = 0; i < translation->options->count; i++) {
        kt_strings_add(&known, translation->options->items[i].option->name);
        for (char *dash = known.items[i]; (dash = strchr(dash, '-'));)
            *dash = '_';
    }
    for (size_t i = 0; i < translation->fixed.count; i += 2)
        kt_strings_add(&known, translation->fixed.items[i]);
    kt_strings_printf(&translation->refused, "--%s%s", name,
                      kt_did_you_mean("--", name, &known).text);
    kt_strings_free(&known);
}

static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] && !strchr("0123456789", word[1]);
}

/* Returns whether the next word (NULL after the last) was its value. */
static bool translate_flag(struct translation *translation, const char *name, const char *value,
                           const char *next)
{
    if (!value && !is_known(translation, name) && kt_starts_with(name, "no")) {
        const char *rest = name + (name[2] == '-' ? 3 : 2);
        const struct kt_bound_option *negated = kt_options_find(translation->options, rest);
        if (negated ? negated->option->type == KT_OPTION_FLAG
                    : find_fixed(translation, rest) != 0) {
            name = rest;
            value = "0";
        }
    }
    const struct kt_bound_option *bound = kt_options_find(translation->options, name);
    bool is_switch = bound && bound->option->type == KT_OPTION_FLAG;
    bool takes_next = !value && !is_switch && next && (bound || !is_flag(next));
    if (takes_next)
        value = next;
    if (bound && value)
        kt_strings_printf(&translation->kept, "--%s=%s", name,
                          is_switch ? plain_value(value) : value);
    else if (bound)
        kt_strings_printf(&translation->kept, "--%s", name);
    else if (find_fixed(translation, name))
        check_fixed(translation, find_fixed(translation, name), value ? value : "1");
    else
        refuse_unknown(translation, name);
    return takes_next;
}

/* An error's message is too short for a long list. */
static int report_refused(const struct kt_strings *refused, struct kt_error *error)
{
    for (size_t i = 0; i < refused->count; i++) {
        char *line = kt_printable(refused->items[i]);
        fprintf(stderr, "%s  %s\n", i ? "" : "ktoll-kv: these flags are not supported:\n", line);
        free(line);
    }
    return refused->count
               ? kt_usage(error, "nothing was run; remove them, or see ktoll-kv db-bench --help")
               : 0;
}

int db_bench_translate(struct kt_strings *arguments, const struct kt_options *options,
                       bool *rocksdb, struct kt_error *error)
{
    struct translation translation = {.options = options};
    kt_strings_split(&translation.fixed, DB_BENCH_FIXED_IN_BOTH, " =");
    translation.first_of_rocksdb = translation.fixed.count;
    kt_strings_split(&translation.fixed, DB_BENCH_FIXED_IN_ROCKSDB, " =");
    for (size_t i = 0; i < arguments->count; i++) {
        const char *word = arguments->items[i];
        if (!is_flag(word) || strcmp(word, "--") == 0) {
            kt_strings_add(&translation.kept, word);
            continue;
        }
        char *value = kt_copy(word + (word[1] == '-' ? 2 : 1)), *name = strsep(&value, "=");
        i += translate_flag(&translation, name, value, arguments->items[i + 1]);
        free(name);
    }
    int result = report_refused(&translation.refused, error);
    kt_strings_free(arguments);
    *arguments = translation.kept;
    *rocksdb = translation.rocksdb;
    kt_strings_free(&translation.fixed);
    kt_strings_free(&translation.refused);
    return result;
}
