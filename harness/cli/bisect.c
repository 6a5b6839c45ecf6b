/* ktoll bisect: where a test's speed stepped, by itself or as a step of git bisect run. */
#include "harness/report/bisect.h"
#include "harness/base/program.h"
#include "harness/process/signals.h"
#include "measure.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_PAIRS = 10, MAX_CANDIDATES = 10000 };
#define BUDGET_OF_A_PAIR_NS (100 * KT_MILLISECOND)

/* Git takes every other code below 128 for a bad commit. */
enum { GIT_GOOD = 0, GIT_BAD = 1, GIT_SKIP = 125, GIT_STOP = 128 };

struct settings {
    struct kt_strings good, bad, candidates, shared;
    double risk;
    uint64_t looks;
    unsigned is_json;
    struct measure_settings measure;
};

static const struct kt_option options[] = {
    {"good", KT_LIST(struct settings, good), .value_name = "CHANGE",
     .help = "the end that comes before all candidates"},
    {"bad", KT_LIST(struct settings, bad), .value_name = "CHANGE",
     .help = "the end that comes after them"},
    {"try", KT_LIST(struct settings, candidates), .value_name = "CHANGE",
     .help = "a candidate; repeat it for each, in order from good to bad"},
    {"with", KT_LIST(struct settings, shared), .value_name = "CHANGE",
     .help = "a change for the ends and all candidates; may be repeated"},
    {"risk", KT_PERCENT(struct settings, risk), .preset = "1%", .min = 1e-6, .max = 0.2,
     .help = "the chance of error that each verdict may have"},
    {"looks", KT_COUNT(struct settings, looks), .preset = "4", .min = 1, .max = 8,
     .help = "the most experiments for one verdict, each twice the size of the one before"},
    {"pairs", KT_COUNT(struct settings, measure.design.rounds), .min = EXPERIMENT_FEWEST_PAIRS,
     .max = 1000, .help = "processes of each side in a first look; outside guests, usually 10"},
    {"budget", KT_DURATION(struct settings, measure.design.budget_ns), .min = 1e7, .max = 86400e9,
     .help = "measured time of a first look, over two sides; usually 0.1s a pair, or 2s a boot"},
    {"metric", KT_TEXT(struct settings, measure.design.metric), .value_name = "NAME",
     .help = "judge by this metric, in place of the headline"},
    {"format", KT_CHOICE(struct settings, is_json, "text|json"), .preset = "text",
     .help = "how to print the answer"},
    {"output", KT_TEXT(struct settings, measure.output), .value_name = "FILE", .letter = 'o',
     .help = "where to store the last experiment, for compare and report"},
    {"force", KT_FLAG(struct settings, measure.force), .help = "replace an existing --output"},
    KT_INCLUDE(design_guest_options, struct settings, measure.design),
    KT_INCLUDE(design_options, struct settings, measure.design),
    {0},
};

struct search {
    struct settings *settings;
    struct kt_strings changes; /* one for each position, as the sides are */
    struct side *sides;
    struct bisect bisect;
    struct bisect_subject subject;
    struct output output;
    struct kt_json *last_document;
};

/* Every change is checked now, so that a typing error does not end a search after hours. */
static int make_sides(struct search *search, struct kt_error *error)
{
    const struct settings *settings = search->settings;
    if (settings->good.count != 1 || settings->bad.count != 1 || !settings->candidates.count)
        return kt_usage(error, "give one --good, one --bad and at least one --try, each with one "
                               "of " CHANGE_SPELLINGS);
    if (settings->candidates.count > MAX_CANDIDATES)
        return kt_usage(error, "the limit is %d candidates", MAX_CANDIDATES);
    kt_strings_add_all(&search->changes, &settings->good);
    kt_strings_add_all(&search->changes, &settings->candidates);
    kt_strings_add_all(&search->changes, &settings->bad);
    search->sides = kt_allocate(search->changes.count, sizeof *search->sides);
    int result = 0;
    for (size_t i = 0; result == 0 && i < search->changes.count; i++) {
        struct side *side = &search->sides[i];
        KT_SCOPED(changes_free) struct changes parsed = {0};
        side->label = !i                              ? kt_copy("good")
                      : i + 1 < search->changes.count ? kt_format("candidate %zu", i)
                                                      : kt_copy("bad");
        kt_strings_add_all(&side->changes, &settings->shared);
        kt_strings_add(&side->changes, search->changes.items[i]);
        /* A candidate may well be the same as another side. */
        if (i)
            kt_strings_add_once(&side->changes, "none");
        result = changes_parse(&parsed, &side->changes, error);
    }
    return result;
}

static int complete_design(struct search *search, const struct kt_invocation *call)
{
    struct experiment_design *design = &search->settings->measure.design;
    size_t count = search->changes.count;
    size_t most_sides = count < BISECT_MOST_SIDES ? count : BISECT_MOST_SIDES;
    design->in_guests = experiment_needs_guests(design, search->sides, count);
    if (!design->rounds && !design->in_guests)
        design->rounds = USUAL_PAIRS;
    if (!design->budget_ns)
        design->budget_ns = design->rounds * BUDGET_OF_A_PAIR_NS;
    if (design->in_guests && design->boots < 2)
        return kt_usage(call->error, "one pair of boots gives no verdict: give more --boots");
    if (design->in_guests && guests_room(&design->guest) < most_sides)
        return kt_usage(call->error,
                        "%zu guests at once need more memory than this machine has free; give a "
                        "smaller --memory",
                        most_sides);
    if (measure_complete_guests(design, search->sides, count, call) < 0)
        return -1;
    return measure_complete_design(&search->settings->measure, call);
}

static int begin(struct search *search, struct experiment *experiment, struct kt_error *error)
{
    if (experiment->test_count != 1)
        return kt_usage(error, "bisect takes one test, not %zu; `ktoll list` shows them",
                        experiment->test_count);
    search->subject.test = kt_copy(experiment->tests->id);
    if (signals_hold(error) < 0)
        return -1;
    return measure_open_output(&search->output, experiment, &search->settings->measure, error);
}

static int run_experiment(struct search *search, struct experiment *experiment,
                          struct bisect_look *look, struct kt_error *error)
{
    int result = measure_run(experiment, NULL, error);
    const struct result_test *test = experiment->runs->tests;
    if (signals_interruption())
        return kt_fail(error, "interrupted");
    if (result < 0 || test->status == RESULT_FAILED || test->status == RESULT_SKIPPED)
        look->failed_side = experiment->failed_side;
    if (result < 0)
        return -1;
    if (test->status == RESULT_SKIPPED)
        return kt_skip(error, "%s was skipped: %s", test->id, test->reason);
    if (test->status != RESULT_OK)
        return kt_fail(error, "%s has no score: %s", test->id, test->reason);
    kt_json_free(search->last_document);
    search->last_document = experiment_document(experiment);
    /* The ends' warnings hold for the whole search. */
    if (!search->bisect.ends_differ) {
        KT_SCOPED(kt_warnings_free) struct kt_warnings warnings = {0};
        for (size_t i = 0; i < look->count; i++)
            kt_warnings_add_all(&warnings, &experiment->runs[i].warnings);
        kt_strings_free(&search->subject.warnings);
        kt_warnings_texts(&warnings, &search->subject.warnings);
        search->subject.emulated = experiment->runs->emulated;
    }
    return bisect_read_look(look, search->last_document, experiment->design->metric, error);
}

static int measure(void *context, struct bisect_look *look, struct kt_error *error)
{
    struct search *search = context;
    struct experiment_design design = search->settings->measure.design;
    KT_SCOPED(experiment_free) struct experiment experiment = {0};
    struct side sides[BISECT_MOST_SIDES];
    for (size_t i = 0; i < look->count; i++)
        sides[i] = search->sides[look->positions[i]];
    design.seed += search->bisect.experiment_count - 1;
    design.rounds *= look->size;
    design.boots *= look->size;
    design.budget_ns *= look->size;
    int result = experiment_prepare(&experiment, &design, sides, look->count, error);
    /* An image that is no kernel gets no machine. */
    if (result < 0 && !experiment.sides[experiment.failed_side].machine && !signals_interruption())
        look->failed_side = experiment.failed_side;
    if (result < 0 || (!search->subject.test && begin(search, &experiment, error) < 0))
        return -1;
    return run_experiment(search, &experiment, look, error);
}

static void judged(void *context, const struct bisect_candidate *candidate)
{
    const struct search *search = context;
    if (search->settings->candidates.count > 1)
        report_bisect_candidate(stderr, &search->bisect, candidate);
}

static int conclude(const struct search *search, struct kt_error *error)
{
    const struct bisect *bisect = &search->bisect;
    FILE *stream = search->output.is_standard_output ? stderr : stdout;
    if (search->settings->is_json)
        report_bisect_json(stream, bisect, &search->subject);
    else
        report_bisect_text(stream, bisect, &search->subject);
    if (output_finish(&search->output, search->last_document, error) < 0)
        return -1;
    if (fflush(stdout) != 0)
        return kt_fail_errno(error, "write standard output");
    if (search->settings->candidates.count > 1)
        return bisect_first_bad(bisect) ? 0 : COMPARISON_UNDECIDED;
    if (!bisect->ends_differ)
        return GIT_STOP;
    return bisect->candidates->verdict == BISECT_GOOD  ? GIT_GOOD
           : bisect->candidates->verdict == BISECT_BAD ? GIT_BAD
                                                       : GIT_SKIP;
}

static int stop_git(const struct kt_error *error)
{
    kt_program_finish("ktoll", -1, error);
    return GIT_STOP;
}

static int run(struct kt_invocation *call)
{
    struct settings *settings = call->settings;
    struct search search = {.settings = settings};
    int result = make_sides(&search, call->error);
    search.bisect = (struct bisect){.changes = (const char *const *)search.changes.items,
                                    .count = search.changes.count,
                                    .risk = settings->risk,
                                    .looks = (unsigned)settings->looks,
                                    .measure = measure,
                                    .judged = judged,
                                    .context = &search};
    if (result == 0)
        result = complete_design(&search, call);
    if (result == 0 && (result = bisect_run(&search.bisect, call->error)) < 0)
        output_abandon(&search.output);
    if (result == 0)
        result = conclude(&search, call->error);
    for (size_t i = 0; search.sides && i < search.changes.count; i++) {
        free(search.sides[i].label);
        kt_strings_free(&search.sides[i].changes);
    }
    free(search.sides);
    free(search.subject.test);
    kt_strings_free(&search.subject.warnings);
    kt_strings_free(&search.changes);
    kt_json_free(search.last_document);
    bisect_free(&search.bisect);
    output_free(&search.output);
    signals_release();
    bool is_gits = settings->candidates.count == 1 ||
                   (!settings->candidates.count && settings->good.count + settings->bad.count);
    return result < 0 && is_gits ? stop_git(call->error) : result;
}

static size_t count_option(const struct kt_strings *arguments, const char *option)
{
    size_t count = 0, length = strlen(option);
    for (char **word = arguments->items; word && *word && strcmp(*word, "--") != 0; word++)
        count += kt_starts_with(*word, option) && (!(*word)[length] || (*word)[length] == '=');
    return count;
}

/* Git would take the usual code of a mistyped option for a bad commit. */
static int check_for_git(struct kt_strings *arguments, struct kt_error *error)
{
    size_t tries = count_option(arguments, "--try");
    if (tries > 1 ||
        !(tries + count_option(arguments, "--good") + count_option(arguments, "--bad")))
        return 0;
    struct settings settings = {0};
    KT_SCOPED(kt_options_free) struct kt_options bound = {0};
    KT_SCOPED(kt_strings_free) struct kt_strings operands = {0};
    bool parses =
        kt_options_bind(&bound, options, &settings, error) == 0 &&
        kt_options_parse(&bound, arguments->count, arguments->items, &operands, error) == 0;
    return parses ? 0 : stop_git(error);
}

KT_COMMAND(bisect_command) = {
    .name = "bisect",
    .operands = "TEST --good CHANGE --bad CHANGE --try CHANGE... [-- PROGRAM [ARGUMENT...]]",
    .summary = "find the change at which a test's speed stepped",
    .description =
        "Confirms that the ends differ, then lets candidates take turns with both ends and decides "
        "which each is nearer to. A CHANGE is " CHANGE_SPELLINGS ".\n"
        "With several --try it searches them, and confirms each step by a fresh experiment. The "
        "exit code is 3 if it cannot name the first bad one.\n"
        "With one --try it is a step for git bisect run. The exit code is 0 for good, 1 for bad, "
        "125 if the candidate does not boot, fails the test or cannot be decided, and 128 for all "
        "other trouble.",
    .examples =
        "ktoll bisect os.create-files --good kernel:v1 --bad kernel:v4 --try kernel:v2 --try "
        "kernel:v3\n"
        "ktoll bisect kernel.syscall --good kernel:old --bad kernel:new --try "
        "kernel:arch/x86/boot/bzImage",
    .options = options,
    .settings_size = sizeof(struct settings),
    .translate = check_for_git,
    .run = run,
};
