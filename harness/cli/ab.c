/* ktoll ab: what a change costs, measured without a reboot. */
#include "harness/driver/experiment.h"
#include "harness/driver/interrupt.h"
#include "harness/report/report.h"

#include <ktoll/cpus.h>
#include <ktoll/terminal.h>
#include <string.h>

#define BUDGET_OF_A_PAIR_NS (200 * KT_MILLISECOND)

struct settings {
    struct kt_strings a, b;
    uint64_t budget_ns, slice_ns, pairs;
    bool whole_runs;
    struct session_settings session;
    struct report_settings report;
};

static const struct kt_option options[] = {
    {"a", KT_LIST(struct settings, a), .value_name = "CHANGE",
     .help = "a change for the baseline side; may be repeated"},
    {"b", KT_LIST(struct settings, b), .value_name = "CHANGE",
     .help = "a change for the other side; may be repeated"},
    {"budget", KT_DURATION(struct settings, budget_ns), .preset = "2s", .min = 1e7, .max = 86400e9,
     .help = "measured time for each test, both sides together"},
    {"pairs", KT_COUNT(struct settings, pairs), .min = EXPERIMENT_FEWEST_PAIRS, .max = 10000,
     .help = "fresh pairs of processes, 0.2s each unless --budget is given; usually 10"},
    {"slice", KT_DURATION(struct settings, slice_ns), .min = 1e6, .max = 60e9,
     .help = "alternate slices of this length for all steady tests; usually 5ms, where honest"},
    {"whole-runs", KT_FLAG(struct settings, whole_runs), .help = "alternate whole runs only"},
    KT_INCLUDE(report_options, struct settings, report),
    KT_INCLUDE(session_options, struct settings, session),
    {0},
};

static bool is_within(const struct kt_strings *part, const struct kt_strings *whole)
{
    for (size_t i = 0; i < part->count; i++)
        if (strcmp(part->items[i], "none") != 0 && !kt_strings_contain(whole, part->items[i]))
            return false;
    return true;
}

static bool sets(const struct kt_strings *settings, const char *option)
{
    for (size_t i = 0; i < settings->count; i++)
        if (job_setting_is(settings->items[i], option))
            return true;
    return false;
}

static int check(const struct settings *settings, struct changes changes[SIDES],
                 struct kt_error *error)
{
    const char *baseline = settings->report.comparison.baseline;
    if (!settings->b.count)
        return kt_usage(error, "say what to change with --b: " CHANGE_SPELLINGS);
    if (changes_parse(&changes[SIDE_A], &settings->a, error) < 0 ||
        changes_parse(&changes[SIDE_B], &settings->b, error) < 0)
        return -1;
    if (is_within(&settings->a, &settings->b) && is_within(&settings->b, &settings->a) &&
        !changes[SIDE_B].none)
        return kt_usage(error, "--a and --b are the same, so the change would have no effect; to "
                               "see the noise of identical sides, add --b none");
    if (sets(&settings->session.set, "time") || sets(&changes[SIDE_A].settings, "time") ||
        sets(&changes[SIDE_B].settings, "time"))
        return kt_usage(error, "ab sets the option time itself; use --budget");
    if (sets(&changes[SIDE_A].settings, "dir") || sets(&changes[SIDE_B].settings, "dir"))
        return kt_usage(error, "write dir:PATH in place of set:dir=PATH");
    if (settings->slice_ns && settings->whole_runs)
        return kt_usage(error, "--slice and --whole-runs exclude each other");
    if (baseline && strcmp(baseline, "A") != 0 && strcmp(baseline, "B") != 0)
        return kt_usage(error, "--baseline must be A or B, not '%s'", baseline);
    return comparison_check_settings(&settings->report.comparison, error);
}

static int conclude(const struct experiment *experiment, const struct destination *destination,
                    const struct settings *settings, struct kt_error *error)
{
    const struct record *record = &experiment->records[SIDE_B];
    if (destination_finish(destination, experiment->document, error) < 0)
        return -1;
    if (interrupt_signal() && experiment->finished_pairs < EXPERIMENT_FEWEST_PAIRS) {
        kt_print_wrapped(stderr, "", "Interrupted after %u pairs, too few to compare.",
                         experiment->finished_pairs);
        return KT_FAILED;
    }
    struct result_set set = {0};
    int result = result_load_json(&set, "the experiment", experiment->document, error);
    if (result == 0)
        result = report_compare(destination->is_standard_output ? stderr : stdout, &set,
                                &settings->report, error);
    result_set_free(&set);
    if (result != 0)
        return result;
    if (record_count(record, "failed"))
        return KT_FAILED;
    return record_count(record, "skipped") == experiment->session->catalogue.count ? KT_SKIPPED : 0;
}

static int measure(struct session *session, struct job *jobs[SIDES], struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    bool budget_follows = settings->pairs && !kt_given(call, "budget");
    struct experiment experiment = {session,
                                    {jobs[SIDE_A], jobs[SIDE_B]},
                                    {&settings->a, &settings->b},
                                    budget_follows ? settings->pairs * BUDGET_OF_A_PAIR_NS
                                                   : settings->budget_ns,
                                    (unsigned)settings->pairs,
                                    settings->slice_ns,
                                    settings->whole_runs};
    struct destination destination = {0};
    experiment_start(&experiment);
    int result = interrupt_hold(call->error);
    if (result == 0 && settings->session.output)
        result = destination_open(&destination, settings->session.output, settings->session.force,
                                  experiment.document, call->error);
    if (result == 0) {
        experiment_run(&experiment, &destination);
        result = conclude(&experiment, &destination, settings, call->error);
    }
    interrupt_release();
    destination_free(&destination);
    experiment_free(&experiment);
    return result;
}

static int run(struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    struct changes changes[SIDES] = {0};
    struct job *jobs[SIDES] = {0};
    struct session session = {0};
    int result = check(settings, changes, call->error);
    if (result == 0)
        result = session_open(&session, &settings->session, call, call->error);
    /* Both sides do the same work, even where a wrapper takes CPUs away from one. */
    kt_strings_printf(&session.common, "--cpu-count=%u", kt_cpus_available());
    /* Each trial overrides this. Until then, a profile's own time must not pass for a difference.
     */
    kt_strings_add(&session.common, "--time=100ms");
    for (int side = 0; side < SIDES; side++) {
        jobs[side] = kt_allocate(session.catalogue.count, sizeof *jobs[side]);
        if (result == 0)
            result = jobs_prepare(jobs[side], &session.catalogue, &session.common,
                                  &settings->session.set, &changes[side], call->error);
    }
    if (result == 0)
        result = measure(&session, jobs, call);
    for (int side = 0; side < SIDES; side++) {
        jobs_free(jobs[side], session.catalogue.count);
        changes_free(&changes[side]);
    }
    session_free(&session);
    return result;
}

KT_COMMAND(ab_command) = {
    .name = "ab",
    .operands = "[PATTERN...] [--a CHANGE]... --b CHANGE...",
    .summary = "measure a change by paired, interleaved slices",
    .description =
        "Keeps a process of each side alive and alternates short slices in random order, over "
        "several fresh pairs, so that both sides meet the same noise. Fixed-work tests, tests that "
        "leave work behind, and wrap:, dir: and hook: alternate whole runs.\n"
        "A CHANGE is " CHANGE_SPELLINGS ". Repeated flags combine into one side. none compares the "
        "system with itself. A hook runs before each turn of its side.\n"
        "--output also stores the samples, for compare and report. The exit code is 77 if this "
        "kernel cannot apply a change.",
    .examples = "ktoll ab 'kernel.*' --b seccomp\n"
                "ktoll ab 'app.*' --b seccomp --b ssbd --b stibp\n"
                "ktoll ab postmark --a dir:/mnt/ext4 --b dir:/mnt/xfs --output fs.json",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = run,
};
