#include "run_write.h"

#include "loader.h"
#include <ktoll/version.h>
#include <stdlib.h>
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
    test->status = RESULT_NOT_RUN;
    test->reason = kt_copy("");
    test->revision = (unsigned)kt_json_number(description, "revision", 0);
    test->summary = kt_copy(kt_json_string(description, "summary", ""));
    test->operation = kt_copy(kt_json_string(description, "operation", ""));
    test->stands_for = kt_copy(kt_json_string(description, "stands_for", ""));
    KT_JSON_EACH (metric, kt_json_get(description, "metrics")) {
        enum kt_better better = KT_LOWER;
        while (better != KT_NEITHER &&
               strcmp(kt_better_name(better), kt_json_string(metric, "better", "")) != 0)
            better++;
        loader_add_metric(test, kt_json_string(metric, "name", ""),
                          kt_json_string(metric, "unit", ""), better);
    }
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
    struct result_round *round = KT_APPEND(test->rounds, test->round_count);
    round->seed = kt_json_number(kt_json_get(output, "options"), "seed", NAN);
    round->ops = kt_json_number(output, "ops", NAN);
    round->seconds = kt_json_number(output, "seconds", NAN);
    round->state = result_keep(run, state ? kt_json_copy(state) : NULL);
    for (enum result_usage usage = 0; usage < RESULT_USAGE_COUNT; usage++)
        round->usage[usage] =
            kt_json_number(kt_json_get(output, "usage"), result_usage_name(usage), NAN);
    for (struct result_metric *metric = test->metrics; metric < test->metrics + test->metric_count;
         metric++) {
        double value = NAN;
        KT_JSON_EACH (measured, kt_json_get(output, "metrics"))
            if (strcmp(kt_json_string(measured, "name", ""), metric->name) == 0)
                value = kt_json_number(measured, "value", NAN);
        *KT_APPEND(metric->samples, metric->sample_count) = value;
    }
    test->status = RESULT_OK;
    return round;
}

void result_drop_rounds(struct result_test *test, size_t kept_count)
{
    while (test->round_count > kept_count)
        result_round_free(&test->rounds[--test->round_count]);
    for (size_t i = 0; i < test->metric_count; i++)
        test->metrics[i].sample_count = test->round_count;
    if (!test->round_count && test->status == RESULT_OK)
        test->status = RESULT_NOT_RUN;
}

static void put_copy(struct kt_json *object, const char *key, const struct kt_json *value)
{
    if (value)
        kt_json_put(object, key, kt_json_copy(value));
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
    kt_json_put_number(entry, "round", round->number);
    if (round->boot)
        kt_json_put_number(entry, "boot", round->boot);
    kt_json_put_string(entry, "started", round->started);
    kt_json_put_number(entry, "seed", round->seed);
    kt_json_put_number(entry, "ops", round->ops);
    kt_json_put_number(entry, "seconds", round->seconds);
    kt_json_put_number(entry, "wall_seconds", round->wall_seconds);
    struct kt_json *values = kt_json_put_object(entry, "metrics");
    for (size_t i = 0; i < test->metric_count; i++)
        if (!isnan(test->metrics[i].samples[index]))
            kt_json_put_number(values, test->metrics[i].name, test->metrics[i].samples[index]);
    struct kt_json *used = kt_json_put_object(entry, "usage");
    for (enum result_usage usage = 0; usage < RESULT_USAGE_COUNT; usage++)
        kt_json_put_number(used, result_usage_name(usage), round->usage[usage]);
    put_copy(entry, "state", round->state);
    if (test->sliced)
        put_numbers(entry, "slices", round->slices, round->slice_count);
    result_write_sampled(entry, round->sampled);
}

static void put_test(struct kt_json *entry, const struct result_test *test, bool took_turns)
{
    kt_json_put_string(entry, "id", test->id);
    kt_json_put_string(entry, "status", result_status_name(test->status));
    if (*test->reason)
        kt_json_put_string(entry, "reason", test->reason);
    put_numbers(entry, "samples", test->metric_count ? test->metrics->samples : NULL,
                test->metric_count ? test->round_count : 0);
    kt_json_put_number(entry, "revision", test->revision);
    kt_json_put_string(entry, "summary", test->summary);
    kt_json_put_string(entry, "operation", test->operation);
    kt_json_put_string(entry, "stands_for", test->stands_for);
    struct kt_json *metrics = kt_json_put_array(entry, "metrics");
    for (size_t i = 0; i < test->metric_count; i++) {
        struct kt_json *metric = kt_json_put_object(metrics, NULL);
        kt_json_put_string(metric, "name", test->metrics[i].name);
        kt_json_put_string(metric, "unit", test->metrics[i].unit);
        kt_json_put_string(metric, "better", kt_better_name(test->metrics[i].better));
    }
    put_copy(entry, "options", test->options);
    struct kt_json *defining = kt_json_put_array(entry, "defining");
    KT_JSON_EACH (option, test->defining)
        kt_json_put_string(defining, NULL, option->key);
    put_copy(entry, "notes", test->notes);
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
    kt_json_put_string(document, "label", run->label);
    kt_json_put_string(document, "id", run->id);
    kt_json_put_string(document, "profile", run->profile);
    kt_json_put_string(document, "started", run->started);
    kt_json_put_number(document, "seed", run->seed);
    kt_json_put_boolean(document, "complete", run->complete);
    kt_json_put_string(document, "cpus", *run->cpus ? run->cpus : NULL);
    kt_json_put_string(document, "wrap", *run->wrap ? run->wrap : NULL);
    put_copy(document, "tags", run->tags);
    if (run->exploratory)
        kt_json_put_boolean(document, "exploratory", true);
    if (run->in_guest)
        kt_json_put_boolean(document, "in_guest", true);
    if (run->origin == RESULT_FROM_AB) {
        kt_json_put_strings(document, "changes", &run->changes);
        kt_json_put_strings(document, "varied", &run->varied);
    }
    if (run->experiment_id)
        kt_json_put_string(document, "experiment", run->experiment_id);
    put_copy(document, "design", run->design);
    put_copy(document, "system", run->system);
    if (run->kernel_config)
        put_copy(kt_json_get(kt_json_get(document, "system"), "kernel"), "config",
                 run->kernel_config);
    put_copy(document, "build", run->build);
    put_copy(document, "conditions", run->conditions);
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
