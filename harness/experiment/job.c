#include "job.h"

#include "harness/machine/machine.h"
#include "server.h"
#include <ktoll/clock.h>
#include <ktoll/options.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define ANSWER_NS (60 * KT_SECOND)

/* [PATTERN:]OPTION=VALUE, cut into pieces. */
struct setting {
    const char *pattern, *option, *value;
};

/* Cuts the text in place. */
static bool setting_parse(struct setting *setting, char *text)
{
    char *value = text;
    strsep(&value, "=");
    char *colon = strrchr(text, ':');
    if (colon)
        *colon = '\0';
    *setting = (struct setting){
        .pattern = colon ? text : "*", .option = colon ? colon + 1 : text, .value = value};
    return value && *setting->option && *setting->pattern;
}

bool job_settings_have(const struct kt_strings *settings, const char *option)
{
    for (size_t i = 0; i < settings->count; i++) {
        KT_SCOPED_MEMORY char *text = kt_copy(settings->items[i]);
        struct setting setting;
        if (setting_parse(&setting, text) && kt_option_names_match(setting.option, option))
            return true;
    }
    return false;
}

/* A thread count passes over tests with one worker, unless it is meant for no other. */
static bool takes(const struct job *job, const struct setting *setting, bool even_one_worker)
{
    return catalogue_matches(setting->pattern, job->test->id) &&
           (even_one_worker ? catalogue_option(job->test, setting->option) != NULL
                            : catalogue_can_vary(job->test, setting->option));
}

static bool is_overridden(const struct job *job, const struct setting *setting,
                          const struct setting *end)
{
    for (const struct setting *later = setting + 1; later < end; later++)
        if (kt_option_names_match(later->option, setting->option) &&
            strcmp(later->value, setting->value) != 0 && takes(job, later, false))
            return true;
    return false;
}

static int explain_refusal(const struct job *jobs, size_t count, const struct setting *setting,
                           struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings ids = {0}, names = {0};
    for (const struct job *job = jobs; job < jobs + count; job++) {
        kt_strings_add(&ids, job->test->id);
        if (!catalogue_matches(setting->pattern, job->test->id))
            continue;
        KT_JSON_EACH (option, kt_json_get(job->test->spec, "options"))
            if (catalogue_option(job->test, kt_json_string(option, "name", "")))
                kt_strings_add(&names, kt_json_string(option, "name", ""));
    }
    if (names.count)
        return kt_usage(error, "none of the chosen tests has an option '%s'%s", setting->option,
                        kt_did_you_mean("", setting->option, &names).text);
    return kt_usage(error, "none of the chosen tests matches '%s'%s", setting->pattern,
                    kt_did_you_mean("", setting->pattern, &ids).text);
}

/* The settings that follow it reach to `end`. */
static int give(struct job *jobs, size_t count, const struct setting *setting,
                const struct setting *end, struct kt_error *error)
{
    size_t takers = 0, keepers = 0;
    for (int even_one_worker = 0; even_one_worker < 2 && !takers; even_one_worker++) {
        for (struct job *job = jobs; job < jobs + count; job++) {
            if (!takes(job, setting, even_one_worker))
                continue;
            kt_strings_printf(&job->options, "--%s=%s", setting->option, setting->value);
            job->resized |=
                kt_json_boolean(catalogue_option(job->test, setting->option), "defining", false);
            takers++;
            keepers += !is_overridden(job, setting, end);
        }
    }
    if (!takers)
        return explain_refusal(jobs, count, setting, error);
    if (!keepers)
        return kt_usage(error,
                        "the option %s is set twice, and the later value would win in every "
                        "test; keep one",
                        setting->option);
    return 0;
}

static int distribute(struct job *jobs, size_t count, const struct kt_strings *texts,
                      struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings copies = {0};
    KT_SCOPED_MEMORY struct setting *settings = kt_allocate(texts->count, sizeof *settings);
    kt_strings_add_all(&copies, texts);
    for (size_t i = 0; i < texts->count; i++)
        if (!setting_parse(&settings[i], copies.items[i]))
            return kt_usage(error, "the setting '%s' should read [TEST:]OPTION=VALUE",
                            texts->items[i]);
    for (size_t i = 0; i < texts->count; i++)
        if (give(jobs, count, &settings[i], settings + texts->count, error) < 0)
            return -1;
    return 0;
}

static int check_user_programs(struct job *job, struct kt_error *error)
{
    if (job->test->is_command &&
        !kt_json_equal(kt_json_first(kt_json_get(job->description, "metrics")),
                       kt_json_first(kt_json_get(job->test->spec, "metrics"))))
        return kt_usage(error,
                        "%s: all sides need one headline, so give --score, --unit and --better as "
                        "options of their own",
                        job->test->id);
    if (job->server && kt_json_string(job->values, "connect", NULL))
        return kt_usage(error, "%s: --server and the option connect exclude each other",
                        job->test->id);
    if (job->server)
        server_record_option(job, job->resolved);
    return 0;
}

int job_resolve(struct job *job, bool runs_here, struct kt_error *error)
{
    struct changes variables = {.environment = job->changes->environment};
    KT_SCOPED(kt_strings_free) struct kt_strings arguments = {0};
    struct child_request request = {.arguments = &arguments,
                                    .prepare = machine_apply_changes,
                                    .context = runs_here ? job->changes : &variables};
    KT_SCOPED(child_output_free) struct child_output printed = {0};
    kt_strings_add(&arguments, job->test->program);
    kt_strings_add(&arguments, job->test->name);
    kt_strings_add_all(&arguments, &job->options);
    kt_strings_add(&arguments, "--describe");
    int result = child_run(&request, ANSWER_NS, &printed, error);
    const char *message = child_last_message(&printed.messages);
    const char *after_name = strstr(message, ": ");
    if (WIFEXITED(printed.wait_status) && WEXITSTATUS(printed.wait_status) == KT_USAGE)
        return kt_usage(error, "%s: %s", job->test->id, after_name ? after_name + 2 : message);
    if (job->changes->environment.count && strstr(printed.messages.data, "): ignored."))
        return kt_usage(error, "%s", printed.messages.data);
    if (result < 0)
        return error->status == KT_SKIPPED ? -1 : kt_fail_within(error, "%s", job->test->id);
    const char *start = strchrnul(printed.output.data, '{');
    job->description = kt_json_parse(start, strcspn(start, "\n"), error);
    job->resolved = kt_json_get(job->description, "resolved");
    job->values = kt_json_get(job->resolved, "options");
    if (!job->resolved)
        return kt_fail_within(error, "%s", job->test->id);
    /* Each process gets a seed of its own. */
    bool seed_given = false;
    for (size_t i = 0; i < job->options.count; i++)
        seed_given = seed_given || kt_starts_with(job->options.items[i], "--seed=");
    if (!seed_given)
        kt_json_remove(job->values, "seed");
    return check_user_programs(job, error);
}

int jobs_prepare(struct job *jobs, const struct catalogue *catalogue,
                 const struct kt_strings *common, const struct kt_strings *settings,
                 const struct changes *changes, struct kt_error *error)
{
    for (size_t i = 0; i < catalogue->count; i++) {
        jobs[i] = (struct job){.test = &catalogue->tests[i],
                               .changes = changes,
                               .resized = catalogue->tests[i].swept_option};
        kt_strings_add_all(&jobs[i].options, common);
        kt_strings_add_all(&jobs[i].options, &catalogue->tests[i].options);
    }
    if (distribute(jobs, catalogue->count, settings, error) < 0 ||
        distribute(jobs, catalogue->count, &changes->settings, error) < 0)
        return -1;
    for (size_t i = 0; i < catalogue->count; i++) {
        if (jobs[i].test->keeper)
            server_take_option(&jobs[i]);
        if (changes->directory && kt_json_boolean(jobs[i].test->spec, "uses_files", false))
            kt_strings_printf(&jobs[i].options, "--dir=%s", changes->directory);
    }
    return 0;
}

void jobs_free(struct job *jobs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        kt_strings_free(&jobs[i].options);
        kt_json_free(jobs[i].description);
        free(jobs[i].server);
    }
    free(jobs);
}

/* A wrapper is shell text, as its user typed it. What it wraps stays a list of words. */
void job_add_wrappers(const struct job *job, struct kt_strings *arguments)
{
    for (size_t i = 0; i < job->changes->wrappers.count; i++) {
        kt_strings_split(arguments, "/bin/sh -c", " ");
        kt_strings_printf(arguments, "%s \"$@\"", job->changes->wrappers.items[i]);
        kt_strings_add(arguments, "sh");
    }
}
