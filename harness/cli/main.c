/* ktoll: finds the command and runs it. */
#include "harness/base/program.h"
#include "harness/process/guardian.h"

#include "harness/base/terminal.h"
#include <ktoll/version.h>
#include <stdlib.h>
#include <string.h>

#define PURPOSE                                                                                    \
    "Measures what a kernel, a boot flag, a CPU mitigation or a sandbox costs real workloads, "    \
    "and how sure that answer is."
#define EXAMPLES                                                                                   \
    "ktoll run --label before --output before.json\n"                                              \
    "ktoll compare before.json after.json\n"                                                       \
    "ktoll ab 'kernel.*' --b seccomp\n"                                                            \
    "ktoll run --help"

/* Lists the commands that start with the prefix. */
static int overview(const char *prefix, struct kt_error *error)
{
    KT_SCOPED_JSON struct kt_json *commands = kt_command_specs(error);
    if (!commands)
        return -1;
    KT_SCOPED_JSON struct kt_json *shown = kt_json_new(KT_JSON_ARRAY);
    KT_SCOPED(kt_text_free) struct kt_text examples = {0};
    kt_text_add(&examples, *prefix ? "" : EXAMPLES);
    KT_JSON_EACH (command, commands) {
        const char *lines = kt_json_string(command, "examples", "");
        if (!kt_starts_with(kt_json_string(command, "name", ""), prefix))
            continue;
        kt_json_put(shown, NULL, kt_json_copy(command));
        if (*prefix)
            kt_text_printf(&examples, "%.*s\n", (int)strcspn(lines, "\n"), lines);
    }
    printf("Usage: ktoll %sCOMMAND [OPTION...]\n\n", prefix);
    kt_print_wrapped(stdout, "", PURPOSE);
    kt_print_summaries("Commands", shown);
    kt_print_examples(examples.data);
    return 0;
}

/* The first word may still name a group, as "boots" does. */
static int no_command(size_t count, char **arguments, struct kt_error *error)
{
    KT_SCOPED_MEMORY const struct kt_command **commands = kt_commands();
    KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
    KT_SCOPED_MEMORY char *group = kt_format("%s ", arguments[0]);
    bool is_group = false;
    for (size_t i = 0; commands[i]; i++) {
        kt_strings_add(&names, commands[i]->name);
        is_group = is_group || kt_starts_with(commands[i]->name, group);
    }
    kt_strings_split(&names, "--help --version", " ");
    if (is_group && (count == 1 || kt_asks_for_help(1, arguments + 1)))
        return overview(group, error);
    KT_SCOPED_MEMORY char *typed =
        is_group ? kt_format("%s%s", group, arguments[1]) : kt_copy(arguments[0]);
    return kt_usage(error, "unknown %s '%s' (ktoll --help lists them)%s",
                    typed[0] == '-' ? "option" : "command", typed,
                    kt_did_you_mean("", typed, &names).text);
}

/* For the man page and the completions. */
static int describe(struct kt_error *error)
{
    struct kt_json *commands = kt_command_specs(error);
    if (!commands)
        return -1;
    KT_SCOPED_JSON struct kt_json *program = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(program, "format", KT_FORMAT);
    kt_json_put_string(program, "description", PURPOSE);
    kt_json_put(program, "build", kt_build_record());
    kt_json_put(program, "commands", commands);
    kt_json_print(stdout, program, KT_JSON_ONE_LINE);
    return 0;
}

static int dispatch(size_t count, char **arguments, struct kt_error *error)
{
    size_t words = 0;
    const struct kt_command *command = kt_command_named(count, arguments, &words);
    if (command)
        return kt_command_run("ktoll", command, count - words, arguments + words, error);
    if (!count || kt_asks_for_help(1, arguments) || strcmp(arguments[0], "help") == 0)
        return overview("", error);
    if (strcmp(arguments[0], "--version") == 0)
        return printf("ktoll %s\n", KT_VERSION) < 0;
    if (strcmp(arguments[0], "--describe") == 0)
        return describe(error);
    return no_command(count, arguments, error);
}

int main(int argc, char **argv)
{
    struct kt_error error = {0};
    kt_program_start();
    int result = dispatch(argc > 0 ? (size_t)argc - 1 : 0, argv + 1, &error);
    guardian_finish();
    return kt_program_finish("ktoll", result, &error);
}
