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

static int run(struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    const struct kt_strings *command = &call->operands;
    KT_SCOPED(changes_free) struct changes changes = {0};
    if (changes_parse(&changes, &settings->changes, call->error) < 0)
        return -1;
    if (changes.directory || changes.settings.count || changes.wrappers.count ||
        changes.sysctls.count || changes.hooks.count || changes.boot_flags.count || changes.kernel)
        return kt_usage(call->error, "dir:, set:, sysctl:, wrap:, hook:, boot: and kernel: apply "
                                     "only to the tests of ktoll ab");
    if (!command->count)
        return kt_usage(call->error, "give a command, after --");
    if (changes_apply(&changes, &kt_kernel_speculation, call->error) < 0)
        return -1;
    signal(SIGXFSZ, SIG_DFL);
    execvp(command->items[0], command->items);
    return kt_fail_errno(call->error, "run %s", command->items[0]);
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
