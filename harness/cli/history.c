/* ktoll history: where repeated runs stepped. */
#include "harness/report/history.h"

#include <ktoll/command.h>

enum format { TEXT, JSON, MARKDOWN, HTML };

struct settings {
    unsigned format; /* enum format */
    struct comparison_settings comparison;
};

static const struct kt_option options[] = {
    {"format", KT_CHOICE(struct settings, format, "text|json|markdown|html"), .preset = "text",
     .help = "how to print it; html draws each series"},
    {"title", KT_TEXT(struct settings, comparison.title), .value_name = "TEXT",
     .help = "the heading of the page"},
    {"only", KT_LIST(struct settings, comparison.only), .value_name = "PATTERN",
     .help = "follow only the tests that this glob or family matches"},
    {"exclude", KT_LIST(struct settings, comparison.exclude), .value_name = "PATTERN",
     .help = "leave out the tests that this glob or family matches"},
    {"metric", KT_TEXT(struct settings, comparison.metric), .value_name = "NAME",
     .help = "follow this metric in place of each test's headline"},
    {"fail-slower", KT_TEXT(struct settings, comparison.fail_slower), .value_name = "PERCENT",
     .help = "exit with 1 if the newest run has lost more than this much speed against the runs "
             "since the last step, and with 3 if that cannot be told"},
    {0},
};

static int run(struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    KT_SCOPED(result_set_free) struct result_set set = {0};
    KT_SCOPED(history_free) struct history history = {0};

    if (!call->operands.count)
        return kt_usage(call->error, "name the runs to follow: ktoll history nightly/");
    if (comparison_check_settings(&settings->comparison, call->error) < 0 ||
        result_load_by_start(&set, &call->operands, call->error) < 0 ||
        history_build(&history, &set, &settings->comparison, call->error) < 0)
        return -1;
    if (settings->format == JSON)
        report_history_json(stdout, &history);
    else if (settings->format == HTML)
        report_history_html(stdout, &history, settings->comparison.title);
    else
        report_history_text(stdout, &history, settings->comparison.title,
                            settings->format == MARKDOWN);
    return (int)history.gate.status;
}

KT_COMMAND(history_command) = {
    .name = "history",
    .operands = "FILE...",
    .summary = "find when each test stepped in a series of runs, and what changed then",
    .description = "It takes what `ktoll compare` takes, in the order in which the runs started. "
                   "Tags from `ktoll run --tag` are shown beside each step.",
    .examples = "ktoll history nightly/\n"
                "ktoll history nightly/ --fail-slower 3% --exclude 'net.*'\n"
                "ktoll history nightly/ --format html >history.html",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = run,
};
