#include "job.h"

#include "child.h"
#include "harness/base/program.h"
#include <ktoll/clock.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define ANSWER_NS (60 * KT_SECOND)

/* [PATTERN:]OPTION=VALUE, cut into pieces of one copy. */
struct setting {
    char *copy;
    const char *pattern, *option, *value;
};

static bool setting_parse(struct setting *setting, const char *text)
{
    char *copy = kt_copy(text), *value = copy;
    strsep(&value, "=");
    char *colon = strrchr(copy, ':');
    if (colon)
        *colon = '\0';
    *setting = (struct setting){copy, colon ? copy : "*", colon ? colon + 1 : copy, value};
    return value && *setting->option && *setting->pattern;
}

bool job_setting_is(const char *text, const char *option)
{
    struct setting setting;
    bool is = setting_parse(&setting, text) && kt_option_names_match(setting.option, option);
    free(setting.copy);
    return is;
}

/* These belong to the conversation between the harness and a workload. */
static bool is_reserved(const char *name)
{
    return !strcmp(name, "json") || !strcmp(name, "slices") || !strcmp(name, "describe");
}

static const struct kt_json *find_option(const struct catalogue_test *test, const char *name)
{
    KT_JSON_EACH (option, kt_json_get(test->topic, "options"))
        if (kt_option_names_match(kt_json_string(option, "name", ""), name) && !is_reserved(name))
            return option;
    return NULL;
}

/* Returns how many jobs took it. */
static size_t offer(struct job *jobs, size_t count, const struct setting *setting, bool to_all)
{
    size_t takers = 0;
    for (struct job *job = jobs; job < jobs + count; job++) {
        const struct kt_json *option = find_option(job->test, setting->option);
        bool spared = !to_all && !strcmp(setting->option, "threads") &&
                      kt_json_boolean(job->test->topic, "one_worker", false);
        if (!option || spared || !catalogue_matches(setting->pattern, job->test->id))
            continue;
        kt_strings_printf(&job->options, "--%s=%s", setting->option, setting->value);
        job->resized = job->resized || kt_json_boolean(option, "defining", false);
        takers++;
    }
    return takers;
}

static int explain_refusal(const struct job *jobs, size_t count, const struct setting *setting,
                           struct kt_error *error)
{
    struct kt_strings ids = {0}, names = {0};
    for (const struct job *job = jobs; job < jobs + count; job++) {
        kt_strings_add(&ids, job->test->id);
        if (!catalogue_matches(setting->pattern, job->test->id))
            continue;
        KT_JSON_EACH (option, kt_json_get(job->test->topic, "options"))
            if (!is_reserved(kt_json_string(option, "name", "")))
                kt_strings_add(&names, kt_json_string(option, "name", ""));
    }
    if (names.count)
        kt_error_set(error, KT_USAGE, 0,
                     "none of the chosen tests has an option '%s'; did you mean '%s'?",
                     setting->option, kt_nearest(setting->option, &names));
    else
        kt_error_set(error, KT_USAGE, 0,
                     "none of the chosen tests matches '%s'; did you mean '%s'?", setting->pattern,
                     kt_nearest(setting->pattern, &ids));
    kt_strings_free(&ids);
    kt_strings_free(&names);
    return -1;
}

static int distribute(struct job *jobs, size_t count, const struct kt_strings *settings,
                      struct kt_error *error)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < settings->count; i++) {
        struct setting setting;
        /* A thread count passes over tests with one worker, unless it is meant for no other. */
        if (!setting_parse(&setting, settings->items[i]))
            result = kt_usage(error, "the setting '%s' should read [TEST:]OPTION=VALUE",
                              settings->items[i]);
        else if (!offer(jobs, count, &setting, false) && !offer(jobs, count, &setting, true))
            result = explain_refusal(jobs, count, &setting, error);
        free(setting.copy);
    }
    return result;
}

static int read_description(struct job *job, struct child *child, struct kt_error *error)
{
    enum child_event event;
    char *line = NULL;
    for (struct watchdog watchdog = watchdog_start(ANSWER_NS);
         (event = child_read(child, &watchdog, &line)) == CHILD_LINE; free(line)) {
        struct kt_json *topic = kt_json_parse(line, strlen(line), error);
        if (!job->resolved && kt_json_get(topic, "resolved"))
            job->resolved = kt_json_copy(kt_json_get(topic, "resolved"));
        kt_json_free(topic);
    }
    const char *message = child_last_message(child), *after_name = strstr(message, ": ");
    if (event != CHILD_ENDED)
        return kt_fail(error, "its program does not answer");
    if (WIFEXITED(child->wait_status) && WEXITSTATUS(child->wait_status) == KT_USAGE)
        return kt_usage(error, "%s", after_name ? after_name + 2 : message);
    if (!job->resolved)
        return kt_fail(error, "its program %s. %s", kt_ending_of(child->wait_status).text, message);
    if (strstr(message, "cannot be preloaded"))
        job->loader_complaint = kt_copy(message);
    return 0;
}

static int resolve(struct job *job, struct kt_error *error)
{
    struct kt_strings arguments = {0};
    struct child child;
    kt_strings_add(&arguments, job->test->program);
    kt_strings_add(&arguments, job->test->name);
    kt_strings_add_all(&arguments, &job->options);
    kt_strings_add(&arguments, "--describe");
    int result = child_start(&child, &arguments, job->changes, error);
    if (result == 0 && read_description(job, &child, error) < 0)
        result = kt_fail_within(error, "%s", job->test->id);
    child_free(&child);
    kt_strings_free(&arguments);
    /* Each process gets a seed of its own. */
    bool seed_given = false;
    for (size_t i = 0; i < job->options.count; i++)
        seed_given = seed_given || kt_starts_with(job->options.items[i], "--seed=");
    if (result == 0 && !seed_given)
        kt_json_remove(kt_json_get(job->resolved, "options"), "seed");
    return result;
}

int jobs_prepare(struct job *jobs, const struct catalogue *catalogue,
                 const struct kt_strings *common, const struct kt_strings *settings,
                 const struct changes *changes, struct kt_error *error)
{
    for (size_t i = 0; i < catalogue->count; i++) {
        jobs[i] = (struct job){&catalogue->tests[i], changes};
        kt_strings_add_all(&jobs[i].options, common);
    }
    if (distribute(jobs, catalogue->count, settings, error) < 0 ||
        distribute(jobs, catalogue->count, &changes->settings, error) < 0)
        return -1;
    for (size_t i = 0; i < catalogue->count; i++) {
        if (changes->directory && kt_json_boolean(jobs[i].test->topic, "uses_files", false))
            kt_strings_printf(&jobs[i].options, "--dir=%s", changes->directory);
        if (resolve(&jobs[i], error) < 0)
            return -1;
    }
    return 0;
}

void jobs_free(struct job *jobs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        kt_strings_free(&jobs[i].options);
        kt_json_free(jobs[i].resolved);
        free(jobs[i].loader_complaint);
    }
    free(jobs);
}

const struct kt_json *job_option(const struct job *job, const char *name)
{
    return kt_json_get(kt_json_get(job->resolved, "options"), name);
}
