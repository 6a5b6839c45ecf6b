#include "check.h"
#include "harness/host/boot_flags.h"
#include "harness/host/mitigations.h"
#include "harness/results/system_diff.h"

#include <string.h>

static int check_like_earlier(const struct ledger *ledger, size_t earlier,
                              const struct plan_side *side, const struct kt_json *record,
                              struct kt_error *error)
{
    const struct plan_side *other = plan_side_at(&ledger->plan, earlier);
    enum system_fixed level = other == side                    ? SYSTEM_FIXED_IN_SIDE
                              : boots_same_kernel(other, side) ? SYSTEM_FIXED_IN_KERNEL
                                                               : SYSTEM_FIXED_ALWAYS;
    bool varies_microcode = host_flags_contain(&side->flags, "dis_ucode_ldr") !=
                            host_flags_contain(&other->flags, "dis_ucode_ldr");
    KT_SCOPED(system_diff_free) struct system_diff diff = {0};
    system_diff_add_records(&diff, ledger_boot_at(ledger, earlier)->system, record);
    for (size_t i = 0; i < diff.count; i++) {
        const struct system_difference *change = &diff.items[i];
        if (change->meaning->fixed >= level &&
            !(varies_microcode && strcmp(change->key, "cpu.microcode") == 0))
            return kt_fail(error,
                           "%s is \"%s\" but was \"%s\" in boot %zu, and that change would pass "
                           "for an effect; undo it, or make a new plan",
                           change->key, change->after, change->before, earlier + 1);
    }
    return 0;
}

/* The second record stands for every other side, and may be NULL. */
static int check_sides_differ(const struct plan *plan, const struct kt_json *record,
                              const struct kt_json *others, struct kt_warnings *warnings,
                              struct kt_error *error)
{
    if ((plan->preset == PLAN_MITIGATIONS || plan->preset == PLAN_ATTRIBUTE) &&
        !kt_json_first(kt_json_get(record, "vulnerabilities")))
        return kt_fail(error, "the mitigations cannot be checked: "
                              "/sys/devices/system/cpu/vulnerabilities is missing");
    struct host_boot baseline = {.flags = &plan->sides[0].flags, .record = record};
    KT_SCOPED(kt_warnings_free) struct kt_warnings unwanted = {0};
    for (size_t i = 1; i < plan->side_count; i++) {
        struct host_boot side = {.flags = &plan->sides[i].flags, .record = others};
        if (boots_same_kernel(&plan->sides[i], plan->sides) &&
            host_check_flags_differ(side, baseline, warnings ? warnings : &unwanted, error) < 0)
            return kt_fail_within(error, "side '%s'", plan->sides[i].label);
    }
    return 0;
}

int boots_check_baseline(const struct plan *plan, const struct kt_json *record,
                         struct kt_warnings *warnings, struct kt_error *error)
{
    return check_sides_differ(plan, record, NULL, warnings, error);
}

/* Where the baseline has flags, one that is idle in the usual boot may yet undo those. */
int boots_check_usual(const struct plan *plan, const struct kt_json *record,
                      struct kt_warnings *warnings, struct kt_error *error)
{
    return check_sides_differ(plan, record, record, plan->sides->flags.count ? NULL : warnings,
                              error);
}

void boots_warn_of_overlaps(const struct plan_side *side, const struct kt_strings *overlaps,
                            struct kt_warnings *warnings)
{
    for (size_t i = 0; i < overlaps->count; i++)
        kt_warn(warnings, "overlap", NAN, "'%s' also turns off %s, so shares overlap.", side->label,
                overlaps->items[i]);
}

/* The side's flags, and the record of any of its counted boots. */
static struct host_boot boot_of(const struct ledger *ledger, const struct plan_side *side)
{
    struct host_boot boot = {.flags = &side->flags};
    for (size_t i = 0; i < ledger->plan.position_count && !boot.record; i++)
        if (ledger_boot_at(ledger, i) && plan_side_at(&ledger->plan, i) == side)
            boot.record = ledger_boot_at(ledger, i)->system;
    return boot;
}

static int check_side(const struct ledger *ledger, const struct plan_side *side,
                      const struct kt_json *record, struct kt_warnings *warnings,
                      struct kt_error *error)
{
    struct host_boot boot = {.flags = &side->flags, .record = record};
    struct host_boot baseline = boot_of(ledger, ledger->plan.sides);
    if (side->role == PLAN_BASELINE)
        return host_check_flags(boot, boot, warnings, error) < 0
                   ? -1
                   : boots_check_baseline(&ledger->plan, record, warnings, error);
    if (side->role == PLAN_MITIGATION) {
        KT_SCOPED(kt_strings_free) struct kt_strings overlaps = {0};
        kt_strings_add_all(&overlaps, &side->overlaps);
        host_overlaps(boot, baseline, &overlaps);
        boots_warn_of_overlaps(side, &overlaps, warnings);
    }
    return host_check_flags(boot, baseline, warnings, error);
}

int boots_check_boot(const struct ledger *ledger, size_t position, const struct kt_json *record,
                     struct kt_warnings *warnings, struct kt_error *error)
{
    const struct plan *plan = &ledger->plan;
    const struct plan_side *side = plan_side_at(plan, position);
    if (check_side(ledger, side, record, warnings, error) < 0)
        return -1;
    for (size_t i = 0; i < plan->position_count; i++)
        if (ledger_boot_at(ledger, i) && check_like_earlier(ledger, i, side, record, error) < 0)
            return -1;

    size_t due = ledger_open_position(ledger, NULL);
    if (due / plan->side_count < position / plan->side_count)
        kt_warn(warnings, "out-of-order", NAN,
                "'%s' was due first. Out of order, drift is more likely to pass for an effect.",
                plan_side_at(plan, due)->label);
    return 0;
}
