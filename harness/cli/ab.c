/* ktoll ab: what a change costs, measured without a reboot. */
#include "harness/process/signals.h"
#include "harness/report/report.h"
#include "measure.h"

#include "harness/base/terminal.h"
#include <string.h>

#define BUDGET_OF_A_PAIR_NS (200 * KT_MILLISECOND)

struct settings {
    struct kt_strings a, b;
    struct measure_settings measure;
    struct report_settings report;
};

static const struct kt_option options[] = {
    {"a", KT_LIST(struct settings, a), .value_name = "CHANGE",
     .help = "a change for the baseline side; may be repeated"},
    {"b", KT_LIST(struct settings, b), .value_name = "CHANGE",
     .help = "a change for the other side; may be repeated"},
    {"budget", KT_DURATION(struct settings, measure.design.budget_ns), .preset = "2s", .min = 1e7,
     .max = 86400e9, .help = "measured time for each test, both sides together"},
    {"pairs", KT_COUNT(struct settings, measure.design.rounds), .min = EXPERIMENT_FEWEST_PAIRS,
     .max = 10000,
     .help = "fresh pairs of processes, 0.2s each unless --budget is given; usually 10"},
    {"slice", KT_DURATION(struct settings, measure.design.slice_ns), .min = 1e6, .max = 60e9,
     .help = "alternate slices of this length for all steady tests; usually 5ms, where honest"},
    {"whole-runs", KT_FLAG(struct settings, measure.design.whole_runs),
     .help = "alternate whole runs only"},
    {"explain", KT_FLAG(struct settings, measure.design.explain),
     .help = "sample the kernel, and name the functions whose time changed; takes twice as long"},
    KT_INCLUDE(design_guest_options, struct settings, measure.design),
    KT_INCLUDE(report_options, struct settings, report),
    KT_INCLUDE(measure_options, struct settings, measure),
    {0},
};

static int check(const struct settings *settings, struct kt_error *error)
{
    const char *baseline = settings->report.comparison.baseline;
    if (!settings->b.count)
        return kt_usage(error, "say what to change with --b: " CHANGE_SPELLINGS);
    if (settings->measure.design.slice_ns && settings->measure.design.whole_runs)
        return kt_usage(error, "--slice and --whole-runs exclude each other");
    if (baseline && strcmp(baseline, "A") != 0 && strcmp(baseline, "B") != 0)
        return kt_usage(error, "--baseline must be A or B, not '%s'", baseline);
    return comparison_check_settings(&settings->report.comparison, error);
}

static int compare(const struct experiment *experiment, const struct kt_json *document,
                   FILE *stream, const struct settings *settings, struct kt_error *error)
{
    unsigned finished =
        experiment->in_guests ? experiment->finished_boots : experiment->finished_passes;
    if (signals_interruption() &&
        finished < (experiment->in_guests ? 1 : EXPERIMENT_FEWEST_PAIRS)) {
        kt_print_wrapped(stderr, "", "Interrupted after %u pairs, too few to compare.", finished);
        return KT_FAILED;
    }
    struct result_set set = {0};
    int result = result_load_json(&set, "the experiment", document, error);
    if (result == 0)
        result = report_compare(stream, &set, &settings->report, error);
    result_set_free(&set);
    if (result != 0)
        return result;
    if (experiment_count(experiment, RESULT_FAILED) || experiment->lost_boots)
        return KT_FAILED;
    return experiment_count(experiment, RESULT_SKIPPED) == experiment->test_count ? KT_SKIPPED : 0;
}

static int run(struct kt_invocation *call)
{
    struct settings *settings = call->settings;
    struct experiment_design *design = &settings->measure.design;
    if (check(settings, call->error) < 0)
        return -1;
    struct side sides[] = {{.label = (char[]){"A"}, .changes = settings->a},
                           {.label = (char[]){"B"}, .changes = settings->b}};
    struct experiment experiment;
    struct output output = {0};
    measure_complete_design(design, call);
    if (design->rounds && !kt_given(call, "budget"))
        design->budget_ns = design->rounds * BUDGET_OF_A_PAIR_NS;
    int result = -1;
    if (measure_complete_guests(design, sides, KT_LENGTH(sides), call) < 0)
        return -1;
    if (experiment_prepare(&experiment, design, sides, KT_LENGTH(sides), call->error) == 0 &&
        signals_hold(call->error) == 0 &&
        measure_open_output(&output, &experiment, &settings->measure, call->error) == 0 &&
        measure_run(&experiment, &output, call->error) == 0) {
        struct kt_json *document = experiment_document(&experiment);
        if (output_finish(&output, document, call->error) == 0)
            result = compare(&experiment, document, output.is_standard_output ? stderr : stdout,
                             settings, call->error);
        kt_json_free(document);
    }
    output_free(&output);
    experiment_free(&experiment);
    signals_release();
    return result;
}

KT_COMMAND(ab_command) = {
    .name = "ab",
    .operands = "[PATTERN...] [--a CHANGE]... --b CHANGE... [-- PROGRAM [ARGUMENT...]]",
    .summary = "measure a change by paired, interleaved slices",
    .description =
        "Keeps a process of each side alive and alternates short slices in random order, over "
        "several fresh pairs, so that both sides meet the same noise. Fixed-work tests, tests that "
        "leave work behind, and wrap:, dir:, sysctl: and hook: alternate whole runs.\n"
        "A CHANGE is " CHANGE_SPELLINGS ". Repeated flags combine into one side. none compares the "
        "system with itself. A hook runs before each turn of its side.\n"
        "--output also stores the samples, for compare and report. The exit code is 77 if this "
        "kernel cannot apply a change.",
    .examples = "ktoll ab 'kernel.*' --b seccomp\n"
                "ktoll ab 'app.*' --b seccomp --b ssbd --b stibp\n"
                "ktoll ab --b ssbd -- gzip -c in.bin\n"
                "ktoll ab resp.get --b seccomp --server 'redis-server --port $KTOLL_PORT'\n"
                "ktoll ab postmark --a dir:/mnt/ext4 --b dir:/mnt/xfs --output fs.json",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = run,
};
