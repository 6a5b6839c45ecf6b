/* ktoll run: scores for this system as it is. */
#include "harness/driver/interrupt.h"
#include "harness/driver/rounds.h"
#include "harness/report/report.h"

#include <ktoll/terminal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct settings {
    struct session_settings session;
    char *label, *wrap;
    uint64_t rounds;
};

static const struct kt_option options[] = {
    {"label", KT_TEXT(struct settings, label),
     .help = "what compare calls this system; unless given, the name of the result's file"},
    {"rounds", KT_COUNT(struct settings, rounds), .min = 1, .max = 10000,
     .help = "processes for each test; unless given, 3 for quick and otherwise 5"},
    {"wrap", KT_TEXT(struct settings, wrap), .value_name = "COMMAND",
     .help = "run each workload through this shell command, such as a sandbox"},
    KT_INCLUDE(session_options, struct settings, session),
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
static void put_default_label(struct kt_json *document, const struct destination *destination,
                              const char *time_name)
{
    const char *slash = strrchr(destination->path, '/'),
               *name = slash ? slash + 1 : destination->path;
    const char *dot = strrchr(name, '.');
    char *label =
        destination->is_stream
            ? kt_format("ktoll-%s", time_name)
            : kt_copy_bytes(name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
    kt_json_put_string(document, "label", label);
    free(label);
}

static int open_destination(struct destination *destination, const struct session *session,
                            const char *time_name, const struct kt_json *document,
                            struct kt_error *error)
{
    const struct session_settings *settings = session->settings;
    if (settings->output)
        return destination_open(destination, settings->output, settings->force, document, error);
    struct kt_strings directories = {0};
    kt_strings_add(&directories, ".");
    kt_strings_add(&directories, session_directory(session));
    int result = destination_invent(destination, time_name, &directories, document, error);
    kt_strings_free(&directories);
    return result;
}

static int conclude(const struct record *record, const struct destination *destination,
                    struct kt_error *error)
{
    FILE *stream = destination->is_standard_output ? stderr : stdout;
    int saved = destination_finish(destination, record->document, error);
    struct result_set set = {0};
    struct kt_error unreadable;
    if (result_load_json(&set, destination->path, record->document, &unreadable) == 0)
        report_scores(saved < 0 ? stderr : stream, set.runs);
    result_set_free(&set);
    if (saved < 0)
        return -1;
    if (!destination->is_standard_output)
        kt_print_wrapped(stream, "", "%s %s",
                         interrupt_signal() ? "Interrupted. What finished is in" : "Saved to",
                         destination->path);
    return record_count(record, "failed") ? KT_FAILED : record_count(record, "ok") ? 0 : KT_SKIPPED;
}

static int measure(struct session *session, const struct job *jobs, const struct settings *settings,
                   struct kt_error *error)
{
    unsigned usual_rounds = settings->session.profile == SESSION_QUICK ? 3 : 5;
    unsigned rounds = settings->rounds ? (unsigned)settings->rounds : usual_rounds;
    char *time_name = name_from_time();
    struct destination destination = {0};
    struct record record;
    record_start(&record, session, jobs, settings->label);
    int result = interrupt_hold(error);
    if (result == 0)
        result = open_destination(&destination, session, time_name, record.document, error);
    if (result == 0) {
        if (!settings->label)
            put_default_label(record.document, &destination, time_name);
        rounds_run(session, jobs, rounds, &record, &destination);
        result = conclude(&record, &destination, error);
    }
    interrupt_release();
    destination_free(&destination);
    kt_json_free(record.document);
    record_free(&record);
    free(time_name);
    return result;
}

static int run(struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    if (settings->label && (!*settings->label || strlen(settings->label) > RESULT_MAX_NAME_BYTES))
        return kt_usage(call->error, "--label takes 1 to %d bytes", RESULT_MAX_NAME_BYTES);
    struct session session;
    struct changes changes = {0};
    if (settings->wrap && *settings->wrap)
        kt_strings_add(&changes.wrappers, settings->wrap);
    int result = session_open(&session, &settings->session, call, call->error);
    struct job *jobs = kt_allocate(session.catalogue.count, sizeof *jobs);
    if (result == 0)
        result = jobs_prepare(jobs, &session.catalogue, &session.common, &settings->session.set,
                              &changes, call->error);
    if (result == 0)
        result = measure(&session, jobs, settings, call->error);
    jobs_free(jobs, session.catalogue.count);
    changes_free(&changes);
    session_free(&session);
    return result;
}

KT_COMMAND(run_command) = {
    .name = "run",
    .operands = "[PATTERN...]",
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
