/* Whether a boot is what the plan asked for, and like the boots before it in all else. */
#include "mitigations.h"
#include "presets.h"
#include "recognise.h"

#include <stdlib.h>
#include <string.h>

static int check_unchanged(const struct kt_json *then, const struct kt_json *now, const char *part,
                           const char *key, size_t position, struct kt_error *error)
{
    const char *before = kt_json_string(kt_json_get(then, part), key, "unknown");
    const char *after = kt_json_string(kt_json_get(now, part), key, "unknown");
    if (strcmp(before, after) == 0)
        return 0;
    return kt_fail(error,
                   "%s.%s is \"%s\" but was \"%s\" in boot %zu, and that change would pass for an "
                   "effect; undo it, or make a new plan",
                   part, key, after, before, position + 1);
}

static int check_like_earlier(const struct boots_experiment *experiment, size_t earlier,
                              const struct boots_variant *variant, const struct kt_json *now,
                              struct kt_error *error)
{
    const struct boots_variant *other = boots_variant_at(&experiment->plan, earlier);
    const struct kt_json *then = boots_counted_at(experiment, earlier)->system;
    if (check_unchanged(then, now, "cpu", "model", earlier, error) < 0)
        return -1;
    /* Another kernel may bring its own microcode, and lack a file system. */
    if (other != variant && (other->kernel || variant->kernel))
        return 0;
    if (check_unchanged(then, now, "kernel", "release", earlier, error) < 0 ||
        check_unchanged(then, now, "kernel", "version", earlier, error) < 0 ||
        check_unchanged(then, now, "scratch", "file_system", earlier, error) < 0)
        return -1;
    if (other != variant)
        return boots_flags_contain(&variant->flags, "dis_ucode_ldr") ||
                       boots_flags_contain(&other->flags, "dis_ucode_ldr")
                   ? 0
                   : check_unchanged(then, now, "cpu", "microcode", earlier, error);
    KT_JSON_EACH (entry, kt_json_get(then, "vulnerabilities"))
        if (!boots_state_is_volatile(entry->key) &&
            check_unchanged(then, now, "vulnerabilities", entry->key, earlier, error) < 0)
            return -1;
    return check_unchanged(then, now, "cpu", "microcode", earlier, error);
}

/* A share means little unless the baseline has every mitigation, and a variant all but its own. */
static int check_others_active(const struct boots_plan *plan, const struct boots_variant *variant,
                               const struct kt_json *record, struct kt_strings *notes,
                               struct kt_error *error)
{
    struct kt_strings inactive = {0};
    for (size_t i = 0; i < plan->variant_count; i++)
        if (&plan->variants[i] != variant)
            boots_inactive_covers(&plan->variants[i], record, &inactive);
    char *list = kt_strings_join(&inactive, ", ");
    int result = 0;
    if (inactive.count && variant->role == BOOTS_BASELINE)
        result = kt_fail(error,
                         "the plan expects the usual boot to mitigate %s, and it does not; "
                         "make a new plan",
                         list);
    else if (inactive.count && variant->role == BOOTS_MITIGATION)
        kt_strings_printf(notes, "'%s' also turned off the mitigation of %s, so shares overlap.",
                          variant->label, list);
    free(list);
    kt_strings_free(&inactive);
    return result;
}

int boots_check_boot(const struct boots_experiment *experiment, size_t position,
                     const struct kt_json *record, struct kt_strings *notes, struct kt_error *error)
{
    const struct boots_plan *plan = &experiment->plan;
    const struct boots_variant *variant = boots_variant_at(plan, position);
    if (boots_check_flags(variant, record, notes, error) < 0 ||
        (variant->role == BOOTS_BASELINE && boots_check_baseline(plan, record, error) < 0) ||
        check_others_active(plan, variant, record, notes, error) < 0)
        return -1;
    for (size_t i = 0; i < plan->position_count; i++)
        if (boots_counted_at(experiment, i) &&
            check_like_earlier(experiment, i, variant, record, error) < 0)
            return -1;

    size_t due = boots_open_position(experiment, NULL);
    if (due / plan->variant_count < position / plan->variant_count)
        kt_strings_printf(notes,
                          "'%s' was due first. Out of order, drift is more likely to pass for an "
                          "effect.",
                          boots_variant_at(plan, due)->label);
    return 0;
}
