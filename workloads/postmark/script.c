#include "script.h"

#include "spool.h"
#include "words.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ANY SIZE_MAX
#define MAX_SEED (UINT64_C(1) << 53)
#define NUMBER(field, least, most)                                                                 \
    1, 1, set_number, offsetof(struct pm_settings, field), least, most

struct command;
typedef int handler(struct pm_script *script, const struct command *command, struct pm_words words,
                    struct kt_error *error);

struct command {
    const char *name, *operands, *help;
    size_t fewest_words, most_words;
    handler *handle;
    size_t detail; /* an offset in the settings, or a verb */
    uint64_t least, most;
};

static void *field_of(struct pm_script *script, const struct command *command)
{
    return (char *)&script->settings + command->detail;
}

/* A path may have spaces without quotes. */
static const char *keep_path(struct pm_script *script, struct pm_words words)
{
    char *path = kt_strings_join(&(struct kt_strings){(char **)words.items, words.count}, " ");
    kt_strings_add(&script->paths, path);
    free(path);
    return script->paths.items[script->paths.count - 1];
}

static int set_number(struct pm_script *script, const struct command *command,
                      struct pm_words words, struct kt_error *error)
{
    return pm_read_number(words.items[0], command->least, command->most, field_of(script, command),
                          error);
}

static int set_size(struct pm_script *script, const struct command *command, struct pm_words words,
                    struct kt_error *error)
{
    uint64_t low, high;
    if (pm_read_number(words.items[0], command->least, command->most, &low, error) != 0 ||
        pm_read_number(words.items[words.count - 1], low, command->most, &high, error) != 0)
        return -1;
    script->settings.min_size_bytes = low;
    script->settings.max_size_bytes = high;
    return 0;
}

static int set_bias(struct pm_script *script, const struct command *command, struct pm_words words,
                    struct kt_error *error)
{
    int *bias = field_of(script, command);
    uint64_t chances;
    if (pm_take_phrase(&words, "-1"))
        *bias = PM_STEP_OFF;
    else if (pm_read_number(words.items[0], 0, PM_BIAS_SCALE, &chances, error) == 0)
        *bias = (int)chances;
    else
        return -1;
    return 0;
}

/* The command's operands are "FIRST|SECOND". */
static int choose(const struct command *command, struct pm_words words, bool *is_first,
                  struct kt_error *error)
{
    const char *word = words.items[0], *second = strchr(command->operands, '|') + 1;
    size_t first_length = (size_t)(second - command->operands) - 1;
    bool first =
        strlen(word) == first_length && strncasecmp(word, command->operands, first_length) == 0;
    if (!first && strcasecmp(word, second) != 0)
        return kt_usage(error, "takes %s, not '%.60s'", command->operands, word);
    *is_first = first;
    return 0;
}

static int set_buffering(struct pm_script *script, const struct command *command,
                         struct pm_words words, struct kt_error *error)
{
    return choose(command, words, &script->settings.buffering, error);
}

static int set_report(struct pm_script *script, const struct command *command,
                      struct pm_words words, struct kt_error *error)
{
    return choose(command, words, &script->terse, error);
}

static int set_location(struct pm_script *script, const struct command *command,
                        struct pm_words words, struct kt_error *error)
{
    struct pm_settings *settings = &script->settings;
    uint64_t weight = 1;
    if (words.count > 1 && pm_is_number(words.items[words.count - 1]) &&
        pm_read_number(words.items[--words.count], command->least, command->most, &weight, error))
        return -1;
    const char *path = keep_path(script, words);
    bool adding = *path == '+', removing = *path == '-';
    path += adding || removing;
    path += strspn(path, " ");
    if (!*path)
        return kt_usage(error, "names no directory");
    if (!adding && !removing)
        settings->location_count = 0;

    size_t index = 0;
    while (index < settings->location_count && strcmp(settings->locations[index].path, path) != 0)
        index++;
    bool listed = index < settings->location_count;
    if (removing && !listed)
        return kt_usage(error, "%s is not among the locations", path);
    if (index == PM_MAX_LOCATIONS)
        return kt_usage(error, "there may be at most %d locations", PM_MAX_LOCATIONS);
    if (removing) {
        settings->locations[index] = settings->locations[--settings->location_count];
    } else {
        settings->locations[index] = (struct pm_location){path, weight};
        settings->location_count += !listed;
    }
    return 0;
}

static int add_action(struct pm_script *script, const struct command *command,
                      struct pm_words words, struct kt_error *error)
{
    enum pm_verb verb = (enum pm_verb)command->detail;
    if (script->action_count == PM_MAX_ACTIONS)
        return kt_usage(error, "there may be at most %d runs and reports", PM_MAX_ACTIONS);
    if (verb == PM_RUN && pm_settings_check(&script->settings, error) != 0)
        return -1;
    script->has_run |= verb == PM_RUN;
    const char *output = words.count ? keep_path(script, words) : NULL;
    *KT_APPEND(script->actions, script->action_count) =
        (struct pm_action){verb, script->settings, script->terse, output};
    return 0;
}

static int load(struct pm_script *script, const struct command *command, struct pm_words words,
                struct kt_error *error)
{
    (void)command;
    if (script->depth == PM_MAX_LOAD_DEPTH)
        return kt_usage(error, "loads nest more than %d deep", PM_MAX_LOAD_DEPTH);
    script->depth++;
    int result = pm_script_load(script, keep_path(script, words), error);
    script->depth--;
    return result;
}

static int quit(struct pm_script *script, const struct command *command, struct pm_words words,
                struct kt_error *error)
{
    (void)command, (void)words, (void)error;
    script->has_quit = true;
    return 0;
}

static const struct command commands[] = {
    {"set size", "LOW [HIGH]", "the range of file sizes, in bytes", 1, 2, set_size, 0, 1,
     PM_MAX_FILE_BYTES},
    {"set number", "FILES", "files at the start", NUMBER(files, 1, PM_MAX_FILES)},
    {"set seed", "NUMBER", "seed of all random choices", NUMBER(seed, 0, MAX_SEED)},
    {"set transactions", "COUNT", "transactions in a run",
     NUMBER(transactions, 1, PM_MAX_TRANSACTIONS)},
    {"set location", "[+|-]DIR [WEIGHT]", "set, add or remove a place for the files", 1, ANY,
     set_location, 0, 1, PM_MAX_WEIGHT},
    {"set subdirectories", "COUNT", "directories in each location",
     NUMBER(subdirectories, 0, PM_MAX_SUBDIRECTORIES)},
    {"set read", "BYTES", "the size of a read", NUMBER(read_block_bytes, 1, PM_MAX_BLOCK_BYTES)},
    {"set write", "BYTES", "the size of a write", NUMBER(write_block_bytes, 1, PM_MAX_BLOCK_BYTES)},
    {"set buffering", "true|false", "whether to go through stdio", 1, 1, set_buffering},
    {"set bias read", "N", "chances in 10 of a read; -1 drops the step", 1, 1, set_bias,
     offsetof(struct pm_settings, read_bias)},
    {"set bias create", "N", "chances in 10 of a create; -1 drops the step", 1, 1, set_bias,
     offsetof(struct pm_settings, create_bias)},
    {"set report", "terse|verbose", "the form of the report", 1, 1, set_report},
    {"run", "[FILE]", "run, and print the report or append it", 0, ANY, add_action, PM_RUN},
    {"show", "[FILE]", "print the settings", 0, ANY, add_action, PM_SHOW},
    {"load", "FILE", "read more commands", 1, ANY, load},
    {"help", "[FILE]", "print this list", 0, ANY, add_action, PM_HELP},
    {"?", "[FILE]", "the same", 0, ANY, add_action, PM_HELP},
    {"quit", "", "stop reading commands", 0, 0, quit},
    {"exit", "", "the same", 0, 0, quit},
};

void pm_script_describe(struct kt_text *text)
{
    enum { HELP_COLUMN = 31 };
    for (const struct command *command = commands; command < commands + KT_LENGTH(commands);
         command++)
        kt_text_printf(text, "%s %-*s %s\n", command->name,
                       HELP_COLUMN - (int)strlen(command->name), command->operands, command->help);
}

static int unknown_command(struct pm_words words, struct kt_error *error)
{
    if (words.items[0][0] == '!')
        return kt_usage(error, "a command file may not run shell commands; remove this line");
    size_t count = 1;
    while (count < words.count && count < 3 && isalpha((unsigned char)words.items[count][0]))
        count++;
    char *typed = kt_strings_join(&(struct kt_strings){(char **)words.items, count}, " ");
    char *lowered = kt_format("%.60s", typed);
    for (char *letter = lowered; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    struct kt_strings names = {0};
    for (size_t index = 0; index < KT_LENGTH(commands); index++)
        kt_strings_add(&names, commands[index].name);
    kt_error_set(error, KT_USAGE, 0, "unknown command '%.60s'%s", typed,
                 kt_did_you_mean("", lowered, &names).text);
    kt_strings_free(&names);
    free(lowered);
    free(typed);
    return -1;
}

static int obey(struct pm_script *script, struct pm_words words, struct kt_error *error)
{
    for (const struct command *command = commands; command < commands + KT_LENGTH(commands);
         command++) {
        if (!pm_take_phrase(&words, command->name))
            continue;
        if (words.count < command->fewest_words)
            return kt_usage(error, "%s takes %s", command->name, command->operands);
        if (words.count > command->most_words)
            return kt_usage(error, "%s takes %s, so '%.60s' is one word too many", command->name,
                            command->most_words ? command->operands : "nothing",
                            words.items[command->most_words]);
        if (command->handle(script, command, words, error) != 0)
            return kt_fail_within(error, "%s", command->name);
        return 0;
    }
    return unknown_command(words, error);
}

int pm_script_add_text(struct pm_script *script, const char *name, const char *text, size_t length,
                       struct kt_error *error)
{
    script->total_bytes += length;
    if (script->total_bytes > PM_MAX_SCRIPT_BYTES)
        return kt_usage(error, "%s: there may be at most %d bytes of commands", name,
                        PM_MAX_SCRIPT_BYTES);
    if (memchr(text, '\0', length))
        return kt_usage(error, "%s is not plain text; if it is UTF-16, save it as UTF-8", name);
    const char *end = text + length;
    for (size_t number = 1; text < end && !script->has_quit; number++) {
        /* Files that were joined have a byte-order mark at the start of each part. */
        if (end - text >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
            text += 3;
        const char *line = text;
        while (text < end && *text != '\n' && *text != '\r')
            text++;
        struct kt_strings words = {0};
        int result = pm_split_line(line, (size_t)(text - line), &words, error);
        if (result == 0 && words.count > 0)
            result = obey(script, (struct pm_words){words.items, words.count}, error);
        kt_strings_free(&words);
        if (result != 0)
            return kt_fail_within(error, "%s, line %zu", name, number);
        text += text < end && *text == '\r';
        text += text < end && *text == '\n';
    }
    return 0;
}

int pm_script_load(struct pm_script *script, const char *path, struct kt_error *error)
{
    struct kt_text text = {0};
    int result = script->reader(path, PM_MAX_SCRIPT_BYTES, &text, error);
    if (result == 0)
        result = pm_script_add_text(script, path, text.data, text.length, error);
    else
        error->status = KT_USAGE;
    kt_text_free(&text);
    return result;
}

struct pm_script pm_script_start(pm_reader *reader)
{
    return (struct pm_script){.reader = reader,
                              .settings = {.files = 500,
                                           .transactions = 500,
                                           .seed = 42,
                                           .min_size_bytes = 500,
                                           .max_size_bytes = 10000,
                                           .read_block_bytes = 512,
                                           .write_block_bytes = 512,
                                           .read_bias = 5,
                                           .create_bias = 5,
                                           .buffering = true}};
}

void pm_script_free(struct pm_script *script)
{
    free(script->actions);
    kt_strings_free(&script->paths);
}
