#include "measure.h"

#include "harness/base/profile.h"
#include <string.h>
#include <unistd.h>

#define GUEST_BUDGET_OF_A_BOOT_NS (2 * KT_SECOND)

static const struct kt_option program_options[] = {
    {"command", KT_LIST(struct user_programs, commands), .value_name = "NAME=COMMAND",
     .help = "a shell command as the test command.NAME; may be repeated"},
    {"prepare", KT_TEXT(struct user_programs, prepare), .value_name = "COMMAND",
     .help = "a shell command to run, untimed, before each execution of a command"},
    {"score", KT_TEXT(struct user_programs, score), .value_name = "REGEX",
     .help = "score a command by what it prints: the first group of the last match"},
    {"unit", KT_TEXT(struct user_programs, unit), .help = "the unit of --score"},
    {"better", KT_TEXT(struct user_programs, better), .value_name = "WAY",
     .choices = "higher|lower", .help = "which way --score is better"},
    {"server", KT_TEXT(struct user_programs, server), .value_name = "COMMAND",
     .help = "a shell command that listens on $KTOLL_PORT; changes apply to it, and the tests are "
             "its load"},
    {0},
};

const struct kt_option design_options[] = {
    {"profile", KT_CHOICE(struct experiment_design, profile, KT_PROFILES), .preset = "standard",
     .help = "sizes and times; only full has the originals' sizes"},
    {"set", KT_LIST(struct experiment_design, settings), .value_name = "[TEST:]OPTION=VALUE",
     .help = "an option for the tests that have it; TEST is a pattern; may be repeated"},
    {"dir", KT_TEXT(struct experiment_design, directory), .value_name = "DIR",
     .help = "where tests make their scratch space; unless given, TMPDIR, /var/tmp or /tmp"},
    {"cpus", KT_TEXT(struct experiment_design, cpus), .value_name = "LIST",
     .help = "use only these CPUs, such as 2-3,8"},
    {"placement", KT_TEXT(struct experiment_design, placement), .value_name = "PLACEMENT",
     .choices = "same-cpu|spread|free",
     .help = "how to pin all tests, in place of each one's own way"},
    {"seed", KT_COUNT(struct experiment_design, seed),
     .help = "seed of the order and of the tests' seeds; unless given, a fresh one"},
    {"timeout", KT_DURATION(struct experiment_design, timeout_ns), .min = 1e6, .max = 30 * 86400e9,
     .help = "fail a test whose process takes longer; unless given, it follows the profile"},
    {"tag", KT_LIST(struct experiment_design, tags), .value_name = "NAME=VALUE",
     .help = "a fact to store with the result, such as a commit; may be repeated"},
    {"anonymous", KT_FLAG(struct experiment_design, anonymous),
     .help = "store no paths, no commands' arguments, and no boot flags unrelated to performance"},
    KT_INCLUDE(program_options, struct experiment_design, own),
    {0},
};

const struct kt_option measure_options[] = {
    {"output", KT_TEXT(struct measure_settings, output), .value_name = "FILE", .letter = 'o',
     .help = "where to store the result; - is standard output"},
    {"force", KT_FLAG(struct measure_settings, force), .help = "replace an existing --output"},
    {"resume", KT_FLAG(struct measure_settings, resume),
     .help = "go on with the --output that this same command left unfinished"},
    KT_INCLUDE(design_options, struct measure_settings, design),
    {0},
};

const struct kt_option guest_options[] = {
    {"kernel", KT_TEXT(struct guest_settings, kernel), .value_name = "FILE",
     .help = "the guests' kernel, for sides that name none; unless given, the running one's image"},
    {"modules", KT_LIST(struct guest_settings, modules), .value_name = "DIR",
     .help = "a kernel's modules, if they are not beside its image or in /lib/modules"},
    {"load", KT_LIST(struct guest_settings, load), .value_name = "MODULE",
     .help = "a module to load, beside those for the disk, veth, TUN and WireGuard"},
    {"pack", KT_LIST(struct guest_settings, pack), .value_name = "FILE",
     .help = "a file or directory to copy into the guests, at the same path"},
    {"accel", KT_CHOICE(struct guest_settings, accelerator, GUEST_ACCELERATORS), .preset = "auto",
     .help = "auto is kvm where it may be used; tcg emulates, and says nothing about hardware"},
    {"cpu", KT_TEXT(struct guest_settings, cpu), .value_name = "MODEL",
     .help = "QEMU's -cpu; unless given, host, or max under tcg"},
    {"memory", KT_BYTES(struct guest_settings, memory_bytes), .preset = "2G", .min = 128 << 20,
     .help = "each guest's memory"},
    {"disk", KT_BYTES(struct guest_settings, disk_bytes), .preset = "4G",
     .help = "the size of each guest's scratch disk, a sparse file; 0 for tmpfs"},
    {"qemu", KT_TEXT(struct guest_settings, qemu), .value_name = "FILE",
     .help = "the QEMU program, if not the usual one"},
    {0},
};

const struct kt_option design_guest_options[] = {
    {"boots", KT_COUNT(struct experiment_design, boots), .preset = "6", .min = 1, .max = 300,
     .help = "boots of each side's guest; they are the replicates"},
    {"guest-cpus", KT_COUNT(struct experiment_design, guest.cpus), .min = 1, .max = 1024,
     .help = "each guest's CPUs; unless given, those available up to 4, or 1 under tcg"},
    KT_INCLUDE(guest_options, struct experiment_design, guest),
    {0},
};

static const char *first_given(const struct kt_option *table, const struct kt_invocation *call)
{
    const char *given = NULL;
    for (const struct kt_option *option = table; option->name && !given; option++)
        given = option->table                  ? first_given(option->table, call)
                : kt_given(call, option->name) ? option->name
                                               : NULL;
    return given;
}

int measure_complete_guests(struct experiment_design *design, const struct side *sides,
                            size_t side_count, const struct kt_invocation *call)
{
    const char *given = first_given(design_guest_options, call);
    struct qemu_shape shape;
    if (!experiment_needs_guests(design, sides, side_count))
        return given ? kt_usage(call->error,
                                "--%s is for guests, which need boot:, kernel: or --kernel", given)
                     : 0;
    if (guests_choose_shape(&design->guest, &shape, call->error) < 0)
        return -1;
    if (!kt_given(call, "budget") && !design->rounds)
        design->budget_ns = design->boots * GUEST_BUDGET_OF_A_BOOT_NS;
    /* Emulated, the standard sizes would take hours. */
    if (shape.emulated && !kt_given(call, "profile"))
        design->profile = KT_QUICK;
    if (shape.emulated)
        fprintf(stderr, "%s" HOST_EMULATED_WARNING " The profile is %s.\n",
                design->guest.accelerator == GUEST_TCG ? "" : "/dev/kvm cannot be used. ",
                kt_profile_name(design->profile));
    return 0;
}

int measure_complete_design(struct measure_settings *settings, const struct kt_invocation *call)
{
    struct experiment_design *design = &settings->design;
    design->patterns = call->operands;
    design->own.trailing_count = call->options->after_dashes;
    if (settings->resume &&
        (!settings->output || !strcmp(settings->output, "-") || settings->force))
        return kt_usage(call->error, "--resume needs --output FILE, and excludes --force");
    if (settings->resume && access(settings->output, F_OK) == 0 &&
        result_load(&settings->earlier, settings->output, call->error) < 0)
        return -1;
    double seed = settings->earlier.run_count ? settings->earlier.runs->seed : NAN;
    if (!kt_given(call, "seed"))
        design->seed = seed >= 0 && seed <= 0x1p53 ? (uint64_t)seed : (uint32_t)kt_random_fresh();
    return 0;
}

int measure_open_output(struct output *output, struct experiment *experiment,
                        struct measure_settings *settings, struct kt_error *error)
{
    bool resumes = settings->resume && access(settings->output, F_OK) == 0;
    if (!settings->output)
        return 0;
    if (resumes && experiment_resume(experiment, &settings->earlier, error) < 0)
        return kt_fail_within(error, "cannot resume %s", settings->output);
    KT_SCOPED_JSON struct kt_json *document = experiment_document(experiment);
    return output_open(output, settings->output, settings->force || resumes, document, error);
}
