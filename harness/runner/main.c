/* The main function of every workload program. */
#include "catalogue.h"

#include "harness/base/program.h"
#include <ktoll/version.h>
#include <stdlib.h>
#include <string.h>

static void print_overview(const char *program, const struct kt_json *description)
{
    const struct kt_json *tests = kt_json_get(description, "tests");
    const struct kt_json *commands = kt_json_get(description, "commands");
    KT_SCOPED(kt_text_free) struct kt_text examples = {0};
    printf("Usage: %s TEST [OPTION...]\n", program);
    kt_print_summaries("Tests", tests);
    kt_print_summaries("Commands", commands);
    kt_text_printf(&examples, "%s\n%s %s --help\n",
                   kt_json_string(kt_json_first(tests), "examples", ""), program,
                   kt_json_string(kt_json_first(tests), "name", ""));
    KT_JSON_EACH (command, commands) {
        const char *lines = kt_json_string(command, "examples", "");
        kt_text_printf(&examples, "%.*s\n", (int)strcspn(lines, "\n"), lines);
    }
    kt_print_examples(examples.data);
}

static int describe(const char *program, bool json, struct kt_error *error)
{
    KT_SCOPED_JSON struct kt_json *description = runner_describe_program(error);
    if (!description)
        return -1;
    if (json)
        kt_json_print(stdout, description, KT_JSON_ONE_LINE);
    else
        print_overview(program, description);
    return 0;
}

static const struct kt_command *command_for_foreign_syntax(size_t count, char *const *arguments)
{
    const struct kt_command **commands = kt_commands(), *found = NULL;
    for (size_t i = 0; !found && commands[i]; i++)
        if (commands[i]->claims && commands[i]->claims(count, arguments))
            found = commands[i];
    free(commands);
    return found;
}

static int unknown(const char *program, const char *word, struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
    if (word[0] == '-') {
        kt_strings_split(&names, "--help --version --json", " ");
        kt_error_set(error, KT_USAGE, 0, "unknown option %s (a test's options follow its name)%s",
                     word, kt_did_you_mean("", word, &names).text);
    } else {
        KT_SCOPED_MEMORY const struct kt_command **commands = kt_commands();
        runner_test_names(&names);
        for (size_t i = 0; commands[i]; i++)
            kt_strings_add(&names, commands[i]->name);
        kt_error_set(error, KT_USAGE, 0, "unknown test '%s' (%s --help lists them)%s", word,
                     program, kt_did_you_mean("", word, &names).text);
    }
    return -1;
}

/* Takes the bare name or the whole id. */
static const struct kt_test *test_named(const char *word)
{
    size_t length = strlen(runner_family());
    bool whole_id = kt_starts_with(word, runner_family()) && word[length] == '.';
    return kt_test_find(whole_id ? word + length + 1 : word);
}

static int dispatch(const char *program, size_t count, char **arguments, struct kt_error *error)
{
    const char *first = count ? arguments[0] : "";
    if (strcmp(first, "--version") == 0)
        return printf("%s %s\n", program, KT_VERSION) < 0;
    if (count == 1 && (strcmp(first, "--json") == 0 || strcmp(first, "--describe") == 0))
        return describe(program, true, error);
    if (count && kt_asks_for_help(1, arguments))
        return describe(program, false, error);

    const struct kt_test *test = test_named(first);
    if (test)
        return kt_test_main(test, &(struct kt_strings){.items = arguments + 1, .count = count - 1},
                            error);
    size_t words = 0;
    const struct kt_command *command = kt_command_named(count, arguments, &words);
    if (command || (command = command_for_foreign_syntax(count, arguments)))
        return kt_command_run(program, command, count - words, arguments + words, error);
    return count ? unknown(program, first, error) : describe(program, false, error);
}

int main(int argc, char **argv)
{
    struct kt_error error = {0};
    kt_program_start();
    KT_SCOPED_MEMORY char *program = kt_format("ktoll-%s", runner_family());
    int result = dispatch(program, argc > 0 ? (size_t)argc - 1 : 0, argv + 1, &error);
    return kt_program_finish(program, result, &error);
}
