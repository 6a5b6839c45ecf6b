/* ktoll report: results as one HTML page. */
#include "harness/report/report.h"
#include "harness/report/html/document.h"

#include <fcntl.h>
#include <ktoll/command.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct settings {
    char *output;
    bool force;
    struct comparison_settings comparison;
};

static const struct kt_option options[] = {
    {"output", KT_TEXT(struct settings, output), .letter = 'o', .value_name = "FILE",
     .help = "the page to write, or - for standard output"},
    {"force", KT_FLAG(struct settings, force), .help = "replace a file that is not a ktoll report"},
    KT_INCLUDE(comparison_options, struct settings, comparison),
    {0},
};

static bool is_empty_or_report(const char *path)
{
    char start[sizeof HTML_PAGE_START - 1];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? -1 : kt_read_all(file, start, sizeof start);

    kt_close(&file);
    return length == 0 ||
           (length == sizeof start && memcmp(start, HTML_PAGE_START, sizeof start) == 0);
}

static int check_output(const struct settings *settings, const struct result_set *set,
                        struct kt_error *error)
{
    struct stat output, input;

    if (stat(settings->output, &output) != 0)
        return 0;
    if (S_ISDIR(output.st_mode))
        return kt_usage(error, "%s is a directory; name a file in it", settings->output);
    if (!S_ISREG(output.st_mode))
        return 0;
    for (size_t i = 0; i < set->run_count; i++)
        if (stat(set->runs[i].path, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return kt_usage(error, "%s is one of the results; write the page to another file",
                            settings->output);
    if (settings->force || is_empty_or_report(settings->output))
        return 0;
    return kt_usage(error, "%s exists and is not a ktoll report; choose another name, or --force",
                    settings->output);
}

/* The page is made in memory, so that the file is never seen half written. */
static int save_page(const struct comparison *comparison, const char *path, struct kt_error *error)
{
    char *page = NULL;
    size_t size_bytes = 0;
    FILE *stream = open_memstream(&page, &size_bytes);

    if (!stream)
        return kt_fail_errno(error, "make the page");
    report_html(stream, comparison);

    bool failed = ferror(stream);
    int result = fclose(stream) != 0 || failed ? kt_fail_code(error, ENOMEM, "make the page")
                                               : kt_save_file(path, page, size_bytes, true, error);

    free(page);
    return result;
}

static int write_page(const struct settings *settings, const struct comparison *comparison,
                      struct kt_error *error)
{
    if (strcmp(settings->output, "-") == 0) {
        report_html(stdout, comparison);
        return 0;
    }
    if (check_output(settings, comparison->set, error) != 0 ||
        save_page(comparison, settings->output, error) != 0)
        return -1;

    char *name = kt_printable(settings->output);

    fprintf(stderr, "Wrote %s\n", name);
    free(name);
    return 0;
}

static int run(struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    struct result_set set = {0};
    struct comparison comparison = {0};
    int result = -1;

    if (!settings->output || !*settings->output)
        return kt_usage(call->error, "name the page with --output FILE.html");
    if (result_load_all(&set, &call->operands, call->error) == 0 &&
        comparison_build(&comparison, &set, &settings->comparison, call->error) == 0 &&
        write_page(settings, &comparison, call->error) == 0)
        result = (int)comparison.gate.status;
    comparison_free(&comparison);
    result_set_free(&set);
    return result;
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
                "ktoll report my-plan --output mitigations.html",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = run,
};
