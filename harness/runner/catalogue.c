#include "catalogue.h"

#include "harness/base/program.h"
#include <ktoll/version.h>
#include <stdlib.h>
#include <string.h>

/* Weak, because a test suite links the runner without a family. */
extern const struct kt_test *const __start_kt_tests[] __attribute__((weak));
extern const struct kt_test *const __stop_kt_tests[] __attribute__((weak));
static size_t test_count(void)
{
    return (size_t)(__stop_kt_tests - __start_kt_tests);
}

const struct kt_test *kt_test_find(const char *name)
{
    for (size_t i = 0; i < test_count(); i++)
        if (strcmp(__start_kt_tests[i]->name, name) == 0)
            return __start_kt_tests[i];
    return NULL;
}

void runner_test_names(struct kt_strings *names)
{
    for (size_t i = 0; i < test_count(); i++)
        kt_strings_add(names, __start_kt_tests[i]->name);
    kt_strings_sort(names);
}

static void put_formatted(struct kt_json *object, const char *key, char *text)
{
    kt_json_put_string(object, key, text);
    free(text);
}

static void put_help(struct kt_json *spec, const struct runner_settings *settings)
{
    const struct kt_test *test = settings->test;
    const char *family = runner_family();
    bool fixed = test->flags & KT_FIXED_WORK;
    put_formatted(
        spec, "description",
        kt_format("One operation: %s\nStands for: %s%s", test->operation, test->stands_for,
                  fixed ? "\nIt does a fixed amount of work, whatever --time says." : ""));
    put_formatted(spec, "examples",
                  kt_format("ktoll-%s %s\nktoll-%s %s %s --json", family, test->name, family,
                            test->name, fixed ? "--profile quick" : "--time 5s"));
    struct kt_json *options = kt_json_put(spec, "options", kt_options_describe(&settings->options));
    size_t index = 0;
    KT_JSON_EACH (option, options) {
        const char *name = kt_json_string(option, "name", "");
        kt_json_put_boolean(option, "common", index++ >= settings->own_count);
        /* These two are worked out for each run. */
        if (strcmp(name, "seed") == 0 || strcmp(name, "warmup") == 0)
            kt_json_put_null(option, "default");
    }
}

struct kt_json *runner_describe(const struct runner_settings *settings)
{
    const struct kt_test *test = settings->test;
    struct kt_json *spec = kt_json_new(KT_JSON_OBJECT);
    put_formatted(spec, "id", kt_format("%s.%s", runner_family(), test->name));
    kt_json_put_string(spec, "name", test->name);
    kt_json_put_string(spec, "summary", test->summary);
    kt_json_put_string(spec, "operation", test->operation);
    kt_json_put_string(spec, "stands_for", test->stands_for);
    kt_json_put_number(spec, "revision", test->revision);
    kt_json_put_boolean(spec, "fixed_work", test->flags & KT_FIXED_WORK);
    kt_json_put_boolean(spec, "whole_runs", test->flags & (KT_FIXED_WORK | KT_WHOLE_RUNS));
    kt_json_put_number(spec, "steps", runner_steps(settings));
    kt_json_put_boolean(spec, "uses_files", test->flags & KT_USES_FILES);
    kt_json_put_boolean(spec, "one_worker", test->flags & KT_ONE_WORKER);
    kt_json_put_number(spec, "shortest_slice", (double)test->shortest_slice_ns / 1e9);
    struct kt_json *metrics = kt_json_put_array(spec, "metrics");
    for (const struct kt_metric *metric = test->metrics; metric && metric->name; metric++) {
        struct kt_json *row = kt_json_put_object(metrics, NULL);
        kt_json_put_string(row, "name", metric->name);
        kt_json_put_string(row, "unit", kt_metric_unit_name(metric));
        kt_json_put_string(row, "better", kt_better_name(metric->better));
    }
    put_help(spec, settings);
    runner_settings_record(settings, kt_json_put_object(spec, "resolved"));
    return spec;
}

struct kt_json *runner_describe_program(struct kt_error *error)
{
    struct kt_json *commands = kt_command_specs(error);
    if (!commands)
        return NULL;
    struct kt_json *program = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(program, "format", KT_FORMAT);
    kt_json_put_string(program, "family", runner_family());
    kt_json_put(program, "build", kt_build_record());
    struct kt_json *tests = kt_json_put_array(program, "tests");
    kt_json_put(program, "commands", commands);

    struct kt_strings names = {0}, no_arguments = {0};
    runner_test_names(&names);
    for (size_t i = 0; program && i < names.count; i++) {
        struct runner_settings settings;
        const struct kt_test *test = kt_test_find(names.items[i]);
        if (runner_settings_parse(&settings, test, &no_arguments, error) == 0) {
            kt_json_put(tests, NULL, runner_describe(&settings));
        } else {
            kt_error_prefix(error, "%s", names.items[i]);
            kt_json_free(program);
            program = NULL;
        }
        runner_settings_free(&settings);
    }
    kt_strings_free(&names);
    return program;
}
