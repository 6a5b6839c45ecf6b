/* ktoll-postmark FILE: runs PostMark's commands from a file, a pipe or a terminal. */
#include "action.h"

#include <ktoll/command.h>
#include <ktoll/file.h>
#include <ktoll/text.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STARTUP_FILE ".pmrc"

struct settings {
    char *directory;
};

struct session {
    struct pm_script script;
    size_t performed_count;
    const char *directory;
};

static int perform_new_actions(struct session *session, struct kt_error *error)
{
    while (session->performed_count < session->script.action_count)
        if (pm_perform(&session->script.actions[session->performed_count++], session->directory,
                       error) != 0)
            return -1;
    return 0;
}

/* At a terminal each line acts at once, and a mistake does not end the session. */
static void converse(struct session *session)
{
    char *line = NULL;
    size_t capacity = 0;
    while (!session->script.has_quit) {
        fflush(stdout);
        fputs("pm>", stderr);
        ssize_t length = getline(&line, &capacity, stdin);
        if (length < 0)
            break;
        struct kt_error error;
        if (pm_script_add_text(&session->script, "input", line, (size_t)length, &error) != 0 ||
            perform_new_actions(session, &error) != 0)
            kt_print_wrapped(stderr, "", "%s", error.message);
    }
    free(line);
}

/* Through stdio, where `claims` may have put a byte back. */
static int add_standard_input(struct pm_script *script, struct kt_error *error)
{
    char *text = kt_allocate(PM_MAX_SCRIPT_BYTES + 1, 1);
    size_t length = fread(text, 1, PM_MAX_SCRIPT_BYTES + 1, stdin);
    int result = ferror(stdin) ? kt_fail_errno(error, "read standard input")
                               : pm_script_add_text(script, "standard input", text, length, error);
    free(text);
    return result;
}

static int run_session(struct session *session, const char *file, struct kt_error *error)
{
    struct pm_script *script = &session->script;
    bool named = strcmp(file, "-") != 0;
    if (!named && access(STARTUP_FILE, F_OK) == 0) {
        fprintf(stderr, "Reading %s first.\n", STARTUP_FILE);
        if (pm_script_load(script, STARTUP_FILE, error) != 0)
            return -1;
    }
    if (named && pm_script_load(script, file, error) != 0)
        return -1;
    /* A file of settings alone leaves the run to standard input. */
    if (!script->has_quit && !(named && script->has_run)) {
        if (isatty(STDIN_FILENO)) {
            if (perform_new_actions(session, error) != 0)
                return -1;
            converse(session);
            return 0;
        }
        if (add_standard_input(script, error) != 0)
            return -1;
    }
    if (script->action_count == 0)
        return kt_usage(error, "the commands ask for nothing; add a line that says: run");
    return perform_new_actions(session, error);
}

static int run(struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    if (call->operands.count > 1)
        return kt_usage(call->error, "give one command file; it can load others");
    struct session session = {pm_script_start(kt_read_file), 0, settings->directory};
    int result =
        run_session(&session, call->operands.count ? call->operands.items[0] : "-", call->error);
    pm_script_free(&session.script);
    return result;
}

/* A bare word that names no file is more likely a misspelt test, and is left to the runner. */
static bool claims(size_t count, char *const *arguments)
{
    if (count == 0)
        return !isatty(STDIN_FILENO) && ungetc(getc(stdin), stdin) != EOF;
    const char *first = arguments[0];
    if (first[0] == '-')
        return first[1] == '\0' || kt_starts_with(first, "--dir");
    return access(first, F_OK) == 0 || strchr(first, '/') ||
           (strchr(first, '.') && !kt_starts_with(first, "postmark.t"));
}

static const struct kt_option options[] = {
    {"dir", KT_TEXT(struct settings, directory), .value_name = "DIR",
     .help = "work here, whatever location the commands set"},
    {0},
};

KT_COMMAND(script_command) = {
    .name = "script",
    .operands = "[FILE]",
    .summary = "run a PostMark command file",
    .description =
        "Reads PostMark's commands from FILE or standard input, and prints PostMark's report for "
        "each run. The word script may be left out. At a terminal it prompts, and help lists the "
        "commands.\n"
        "Files go into a new directory inside the location, which is the current directory unless "
        "the commands set one.",
    .examples = "ktoll-postmark mail.pmrc\n"
                "printf 'set transactions 20000\\nrun\\n' | ktoll-postmark",
    .options = options,
    .settings_size = sizeof(struct settings),
    .claims = claims,
    .run = run,
};
