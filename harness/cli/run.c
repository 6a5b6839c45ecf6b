/* ktoll run: scores for this system as it is. */
#include "harness/base/profile.h"
#include "harness/process/signals.h"
#include "harness/report/report.h"
#include "measure.h"

#include "harness/base/terminal.h"
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct settings {
    struct measure_settings measure;
    char *label, *wrap;
};

static const struct kt_option options[] = {
    {"label", KT_TEXT(struct settings, label),
     .help = "what compare calls this system; unless given, the name of the result's file"},
    {"rounds", KT_COUNT(struct settings, measure.design.rounds), .min = 1, .max = 10000,
     .help = "processes for each test; unless given, 3 for quick and otherwise 5"},
    {"wrap", KT_TEXT(struct settings, wrap), .value_name = "COMMAND",
     .help = "run each workload through this shell command, such as a sandbox"},
    KT_INCLUDE(measure_options, struct settings, measure),
    {0},
};

static char *name_from_time(void)
{
    char name[40];
    time_t now = time(NULL);
    struct tm parts;
    strftime(name, sizeof name, "%Y%m%d-%H%M%S", gmtime_r(&now, &parts));
    return kt_copy(name);
}

/* Runs that share a label are pooled, so the default must tell two runs apart. */
static char *default_label(const struct output *output, const char *time_name)
{
    const char *slash = strrchr(output->path, '/'), *name = slash ? slash + 1 : output->path;
    const char *dot = strrchr(name, '.');
    return output->is_stream
               ? kt_format("ktoll-%s", time_name)
               : kt_copy_bytes(name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
}

static int open_output(struct output *output, struct experiment *experiment,
                       struct settings *settings, struct kt_error *error)
{
    KT_SCOPED_MEMORY char *time_name = name_from_time();
    int result = measure_open_output(output, experiment, &settings->measure, error);
    if (!settings->measure.output) {
        KT_SCOPED(kt_strings_free) struct kt_strings directories = {0};
        KT_SCOPED_JSON struct kt_json *document = experiment_document(experiment);
        kt_strings_add(&directories, ".");
        kt_strings_add(&directories, experiment->scratch);
        result = output_invent(output, time_name, &directories, document, error);
    }
    if (result == 0 && !*experiment->runs->label) {
        free(experiment->runs->label);
        experiment->runs->label = default_label(output, time_name);
    }
    return result;
}

static int conclude(struct experiment *experiment, const struct output *output,
                    struct kt_error *error)
{
    FILE *stream = output->is_standard_output ? stderr : stdout;
    KT_SCOPED_JSON struct kt_json *document = experiment_document(experiment);
    int saved = output_finish(output, document, error);
    KT_SCOPED(result_set_free) struct result_set set = {0};
    struct kt_error unreadable;
    if (result_load_json(&set, output->path, document, &unreadable) == 0)
        report_scores(saved < 0 ? stderr : stream, set.runs);
    if (saved < 0)
        return -1;
    if (!output->is_standard_output)
        kt_print_wrapped(stream, "", "%s %s",
                         signals_interruption() ? "Interrupted. What finished is in" : "Saved to",
                         output->path);
    if (experiment_count(experiment, RESULT_FAILED))
        return KT_FAILED;
    return experiment_count(experiment, RESULT_OK) ? 0 : KT_SKIPPED;
}

static int run(struct kt_invocation *call)
{
    struct settings *settings = call->settings;
    struct experiment_design *design = &settings->measure.design;
    if (settings->label && (!*settings->label || strlen(settings->label) > RESULT_MAX_NAME_BYTES))
        return kt_usage(call->error, "--label takes 1 to %d bytes", RESULT_MAX_NAME_BYTES);
    struct side side = {.label = settings->label ? settings->label : (char[]){""}};
    struct experiment experiment = {0};
    struct output output = {0};
    if (settings->wrap && *settings->wrap)
        kt_strings_printf(&side.changes, "wrap:%s", settings->wrap);
    if (!design->rounds)
        design->rounds = design->profile == KT_QUICK ? 3 : 5;
    int result = -1;
    if (measure_complete_design(&settings->measure, call) == 0 &&
        experiment_prepare(&experiment, design, &side, 1, call->error) == 0 &&
        signals_hold(call->error) == 0 &&
        open_output(&output, &experiment, settings, call->error) == 0 &&
        measure_run(&experiment, &output, call->error) == 0)
        result = conclude(&experiment, &output, call->error);
    output_free(&output);
    experiment_free(&experiment);
    result_set_free(&settings->measure.earlier);
    kt_strings_free(&side.changes);
    signals_release();
    return result;
}

KT_COMMAND(run_command) = {
    .name = "run",
    .operands = "[PATTERN...] [-- PROGRAM [ARGUMENT...]]",
    .summary = "run tests and store their scores",
    .description =
        "Goes round by round over the tests, in shuffled order and with a fresh process each time. "
        "A PATTERN is a glob over ids, or a family's name; without one, all tests run.\n"
        "The result is saved after each round, to ktoll-DATE-TIME.json unless --output is given. A "
        "test that crashes or hangs fails, the others go on, and the exit code is 1. It is 77 if "
        "every test was skipped.",
    .examples = "ktoll run --profile quick\n"
                "ktoll run 'kv.*' 'os.*' --label new-kernel --output new-kernel.json\n"
                "ktoll run net --set net.tcp-stream:threads=4 --cpus 2-5",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = run,
};
