/* Works out the side from the kernel's command line and its release. */
#include "recognise.h"
#include "check.h"
#include "harness/host/boot_flags.h"
#include "harness/host/host.h"
#include "harness/host/tree.h"
#include "presets.h"

#include <ktoll/cpus.h>
#include <stdlib.h>
#include <string.h>

/* As the kernel has them: the system record hides names in all three. */
struct running {
    struct kt_strings flags;
    char *release, *version;
};

/* The last flag of the same name, which is the one that the kernel obeys; or NULL. */
static const char *last_named(const struct kt_strings *flags, const char *flag)
{
    KT_SCOPED_MEMORY char *name = host_flag_canonical(flag);
    size_t length = strcspn(name, "=");
    const char *last = NULL;
    for (size_t i = 0; i < flags->count; i++) {
        KT_SCOPED_MEMORY char *other = host_flag_canonical(flags->items[i]);
        if (strcspn(other, "=") == length && strncmp(other, name, length) == 0)
            last = flags->items[i];
    }
    return last;
}

static bool is_of_a_side(const struct plan *plan, const char *flag)
{
    for (size_t i = 0; i < plan->side_count; i++)
        if (host_flags_contain(&plan->sides[i].flags, flag))
            return true;
    return false;
}

static bool runs_kernel_of(const struct plan_side *side, const struct running *running)
{
    return side->kernel_release && running->release &&
           strcmp(side->kernel_release, running->release) == 0 &&
           (!side->kernel_version || !running->version ||
            strcmp(side->kernel_version, running->version) == 0);
}

static void compare_flags(const struct plan *plan, const struct plan_side *side,
                          const struct kt_strings *flags, struct kt_strings *differences)
{
    const struct kt_strings *own = &side->flags, *base = &plan->base_flags;
    for (size_t i = 0; i < own->count; i++) {
        const char *obeyed = last_named(flags, own->items[i]);
        if (!obeyed || !host_flags_contain(flags, own->items[i]))
            kt_strings_printf(differences, "it lacks %s", own->items[i]);
        else if (!host_flags_contain(own, obeyed))
            kt_strings_printf(differences, "%s overrides %s", obeyed, own->items[i]);
    }
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        if (!last_named(own, flag) && !host_flags_contain(base, flag) &&
            (host_flag_affects_speed(flag) || is_of_a_side(plan, flag)))
            kt_strings_printf(differences, "it has %s", flag);
    }
    for (size_t i = 0; i < base->count; i++)
        if (!last_named(own, base->items[i]) && !host_flags_contain(flags, base->items[i]))
            kt_strings_printf(differences, "it lacks this machine's usual %s", base->items[i]);
}

/* Returns NULL with the error filled. */
static const struct plan_side *find_side(const struct plan *plan, const struct running *running,
                                         struct kt_error *error)
{
    const struct plan_side *nearest = NULL;
    KT_SCOPED(kt_strings_free) struct kt_strings fewest = {0};
    for (size_t i = 0; i < plan->side_count; i++) {
        const struct plan_side *side = &plan->sides[i];
        struct kt_strings differences = {0};
        compare_flags(plan, side, &running->flags, &differences);
        if (side->kernel && !runs_kernel_of(side, running))
            kt_strings_printf(&differences, "the kernel is not %s", side->kernel);
        /* A side that names this kernel beats one that takes any. */
        if (!nearest || differences.count < fewest.count ||
            (!differences.count && side->kernel && !nearest->kernel)) {
            kt_strings_free(&fewest);
            fewest = differences;
            nearest = side;
        } else {
            kt_strings_free(&differences);
        }
    }
    if (!fewest.count)
        return nearest;
    KT_SCOPED_MEMORY char *list = kt_strings_join(&fewest, "; ");
    kt_error_set(error, KT_FAILED, 0, "this boot matches no side. The nearest is '%s', but %s",
                 nearest->label, list);
    return NULL;
}

static int check_kernels_known(const struct plan *plan, struct kt_error *error)
{
    for (size_t i = 0; i < plan->side_count; i++)
        if (plan->sides[i].kernel && !plan->sides[i].kernel_release)
            return kt_fail(error,
                           "a boot of %s could not be recognised, since the image does not give "
                           "its release; plan with an image named vmlinuz-RELEASE",
                           plan->sides[i].kernel);
    return 0;
}

/* A plan belongs to the machine on which its first boot is counted. */
static int claim_plan(struct ledger *ledger, const struct kt_json *record,
                      struct boots_recognition *recognition, struct kt_error *error)
{
    struct plan *plan = &ledger->plan;
    bool same_host = !plan->guest && plan->host_id &&
                     strcmp(plan->host_id, kt_json_string(record, "host_id", "")) == 0;
    if (ledger->counted_count && plan->guest)
        return kt_fail(error, "this plan was started in guests; go on with `ktoll boots vm`");
    if (ledger->counted_count && !same_host)
        return kt_fail(error, "this plan was started on another machine, or under another host "
                              "name or KTOLL_HOST; give each machine a copy of the fresh plan");
    if (ledger->counted_count || (same_host && !boots_plan_awaits_probe(plan)))
        return 0;
    kt_json_free(plan->guest);
    plan->guest = NULL;
    recognition->plan_changed = true;
    if (!plan->cpu_count_chosen)
        plan->cpu_count = kt_cpus_available();
    return boots_plan_fit(plan, record, error);
}

static int place_boot(struct ledger *ledger, const struct kt_json *record,
                      const struct running *running, struct boots_recognition *recognition,
                      struct kt_error *error)
{
    const struct plan *plan = &ledger->plan;
    recognition->position = ledger_position_of(ledger, record);
    recognition->already_counted = recognition->position != LEDGER_NONE;
    if (recognition->already_counted)
        return 0;
    bool awaited_probe = boots_plan_awaits_probe(plan);
    if (check_kernels_known(plan, error) < 0 || claim_plan(ledger, record, recognition, error) < 0)
        return -1;
    const struct plan_side *side = find_side(plan, running, error);
    if (!side)
        return -1;
    if (plan->preset == PLAN_ATTRIBUTE && (recognition->plan_changed || awaited_probe) &&
        side->role != PLAN_BASELINE)
        return kt_fail(error,
                       "this is a boot of '%s', but the first must be of '%s', to find the "
                       "active mitigations",
                       side->label, plan->sides[0].label);
    recognition->position = ledger_open_position(ledger, side);
    if (recognition->position == LEDGER_NONE)
        return kt_fail(error, "this is a boot of '%s', which already has its %u", side->label,
                       plan->boots);
    return boots_check_boot(ledger, recognition->position, record, &recognition->warnings, error);
}

int boots_recognise(struct ledger *ledger, const struct host_request *machine,
                    struct boots_recognition *recognition, struct kt_error *error)
{
    *recognition = (struct boots_recognition){.position = LEDGER_NONE};
    const char *root = machine->root;
    KT_SCOPED_JSON struct kt_json *record = host_record(machine);
    KT_SCOPED_MEMORY char *release = host_read(root, "/proc/sys/kernel/osrelease");
    KT_SCOPED_MEMORY char *version = host_read(root, "/proc/sys/kernel/version");
    KT_SCOPED(kt_strings_free) struct kt_strings flags = {0};
    if (!host_flags_read(root, &flags))
        return kt_fail(error, "cannot read %s/proc/cmdline, so the side is unknown", root);
    if (!kt_json_string(record, "boot_id", NULL))
        return kt_fail(error,
                       "cannot read %s/proc/sys/kernel/random/boot_id, so one boot "
                       "cannot be told from another",
                       root);
    struct running running = {.flags = flags, .release = release, .version = version};
    return place_boot(ledger, record, &running, recognition, error);
}
