/* Runs one test from its command line and prints the result. */
#include "catalogue.h"

#include "control.h"
#include "harness/base/program.h"
#include "harness/base/task_state.h"
#include "harness/base/terminal.h"
#include "measure.h"
#include <ktoll/version.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct job {
    const struct runner_settings *settings;
    struct kt_outcome *outcome;
};

static int measure_job(void *argument, const char *directory, struct kt_error *error)
{
    const struct job *job = argument;
    return runner_measure(job->settings, directory, job->outcome, error);
}

struct kt_json *kt_state_record(void)
{
    return kt_task_state();
}

struct kt_json *kt_usage_record(const struct kt_resources *used, double ops)
{
    struct kt_json *usage = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(usage, "user_ns", used->user_ns / ops);
    kt_json_put_number(usage, "system_ns", used->system_ns / ops);
    kt_json_put_number(usage, "voluntary_switches", used->voluntary_switches / ops);
    kt_json_put_number(usage, "involuntary_switches", used->involuntary_switches / ops);
    kt_json_put_number(usage, "minor_faults", used->minor_faults / ops);
    kt_json_put_number(usage, "major_faults", used->major_faults / ops);
    return usage;
}

static void put_score(struct kt_json *result, const struct kt_test *test,
                      const struct kt_outcome *outcome)
{
    kt_json_put_number(result, "ops", (double)outcome->ops);
    kt_json_put_number(result, "seconds", (double)outcome->elapsed_ns / 1e9);
    kt_json_put_number(result, "warmup_ops", (double)outcome->warmup_ops);
    struct kt_json *metrics = kt_json_put_array(result, "metrics");
    for (size_t i = 0; test->metrics[i].name; i++) {
        if (!isfinite(outcome->values[i]))
            continue;
        struct kt_json *metric = kt_json_put_object(metrics, NULL);
        kt_json_put_string(metric, "name", test->metrics[i].name);
        kt_json_put_number(metric, "value", outcome->values[i]);
        kt_json_put_string(metric, "unit", kt_metric_unit_name(&test->metrics[i]));
        kt_json_put_string(metric, "better", kt_better_name(test->metrics[i].better));
    }
    kt_json_put(result, "usage", kt_usage_record(&outcome->resources, (double)outcome->ops));
    struct kt_json *notes = kt_json_put_object(result, "notes");
    for (size_t i = 0; i < outcome->note_count; i++)
        kt_json_put_string(notes, outcome->notes[i].name, outcome->notes[i].text);
    struct kt_error ignored;
    struct kt_json *state =
        kt_json_parse(outcome->task_state, strlen(outcome->task_state), &ignored);
    if (state)
        kt_json_put(result, "state", state);
}

/* The outcome is NULL where the error says why there is none. */
static struct kt_json *result_of(const struct runner_settings *settings, const char *id,
                                 const struct kt_outcome *outcome, const struct kt_error *error)
{
    struct kt_json *result = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(result, "format", KT_FORMAT);
    kt_json_put_string(result, "test", id);
    kt_json_put_number(result, "revision", settings->test->revision);
    kt_json_put_string(result, "status", kt_status_name(outcome ? KT_OK : error->status));
    if (outcome)
        put_score(result, settings->test, outcome);
    else
        kt_json_put_string(result, "reason", error->message);
    runner_settings_record(settings, result);
    return result;
}

static void print_for_people(const struct kt_json *result, const struct runner_settings *settings)
{
    struct kt_table table = {.alignment = "llrl"};
    kt_print_wrapped(
        stdout, "", "%s: %.0f operations in %s s, %llu %s", kt_json_string(result, "test", ""),
        kt_json_number(result, "ops", 0), kt_number(kt_json_number(result, "seconds", 0)).text,
        (unsigned long long)settings->threads, settings->threads == 1 ? "worker" : "workers");
    enum kt_color color = KT_BOLD;
    KT_JSON_EACH (metric, kt_json_get(result, "metrics")) {
        kt_table_add(&table, color, "%s", "");
        kt_table_add(&table, color, "%s", kt_json_string(metric, "name", ""));
        double value = kt_json_number(metric, "value", NAN);
        const char *unit = kt_json_string(metric, "unit", "");
        if (strcmp(unit, kt_unit_name(KT_EVENTS)) == 0 && value == floor(value))
            kt_table_add(&table, color, "%.0f", value);
        else
            kt_table_add(&table, color, "%s", kt_number(value).text);
        kt_table_add(&table, color, "%s", unit);
        color = KT_PLAIN;
    }
    kt_table_print(&table, stdout);
    KT_JSON_EACH (note, kt_json_get(result, "notes"))
        kt_print_wrapped(stdout, "  ", "%s: %s", note->key, note->string);
}

static int run_and_print(const struct runner_settings *settings, struct kt_error *error)
{
    const struct kt_test *test = settings->test;
    struct job job = {.settings = settings, .outcome = kt_shared_map(sizeof *job.outcome, error)};
    bool scored = job.outcome && runner_supervise_repeatable(measure_job, &job, test->flags,
                                                             settings->directory, error) == 0;
    if (!scored && error->status == KT_OK)
        kt_error_set(error, KT_FAILED, 0, "the test failed without giving a reason");

    KT_SCOPED_MEMORY char *id = kt_format("%s.%s", runner_family(), test->name);
    KT_SCOPED_JSON struct kt_json *result =
        result_of(settings, id, scored ? job.outcome : NULL, error);
    int code = scored ? KT_OK : error->status == KT_USAGE ? -1 : (int)error->status;
    if (code > 0)
        kt_print_wrapped(stderr, "", "%s %s: %s", id, kt_status_name(error->status),
                         error->message);
    if (code >= 0 && (settings->json || settings->slices))
        kt_json_print(stdout, result, KT_JSON_ONE_LINE);
    else if (scored)
        print_for_people(result, settings);
    kt_shared_unmap(job.outcome, sizeof *job.outcome);
    return code;
}

int kt_test_main(const struct kt_test *test, const struct kt_strings *arguments,
                 struct kt_error *error)
{
    static const struct kt_strings none = {0};
    struct runner_settings settings;
    bool help = kt_asks_for_help(arguments->count, arguments->items);
    int result = runner_settings_parse(&settings, test, help ? &none : arguments, error);
    if (result == 0 && (help || settings.describe)) {
        KT_SCOPED_JSON struct kt_json *spec = runner_describe(&settings);
        KT_SCOPED_MEMORY char *program = kt_format("ktoll-%s", runner_family());
        if (help)
            kt_print_help(program, spec);
        else
            kt_json_print(stdout, spec, KT_JSON_ONE_LINE);
    } else if (result == 0) {
        result = run_and_print(&settings, error);
    }
    runner_settings_free(&settings);
    return result;
}
