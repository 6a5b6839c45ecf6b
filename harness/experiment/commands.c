#include "commands.h"

#include "job.h"
#include "server.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-"
enum { LONGEST_NAME = 64, MOST_COMMANDS = 1000 };

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static bool names_a_program(const char *word)
{
    KT_SCOPED(kt_strings_free) struct kt_strings places = {0};
    if (strchr(word, '/'))
        return is_program(word);
    kt_strings_split(&places, getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin", ":");
    for (size_t i = 0; i < places.count; i++) {
        KT_SCOPED_MEMORY char *path = kt_format("%s/%s", places.items[i], word);
        if (is_program(path))
            return true;
    }
    return false;
}

/* The family says what a test with these options measures. */
static int add_test(struct catalogue *catalogue, const char *name, const char *command, bool shell,
                    const struct user_programs *programs, struct kt_error *error)
{
    const char *const shared[][2] = {{"prepare", programs->prepare},
                                     {"score", programs->score},
                                     {"unit", programs->unit},
                                     {"better", programs->better}};
    if (catalogue_load_command_family(catalogue, error) < 0)
        return -1;
    struct kt_json *entry =
        kt_json_put_object(kt_json_get(catalogue->command_family, "tests"), NULL);
    KT_SCOPED_MEMORY char *id = kt_format(CATALOGUE_COMMAND_FAMILY ".%s", name);
    struct catalogue_test test = {.id = kt_json_put_string(entry, "id", id)->string,
                                  .name = "run",
                                  .program = catalogue->command_program,
                                  .build = kt_json_get(catalogue->command_family, "build")};
    for (size_t i = 0; i < catalogue->count; i++)
        if (strcmp(catalogue->tests[i].id, test.id) == 0)
            return kt_usage(error, "two commands have the name %s", name);
    struct job job = {.test = &test, .changes = &(struct changes){0}};
    kt_strings_printf(&job.options, "--command=%s", command);
    kt_strings_add(&job.options, shell ? "--shell" : "--no-shell");
    for (size_t i = 0; i < KT_LENGTH(shared); i++)
        if (shared[i][1])
            kt_strings_printf(&job.options, "--%s=%s", shared[i][0], shared[i][1]);
    int result = job_resolve(&job, false, error);
    test.spec = job.description ? kt_json_put(entry, "spec", job.description) : NULL;
    test.options = job.options;
    test.is_command = true;
    *KT_APPEND(catalogue->tests, catalogue->count) = test;
    return result;
}

static int add_named(struct catalogue *catalogue, const char *text,
                     const struct user_programs *programs, struct kt_error *error)
{
    size_t length = strspn(text, NAME_LETTERS);
    if (!length || length > LONGEST_NAME || text[length] != '=')
        return kt_usage(error,
                        "--command takes NAME=COMMAND, with a name of up to %d letters, digits and "
                        "_.+-, such as --command 'build=make -s'",
                        LONGEST_NAME);
    KT_SCOPED_MEMORY char *name = kt_copy_bytes(text, length);
    return add_test(catalogue, name, text + length + 1, true, programs, error);
}

static int add_words(struct catalogue *catalogue, const struct kt_strings *words,
                     const struct user_programs *programs, struct kt_error *error)
{
    KT_SCOPED(kt_text_free) struct kt_text line = {0};
    for (size_t i = 0; i < words->count; i++) {
        kt_text_add(&line, i ? " " : "");
        kt_text_add_shell_word(&line, words->items[i]);
    }
    char name[LONGEST_NAME + 1];
    const char *slash = strrchr(words->items[0], '/');
    snprintf(name, sizeof name, "%s", slash ? slash + 1 : words->items[0]);
    for (char *at = name; *(at += strspn(at, NAME_LETTERS));)
        *at = '_';
    return add_test(catalogue, name, line.data, false, programs, error);
}

/* Tests come first, so `-- postmark` is the family even where that program is installed. */
static int is_a_command(const struct kt_strings *words, const char *directory,
                        struct kt_error *error)
{
    KT_SCOPED(catalogue_free) struct catalogue catalogue = {0};
    bool are_tests = catalogue_load(&catalogue, directory, words, error) == 0;
    bool starts_with_tests = false;
    for (size_t i = 0; i < catalogue.count; i++)
        starts_with_tests |= catalogue_matches(words->items[0], catalogue.tests[i].id);
    if (are_tests || names_a_program(words->items[0]))
        return !are_tests;
    return starts_with_tests || error->status != KT_USAGE
               ? -1
               : kt_fail_within(error, "there is no program '%s' to execute", words->items[0]);
}

static const char *value_set(const struct kt_strings *settings, const char *lead)
{
    for (size_t i = 0; i < settings->count; i++)
        if (kt_starts_with(settings->items[i], lead))
            return settings->items[i] + strlen(lead);
    return NULL;
}

int commands_load_catalogue(struct catalogue *catalogue, const char *directory,
                            const struct kt_strings *patterns, const struct user_programs *programs,
                            const struct kt_strings *baseline_settings, struct kt_error *error)
{
    struct kt_strings chosen = *patterns, words = {.count = programs->trailing_count};
    const char *server =
        programs->server ? programs->server : value_set(baseline_settings, "server=");
    *catalogue = (struct catalogue){0};
    words.items = words.count ? patterns->items + patterns->count - words.count : NULL;
    int has_words = words.count ? is_a_command(&words, directory, error) : 0;
    if (has_words < 0)
        return -1;
    const char *implied =
        has_words || programs->commands.count ? NULL : value_set(baseline_settings, "command=");
    bool has_commands = has_words || programs->commands.count || implied;
    chosen.count -= has_words ? words.count : 0;
    if (programs->commands.count > MOST_COMMANDS)
        return kt_usage(error, "the limit is %d commands", MOST_COMMANDS);
    if (!has_commands &&
        (programs->prepare || programs->score || programs->unit || programs->better))
        return kt_usage(error, "--prepare, --score, --unit and --better are for a command: give "
                               "one after --, or with --command");
    if (server && !has_commands && !chosen.count)
        return kt_usage(error, "--server needs a load: a command, or a client such as resp.get");
    if (catalogue_load(catalogue, directory, has_commands && !chosen.count ? NULL : &chosen,
                       error) ||
        (has_words && add_words(catalogue, &words, programs, error) < 0) ||
        (implied && add_test(catalogue, "run", implied, true, programs, error) < 0))
        return -1;
    for (size_t i = 0; i < programs->commands.count; i++)
        if (add_named(catalogue, programs->commands.items[i], programs, error) < 0)
            return -1;
    return server ? server_join_catalogue(catalogue, server, error) : 0;
}
