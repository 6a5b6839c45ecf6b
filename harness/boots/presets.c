#include "presets.h"
#include "harness/host/boot_flags.h"
#include "harness/host/mitigations.h"

#include <stdlib.h>
#include <string.h>

int boots_add_preset_sides(struct plan *plan, const char *architecture, struct kt_error *error)
{
    if (plan->preset == PLAN_CUSTOM)
        return 0;
    if (plan->preset == PLAN_FSGSBASE && !strstr(architecture, "86"))
        return kt_usage(error, "FSGSBASE is a feature of x86, and this is %s", architecture);
    if (boots_add_side(plan, "default", "the usual boot", "", PLAN_BASELINE, error) < 0)
        return -1;
    if (plan->preset == PLAN_FSGSBASE)
        return boots_add_side(plan, "nofsgsbase", "FSGSBASE off", "nofsgsbase", PLAN_OTHER, error);
    /* Arm keeps page-table isolation for KASLR's sake unless it is told apart. */
    bool is_arm = strcmp(architecture, "aarch64") == 0;
    return boots_add_side(plan, "off", "all mitigations off",
                          is_arm ? "mitigations=off kpti=0" : "mitigations=off", PLAN_ALL_OFF,
                          error);
}

static int add_mitigation_sides(struct plan *plan, const struct kt_json *record,
                                struct kt_error *error)
{
    int result = 0;
    for (unsigned i = 0; i < HOST_MECHANISMS && result == 0; i++) {
        struct host_mechanism found = host_mechanism(record, i);
        if (!found.flags.count)
            continue;
        char *flags = kt_strings_join(&found.flags, " ");
        result = boots_add_side(plan, found.label, found.title, flags, PLAN_MITIGATION, error);
        if (result == 0) {
            kt_strings_add_all(&plan->sides[plan->side_count - 1].covers, &found.vulnerabilities);
            kt_strings_add_all(&plan->sides[plan->side_count - 1].overlaps, &found.overlaps);
        }
        free(flags);
        kt_strings_free(&found.flags);
        kt_strings_free(&found.vulnerabilities);
        kt_strings_free(&found.overlaps);
    }
    return result;
}

int boots_plan_fit(struct plan *plan, const struct kt_json *record, struct kt_error *error)
{
    /* Those of an earlier machine, which are always the last. */
    while (plan->sides[plan->side_count - 1].role == PLAN_MITIGATION)
        plan_side_free(&plan->sides[--plan->side_count]);
    if (plan->preset == PLAN_ATTRIBUTE && add_mitigation_sides(plan, record, error) < 0)
        return -1;
    free(plan->host_id);
    plan->host_id = kt_copy(kt_json_string(record, "host_id", ""));

    kt_strings_free(&plan->base_flags);
    KT_JSON_EACH (entry, kt_json_get(kt_json_get(record, "kernel"), "boot_flags")) {
        const char *flag = kt_json_string(entry, NULL, "");
        bool is_base = host_flag_affects_speed(flag);
        for (size_t i = 0; i < plan->side_count; i++)
            is_base &= !host_flags_contain(&plan->sides[i].flags, flag);
        if (is_base)
            kt_strings_add(&plan->base_flags, flag);
    }
    boots_plan_arrange(plan);
    return boots_sides_distinct(plan, error);
}

bool boots_plan_awaits_probe(const struct plan *plan)
{
    for (size_t i = 0; i < plan->side_count; i++)
        if (plan->sides[i].role == PLAN_MITIGATION)
            return false;
    return plan->preset == PLAN_ATTRIBUTE;
}
