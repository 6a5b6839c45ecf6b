/* ktoll ab: what a change costs, measured without a reboot. */
#include "harness/compare/widths.h"
#include "harness/process/signals.h"
#include "harness/report/report.h"
#include "measure.h"

#include "harness/base/terminal.h"
#include <stdlib.h>
#include <string.h>

#define BUDGET_OF_A_PAIR_NS (200 * KT_MILLISECOND)
/* Without any option for the size, a test that gets this narrow leaves its time to the others. */
#define USUAL_PRECISION 0.007

struct settings {
    struct kt_strings a, b, sides;
    struct measure_settings measure;
    struct report_settings report;
};

static const struct kt_option options[] = {
    {"a", KT_LIST(struct settings, a), .value_name = "CHANGE",
     .help = "a change for the baseline side; may be repeated"},
    {"b", KT_LIST(struct settings, b), .value_name = "CHANGE",
     .help = "a change for the other side; may be repeated"},
    {"side", KT_LIST(struct settings, sides), .value_name = "LABEL=CHANGE",
     .help = "a change for a side of that name; the first side is the baseline; may be repeated"},
    {"sweep", KT_TEXT(struct settings, measure.design.sweep), .value_name = "OPTION=VALUE,...",
     .help = "measure the change at each value of a numeric option"},
    {"precision", KT_PERCENT(struct settings, measure.design.precision), .min = 0.0005, .max = 0.5,
     .help = "measure each test until its 95% interval reaches no farther than this either way"},
    {"time-limit", KT_DURATION(struct settings, measure.design.time_limit_ns), .preset = "20min",
     .min = 1e8, .max = 30 * 86400e9, .help = "where --precision stops"},
    {"budget", KT_DURATION(struct settings, measure.design.budget_ns), .min = 1e7, .max = 86400e9,
     .help = "a set measured time for each test, over two sides; in guests, usually 2s a boot"},
    {"pairs", KT_COUNT(struct settings, measure.design.rounds), .min = EXPERIMENT_FEWEST_PAIRS,
     .max = 10000,
     .help = "a set number of pairs of processes, 0.2s each unless --budget is given"},
    {"slice", KT_DURATION(struct settings, measure.design.slice_ns), .min = 1e6, .max = 60e9,
     .help = "alternate slices of this length for all steady tests; usually 1ms to 10ms, unless "
             "work is deferred"},
    {"whole-runs", KT_FLAG(struct settings, measure.design.whole_runs),
     .help = "alternate whole runs only"},
    {"explain", KT_FLAG(struct settings, measure.design.explain),
     .help = "sample the kernel, and name the functions whose time changed; takes twice as long"},
    KT_INCLUDE(design_guest_options, struct settings, measure.design),
    KT_INCLUDE(report_options, struct settings, report),
    KT_INCLUDE(measure_options, struct settings, measure),
    {0},
};

struct sides {
    struct side items[RESULT_MAX_SIDES];
    size_t count;
};

/* NULL if there are too many. */
static struct side *side_labelled(struct sides *sides, const char *label, size_t length)
{
    for (struct side *side = sides->items; side < sides->items + sides->count; side++)
        if (strlen(side->label) == length && strncmp(side->label, label, length) == 0)
            return side;
    if (sides->count == RESULT_MAX_SIDES)
        return NULL;
    sides->items[sides->count].label = kt_copy_bytes(label, length);
    return &sides->items[sides->count++];
}

static int collect_sides(struct sides *sides, const struct settings *settings,
                         struct kt_error *error)
{
    const char *baseline = settings->report.comparison.baseline;
    if (settings->a.count || settings->b.count)
        kt_strings_add_all(&side_labelled(sides, "A", 1)->changes, &settings->a);
    if (settings->b.count)
        kt_strings_add_all(&side_labelled(sides, "B", 1)->changes, &settings->b);
    for (size_t i = 0; i < settings->sides.count; i++) {
        const char *text = settings->sides.items[i];
        size_t length = strcspn(text, "=:");
        if (!length || length > RESULT_MAX_NAME_BYTES || text[length] != '=')
            return kt_usage(
                error,
                "--side %.100s: expected LABEL=CHANGE, with a label of up to %d bytes and no colon",
                text, RESULT_MAX_NAME_BYTES);
        struct side *side = side_labelled(sides, text, length);
        if (!side)
            return kt_usage(error, "the limit is %d sides", RESULT_MAX_SIDES);
        kt_strings_add(&side->changes, text + length + 1);
    }
    if (sides->count < 2)
        return kt_usage(error,
                        "say what to change with --b, or two sides with --side: " CHANGE_SPELLINGS);
    for (size_t i = 0; i < sides->count; i++)
        if (!baseline || strcmp(baseline, sides->items[i].label) == 0)
            return 0;
    return kt_usage(error, "--baseline must be a side's label, such as %s or %s, not '%s'",
                    sides->items[0].label, sides->items[1].label, baseline);
}

static void find_half_widths(const void *settings, const struct kt_json *document, double *widths)
{
    comparison_half_widths(settings, document, widths);
}

static bool includes(const void *settings, const char *id)
{
    return comparison_includes(settings, id);
}

static int choose_size(struct settings *settings, const struct sides *sides,
                       const struct kt_invocation *call)
{
    struct experiment_design *design = &settings->measure.design;
    bool is_set = design->rounds || design->budget_ns;
    bool in_guests = experiment_needs_guests(design, sides->items, sides->count);
    if (design->slice_ns && design->whole_runs)
        return kt_usage(call->error, "--slice and --whole-runs exclude each other");
    if (design->precision > 0 && is_set && !in_guests)
        return kt_usage(call->error,
                        "--precision chooses the size, so it excludes --budget and --pairs");
    if (design->precision > 0 && in_guests && design->boots < 3)
        return kt_usage(call->error, "--precision needs a pilot of at least 3 --boots");
    if (design->precision == 0 && kt_given(call, "time-limit"))
        return kt_usage(call->error, "--time-limit needs --precision");
    if (design->precision == 0)
        design->time_limit_ns = 0;
    if (design->precision == 0 && !is_set && !in_guests)
        design->precision = USUAL_PRECISION;
    if (!design->budget_ns)
        design->budget_ns = design->rounds ? design->rounds * BUDGET_OF_A_PAIR_NS : 2 * KT_SECOND;
    design->metric = settings->report.comparison.metric;
    design->find_half_widths = find_half_widths;
    design->includes = includes;
    design->context = &settings->report.comparison;
    return measure_complete_guests(design, sides->items, sides->count, call);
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
    KT_SCOPED(result_set_free) struct result_set set = {0};
    int result = result_load_json(&set, "the experiment", document, error);
    if (result == 0)
        result = report_compare(stream, &set, &settings->report, error);
    if (result != 0)
        return result;
    if (experiment_count(experiment, RESULT_FAILED) || experiment->lost_boots)
        return KT_FAILED;
    return experiment_count(experiment, RESULT_SKIPPED) == experiment->test_count ? KT_SKIPPED : 0;
}

/* Boots that finished are worth their report, whatever kept the next from starting. */
static int measure(struct experiment *experiment, struct output *output, struct kt_error *error)
{
    if (measure_run(experiment, output, error) == 0)
        return 0;
    if (!experiment->finished_boots)
        return -1;
    kt_print_wrapped(stderr, "", "Boot %u ended the experiment: %s.", experiment->boot,
                     error->message);
    experiment->lost_boots++;
    return 0;
}

static int run(struct kt_invocation *call)
{
    struct settings *settings = call->settings;
    struct experiment_design *design = &settings->measure.design;
    struct sides sides = {0};
    struct experiment experiment = {0};
    struct output output = {0};
    int result = -1;
    if (collect_sides(&sides, settings, call->error) == 0 &&
        comparison_check_settings(&settings->report.comparison, call->error) == 0 &&
        choose_size(settings, &sides, call) == 0 &&
        measure_complete_design(&settings->measure, call) == 0 &&
        experiment_prepare(&experiment, design, sides.items, sides.count, call->error) == 0 &&
        signals_hold(call->error) == 0 &&
        measure_open_output(&output, &experiment, &settings->measure, call->error) == 0 &&
        measure(&experiment, &output, call->error) == 0) {
        KT_SCOPED_JSON struct kt_json *document = experiment_document(&experiment);
        if (output_finish(&output, document, call->error) == 0)
            result = compare(&experiment, document, output.is_standard_output ? stderr : stdout,
                             settings, call->error);
    }
    output_free(&output);
    experiment_free(&experiment);
    result_set_free(&settings->measure.earlier);
    for (size_t i = 0; i < sides.count; i++) {
        free(sides.items[i].label);
        kt_strings_free(&sides.items[i].changes);
    }
    signals_release();
    return result;
}

KT_COMMAND(ab_command) = {
    .name = "ab",
    .operands = "[PATTERN...] [--a CHANGE]... --b CHANGE... [-- PROGRAM [ARGUMENT...]]",
    .summary = "measure a change by paired, interleaved slices",
    .description =
        "Keeps a process of each side alive and alternates short slices in random order, over "
        "many fresh pairs, so that both sides meet the same noise. Unless told otherwise it takes "
        "about 4 s a test, and gives most of that to the tests that need it.\n"
        "A CHANGE is " CHANGE_SPELLINGS ". Repeated flags combine into one side. none compares the "
        "system with itself. A hook runs before each turn of its side. boot: and kernel: put "
        "every side in a QEMU guest.\n"
        "--output also stores the samples, for compare and report. The exit code is 77 if this "
        "kernel cannot apply a change.",
    .examples =
        "ktoll ab 'kernel.*' --b seccomp\n"
        "ktoll ab --b boot:mitigations=off\n"
        "ktoll ab 'app.*' --side base=none --side box=seccomp --side ssbd=ssbd --precision 1%\n"
        "ktoll ab kernel.page-fault --b seccomp --sweep threads=1,2,4\n"
        "ktoll ab --b ssbd -- gzip -c in.bin\n"
        "ktoll ab resp.get --b seccomp --server 'redis-server --port $KTOLL_PORT'\n"
        "ktoll ab postmark --a dir:/mnt/ext4 --b dir:/mnt/xfs --output fs.json",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = run,
};
