#include "record.h"

#include "presence.h"
#include <inttypes.h>
#include <ktoll/version.h>
#include <stdlib.h>
#include <string.h>

#define HIDDEN_PATH "<path>"
#define WORD_ENDS " \t\n=:;,'\"()"

/* The length of the private path that starts a word here, or 0. */
static size_t path_length(const struct record *record, const char *word)
{
    size_t length = 0;
    /* Only those that are known can be found whole when they hold spaces. */
    for (size_t i = 0; i < record->private_paths.count; i++)
        if (kt_starts_with(word, record->private_paths.items[i]))
            length = strlen(record->private_paths.items[i]);
    length += strcspn(word + length, WORD_ENDS);
    bool is_path = *word == '/' || *word == '~' || *word == '.';
    bool is_public = kt_starts_with(word, "/proc/") || kt_starts_with(word, "/sys/");
    return is_path && !is_public && memchr(word, '/', length) ? length : 0;
}

static char *without_paths(const struct record *record, const char *text)
{
    struct kt_text shown = {0};
    while (*text) {
        size_t hidden = path_length(record, text), word = strcspn(text, WORD_ENDS);
        size_t length = hidden ? hidden : word ? word : 1;
        kt_text_add_bytes(&shown, hidden ? HIDDEN_PATH : text,
                          hidden ? strlen(HIDDEN_PATH) : length);
        text += length;
    }
    return kt_text_take(&shown);
}

static char *for_publication(const struct record *record, const char *text)
{
    char *pathless = record->session->settings->anonymous ? without_paths(record, text) : NULL;
    char *shown = host_without_names(pathless ? pathless : text);
    free(pathless);
    return shown;
}

void record_put_text(const struct record *record, struct kt_json *parent, const char *key,
                     const char *text)
{
    char *shown = text ? for_publication(record, text) : NULL;
    kt_json_put_string(parent, key, shown);
    free(shown);
}

static void copy_member(struct kt_json *to, const struct kt_json *from, const char *key)
{
    if (kt_json_get(from, key))
        kt_json_put(to, key, kt_json_copy(kt_json_get(from, key)));
}

/* A choice is one of ktoll's own words, which may happen to be the name of a host or a user. */
static bool is_free_text(const struct job *job, const char *name)
{
    KT_JSON_EACH (option, kt_json_get(job->test->topic, "options"))
        if (strcmp(kt_json_string(option, "name", ""), name) == 0)
            return !kt_json_string(option, "choices", NULL);
    return true;
}

static void put_options(const struct record *record, struct kt_json *test, const struct job *job,
                        const struct kt_json *source)
{
    struct kt_json *options = kt_json_put_object(test, "options");
    KT_JSON_EACH (option, kt_json_get(source, "options")) {
        if (option->type == KT_JSON_STRING && is_free_text(job, option->key))
            record_put_text(record, options, option->key, option->string);
        else if (strcmp(option->key, "seed") != 0)
            kt_json_put(options, option->key, kt_json_copy(option));
    }
    copy_member(test, source, "defining");
}

static struct kt_json *describe_test(const struct record *record, const struct job *job)
{
    static const char *const described[] = {"revision", "summary", "operation", "stands_for",
                                            "metrics"};
    struct kt_json *test = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_string(test, "id", job->test->id);
    kt_json_put_string(test, "status", "not-run");
    kt_json_put_array(test, "samples");
    for (size_t i = 0; i < KT_LENGTH(described); i++)
        copy_member(test, job->test->topic, described[i]);
    put_options(record, test, job, job->resolved);
    kt_json_put_array(test, "rounds");
    return test;
}

void record_start(struct record *record, const struct session *session, const struct job *jobs,
                  const char *label)
{
    size_t count = session->catalogue.count;
    const char *directory =
        jobs->changes->directory ? jobs->changes->directory : session_directory(session);
    struct kt_json *document = kt_json_new(KT_JSON_OBJECT);
    char *absolute = realpath(directory, NULL), *id = kt_format("%016" PRIx64, kt_random_fresh());
    *record = (struct record){session, document, kt_allocate(count, sizeof(void *))};
    kt_strings_add(&record->private_paths, absolute ? absolute : directory);

    kt_json_put_number(document, "format", KT_FORMAT);
    kt_json_put_string(document, "kind", "run");
    kt_json_put_string(document, "label", label);
    kt_json_put_string(document, "id", id);
    kt_json_put_string(document, "profile", session_profile_name(session));
    kt_json_put_string(document, "started", kt_timestamp_now().text);
    kt_json_put_number(document, "seed", (double)session->seed);
    kt_json_put_boolean(document, "complete", false);
    kt_json_put_string(document, "cpus", session->settings->cpus);
    char *wrap = kt_strings_join(&jobs->changes->wrappers, " ");
    record_put_text(record, document, "wrap", *wrap ? wrap : NULL);
    struct host_request request = {NULL, directory, session->settings->anonymous};
    struct kt_warnings found = {0};
    host_warnings(kt_json_put(document, "system", host_record(&request)), &found);
    kt_warnings_texts(&found, &record->standing_warnings);
    kt_warnings_free(&found);
    kt_json_put(document, "build", kt_json_copy(jobs->test->build));
    for (size_t i = 1; i < count; i++)
        if (!kt_json_equal(jobs[i].test->build, jobs->test->build))
            record_warn(record, "%s was built differently from the build record of this run.",
                        strrchr(jobs[i].test->program, '/') + 1);
    record_update(record, false);
    struct kt_json *tests = kt_json_put_array(document, "tests");
    for (size_t i = 0; i < count; i++)
        record->tests[i] = kt_json_put(tests, NULL, describe_test(record, &jobs[i]));
    free(wrap);
    free(id);
    free(absolute);
}

void record_free(struct record *record)
{
    free(record->tests);
    kt_strings_free(&record->standing_warnings);
    kt_strings_free(&record->private_paths);
}

void record_warn(struct record *record, const char *format, ...)
{
    struct kt_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    kt_text_vprintf(&text, format, arguments);
    va_end(arguments);
    char *shown = for_publication(record, text.data);
    if (!kt_strings_contain(&record->standing_warnings, shown))
        kt_strings_add(&record->standing_warnings, shown);
    free(shown);
    kt_text_free(&text);
}

double record_round(struct record *record, size_t index, unsigned number, const struct trial *trial)
{
    struct kt_json *test = record->tests[index];
    const struct kt_json *result = trial->result, *metrics = kt_json_get(result, "metrics");
    double headline = kt_json_number(kt_json_first(metrics), "value", 0);
    kt_json_put_string(test, "status", "ok");
    kt_json_put_number(kt_json_get(test, "samples"), NULL, headline);
    /* What really ran: a wrapper can change the CPUs, and with them a thread count. */
    put_options(record, test, trial->job, result);
    struct kt_json *notes = kt_json_put_object(test, "notes");
    KT_JSON_EACH (note, kt_json_get(result, "notes"))
        record_put_text(record, notes, note->key, kt_json_string(note, NULL, ""));

    struct kt_json *round = kt_json_put_object(kt_json_get(test, "rounds"), NULL);
    kt_json_put_number(round, "round", number);
    kt_json_put_string(round, "started", trial->started.text);
    copy_member(round, kt_json_get(result, "options"), "seed");
    copy_member(round, result, "ops");
    copy_member(round, result, "seconds");
    struct kt_json *values = kt_json_put_object(round, "metrics");
    KT_JSON_EACH (metric, metrics)
        kt_json_put_number(values, kt_json_string(metric, "name", ""),
                           kt_json_number(metric, "value", 0));
    copy_member(round, result, "usage");
    copy_member(round, result, "state");
    if (trial->slices)
        kt_json_put(round, "slices", kt_json_copy(trial->slices));
    return headline;
}

void record_no_score(struct record *record, size_t test, const char *status, const char *reason)
{
    kt_json_put_string(record->tests[test], "status", status);
    record_put_text(record, record->tests[test], "reason", reason);
}

bool record_goes_on(const struct record *record, size_t test)
{
    return !kt_json_get(record->tests[test], "reason");
}

size_t record_count(const struct record *record, const char *status)
{
    size_t count = 0;
    KT_JSON_EACH (test, kt_json_get(record->document, "tests"))
        count += strcmp(kt_json_string(test, "status", ""), status) == 0;
    return count;
}

bool record_is_emulated(const struct record *record)
{
    return kt_json_boolean(kt_json_get(record->document, "system"), "emulated", false);
}

void record_update(struct record *record, bool complete)
{
    struct kt_strings warnings = {0};
    struct host_sample now = host_sample_now(NULL);
    kt_strings_add_all(&warnings, &record->standing_warnings);
    if (presence_check())
        kt_strings_add(&warnings, "Another ktoll run was measuring on this machine at the same "
                                  "time, and each disturbed the other. Run one at a time.");
    struct kt_warnings found = {0};
    host_condition_warnings(kt_json_put(record->document, "conditions",
                                        host_conditions(&record->session->beginning, &now)),
                            &found);
    kt_warnings_texts(&found, &warnings);
    kt_warnings_free(&found);
    kt_json_put_strings(record->document, "warnings", &warnings);
    kt_json_put_boolean(record->document, "complete", complete);
    kt_strings_free(&warnings);
}
