/* ktoll report: results as one HTML page. */
#include "harness/report/html/document.h"

#include "harness/base/terminal.h"
#include <fcntl.h>
#include <ktoll/command.h>
#include <ktoll/file.h>
#include <string.h>
#include <sys/stat.h>

struct settings {
    char *output, *svg;
    bool force;
    struct comparison_settings comparison;
};

static const struct kt_option options[] = {
    {"output", KT_TEXT(struct settings, output), .letter = 'o', .value_name = "FILE",
     .help = "the page to write, or - for standard output"},
    {"svg", KT_TEXT(struct settings, svg), .value_name = "DIR",
     .help = "also write each chart there, as an SVG file"},
    {"force", KT_FLAG(struct settings, force), .help = "replace a file that is not a ktoll report"},
    KT_INCLUDE(comparison_options, struct settings, comparison),
    {0},
};

static bool is_empty_or_starts_with(const char *path, const char *mark)
{
    char start[sizeof HTML_PAGE_START];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? -1 : kt_read_all(file, start, sizeof start - 1);

    kt_close(&file);
    start[length < 0 ? 0 : length] = '\0';
    return length == 0 || kt_starts_with(start, mark);
}

/* `mark` is how ktoll's own files of that kind begin. */
static int check_output(const char *path, const char *mark, bool force,
                        const struct result_set *set, struct kt_error *error)
{
    struct stat output, input;

    if (stat(path, &output) != 0)
        return 0;
    if (S_ISDIR(output.st_mode))
        return kt_usage(error, "%s is a directory; name a file in it", path);
    if (!S_ISREG(output.st_mode))
        return 0;
    for (size_t i = 0; i < set->run_count; i++)
        if (stat(set->runs[i].path, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return kt_usage(error, "%s is one of the results; write the page to another file",
                            path);
    if (force || is_empty_or_starts_with(path, mark))
        return 0;
    return kt_usage(error, "%s exists and is not a ktoll report; choose another name, or --force",
                    path);
}

static int check_charts(const struct settings *settings, const struct html_files *charts,
                        const struct result_set *set, struct kt_error *error)
{
    for (size_t i = 0; i < charts->names.count; i++) {
        KT_SCOPED_MEMORY char *path = kt_format("%s/%s", settings->svg, charts->names.items[i]);
        if (check_output(path, SVG_FILE_START, settings->force, set, error) < 0)
            return -1;
    }
    return 0;
}

static int save_charts(const char *directory, const struct html_files *charts,
                       struct kt_error *error)
{
    int result = kt_make_directories(directory, error);
    for (size_t i = 0; result == 0 && i < charts->names.count; i++) {
        KT_SCOPED_MEMORY char *path = kt_format("%s/%s", directory, charts->names.items[i]);
        const char *text = charts->contents.items[i];
        result = kt_save_file(path, text, strlen(text), true, error);
    }
    return result;
}

/* All is made in memory and checked first, so that a refusal leaves nothing half written. */
static int write_page(const struct settings *settings, const struct comparison *comparison,
                      struct kt_error *error)
{
    KT_SCOPED(html_files_free) struct html_files charts = {0};
    KT_SCOPED_MEMORY char *page = html_report(comparison, settings->svg ? &charts : NULL);
    const char *path = strcmp(settings->output, "-") == 0 ? NULL : settings->output;

    if (path && check_output(path, HTML_PAGE_START, settings->force, comparison->set, error) < 0)
        return -1;
    if (settings->svg && (check_charts(settings, &charts, comparison->set, error) < 0 ||
                          save_charts(settings->svg, &charts, error) < 0))
        return -1;
    if (path && kt_save_file(path, page, strlen(page), true, error) < 0)
        return -1;
    if (path)
        kt_print_wrapped(stderr, "", "Wrote %s", path);
    else
        fputs(page, stdout);
    if (settings->svg)
        kt_print_wrapped(stderr, "", "Wrote %zu charts to %s", charts.names.count, settings->svg);
    return 0;
}

static int run(struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    KT_SCOPED(result_set_free) struct result_set set = {0};
    KT_SCOPED(comparison_free) struct comparison comparison = {0};

    if (!settings->output || !*settings->output)
        return kt_usage(call->error, "name the page with --output FILE.html");
    if (settings->svg && !*settings->svg)
        return kt_usage(call->error, "--svg takes a directory");
    if (result_load_all(&set, &call->operands, call->error) < 0 ||
        comparison_build(&comparison, &set, &settings->comparison, call->error) < 0 ||
        write_page(settings, &comparison, call->error) < 0)
        return -1;
    return (int)comparison.gate.status;
}

KT_COMMAND(report_command) = {
    .name = "report",
    .operands = "FILE...",
    .summary = "write results, and what changed between them, as one HTML page",
    .description = "It takes what `ktoll compare` takes, or a single run. The page has no scripts "
                   "and loads nothing from the network. It replaces an earlier report of the same "
                   "name.",
    .examples = "ktoll report run.json --output run.html\n"
                "ktoll report before.json after.json --output change.html\n"
                "ktoll report my-plan --output mitigations.html\n"
                "ktoll report composite.xml --title 'Zen 3' --output zen3.html --svg charts",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = run,
};
