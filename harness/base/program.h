/* What the main functions of ktoll and of the workload programs share: finding and running a
 * command, help, and the exit code.
 *
 * Help, man pages and completions are all drawn from specifications ("specs"): JSON objects with a
 * name, operands, summary, description, examples and options (as kt_options_describe gives them).
 */
#ifndef HARNESS_BASE_PROGRAM_H
#define HARNESS_BASE_PROGRAM_H

#include <ktoll/command.h>
#include <signal.h>

/* This program's commands, by name. The list ends with NULL, and the caller frees it. */
const struct kt_command **kt_commands(void);

/* The command that the arguments start with, or NULL. Sets how many words name it. */
const struct kt_command *kt_command_named(size_t count, char *const *arguments, size_t *words);

/* Takes the arguments after the name. Returns the exit code, or -1. */
int kt_command_run(const char *program, const struct kt_command *command, size_t count,
                   char *const *arguments, struct kt_error *error);

/* The specs of all commands, or NULL. */
struct kt_json *kt_command_specs(struct kt_error *error);

bool kt_asks_for_help(size_t count, char *const *arguments);
void kt_print_help(const char *program, const struct kt_json *spec);
/* Each spec's name and summary. */
void kt_print_summaries(const char *heading, const struct kt_json *specs);
void kt_print_examples(const char *examples);
/* An option's help with its choices, default and range, for the caller to free. */
char *kt_option_explanation(const struct kt_json *option);

/* Call first in main. */
void kt_program_start(void);
/* Turns a result into the exit code: prints the error after -1, and checks standard output. */
int kt_program_finish(const char *program, int result, const struct kt_error *error);

/* What a process that watches others must hear: SIGCHLD, and the signals that ask it to stop. */
sigset_t kt_watched_signals(void);
/* Whether a child has ended. It is not reaped, so its id still names it and its group. */
bool kt_has_ended(pid_t child);
/* Ends the process by the signal's default action, so that a shell sees how it ended. */
_Noreturn void kt_die_of(int signal_number);
/* "exited with code 3" or "was killed by signal 11 (Segmentation fault)", from a wait status. */
struct kt_ending {
    char text[120];
};
struct kt_ending kt_ending_of(int wait_status);

#endif
