/* Brings the values of a test to one unit, where its rows switch between ms and s, say. */
#include "collect.h"

#include "harness/results/fields.h"

#include <math.h>
#include <string.h>

/* One label's values in two units that lie further apart than this are probably two metrics. */
#define MAX_RATIO 4

/* "MB/s" is 1e6 of the base "B/s". */
struct unit {
    const char *name, *base;
    double scale;
};

/* The first row of a quantity; for one label, the first that has a value. */
struct unit_use {
    const struct unit *unit;
    double base_value;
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

static struct unit read_word(const char *word)
{
    for (size_t p = 0; p < KT_LENGTH(prefixes); p++)
        for (size_t i = 0; i < KT_LENGTH(known) && kt_starts_with(word, prefixes[p].name); i++)
            if (fields_find_choice(word + strlen(prefixes[p].name), known[i].names) >= 0 &&
                (p == 0 || strcmp(known[i].base, "s") != 0))
                return (struct unit){.base = known[i].base,
                                     .scale = prefixes[p].scale * known[i].scale};
    return (struct unit){.base = word, .scale = 1};
}

/* It may be a quotient: MB/s, "us per op". */
static const struct unit *find_unit(struct import *import, const char *name)
{
    struct unit *unit = import_record(import, sizeof *unit, "unit %s", name);

    if (unit->name)
        return unit;

    KT_SCOPED_MEMORY char *above = kt_copy(name);
    char *per = strcasestr(above, " per "), *divider = per ? per : strchrnul(above, '/');
    char *below = divider + (per ? strlen(" per ") : *divider != '\0');

    *divider = '\0';

    struct unit numerator = read_word(kt_trim(above)), denominator = read_word(kt_trim(below));

    unit->name = import_keep(import, kt_copy(name));
    unit->base = import_keep(import, kt_format("%s/%s", numerator.base, denominator.base));
    unit->scale = numerator.scale / denominator.scale;
    return unit;
}

/* Of the label, or with "" of any. An unnamed metric has its unit for a name. */
static struct unit_use *first_use(struct import *import, const char *label, const char *test,
                                  const char *metric, const struct unit *unit, double value)
{
    struct unit_use *use = import_record(import, sizeof *use, "use %s\r%s\r%s\r%s", label, test,
                                         strcmp(metric, unit->name) == 0 ? "" : metric, unit->base);

    if (!use->unit || (isnan(use->base_value) && !isnan(value)))
        *use = (struct unit_use){.unit = unit, .base_value = value * unit->scale};
    return use;
}

int import_convert_unit(struct import *import, struct import_place *place, double *value)
{
    const struct result_set *set = import->loader->set;
    const struct result_test *earlier =
        set->run_count ? result_find_test(set->runs, place->test) : NULL;

    for (size_t i = 0; earlier && i < earlier->metric_count; i++)
        first_use(import, "", place->test, earlier->metrics[i].name,
                  find_unit(import, earlier->metrics[i].unit), NAN);

    const struct unit *unit = find_unit(import, place->unit);
    struct unit_use *first = first_use(import, "", place->test, place->metric, unit, NAN);
    struct unit_use *own =
        first_use(import, place->label, place->test, place->metric, unit, *value);
    double factor = unit->scale / first->unit->scale;

    if (factor != 1 && !first->reported)
        loader_warn(import->loader,
                    "line %zu: values of \"%.200s\" in %.40s are converted to %.40s (times %g)",
                    place->line, place->test, unit->name, first->unit->name, factor);
    first->reported |= factor != 1;
    if (!*place->metric && own->unit->scale != unit->scale &&
        fabs(log(*value * unit->scale / own->base_value)) > log(MAX_RATIO))
        return import_fail(import, place->line,
                           "\"%.200s\" has values in both %.40s and %.40s, which lie far apart; "
                           "add a column \"metric\" that says whether they measure the same thing",
                           place->test, own->unit->name, unit->name);
    place->unit = first->unit->name;
    *value *= factor;
    return 0;
}
