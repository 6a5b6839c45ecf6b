#include "measure.h"

#include "harness/base/profile.h"
#include "progress.h"

static const struct kt_option design_options[] = {
    {"profile", KT_CHOICE(struct experiment_design, profile, KT_PROFILES), .preset = "standard",
     .help = "sizes and times; only full has the originals' sizes"},
    {"set", KT_LIST(struct experiment_design, settings), .value_name = "[TEST:]OPTION=VALUE",
     .help = "an option for the tests that have it; TEST is a pattern; may be repeated"},
    {"dir", KT_TEXT(struct experiment_design, directory), .value_name = "DIR",
     .help = "where tests make their scratch space; unless given, TMPDIR, /var/tmp or /tmp"},
    {"cpus", KT_TEXT(struct experiment_design, cpus), .value_name = "LIST",
     .help = "use only these CPUs, such as 2-3,8"},
    {"placement", KT_TEXT(struct experiment_design, placement), .value_name = "PLACEMENT",
     .choices = "same-cpu|spread|free",
     .help = "how to pin all tests, in place of each one's own way"},
    {"seed", KT_COUNT(struct experiment_design, seed),
     .help = "seed of the order and of the tests' seeds; unless given, a fresh one"},
    {"timeout", KT_DURATION(struct experiment_design, timeout_ns), .min = 1e6, .max = 30 * 86400e9,
     .help = "fail a test whose process takes longer; unless given, it follows the profile"},
    {"anonymous", KT_FLAG(struct experiment_design, anonymous),
     .help = "store no paths, no commands' arguments, and no boot flags unrelated to performance"},
    {0},
};

static const struct kt_option program_options[] = {
    {"command", KT_LIST(struct user_programs, commands), .value_name = "NAME=COMMAND",
     .help = "a shell command as the test command.NAME; may be repeated"},
    {"prepare", KT_TEXT(struct user_programs, prepare), .value_name = "COMMAND",
     .help = "a shell command to run, untimed, before each execution of a command"},
    {"score", KT_TEXT(struct user_programs, score), .value_name = "REGEX",
     .help = "score a command by what it prints: the first group of the last match"},
    {"unit", KT_TEXT(struct user_programs, unit), .help = "the unit of --score"},
    {"better", KT_TEXT(struct user_programs, better), .value_name = "WAY",
     .choices = "higher|lower", .help = "which way --score is better"},
    {"server", KT_TEXT(struct user_programs, server), .value_name = "COMMAND",
     .help = "a shell command that listens on $KTOLL_PORT; changes apply to it, and the tests are "
             "its load"},
    {0},
};

const struct kt_option measure_options[] = {
    {"output", KT_TEXT(struct measure_settings, output), .value_name = "FILE", .letter = 'o',
     .help = "where to store the result; - is standard output"},
    {"force", KT_FLAG(struct measure_settings, force), .help = "replace an existing --output"},
    KT_INCLUDE(design_options, struct measure_settings, design),
    KT_INCLUDE(program_options, struct measure_settings, design.own),
    {0},
};

void measure_complete_design(struct experiment_design *design, const struct kt_invocation *call)
{
    design->patterns = call->operands;
    design->own.trailing_count = call->options->after_dashes;
    if (!kt_given(call, "seed"))
        design->seed = (uint32_t)kt_random_fresh();
}

int measure_open_output(struct output *output, struct experiment *experiment,
                        const struct measure_settings *settings, struct kt_error *error)
{
    if (!settings->output)
        return 0;
    struct kt_json *document = experiment_document(experiment);
    int result = output_open(output, settings->output, settings->force, document, error);
    kt_json_free(document);
    return result;
}

struct watcher {
    struct experiment *experiment;
    const struct output *output;
    uint64_t next_save_ns;
};

static void round_begins(void *context, size_t test)
{
    progress_show_round(((struct watcher *)context)->experiment, test);
}

/* The passes of ab are short and many, so it reports and saves only every few seconds. */
static void pass_ended(void *context, bool is_last)
{
    struct watcher *watcher = context;
    if (!is_last && watcher->experiment->side_count > 1 && kt_now_ns() < watcher->next_save_ns)
        return;
    progress_show_pass(watcher->experiment);
    if (watcher->output && !is_last) {
        struct kt_json *document = experiment_document(watcher->experiment);
        output_save(watcher->output, document);
        kt_json_free(document);
    }
    watcher->next_save_ns = kt_now_ns() + 5 * KT_SECOND;
}

static void message(void *context, const char *text)
{
    (void)context;
    progress_show_message(text);
}

int measure_run(struct experiment *experiment, const struct output *output, struct kt_error *error)
{
    struct watcher watcher = {.experiment = experiment, .output = output};
    experiment->observer = (struct experiment_observer){.round_begins = round_begins,
                                                        .pass_ended = pass_ended,
                                                        .message = message,
                                                        .context = &watcher};
    int result = experiment_run(experiment, error);
    experiment->observer = (struct experiment_observer){0};
    progress_clear();
    return result;
}
