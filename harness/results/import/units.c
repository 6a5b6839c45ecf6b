#include "units.h"

#include "harness/results/fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One label's values in two units that lie further apart than this are probably two metrics. */
#define MAX_RATIO 4

/* The first row of a quantity. */
struct unit_use {
    char *unit;
    double scale, base_value;
    bool reported;
};

static const struct {
    const char *names, *base;
    double scale;
} known[] = {
    {"ns|nsec|nanoseconds|Nanoseconds", "s", 1e-9},
    {"us|\u00b5s|\u03bcs|usec|micros|microseconds|Microseconds", "s", 1e-6},
    {"ms|msec|millis|milliseconds|Milliseconds", "s", 1e-3},
    {"s|sec|secs|second|seconds|Sec|Second|Seconds", "s", 1},
    {"min|minute|minutes|Minute|Minutes", "s", 60},
    {"h|hour|hours|Hour|Hours", "s", 3600},
    {"B|bytes|Bytes", "B", 1},
    {"bit|bits", "B", 0.125},
    {"op|ops|Op|Ops", "ops", 1},
    {"req|reqs|requests|Reqs|Requests", "requests", 1},
};

static const struct {
    const char *name;
    double scale;
} prefixes[] = {{"", 1},     {"k", 1e3},     {"K", 1e3},     {"M", 1e6},     {"G", 1e9},
                {"T", 1e12}, {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}};

/* Adds the name of the word's base unit to the key, and returns the word's size in that unit. */
static double add_base(struct kt_text *key, const char *word)
{
    for (size_t p = 0; p < KT_LENGTH(prefixes); p++)
        for (size_t i = 0; i < KT_LENGTH(known) && kt_starts_with(word, prefixes[p].name); i++)
            if (fields_find_choice(word + strlen(prefixes[p].name), known[i].names) >= 0 &&
                (p == 0 || strcmp(known[i].base, "s") != 0)) {
                kt_text_add(key, known[i].base);
                return prefixes[p].scale * known[i].scale;
            }
    kt_text_add(key, word);
    return 1;
}

/* The same for a unit, which may be a quotient: MB/s, "us per op". */
static double add_quantity(struct kt_text *key, const char *unit)
{
    char *above = kt_copy(unit), *per = strcasestr(above, " per ");
    char *divider = per ? per : strchrnul(above, '/');
    char *below = divider + (per ? strlen(" per ") : *divider != '\0');

    *divider = '\0';

    double scale = add_base(key, kt_trim(above));

    kt_text_add(key, "/");
    scale /= add_base(key, kt_trim(below));
    free(above);
    return scale;
}

static struct unit_use *find_use(struct units *units, const char *key, const char *unit,
                                 double scale, double base_value)
{
    size_t count = units->index.count, position = name_index_add(&units->index, key, count);

    if (position == count)
        *KT_APPEND(units->uses, count) =
            (struct unit_use){.unit = kt_copy(unit), .scale = scale, .base_value = base_value};
    return &units->uses[position];
}

/* Gives the key of the test's quantity. An unnamed metric has its unit for a name. */
static double make_key(struct kt_text *key, const char *test, const char *metric, const char *unit)
{
    key->length = 0;
    kt_text_printf(key, "%s\r%s\r", test, strcmp(metric, unit) == 0 ? "" : metric);
    return add_quantity(key, unit);
}

int units_convert(struct units *units, struct import *import, struct import_place *place,
                  double *value)
{
    const struct result_set *set = import->loader->set;
    const struct result_test *known_test =
        set->run_count ? result_find_test(set->runs, place->test) : NULL;
    struct kt_text *key = &import->key;

    for (size_t i = 0; known_test && i < known_test->metric_count; i++) {
        const struct result_metric *metric = &known_test->metrics[i];
        double size = make_key(key, place->test, metric->name, metric->unit);

        find_use(units, key->data, metric->unit, size, NAN);
    }

    double scale = make_key(key, place->test, place->metric, place->unit);
    struct unit_use *first = find_use(units, key->data, place->unit, scale, NAN);
    const char *unit = first->unit;
    double factor = scale / first->scale, base_value = *value * scale;

    if (factor != 1 && !first->reported)
        loader_warn(import->loader,
                    "line %zu: values of \"%.200s\" in %.40s are converted to %.40s (times %g)",
                    place->line, place->test, place->unit, unit, factor);
    first->reported |= factor != 1;
    kt_text_printf(key, "\r%s", place->label);

    const struct unit_use *own = find_use(units, key->data, place->unit, scale, base_value);

    if (!*place->metric && own->scale != scale &&
        fabs(log(base_value / own->base_value)) > log(MAX_RATIO))
        return import_fail(import, place->line,
                           "\"%.200s\" has values in both %.40s and %.40s, which lie far apart; "
                           "add a column \"metric\" that says whether they measure the same thing",
                           place->test, own->unit, place->unit);
    place->unit = unit;
    *value *= factor;
    return 0;
}

void units_free(struct units *units)
{
    for (size_t i = 0; i < units->index.count; i++)
        free(units->uses[i].unit);
    free(units->uses);
    name_index_free(&units->index);
}
