#include "program.h"

#include "terminal.h"
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Weak, because a program may have no commands. */
extern const struct kt_command *const __start_kt_commands[] __attribute__((weak));
extern const struct kt_command *const __stop_kt_commands[] __attribute__((weak));

static int compare_commands(const void *left, const void *right)
{
    return strcmp((*(const struct kt_command *const *)left)->name,
                  (*(const struct kt_command *const *)right)->name);
}

const struct kt_command **kt_commands(void)
{
    size_t count = (size_t)(__stop_kt_commands - __start_kt_commands);
    const struct kt_command **commands = kt_allocate(count + 1, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        commands[i] = __start_kt_commands[i];
    qsort(commands, count, sizeof(void *), compare_commands);
    return commands;
}

const struct kt_command *kt_command_named(size_t count, char *const *arguments, size_t *words)
{
    const struct kt_command **commands = kt_commands(), *found = NULL;
    KT_SCOPED_MEMORY char *two_words =
        count > 1 ? kt_format("%s %s", arguments[0], arguments[1]) : NULL;
    for (size_t i = 0; count && commands[i]; i++) {
        bool both = two_words && strcmp(commands[i]->name, two_words) == 0;
        if (both || strcmp(commands[i]->name, arguments[0]) == 0) {
            found = commands[i];
            *words = both ? 2 : 1;
        }
    }
    free(commands);
    return found;
}

static struct kt_json *spec_of(const struct kt_command *command, const struct kt_options *options)
{
    struct kt_json *spec = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_string(spec, "name", command->name);
    kt_json_put_string(spec, "operands", command->operands);
    kt_json_put_string(spec, "summary", command->summary);
    kt_json_put_string(spec, "description", command->description);
    kt_json_put_string(spec, "examples", command->examples);
    kt_json_put(spec, "options", kt_options_describe(options));
    return spec;
}

struct kt_json *kt_command_specs(struct kt_error *error)
{
    KT_SCOPED_MEMORY const struct kt_command **commands = kt_commands();
    struct kt_json *specs = kt_json_new(KT_JSON_ARRAY);
    for (size_t i = 0; specs && commands[i]; i++) {
        KT_SCOPED_MEMORY void *settings = kt_allocate(1, commands[i]->settings_size);
        KT_SCOPED(kt_options_free) struct kt_options options = {0};
        if (kt_options_bind(&options, commands[i]->options, settings, error) == 0) {
            kt_json_put(specs, NULL, spec_of(commands[i], &options));
        } else {
            kt_json_free(specs);
            specs = NULL;
        }
    }
    return specs;
}

int kt_command_run(const char *program, const struct kt_command *command, size_t count,
                   char *const *arguments, struct kt_error *error)
{
    /* The options are released first, since they point into the settings. */
    KT_SCOPED_MEMORY void *settings = kt_allocate(1, command->settings_size);
    KT_SCOPED(kt_options_free) struct kt_options options = {0};
    if (kt_options_bind(&options, command->options, settings, error) < 0)
        return -1;
    if (kt_asks_for_help(count, arguments)) {
        KT_SCOPED_JSON struct kt_json *spec = spec_of(command, &options);
        kt_print_help(program, spec);
        return 0;
    }
    KT_SCOPED(kt_strings_free) struct kt_strings words = {0};
    for (size_t i = 0; i < count; i++)
        kt_strings_add(&words, arguments[i]);
    struct kt_invocation call = {.settings = settings, .options = &options, .error = error};
    int result = command->translate ? command->translate(&words, error) : 0;
    if (result == 0)
        result = kt_options_parse(&options, words.count, words.items,
                                  command->operands ? &call.operands : NULL, error);
    if (result == 0)
        result = command->run(&call);
    kt_strings_free(&call.operands);
    return result;
}

bool kt_given(const struct kt_invocation *call, const char *name)
{
    const struct kt_bound_option *bound = kt_options_find(call->options, name);
    return bound && bound->given;
}

void kt_program_start(void)
{
    /* With a standard descriptor closed, the next file opened would receive its output. */
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            break;
    /* Ignored, SIGCHLD would discard children's exit codes. */
    signal(SIGCHLD, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
}

int kt_program_finish(const char *program, int result, const struct kt_error *error)
{
    bool unwritten = fflush(stdout) != 0 || ferror(stdout);
    int cause = errno;
    if (result < 0) {
        KT_SCOPED_MEMORY char *lead = kt_format("%s: ", program);
        kt_print_wrapped(stderr, lead, "%s", error->message);
        return error->status == KT_OK ? KT_FAILED : (int)error->status;
    }
    if (!unwritten)
        return result;
    if (cause != EPIPE)
        fprintf(stderr, "%s: write standard output: %s\n", program, strerror(cause));
    return result ? result : KT_FAILED;
}

sigset_t kt_watched_signals(void)
{
    static const int always[] = {SIGCHLD, SIGINT, SIGTERM, SIGQUIT};
    sigset_t signals;
    struct sigaction hangup;
    sigemptyset(&signals);
    for (size_t i = 0; i < KT_LENGTH(always); i++)
        sigaddset(&signals, always[i]);
    /* Under nohup, a run outlives its terminal. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    return signals;
}

bool kt_has_ended(pid_t child)
{
    siginfo_t ending = {0};
    return waitid(P_PID, (id_t)child, &ending, WEXITED | WNOHANG | WNOWAIT) < 0 || ending.si_pid;
}

void kt_die_of(int signal_number)
{
    sigset_t signals;
    fflush(NULL);
    sigemptyset(&signals);
    sigaddset(&signals, signal_number);
    signal(signal_number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    raise(signal_number);
    _exit(128 + signal_number);
}

struct kt_ending kt_ending_of(int wait_status)
{
    struct kt_ending ending;
    int number = WTERMSIG(wait_status);
    if (WIFSIGNALED(wait_status))
        snprintf(ending.text, sizeof ending.text, "was killed by signal %d (%s)%s", number,
                 strsignal(number), number == SIGKILL ? ", by someone or for lack of memory" : "");
    else
        snprintf(ending.text, sizeof ending.text, "exited with code %d", WEXITSTATUS(wait_status));
    return ending;
}
