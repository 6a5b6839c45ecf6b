#include "option_value.h"

#include <ctype.h>
#include <ktoll/cpus.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST 0x1p53

struct suffix {
    const char *name;
    double factor;
};

/* Each list starts with those used for printing, largest first. */
static const struct suffix count_suffixes[] = {{"", 1}, {"k", 1e3}, {"M", 1e6}, {"G", 1e9}, {0}};
static const struct suffix byte_suffixes[] = {
    {"T", 0x1p40}, {"G", 0x1p30},   {"M", 0x1p20},   {"K", 0x1p10},   {"", 1},
    {"B", 1},      {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40},
    {"kB", 1e3},   {"MB", 1e6},     {"GB", 1e9},     {"TB", 1e12},    {0}};
static const struct suffix duration_suffixes[] = {{"h", 3600e9}, {"min", 60e9}, {"s", 1e9},
                                                  {"ms", 1e6},   {"us", 1e3},   {"ns", 1},
                                                  {"", 1e9},     {"m", 60e9},   {0}};
static const struct suffix real_suffixes[] = {{"", 1}, {0}};
static const struct suffix percent_suffixes[] = {{"%", 0.01}, {"", 0.01}, {0}};

static const struct {
    const struct suffix *suffixes;
    const char *expected;
} kinds[] = {
    [KT_OPTION_COUNT] = {count_suffixes, "a whole number such as 500 or 10k"},
    [KT_OPTION_BYTES] = {byte_suffixes, "a size such as 512, 4K or 1M"},
    [KT_OPTION_DURATION] = {duration_suffixes, "a time such as 500ms, 2s or 1min"},
    [KT_OPTION_REAL] = {real_suffixes, "a number such as 0.5"},
    [KT_OPTION_PERCENT] = {percent_suffixes, "a percentage such as 3%"},
};

static bool is_real(const struct kt_option *option)
{
    return option->type == KT_OPTION_REAL || option->type == KT_OPTION_PERCENT;
}

static bool is_numeric(const struct kt_option *option)
{
    return option->type >= KT_OPTION_COUNT && option->type <= KT_OPTION_PERCENT;
}

static double upper_bound(const struct kt_option *option)
{
    return option->max != 0 ? option->max : LARGEST;
}

static struct kt_short_text spell(const struct kt_option *option, double value)
{
    struct kt_short_text result;
    const struct suffix *suffix = kinds[option->type].suffixes;
    if (value == 0 && !is_real(option))
        suffix = real_suffixes;
    while (!is_real(option) && suffix->factor > 1 && fmod(value, suffix->factor) != 0)
        suffix++;
    snprintf(result.text, sizeof result.text, "%.*g%s", is_real(option) ? 10 : 16,
             value / suffix->factor, suffix->name);
    return result;
}

/* NaN unless it is a decimal number and one of the suffixes. */
static double read_number(struct kt_options *options, const struct kt_option *option,
                          const char *text)
{
    char *end;
    double number = strtod(text, &end);
    if (strspn(text, "0123456789.eE+-") < (size_t)(end - text))
        return NAN;
    bool all_but_one = strcmp(text, "cpus-1") == 0;
    if (option->type == KT_OPTION_COUNT && (all_but_one || strcmp(end, "cpus") == 0)) {
        if (!options->cpu_count)
            options->cpu_count = kt_cpus_available();
        if (all_but_one)
            return fmax(1, options->cpu_count - 1);
        return ceil((end == text ? 1 : number) * options->cpu_count);
    }
    if (end == text)
        return NAN;
    end += strspn(end, " ");
    for (const struct suffix *suffix = kinds[option->type].suffixes; suffix->name; suffix++)
        if (strcasecmp(end, suffix->name) == 0)
            return option->type == KT_OPTION_PERCENT ? number / 100 : number * suffix->factor;
    return NAN;
}

static int store_number(struct kt_options *options, const struct kt_bound_option *bound,
                        const char *text, struct kt_error *error)
{
    const struct kt_option *option = bound->option;
    double value = read_number(options, option, text);
    bool fractional = option->type == KT_OPTION_COUNT && fabs(value - round(value)) > 1e-6;
    if (isnan(value) || fractional)
        return kt_usage(error, "--%s takes %s, not '%s'", option->name,
                        kinds[option->type].expected, text);
    if (!is_real(option))
        value = round(value);
    if (value < option->min || value > upper_bound(option))
        return kt_usage(
            error, "--%s %s is out of range (%s to %s); the nearest valid value is %s",
            option->name, text, spell(option, option->min).text,
            spell(option, upper_bound(option)).text,
            spell(option, value < option->min ? option->min : upper_bound(option)).text);
    if (is_real(option))
        *(double *)bound->field = value;
    else
        *(uint64_t *)bound->field = (uint64_t)value;
    return 0;
}

static int choose(const struct kt_option *option, const char *choices, const char *text,
                  unsigned *index, struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
    kt_strings_split(&names, choices, "|");
    for (unsigned i = 0; i < names.count; i++) {
        if (strcasecmp(names.items[i], text) == 0) {
            *index = i;
            return 0;
        }
    }
    return kt_usage(error, "--%s takes %s, not '%s'%s", option->name, choices, text,
                    kt_did_you_mean("", text, &names).text);
}

int kt_option_store(struct kt_options *options, struct kt_bound_option *bound, const char *text,
                    struct kt_error *error)
{
    bool per_cpu = bound->option->type == KT_OPTION_COUNT && strstr(text, "cpus");
    snprintf(bound->per_cpu, sizeof bound->per_cpu, "%s", per_cpu ? text : "");
    const struct kt_option *option = bound->option;
    unsigned index = 0;
    switch (option->type) {
    case KT_OPTION_FLAG:
        if (choose(option, "true|false|1|0|yes|no|on|off", text, &index, error) < 0)
            return -1;
        *(bool *)bound->field = index % 2 == 0;
        return 0;
    case KT_OPTION_CHOICE:
        return choose(option, option->choices, text, bound->field, error);
    case KT_OPTION_TEXT:
        free(*(char **)bound->field);
        *(char **)bound->field = kt_copy(text);
        return 0;
    case KT_OPTION_LIST:
        kt_strings_add(bound->field, text);
        return 0;
    default:
        return store_number(options, bound, text, error);
    }
}

static double number_in(const struct kt_bound_option *bound)
{
    return is_real(bound->option) ? *(double *)bound->field : (double)*(uint64_t *)bound->field;
}

char *kt_option_text(const struct kt_bound_option *bound)
{
    const struct kt_option *option = bound->option;
    if (is_numeric(option)) {
        double value = number_in(bound);
        return value != 0 || option->preset ? kt_copy(spell(option, value).text) : NULL;
    }
    if (option->type == KT_OPTION_CHOICE) {
        const char *name = option->choices;
        for (unsigned skip = *(unsigned *)bound->field; skip; skip--)
            name += strcspn(name, "|") + 1;
        return kt_copy_bytes(name, strcspn(name, "|"));
    }
    if (option->type == KT_OPTION_FLAG)
        return *(bool *)bound->field ? kt_copy("on") : NULL;
    if (option->type == KT_OPTION_TEXT && *(char **)bound->field)
        return kt_copy(*(char **)bound->field);
    return NULL;
}

char *kt_option_range(const struct kt_option *option)
{
    if (!is_numeric(option) || option->max == 0)
        return NULL;
    return kt_format("%s to %s", spell(option, option->min).text, spell(option, option->max).text);
}

void kt_option_put_json(struct kt_json *object, const struct kt_bound_option *bound)
{
    const struct kt_option *option = bound->option;
    if (is_numeric(option)) {
        double per_unit = option->type == KT_OPTION_DURATION ? 1e9 : 1;
        kt_json_put_number(object, option->name, number_in(bound) / per_unit);
    } else if (option->type == KT_OPTION_FLAG) {
        kt_json_put_boolean(object, option->name, *(bool *)bound->field);
    } else if (option->type == KT_OPTION_LIST) {
        kt_json_put_strings(object, option->name, bound->field);
    } else {
        KT_SCOPED_MEMORY char *text = kt_option_text(bound);
        kt_json_put_string(object, option->name, text);
    }
}
