#include "run_write.h"

#include "test_record.h"
#include <ktoll/version.h>
#include <string.h>

struct kt_json *result_keep(struct result_run *run, struct kt_json *value)
{
    if (!run->kept)
        run->kept = kt_json_new(KT_JSON_ARRAY);
    return value ? kt_json_put(run->kept, NULL, value) : NULL;
}

struct result_test *result_describe_test(struct result_run *run, const char *id,
                                         const struct kt_json *description)
{
    struct result_test *test = loader_add_test(run, id, '.');
    fields_read(description, result_test_fields, test);
    test->status = RESULT_NOT_RUN;
    test->options = test->notes = NULL; /* the description is not the run's to keep */
    KT_JSON_EACH (metric, kt_json_get(description, "metrics"))
        test_record_add_metric(metric, test);
    return test;
}

void result_set_options(struct result_run *run, struct result_test *test, struct kt_json *options,
                        const struct kt_json *names)
{
    if (test->options && kt_json_equal(test->options, options)) {
        kt_json_free(options);
        return;
    }
    struct kt_json *defining = result_keep(run, kt_json_new(KT_JSON_OBJECT));
    KT_JSON_EACH (name, names) {
        const struct kt_json *value = kt_json_get(options, kt_json_string(name, NULL, ""));
        if (value)
            kt_json_put(defining, value->key, kt_json_copy(value));
    }
    test->options = result_keep(run, options);
    test->defining = defining;
}

struct result_round *result_add_round(struct result_run *run, struct result_test *test,
                                      const struct kt_json *output)
{
    const struct kt_json *state = kt_json_get(output, "state");
    struct result_round *round = test_record_new_round(output, test);
    round->seed = kt_json_number(kt_json_get(output, "options"), "seed", NAN);
    round->ops = kt_json_number(output, "ops", NAN);
    round->seconds = kt_json_number(output, "seconds", NAN);
    round->state = result_keep(run, state ? kt_json_copy(state) : NULL);
    KT_JSON_EACH (measured, kt_json_get(output, "metrics")) {
        const struct result_metric *metric =
            result_find_metric(test, kt_json_string(measured, "name", ""));
        if (metric)
            metric->samples[metric->sample_count - 1] = kt_json_number(measured, "value", NAN);
    }
    test->status = RESULT_OK;
    return round;
}

static void put_numbers(struct kt_json *object, const char *key, const double *values, size_t count)
{
    struct kt_json *array = kt_json_put_array(object, key);
    for (size_t i = 0; i < count; i++)
        kt_json_put_number(array, NULL, values[i]);
}

static void put_round(struct kt_json *entry, const struct result_test *test, size_t index)
{
    const struct result_round *round = &test->rounds[index];
    fields_write(entry, result_round_fields, round);
    struct kt_json *values = kt_json_put_object(entry, "metrics");
    for (size_t i = 0; i < test->metric_count; i++)
        if (!isnan(test->metrics[i].samples[index]))
            kt_json_put_number(values, test->metrics[i].name, test->metrics[i].samples[index]);
    struct kt_json *used = kt_json_put_object(entry, "usage");
    for (enum result_usage usage = 0; usage < RESULT_USAGE_COUNT; usage++)
        kt_json_put_number(used, result_usage_name(usage), round->usage[usage]);
    if (test->sliced)
        put_numbers(entry, "slices", round->slices, round->slice_count);
    result_write_sampled(entry, round->sampled);
}

static void put_test(struct kt_json *entry, const struct result_test *test, bool took_turns)
{
    kt_json_put_string(entry, "id", test->id);
    fields_write(entry, result_test_fields, test);
    put_numbers(entry, "samples", test->metric_count ? test->metrics->samples : NULL,
                test->metric_count ? test->round_count : 0);
    struct kt_json *metrics = kt_json_put_array(entry, "metrics");
    for (size_t i = 0; i < test->metric_count; i++)
        fields_write(kt_json_put_object(metrics, NULL), result_metric_fields, &test->metrics[i]);
    struct kt_json *defining = kt_json_put_array(entry, "defining");
    KT_JSON_EACH (option, test->defining)
        kt_json_put_string(defining, NULL, option->key);
    if (test->sweep.test) {
        struct kt_json *sweep = kt_json_put_object(entry, "sweep");
        kt_json_put_string(sweep, "test", test->sweep.test);
        kt_json_put_string(sweep, "option", test->sweep.option);
        kt_json_put_number(sweep, "value", test->sweep.value);
    }
    if (took_turns)
        kt_json_put_string(entry, "method", test->sliced ? "slices" : "whole-runs");
    result_write_functions(entry, test->functions);
    struct kt_json *rounds = kt_json_put_array(entry, "rounds");
    for (size_t i = 0; i < test->round_count; i++)
        put_round(kt_json_put_object(rounds, NULL), test, i);
}

static void put_warnings(struct kt_json *document, const struct kt_warnings *warnings)
{
    struct kt_json *texts = kt_json_put_array(document, "warnings");
    struct kt_json *codes = kt_json_put_array(document, "warning_codes");
    for (size_t i = 0; i < warnings->count; i++) {
        struct kt_json *entry = kt_json_put_object(codes, NULL);
        kt_json_put_string(texts, NULL, warnings->items[i].text);
        kt_json_put_string(entry, "code", warnings->items[i].code);
        kt_json_put_number(entry, "value", warnings->items[i].value);
    }
}

struct kt_json *result_write_run(const struct result_run *run)
{
    struct kt_json *document = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(document, "format", KT_FORMAT);
    kt_json_put_string(document, "kind", "run");
    fields_write(document, result_run_fields, run);
    if (!*run->cpus)
        kt_json_put_null(document, "cpus");
    if (!*run->wrap)
        kt_json_put_null(document, "wrap");
    if (run->origin != RESULT_FROM_AB) {
        kt_json_remove(document, "changes");
        kt_json_remove(document, "varied");
    }
    if (run->kernel_config)
        kt_json_put(kt_json_get(kt_json_get(document, "system"), "kernel"), "config",
                    kt_json_copy(run->kernel_config));
    put_warnings(document, &run->warnings);
    struct kt_json *tests = kt_json_put_array(document, "tests");
    for (size_t i = 0; i < run->test_count; i++)
        put_test(kt_json_put_object(tests, NULL), &run->tests[i], run->experiment > 0);
    return document;
}

struct kt_json *result_write_ab(const struct result_run *sides, size_t count)
{
    struct kt_json *document = kt_json_new(KT_JSON_OBJECT);
    bool filtered = false, speculation_differs = false;
    kt_json_put_number(document, "format", KT_FORMAT);
    kt_json_put_string(document, "kind", "ab");
    kt_json_put_number(document, "budget_seconds", sides->budget_seconds);
    struct kt_json *runs = kt_json_put_array(document, "sides");
    for (const struct result_run *side = sides; side < sides + count; side++) {
        kt_json_put(runs, NULL, result_write_run(side));
        filtered |= kt_strings_contain(&side->changes, "seccomp") !=
                    kt_strings_contain(&sides->changes, "seccomp");
        speculation_differs |= kt_warnings_contain(&side->warnings, "speculation-differs");
    }
    if (filtered)
        kt_json_put_boolean(document, "speculation_differs", speculation_differs);
    return document;
}
