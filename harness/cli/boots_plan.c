/* ktoll boots plan: writes a plan, or gives one more boots. */
#include "boots_print.h"
#include "harness/boots/check.h"
#include "harness/boots/presets.h"
#include "harness/host/host.h"
#include "harness/machine/kernel_image.h"

#include <inttypes.h>
#include <ktoll/clock.h>
#include <ktoll/command.h>
#include <ktoll/cpus.h>
#include <ktoll/file.h>
#include <ktoll/random.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct settings {
    char *output, *root;
    unsigned preset, profile;
    struct kt_strings sides, kernels, settings;
    uint64_t boots, rounds, cpu_count, seed;
    double noise;
    bool anonymous, extend;
};

static const struct kt_option options[] = {
    {"output", KT_TEXT(struct settings, output), .value_name = "DIR", .letter = 'o',
     .help = "a new or empty directory for the plan and its results"},
    {"preset", KT_CHOICE(struct settings, preset, PLAN_PRESETS), .preset = "mitigations",
     .help = "a ready-made plan; with --variant the default is custom"},
    {"variant", KT_LIST(struct settings, sides), .value_name = "LABEL=FLAGS",
     .help = "a way to boot; without a preset the first is the baseline"},
    {"kernel", KT_LIST(struct settings, kernels), .value_name = "LABEL=IMAGE",
     .help = "the kernel image of a side, if not the usual one"},
    {"boots", KT_COUNT(struct settings, boots), .preset = "6", .min = 1, .max = PLAN_MAX_BOOTS,
     .help = "boots of each side"},
    {"profile", KT_CHOICE(struct settings, profile, KT_PROFILES), .preset = "standard",
     .help = "the tests' sizes"},
    {"rounds", KT_COUNT(struct settings, rounds), .preset = "3", .min = 1, .max = PLAN_MAX_ROUNDS,
     .help = "rounds in each boot"},
    {"set", KT_LIST(struct settings, settings), .value_name = "[TEST:]OPTION=VALUE",
     .help = "an option for the tests, in every side"},
    {"cpu-count", KT_COUNT(struct settings, cpu_count), .min = 1, .max = PLAN_MAX_CPUS,
     .help = "the CPUs that thread counts are sized for; by default those available now"},
    {"seed", KT_COUNT(struct settings, seed), .max = UINT32_MAX,
     .help = "seeds the tests' data; by default a fresh one"},
    {"noise", KT_PERCENT(struct settings, noise), .preset = "2%", .min = 0.0001, .max = 1,
     .help = "the deviation between boots to assume in saying what the plan can detect"},
    {"anonymous", KT_FLAG(struct settings, anonymous),
     .help = "drop paths, and boot flags unrelated to performance, from the results"},
    {"extend", KT_FLAG(struct settings, extend),
     .help = "raise the --boots of an existing plan; once it has results, it becomes exploratory"},
    {"root", KT_TEXT(struct settings, root), .value_name = "DIR",
     .help = "plan for the machine whose proc, sys and etc were copied here"},
    {0},
};

static int add_side(struct plan *plan, const char *text, struct kt_error *error)
{
    KT_SCOPED_MEMORY char *label = kt_copy_bytes(text, strcspn(text, "="));
    const char *equals = strchr(text, '=');
    if (!equals)
        return kt_usage(error, "--variant %s: expected LABEL=FLAGS", text);
    /* --variant mitigations=off would boot with the flag "off". */
    if (boots_is_bare_value(equals + 1))
        return kt_usage(error, "--variant %s lacks a label; did you mean 'LABEL=%s'?", text, text);
    enum plan_role role = plan->side_count ? PLAN_OTHER : PLAN_BASELINE;
    return boots_add_side(plan, label, NULL, equals + 1, role, error);
}

static int set_kernel(struct plan *plan, const char *text, struct kt_error *error)
{
    KT_SCOPED_MEMORY char *label = kt_copy_bytes(text, strcspn(text, "="));
    const char *equals = strchr(text, '=');
    if (!equals)
        return kt_usage(error, "--kernel %s: expected LABEL=IMAGE", text);
    struct plan_side *side = plan_find_side(plan, label);
    if (!side)
        return kt_usage(error, "--kernel %s: no side has that label", text);
    if (side->kernel)
        return kt_usage(error, "--kernel %s: that side already has a kernel", text);
    /* A link such as /vmlinuz leads elsewhere after an upgrade. */
    side->kernel = realpath(equals + 1, NULL);
    if (!side->kernel)
        return kt_usage(error, "--kernel %s: %s", text, strerror(errno));
    struct kernel_image kernel;
    int result = kernel_image_read(side->kernel, &kernel, error);
    side->kernel_release = kernel.release;
    side->kernel_version = kernel.version;
    return result;
}

static int add_sides(struct plan *plan, const struct settings *settings,
                     const struct kt_json *record, struct kt_error *error)
{
    if (boots_add_preset_sides(plan, kt_json_string(record, "architecture", ""), error) < 0)
        return -1;
    if (plan->preset == PLAN_CUSTOM && !settings->sides.count)
        return kt_usage(error, "a custom plan needs --variant");
    if (plan->preset == PLAN_CUSTOM && settings->sides.count == 1 &&
        boots_add_side(plan, "default", NULL, "", PLAN_BASELINE, error) < 0)
        return -1;
    for (size_t i = 0; i < settings->sides.count; i++)
        if (add_side(plan, settings->sides.items[i], error) < 0)
            return -1;
    for (size_t i = 0; i < settings->kernels.count; i++)
        if (set_kernel(plan, settings->kernels.items[i], error) < 0)
            return -1;
    return 0;
}

static void fill_run(struct plan *plan, const struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    bool is_custom = settings->sides.count && !kt_given(call, "preset");
    plan->id = kt_format("%016" PRIx64, kt_random_fresh());
    plan->created = kt_copy(kt_timestamp_now().text);
    plan->preset = is_custom ? PLAN_CUSTOM : settings->preset;
    plan->boots = (unsigned)settings->boots;
    plan->profile = settings->profile;
    plan->rounds = (unsigned)settings->rounds;
    plan->cpu_count_chosen = kt_given(call, "cpu-count");
    plan->cpu_count = plan->cpu_count_chosen ? (unsigned)settings->cpu_count : kt_cpus_available();
    plan->seed = (uint32_t)(kt_given(call, "seed") ? settings->seed : kt_random_fresh());
    plan->anonymous = settings->anonymous;
    kt_strings_add_all(&plan->settings, &settings->settings);
}

static int save_new(struct plan *plan, const char *directory, struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
    if (kt_make_directories(directory, error) < 0 ||
        kt_list_directory(directory, &names, error) < 0)
        return -1;
    if (kt_strings_contain(&names, "plan.json"))
        return kt_usage(error, "%s already has a plan; name another directory, or --extend it",
                        directory);
    /* Hidden files do no harm, and a kill during the last attempt may have left one. */
    for (size_t i = 0; i < names.count; i++)
        if (*names.items[i] != '.')
            return kt_usage(error, "%s is not empty: it holds %s", directory, names.items[i]);
    plan->directory = realpath(directory, NULL);
    return plan->directory ? boots_plan_save(plan, false, error)
                           : kt_fail_errno(error, "resolve %s", directory);
}

static void warn_of_secrets(const struct kt_strings *words, struct kt_warnings *warnings)
{
    for (size_t i = 0; i < words->count; i++)
        if (host_is_secret(words->items[i]))
            kt_warn(warnings, "secret", NAN,
                    "The value of %.*s may be a secret. Results hide it, but plan.json and guests' "
                    "logs hold it.",
                    (int)strcspn(words->items[i], "="), words->items[i]);
}

/* None is an error: the plan may be meant for guests, for another machine, or for the next boot. */
static void find_warnings(const struct plan *plan, const struct kt_json *record, const char *root,
                          struct kt_warnings *warnings)
{
    struct kt_error obstacle;
    if (boots_check_usual(plan, record, warnings, &obstacle) < 0)
        kt_warn(warnings, "flag-idle", NAN,
                "If this boot is the usual one, the plan is only of use in guests or on another "
                "machine: %s.",
                obstacle.message);
    if (!root && host_check_survives_reboot(plan->directory, &obstacle) < 0)
        kt_warn(warnings, "volatile", NAN, "Only guests can run the plan from here: %s.",
                obstacle.message);
    for (size_t i = 0; i < plan->side_count; i++) {
        boots_warn_of_overlaps(&plan->sides[i], &plan->sides[i].overlaps, warnings);
        warn_of_secrets(&plan->sides[i].flags, warnings);
    }
    warn_of_secrets(&plan->settings, warnings);
}

static int create(struct plan *plan, const struct kt_invocation *call, struct kt_warnings *warnings)
{
    const struct settings *settings = call->settings;
    KT_SCOPED_JSON struct kt_json *record =
        host_record(&(struct host_request){.root = settings->root});
    fill_run(plan, call);
    if (add_sides(plan, settings, record, call->error) < 0 ||
        boots_select_tests(plan, &call->operands, call->error) < 0 ||
        boots_plan_fit(plan, record, call->error) < 0 ||
        save_new(plan, settings->output, call->error) < 0)
        return -1;
    find_warnings(plan, record, settings->root, warnings);
    return 0;
}

static int extend(struct ledger *ledger, const struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    KT_SCOPED(kt_strings_free) struct kt_strings allowed = {0};
    kt_strings_split(&allowed, "output boots noise extend", " ");
    const char *surplus = call->operands.count ? call->operands.items[0] : NULL;
    for (const struct kt_option *option = options; option->name; option++)
        if (kt_given(call, option->name) && !kt_strings_contain(&allowed, option->name))
            surplus = option->name;
    if (surplus)
        return kt_usage(call->error, "--extend changes only --boots, and not '%s'", surplus);
    if (ledger_open(ledger, settings->output, true, call->error) < 0)
        return -1;
    struct plan *plan = &ledger->plan;
    if (!kt_given(call, "boots") || settings->boots <= plan->boots)
        return kt_usage(call->error, "--extend needs --boots above the plan's %u", plan->boots);
    plan->boots = (unsigned)settings->boots;
    plan->exploratory |= ledger->counted_count > 0;
    boots_plan_arrange(plan);
    return boots_plan_save(plan, true, call->error);
}

static int run(struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    if (!settings->output)
        return kt_usage(call->error, "give --output DIR, where the plan and its results will be");
    if (settings->root && access(settings->root, X_OK) < 0)
        return kt_usage(call->error, "--root %s: %s", settings->root, strerror(errno));
    KT_SCOPED(ledger_close) struct ledger ledger = {.lock = -1};
    KT_SCOPED(kt_warnings_free) struct kt_warnings warnings = {0};
    if ((settings->extend ? extend(&ledger, call) : create(&ledger.plan, call, &warnings)) < 0)
        return -1;
    if (ledger.plan.exploratory)
        kt_warn(&warnings, "exploratory", NAN, BOOTS_EXPLORATORY_WARNING);
    boots_print_sides(stdout, &ledger);
    boots_print_outlook(stdout, &ledger, settings->noise);
    boots_print_warnings(stdout, &warnings);
    boots_print_first_step(stdout, &ledger, settings->output);
    return 0;
}

KT_COMMAND(boots_plan_command) = {
    .name = "boots plan",
    .operands = "[PATTERN...]",
    .summary = "plan an experiment that needs reboots",
    .description =
        "The preset mitigations compares the usual boot with mitigations=off, and fsgsbase with "
        "nofsgsbase. The preset attribute adds to the first a side for each active mitigation, "
        "with only that one off, to find its share of the cost.\n"
        "Boots come in a balanced order, and all use the same thread counts. Carry the plan out "
        "with `ktoll boots next` on hardware or `ktoll boots vm` in guests.",
    .examples = "ktoll boots plan --output cost\n"
                "ktoll boots plan --output shares --preset attribute 'kernel.*' 'os.*'\n"
                "ktoll boots plan --output smt --variant 'on=' --variant 'off=nosmt'\n"
                "ktoll boots plan --output new --variant 'rc=' --kernel rc=/boot/vmlinuz-6.13.0",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = run,
};
