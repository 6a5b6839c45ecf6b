/* ktoll exec: any program under the changes that ktoll ab applies to its workloads. */
#include "harness/machine/change.h"

#include <ktoll/command.h>
#include <signal.h>
#include <unistd.h>

struct settings {
    struct kt_strings changes;
};

static const struct kt_option options[] = {
    {"change", KT_LIST(struct settings, changes), .value_name = "CHANGE",
     .help = "none, ssbd, stibp, seccomp, no-thp or env:NAME=VALUE; may be repeated"},
    {0},
};

static int execute(const struct changes *changes, const struct kt_strings *command,
                   struct kt_error *error)
{
    if (changes->directory || changes->settings.count || changes->wrappers.count ||
        changes->sysctls.count || changes->hooks.count || changes->boot_flags.count ||
        changes->kernel)
        return kt_usage(error, "dir:, set:, sysctl:, wrap:, hook:, boot: and kernel: apply only to "
                               "the tests of ktoll ab");
    if (!command->count)
        return kt_usage(error, "give a command, after --");
    if (changes_apply(changes, &kt_kernel_speculation, error) < 0)
        return -1;
    signal(SIGXFSZ, SIG_DFL);
    execvp(command->items[0], command->items);
    return kt_fail_errno(error, "run %s", command->items[0]);
}

static int run(struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    struct changes changes = {0};
    int result = changes_parse(&changes, &settings->changes, call->error);
    if (result == 0)
        result = execute(&changes, &call->operands, call->error);
    changes_free(&changes);
    return result;
}

KT_COMMAND(exec_command) = {
    .name = "exec",
    .operands = "-- COMMAND [ARGUMENT...]",
    .summary = "run any program under the changes of ktoll ab",
    .description = "The changes cover everything that the program starts. The exit code is the "
                   "program's, or 77 if this kernel cannot apply a change.",
    .examples = "ktoll exec --change seccomp -- redis-server\n"
                "ktoll run --label ssbd --wrap 'ktoll exec --change ssbd --'",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = run,
};
