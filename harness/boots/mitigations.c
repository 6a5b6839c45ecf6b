#include "mitigations.h"
#include "harness/host/boot_flags.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Mitigations are one mechanism if they share code, or if turning one off takes the other along. */
enum mechanism { PTI, V1, V2, THUNKS, BUFFERS, SSB, L1TF, SRBDS, GDS, ITLB, VMSCAPE, MECHANISMS };

static const struct {
    const char *label, *title;
} mechanisms[MECHANISMS] = {
    [PTI] = {"no-pti", "page-table isolation"},
    [V1] = {"no-spectre-v1", "Spectre v1 barriers"},
    [V2] = {"no-spectre-v2", "Spectre v2 defences"},
    [THUNKS] = {"no-return-thunks", "return address defences"},
    [BUFFERS] = {"no-buffer-clearing", "CPU buffer clearing"},
    [SSB] = {"no-ssbd", "store bypass disabling"},
    [L1TF] = {"no-l1tf-flush", "L1 flushes for guests"},
    [SRBDS] = {"no-srbds", "SRBDS microcode"},
    [GDS] = {"no-gds", "gather data sampling microcode"},
    [ITLB] = {"no-nx-huge-pages", "split huge pages for guests"},
    [VMSCAPE] = {"no-vmscape", "branch barriers after guests"},
};

#define X86 "*86*"
#define ARM "aarch64"
/* Without new microcode the kernel still pays for clearing, and calls itself vulnerable. */
#define CLEARS "@(Mitigation|Vulnerable): Clear *"
#define V2_OFF "spectre_v2=off nospectre_v2"

/* A defence is at work while the kernel's entry matches its pattern. Any of its flags turns it
 * off, and plans use the first. */
static const struct defence {
    enum mechanism mechanism;
    const char *architecture, *vulnerability, *pattern, *flags;
} defences[] = {
    {PTI, X86, "meltdown", "Mitigation: PTI*", "nopti pti=off"},
    {V1, X86, "spectre_v1", "Mitigation: usercopy/swapgs*", "nospectre_v1"},
    {V2, X86, "spectre_v2", "@(Mitigation|Vulnerable: LFENCE|Vulnerable: eIBRS)*", V2_OFF},
    {V2, X86, "spectre_v2", "*@(IBPB|STIBP): @(conditional|always-on|forced)*",
     "spectre_v2_user=off"},
    {V2, X86, "spectre_v2", "*BHI: @(SW loop|BHI_DIS_S)*", "spectre_bhi=off"},
    {V2, X86, "retbleed", "Mitigation: @(IBRS|Stuffing)*", "retbleed=off"},
    {V2, X86, "indirect_target_selection", "Mitigation: @(Aligned|Retpolines)*",
     "indirect_target_selection=off"},
    {THUNKS, X86, "retbleed", "Mitigation: @(untrained|IBPB)*", "retbleed=off"},
    {THUNKS, X86, "spec_rstack_overflow",
     "@(Mitigation: @([Ss]afe RET|IBPB|Reduced)|Vulnerable: Safe RET)*",
     "spec_rstack_overflow=off"},
    {BUFFERS, X86, "mds", CLEARS, "mds=off"},
    {BUFFERS, X86, "tsx_async_abort", CLEARS, "tsx_async_abort=off"},
    {BUFFERS, X86, "mmio_stale_data", CLEARS, "mmio_stale_data=off"},
    {BUFFERS, X86, "reg_file_data_sampling", CLEARS, "reg_file_data_sampling=off"},
    {BUFFERS, X86, "tsa", CLEARS, "tsa=off"},
    {SSB, X86, "spec_store_bypass", "Mitigation*",
     "spec_store_bypass_disable=off nospec_store_bypass_disable"},
    {L1TF, X86, "l1tf", "*cache flushes*", "l1tf=off"},
    {SRBDS, X86, "srbds", "Mitigation: Microcode", "srbds=off"},
    {GDS, X86, "gather_data_sampling", "Mitigation: @(Microcode|AVX disabled*)",
     "gather_data_sampling=off"},
    {ITLB, X86, "itlb_multihit", "*Split huge pages", "kvm.nx_huge_pages=off"},
    {VMSCAPE, X86, "vmscape", "Mitigation*", "vmscape=off"},
    {PTI, ARM, "meltdown", "Mitigation: PTI*", "kpti=0 kpti=off"},
    {V2, ARM, "spectre_v2", "Mitigation: Branch predictor hardening*", "nospectre_v2"},
    {V2, ARM, "spectre_v2", "Mitigation: *, BHB", "nospectre_bhb"},
    {SSB, ARM, "spec_store_bypass", "Mitigation*", "ssbd=force-off"},
};

static const char *state_of(const struct kt_json *record, const char *vulnerability)
{
    return kt_json_string(kt_json_get(record, "vulnerabilities"), vulnerability, "");
}

static bool applies(const struct defence *defence, const struct kt_json *record)
{
    return fnmatch(defence->architecture, kt_json_string(record, "architecture", ""), 0) == 0;
}

static bool is_active(const struct defence *defence, const struct kt_json *record)
{
    return applies(defence, record) &&
           fnmatch(defence->pattern, state_of(record, defence->vulnerability), FNM_EXTMATCH) == 0;
}

bool boots_any_mitigation_active(const struct kt_json *record)
{
    for (size_t i = 0; i < KT_LENGTH(defences); i++)
        if (is_active(&defences[i], record))
            return true;
    return false;
}

bool boots_state_is_volatile(const char *vulnerability)
{
    return strcmp(vulnerability, "l1tf") == 0 || strcmp(vulnerability, "itlb_multihit") == 0;
}

int boots_add_mitigation_variants(struct boots_plan *plan, const struct kt_json *record,
                                  struct kt_error *error)
{
    for (enum mechanism mechanism = 0; mechanism < MECHANISMS; mechanism++) {
        struct boots_variant *variant = NULL;
        for (size_t i = 0; i < KT_LENGTH(defences); i++) {
            const struct defence *defence = &defences[i];
            if (defence->mechanism != mechanism || !is_active(defence, record))
                continue;
            if (!variant) {
                variant = boots_variant_add(plan, mechanisms[mechanism].label, "", BOOTS_MITIGATION,
                                            error);
                if (!variant)
                    return -1;
                variant->title = kt_copy(mechanisms[mechanism].title);
            }
            kt_strings_printf(&variant->flags, "%.*s", (int)strcspn(defence->flags, " "),
                              defence->flags);
            if (!kt_strings_contain(&variant->covers, defence->vulnerability))
                kt_strings_add(&variant->covers, defence->vulnerability);
        }
    }
    return 0;
}

void boots_inactive_covers(const struct boots_variant *variant, const struct kt_json *record,
                           struct kt_strings *vulnerabilities)
{
    for (size_t i = 0; i < variant->covers.count; i++) {
        const char *vulnerability = variant->covers.items[i];
        bool active = boots_state_is_volatile(vulnerability);
        for (size_t k = 0; k < KT_LENGTH(defences); k++)
            active |= strcmp(defences[k].vulnerability, vulnerability) == 0 &&
                      is_active(&defences[k], record);
        if (!active)
            kt_strings_add(vulnerabilities, vulnerability);
    }
}

static bool turns_off(const char *flag, const struct defence *defence)
{
    /* Arm keeps page-table isolation for KASLR's sake. */
    if (strcmp(flag, "mitigations=off") == 0)
        return defence->mechanism != PTI || strcmp(defence->architecture, ARM) != 0;
    struct kt_strings flags = {0};
    kt_strings_split(&flags, defence->flags, " ");
    bool listed = kt_strings_contain(&flags, flag);
    kt_strings_free(&flags);
    return listed;
}

enum evidence { UNREPORTED, CONFIRMED, CONTRADICTED };

/* Each of these describes what the kernel reports in `found`, if that contradicts the flag. */
static enum evidence judge_defences(const char *flag, const struct kt_json *record,
                                    struct kt_text *found)
{
    enum evidence evidence = UNREPORTED;
    for (size_t i = 0; i < KT_LENGTH(defences); i++) {
        const struct defence *defence = &defences[i];
        if (!applies(defence, record) || !turns_off(flag, defence))
            continue;
        if (!kt_json_first(kt_json_get(record, "vulnerabilities"))) {
            kt_text_add(found, "nothing, since /sys/devices/system/cpu/vulnerabilities is missing");
            return CONTRADICTED;
        }
        if (is_active(defence, record)) {
            kt_text_printf(found, "%s as \"%s\"", defence->vulnerability,
                           state_of(record, defence->vulnerability));
            return CONTRADICTED;
        }
        evidence = CONFIRMED;
    }
    return evidence;
}

static enum evidence judge_others(const char *flag, const struct kt_json *record,
                                  struct kt_text *found)
{
    static const struct {
        const char *prefix, *part, *key;
    } choices[] = {
        {"transparent_hugepage=", "memory", "huge_pages"},
        {"clocksource=", "clock", "source"},
        {"cpufreq.default_governor=", "cpu", "governor"},
    };
    const struct kt_json *fsgsbase = kt_json_get(record, "fsgsbase");
    double threads = kt_json_number(kt_json_get(record, "cpu"), "threads_per_core", 0);
    if (strcmp(flag, "nofsgsbase") == 0 && fsgsbase && fsgsbase->type == KT_JSON_BOOLEAN) {
        kt_text_add(found, "FSGSBASE as enabled");
        return fsgsbase->boolean ? CONTRADICTED : CONFIRMED;
    }
    if (fnmatch("nosmt?(=force)", flag, FNM_EXTMATCH) == 0 && threads > 0) {
        kt_text_printf(found, "%.0f threads to a core", threads);
        return threads > 1 ? CONTRADICTED : CONFIRMED;
    }
    for (size_t i = 0; i < KT_LENGTH(choices); i++) {
        const char *value =
            kt_json_string(kt_json_get(record, choices[i].part), choices[i].key, NULL);
        if (value && kt_starts_with(flag, choices[i].prefix)) {
            kt_text_printf(found, "\"%s\"", value);
            return strcmp(value, flag + strlen(choices[i].prefix)) != 0 ? CONTRADICTED : CONFIRMED;
        }
    }
    return UNREPORTED;
}

int boots_check_flags(const struct boots_variant *variant, const struct kt_json *record,
                      struct kt_strings *notes, struct kt_error *error)
{
    int result = 0;
    for (size_t i = 0; i < variant->flags.count && result == 0; i++) {
        const char *typed = variant->flags.items[i];
        char *flag = host_flag_canonical(typed);
        struct kt_text found = {0};
        enum evidence evidence = judge_defences(flag, record, &found);
        if (evidence == UNREPORTED)
            evidence = judge_others(flag, record, &found);
        if (evidence == CONTRADICTED)
            result =
                kt_fail(error, "%s did not take effect: the kernel reports %s", typed, found.data);
        else if (evidence == UNREPORTED)
            kt_strings_printf(notes,
                              "%.*s is on the kernel's command line, but ktoll cannot check its "
                              "effect.",
                              (int)strcspn(typed, "="), typed);
        kt_text_free(&found);
        free(flag);
    }
    return result;
}
