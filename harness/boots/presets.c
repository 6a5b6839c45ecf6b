#include "presets.h"
#include "harness/host/boot_flags.h"
#include "mitigations.h"

#include <stdlib.h>
#include <string.h>

static int add_titled(struct boots_plan *plan, const char *label, const char *flags,
                      enum boots_role role, const char *title, struct kt_error *error)
{
    struct boots_variant *variant = boots_variant_add(plan, label, flags, role, error);
    if (!variant)
        return -1;
    variant->title = kt_copy(title);
    return 0;
}

int boots_add_preset_variants(struct boots_plan *plan, const char *architecture,
                              struct kt_error *error)
{
    if (plan->preset == BOOTS_CUSTOM)
        return 0;
    if (plan->preset == BOOTS_FSGSBASE && !strstr(architecture, "86"))
        return kt_usage(error, "FSGSBASE is a feature of x86, and this is %s", architecture);
    if (add_titled(plan, "default", "", BOOTS_BASELINE, "the usual boot", error) < 0)
        return -1;
    if (plan->preset == BOOTS_FSGSBASE)
        return add_titled(plan, "nofsgsbase", "nofsgsbase", BOOTS_OTHER, "FSGSBASE off", error);
    /* Arm keeps page-table isolation for KASLR's sake unless it is told apart. */
    bool is_arm = strcmp(architecture, "aarch64") == 0;
    return add_titled(plan, "off", is_arm ? "mitigations=off kpti=0" : "mitigations=off",
                      BOOTS_ALL_OFF, "all mitigations off", error);
}

static void drop_mitigation_variants(struct boots_plan *plan)
{
    struct boots_variant *all = plan->variants;
    size_t count = plan->variant_count;
    plan->variants = NULL;
    plan->variant_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (all[i].role == BOOTS_MITIGATION)
            boots_variant_free(&all[i]);
        else
            *KT_APPEND(plan->variants, plan->variant_count) = all[i];
    }
    free(all);
}

int boots_plan_fit(struct boots_plan *plan, const struct kt_json *record, struct kt_error *error)
{
    drop_mitigation_variants(plan);
    if (plan->preset == BOOTS_ATTRIBUTE && boots_add_mitigation_variants(plan, record, error) < 0)
        return -1;
    free(plan->host_id);
    plan->host_id = kt_copy(kt_json_string(record, "host_id", ""));

    kt_strings_free(&plan->base_flags);
    KT_JSON_EACH (entry, kt_json_get(kt_json_get(record, "kernel"), "boot_flags")) {
        const char *flag = kt_json_string(entry, NULL, "");
        bool is_base = host_flag_affects_speed(flag);
        for (size_t i = 0; i < plan->variant_count; i++)
            is_base &= !boots_flags_contain(&plan->variants[i].flags, flag);
        if (is_base)
            kt_strings_add(&plan->base_flags, flag);
    }
    boots_plan_arrange(plan);
    return boots_variants_distinct(plan, error);
}

int boots_check_baseline(const struct boots_plan *plan, const struct kt_json *record,
                         struct kt_error *error)
{
    if (plan->preset == BOOTS_FSGSBASE && !kt_json_boolean(record, "fsgsbase", false))
        return kt_fail(error, "FSGSBASE is off even without nofsgsbase, so there is nothing to "
                              "compare; it needs Linux 5.9 and a CPU that has it");
    if (plan->preset != BOOTS_MITIGATIONS && plan->preset != BOOTS_ATTRIBUTE)
        return 0;
    if (!kt_json_first(kt_json_get(record, "vulnerabilities")))
        return kt_fail(error, "the mitigations cannot be checked: "
                              "/sys/devices/system/cpu/vulnerabilities is missing");
    if (!boots_any_mitigation_active(record))
        return kt_fail(error,
                       "the usual boot has no active mitigation that ktoll knows how to turn "
                       "off, so there is nothing to compare; `ktoll system` lists them");
    return 0;
}

bool boots_plan_awaits_probe(const struct boots_plan *plan)
{
    for (size_t i = 0; i < plan->variant_count; i++)
        if (plan->variants[i].role == BOOTS_MITIGATION)
            return false;
    return plan->preset == BOOTS_ATTRIBUTE;
}
