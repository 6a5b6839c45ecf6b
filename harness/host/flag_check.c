/* Whether boot flags took effect, and whether they made a difference. */
#include "boot_flags.h"
#include "mitigations.h"

#include <fnmatch.h>
#include <string.h>

static struct host_evidence evidence_of(const char *typed, struct host_boot boot)
{
    static const struct {
        const char *prefix, *part, *key;
    } settings[] = {
        {"transparent_hugepage=", "memory", "huge_pages"},
        {"clocksource=", "clock", "source"},
        {"cpufreq.default_governor=", "cpu", "governor"},
    };
    KT_SCOPED_MEMORY char *flag = host_flag_canonical(typed);
    struct host_evidence evidence = host_mitigation_evidence(flag, boot);
    const struct kt_json *fsgsbase = kt_json_get(boot.record, "fsgsbase");
    double threads = kt_json_number(kt_json_get(boot.record, "cpu"), "threads_per_core", 0);
    if (strcmp(flag, "nofsgsbase") == 0 && fsgsbase && fsgsbase->type == KT_JSON_BOOLEAN) {
        evidence.holds = fsgsbase->boolean ? HOST_NO : HOST_YES;
        snprintf(evidence.report, sizeof evidence.report, "FSGSBASE as %s",
                 fsgsbase->boolean ? "enabled" : "off");
    }
    if (fnmatch("nosmt?(=force)", flag, FNM_EXTMATCH) == 0 && threads > 0) {
        evidence.holds = threads > 1 ? HOST_NO : HOST_YES;
        snprintf(evidence.report, sizeof evidence.report, "%.0f thread%s to a core", threads,
                 threads > 1 ? "s" : "");
    }
    for (size_t i = 0; i < KT_LENGTH(settings); i++) {
        const char *value =
            kt_json_string(kt_json_get(boot.record, settings[i].part), settings[i].key, NULL);
        if (value && kt_starts_with(flag, settings[i].prefix)) {
            evidence.holds = strcmp(value, strchr(flag, '=') + 1) == 0 ? HOST_YES : HOST_NO;
            evidence.turns_on = true;
            snprintf(evidence.report, sizeof evidence.report, "\"%s\"", value);
        }
    }
    return evidence;
}

/* The value of a flag that ktoll does not know may be a secret, so a warning gives only its name.
 */
static int check_obeyed(struct host_boot boot, struct host_boot other, struct kt_warnings *warnings,
                        struct kt_error *error)
{
    for (size_t i = 0; boot.record && i < boot.flags->count; i++) {
        const char *flag = boot.flags->items[i];
        struct host_evidence evidence = evidence_of(flag, boot);
        if (evidence.holds == HOST_NO)
            return kt_fail(error, "%s did not take effect: the kernel reports %s", flag,
                           evidence.report);
        if (evidence.holds == HOST_UNREPORTED)
            kt_warn(warnings, "flag-unreported", NAN,
                    "%.*s is on the kernel's command line, but ktoll cannot check its effect.",
                    (int)strcspn(flag, "="), flag);
        else if (!other.record && evidence.unaffected && !evidence.turns_on)
            kt_warn(warnings, "flag-idle", NAN,
                    "%s has nothing to turn off unless the baseline forces it on: the kernel "
                    "reports %s.",
                    flag, evidence.report);
    }
    return 0;
}

/* Returns whether some flag that the other lacks may make a difference. */
static bool find_idle(struct host_boot boot, struct host_boot other, struct kt_strings *idle)
{
    bool differs = false;
    for (size_t i = 0; i < boot.flags->count; i++) {
        const char *flag = boot.flags->items[i];
        if (host_flags_contain(other.flags, flag))
            continue;
        /* With its own side's flags, since those decide what mitigations=off spares. */
        struct host_evidence evidence =
            evidence_of(flag, (struct host_boot){.flags = boot.flags, .record = other.record});
        if (evidence.holds == HOST_YES)
            kt_strings_printf(idle, "%s has nothing to turn %s: without it the kernel reports %s",
                              flag, evidence.turns_on ? "on" : "off", evidence.report);
        else
            differs = true;
    }
    return differs;
}

static bool kernels_differ(const struct kt_json *one, const struct kt_json *two, const char *key)
{
    return one && two &&
           strcmp(kt_json_string(kt_json_get(one, "kernel"), key, ""),
                  kt_json_string(kt_json_get(two, "kernel"), key, "")) != 0;
}

int host_check_flags_differ(struct host_boot side, struct host_boot baseline,
                            struct kt_warnings *warnings, struct kt_error *error)
{
    /* Another kernel has other defaults, so a flag may be what makes it match the baseline. */
    if (kernels_differ(side.record, baseline.record, "release") ||
        kernels_differ(side.record, baseline.record, "version"))
        return 0;
    KT_SCOPED(kt_strings_free) struct kt_strings idle = {0};
    bool differs = find_idle(side, baseline, &idle);
    differs |= find_idle(baseline, side, &idle);
    if (idle.count && !differs)
        return kt_fail(error, "%s, so there is nothing to compare", idle.items[0]);
    for (size_t i = 0; i < idle.count; i++)
        kt_warn(warnings, "flag-idle", NAN, "%s.", idle.items[i]);
    return 0;
}

int host_check_flags(struct host_boot side, struct host_boot baseline, struct kt_warnings *warnings,
                     struct kt_error *error)
{
    if (check_obeyed(side, baseline, warnings, error) < 0 ||
        check_obeyed(baseline, side, warnings, error) < 0)
        return -1;
    return host_check_flags_differ(side, baseline, warnings, error);
}
