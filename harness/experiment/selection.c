/* From the chosen tests to those that are measured: filters, the metric, and a sweep's points. */
#include "parts.h"

#include <ktoll/options.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SWEEP_VALUES = 64 };

static bool has_metric(const struct catalogue_test *test, const char *name)
{
    KT_JSON_EACH (metric, kt_json_get(test->spec, "metrics"))
        if (strcmp(kt_json_string(metric, "name", ""), name) == 0)
            return true;
    return false;
}

/* Timing every operation costs something, so some tests do it only on request. */
static void turn_metric_on(struct catalogue_test *test, const char *metric)
{
    const struct kt_json *headline = kt_json_first(kt_json_get(test->spec, "metrics"));
    bool is_latency =
        strcmp(metric, "max") == 0 || (*metric == 'p' && strspn(metric + 1, "0123456789"));
    if (is_latency && catalogue_option(test, "latency") &&
        strcmp(kt_json_string(headline, "name", ""), metric) != 0)
        kt_strings_add(&test->options, "--latency");
}

static int filter(struct experiment *experiment, struct kt_error *error)
{
    const struct experiment_design *design = experiment->design;
    struct catalogue *catalogue = &experiment->catalogue;
    size_t kept = 0;
    for (size_t i = 0; i < catalogue->count; i++) {
        struct catalogue_test *test = &catalogue->tests[i];
        bool included = !design->includes || design->includes(design->context, test->id);
        bool lacks = design->metric && !has_metric(test, design->metric);
        if (included && lacks)
            kt_strings_add(&experiment->without_metric, test->id);
        if (included && !lacks && design->metric)
            turn_metric_on(test, design->metric);
        if (included && !lacks)
            catalogue->tests[kept++] = *test;
        else
            kt_strings_free(&test->options);
    }
    catalogue->count = kept;
    if (kept)
        return 0;
    if (experiment->without_metric.count)
        return kt_usage(error,
                        "none of the chosen tests has a metric '%s'; `ktoll list --json` "
                        "shows theirs",
                        design->metric);
    return kt_usage(error, "--only and --exclude leave no test to measure");
}

static int check_sweep(const struct experiment *experiment, const char *option,
                       const struct kt_strings *values, struct kt_error *error)
{
    bool is_set = job_settings_have(&experiment->design->settings, option), is_known = false;
    for (size_t i = 0; i < experiment->side_count; i++)
        is_set |= job_settings_have(&experiment->sides[i].changes.settings, option);
    for (size_t i = 0; i < experiment->catalogue.count; i++)
        is_known |= catalogue_can_vary(&experiment->catalogue.tests[i], option);
    if (values->count < 2 || values->count > MAX_SWEEP_VALUES)
        return kt_usage(error, "--sweep takes OPTION=VALUE,VALUE with 2 to %d values",
                        MAX_SWEEP_VALUES);
    for (size_t i = 1; i < values->count; i++)
        if (kt_strings_contain(&(struct kt_strings){.items = values->items, .count = i},
                               values->items[i]))
            return kt_usage(error, "--sweep has the value %s twice", values->items[i]);
    if (is_set || strcmp(option, "time") == 0)
        return kt_usage(error, "--sweep cannot vary %s, which is set already", option);
    return is_known ? 0
                    : kt_usage(error, "--sweep: none of the chosen tests can vary '%s'", option);
}

/* A test without the option stays as it is. */
static void expand(struct catalogue *catalogue, const char *option, const struct kt_strings *values)
{
    struct catalogue_test *tests = catalogue->tests;
    size_t count = catalogue->count;
    struct kt_json *ids = kt_json_put_array(catalogue->programs, NULL);
    catalogue->tests = NULL;
    catalogue->count = 0;
    for (struct catalogue_test *test = tests; test < tests + count; test++) {
        bool swept = catalogue_can_vary(test, option);
        for (size_t i = 0; i < (swept ? values->count : 1); i++) {
            struct catalogue_test *point = KT_APPEND(catalogue->tests, catalogue->count);
            *point = *test;
            point->options = (struct kt_strings){0};
            kt_strings_add_all(&point->options, &test->options);
            if (!swept)
                continue;
            KT_SCOPED_MEMORY char *id = kt_format("%s[%s=%s]", test->id, option, values->items[i]);
            point->id = kt_json_put_string(ids, NULL, id)->string;
            point->swept_option = kt_json_string(catalogue_option(test, option), "name", "");
            kt_strings_printf(&point->options, "--%s=%s", option, values->items[i]);
        }
        kt_strings_free(&test->options);
    }
    free(tests);
}

int selection_apply(struct experiment *experiment, struct kt_error *error)
{
    const char *sweep = experiment->design->sweep;
    int result = filter(experiment, error);
    if (result < 0 || !sweep)
        return result;
    KT_SCOPED(kt_strings_free) struct kt_strings values = {0};
    KT_SCOPED_MEMORY char *option = kt_copy_bytes(sweep, strcspn(sweep, "="));
    kt_strings_split(&values, sweep + strlen(option), "=, ");
    if (check_sweep(experiment, option, &values, error) < 0)
        return -1;
    expand(&experiment->catalogue, option, &values);
    return 0;
}
