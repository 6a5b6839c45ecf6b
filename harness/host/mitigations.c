#include "mitigations.h"
#include "boot_flags.h"

#include <fnmatch.h>
#include <string.h>

enum mechanism { PTI, V1, V2, THUNKS, BUFFERS, SSB, L1TF, SRBDS, GDS, ITLB, VMSCAPE };

static const struct host_mechanism mechanisms[HOST_MECHANISMS] = {
    [PTI] = {.label = "no-pti", .title = "page-table isolation"},
    [V1] = {.label = "no-spectre-v1", .title = "Spectre v1 barriers"},
    [V2] = {.label = "no-spectre-v2", .title = "Spectre v2 defences"},
    [THUNKS] = {.label = "no-return-thunks", .title = "return address defences"},
    [BUFFERS] = {.label = "no-buffer-clearing", .title = "CPU buffer clearing"},
    [SSB] = {.label = "no-ssbd", .title = "store bypass disabling"},
    [L1TF] = {.label = "no-l1tf-flush", .title = "L1 flushes for guests"},
    [SRBDS] = {.label = "no-srbds", .title = "SRBDS microcode"},
    [GDS] = {.label = "no-gds", .title = "gather data sampling microcode"},
    [ITLB] = {.label = "no-nx-huge-pages", .title = "split huge pages for guests"},
    [VMSCAPE] = {.label = "no-vmscape", .title = "branch barriers after guests"},
};

#define X86 "*86*"
#define ARM "aarch64"
#define UNAFFECTED "Not affected"
/* Without new microcode the kernel still pays for clearing, and calls itself vulnerable. */
#define CLEARS "@(Mitigation|Vulnerable): Clear *"
/* These stand in place of the usual list of defences, which are at work all the same. */
#define EBPF "Vulnerable: *nprivileged eBPF*"
#define ALWAYS_STIBP "always-on STIBP"
#define ALWAYS_IBPB "always-on IBPB"

/* A defence is at work while the kernel's entry matches its pattern. Any of its flags turns it
 * off, and plans use the first. */
static const struct defence {
    enum mechanism mechanism;
    const char *architecture, *vulnerability, *pattern, *flags;
    const char *unclear; /* entries that leave it open whether it is at work */
    const char *name;    /* where the vulnerability has several defences */
} defences[] = {
    {PTI, X86, "meltdown", "Mitigation: PTI*", "nopti|pti=off"},
    {V1, X86, "spectre_v1", "Mitigation: usercopy/swapgs*", "nospectre_v1"},
    {V2, X86, "spectre_v2", "@(Mitigation|Vulnerable: LFENCE|Vulnerable: eIBRS)*",
     "spectre_v2=off|nospectre_v2"},
    {V2, X86, "spectre_v2", "*@(IBPB|STIBP): @(conditional|always-on|forced)*",
     "spectre_v2_user=off", .unclear = EBPF, .name = "IBPB and STIBP between tasks"},
    {V2, X86, "spectre_v2", "*STIBP: @(always-on|forced)*", "spectre_v2_user=off",
     .name = ALWAYS_STIBP},
    {V2, X86, "spectre_v2", "*IBPB: always-on*", "spectre_v2_user=off", .name = ALWAYS_IBPB},
    {V2, X86, "spectre_v2", "*BHI: @(*SW loop|BHI_DIS_S)*", "spectre_bhi=off", .unclear = EBPF,
     .name = "the mitigation of BHI"},
    {V2, X86, "retbleed", "Mitigation: @(IBRS|Stuffing)*", "retbleed=off"},
    {V2, X86, "indirect_target_selection", "Mitigation: @(Aligned|Retpolines)*",
     "indirect_target_selection=off"},
    {THUNKS, X86, "retbleed", "Mitigation: @(untrained|IBPB)*", "retbleed=off"},
    {THUNKS, X86, "spec_rstack_overflow",
     "@(Mitigation: @([Ss]afe RET|IBPB|Reduced)|Vulnerable: Safe RET)*",
     "spec_rstack_overflow=off"},
    /* This barrier is SRSO's or Retbleed's, and vmscape=off alone leaves it in place. */
    {THUNKS, X86, "vmscape", "Mitigation: IBPB on VMEXIT*", "vmscape=off"},
    {BUFFERS, X86, "mds", CLEARS, "mds=off"},
    {BUFFERS, X86, "tsx_async_abort", CLEARS, "tsx_async_abort=off"},
    {BUFFERS, X86, "mmio_stale_data", CLEARS, "mmio_stale_data=off"},
    {BUFFERS, X86, "reg_file_data_sampling", CLEARS, "reg_file_data_sampling=off"},
    {BUFFERS, X86, "tsa", CLEARS, "tsa=off"},
    {SSB, X86, "spec_store_bypass", "Mitigation*",
     "spec_store_bypass_disable=off|nospec_store_bypass_disable"},
    {L1TF, X86, "l1tf", "*cache flushes*", "l1tf=off", .unclear = "Mitigation: PTE Inversion"},
    {SRBDS, X86, "srbds", "Mitigation: Microcode", "srbds=off"},
    {GDS, X86, "gather_data_sampling", "Mitigation: @(Microcode|AVX disabled*)",
     "gather_data_sampling=off"},
    {ITLB, X86, "itlb_multihit", "*Split huge pages", "kvm.nx_huge_pages=off",
     .unclear = "*VMX disabled"},
    {VMSCAPE, X86, "vmscape", "Mitigation: !(IBPB on VMEXIT*)", "vmscape=off"},
    /* KASLR forces it on CPUs that Meltdown spares, and the kernel does not say so. */
    {PTI, ARM, "meltdown", "Mitigation: PTI*", "kpti=0|kpti=off", .unclear = UNAFFECTED},
    {V2, ARM, "spectre_v2", "Mitigation: Branch predictor hardening*", "nospectre_v2",
     .unclear = EBPF},
    {V2, ARM, "spectre_v2", "@(Mitigation: *, BHB|" EBPF ")", "nospectre_bhb",
     .name = "the mitigation of BHB"},
    {SSB, ARM, "spec_store_bypass", "Mitigation*", "ssbd=force-off"},
};

/* Flags that turn something on, and what the entry must then match: each of a flag's rows. */
static const struct choice {
    const char *architecture, *flags, *vulnerability, *pattern;
    bool forces; /* it works on CPUs that are not affected, where the entry does not show it */
} choices[] = {
    {X86, "pti=on", "meltdown", "Mitigation: PTI*", .forces = true},
    {X86, "spectre_v2=on", "spectre_v2", "Mitigation*", .forces = true},
    {X86, "spectre_v2=on|spectre_v2_user=on", "spectre_v2",
     "!(*@(IBPB: disabled|IBPB: conditional|STIBP: conditional|STIBP: always-on)*)",
     .forces = true},
    {X86, "spectre_v2=retpoline|spectre_v2=retpoline,generic", "spectre_v2",
     "Mitigation: @(Retpolines|Full * retpoline)*", .forces = true},
    {X86, "spectre_v2=ibrs", "spectre_v2", "Mitigation: IBRS*", .forces = true},
    {X86, "spectre_v2=eibrs", "spectre_v2", "Mitigation: Enhanced!(*+*)", .forces = true},
    {X86, "spectre_v2=eibrs,retpoline", "spectre_v2", "*IBRS + Retpolines*", .forces = true},
    {X86, "spectre_bhi=on", "spectre_v2", "*BHI: @(SW loop|BHI_DIS_S|Retpoline|Not affected)*"},
    {X86, "spec_store_bypass_disable=on", "spec_store_bypass", "*disabled", .forces = true},
    {X86, "spec_store_bypass_disable=prctl", "spec_store_bypass", "*via prctl", .forces = true},
    {X86, "spec_store_bypass_disable=seccomp", "spec_store_bypass", "*seccomp", .forces = true},
    {X86, "retbleed=ibpb", "retbleed", "Mitigation: IBPB*"},
    {X86, "retbleed=unret", "retbleed", "Mitigation: untrained*"},
    {X86, "retbleed=stuff", "retbleed", "Mitigation: Stuffing*"},
    {X86, "spec_rstack_overflow=ibpb", "spec_rstack_overflow", "Mitigation: IBPB"},
    {X86, "mds=full", "mds", CLEARS},
    {X86, "mmio_stale_data=full", "mmio_stale_data", CLEARS},
    {X86, "tsa=on", "tsa", "@(Mitigation|Vulnerable): Clear CPU buffers!(:*)"},
    {ARM, "kpti=1|kpti=on", "meltdown", "Mitigation: PTI*", .forces = true},
};

static bool matches(const char *pattern, const char *text)
{
    return pattern && fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static bool is_on(const char *architecture, const struct kt_json *record)
{
    return matches(architecture, kt_json_string(record, "architecture", ""));
}

static bool lists(const char *flags, const char *flag)
{
    char pattern[100];
    snprintf(pattern, sizeof pattern, "@(%s)", flags);
    return matches(pattern, flag);
}

static bool lists_any(const char *flags, const struct kt_strings *typed)
{
    for (size_t i = 0; i < typed->count; i++) {
        KT_SCOPED_MEMORY char *flag = host_flag_canonical(typed->items[i]);
        if (lists(flags, flag))
            return true;
    }
    return false;
}

/* Where Meltdown spares the CPU, the record may know better than the entry. */
static const char *entry_of(const struct kt_json *record, const char *vulnerability)
{
    const char *entry = kt_json_string(kt_json_get(record, "vulnerabilities"), vulnerability, "");
    if (strcmp(vulnerability, "meltdown") != 0 || !matches(UNAFFECTED, entry))
        return entry;
    return kt_json_boolean(record, "page_table_isolation", false)  ? "Mitigation: PTI, forced"
           : kt_json_boolean(record, "page_table_isolation", true) ? entry
                                                                   : UNAFFECTED ", no PTI";
}

static enum host_answer at_work(const struct defence *defence, const struct kt_json *record)
{
    const char *entry = entry_of(record, defence->vulnerability);
    if (!is_on(defence->architecture, record))
        return HOST_NO;
    if (matches(defence->pattern, entry))
        return HOST_YES;
    return matches(defence->unclear, entry) ? HOST_UNREPORTED : HOST_NO;
}

struct host_mechanism host_mechanism(const struct kt_json *record, unsigned index)
{
    struct host_mechanism found = mechanisms[index];
    /* These two are unclear only while KVM is idle, and then they cost nothing. */
    bool needs_kvm = index == L1TF || index == ITLB;
    for (const struct defence *row = defences; row < defences + KT_LENGTH(defences); row++) {
        enum host_answer answer = at_work(row, record);
        if (row->mechanism != index || answer == HOST_NO || (answer != HOST_YES && needs_kvm))
            continue;
        char flag[64];
        snprintf(flag, sizeof flag, "%.*s", (int)strcspn(row->flags, "|"), row->flags);
        kt_strings_add_once(&found.flags, flag);
        kt_strings_add_once(&found.vulnerabilities, row->vulnerability);
    }
    /* On Zen 1 and 2, only Retbleed keeps STIBP always on. Without SRSO, later ones make do with a
     * cheaper barrier between tasks, which the kernel does not report. */
    const char *spectre_v2 = entry_of(record, "spectre_v2");
    if (index == THUNKS && kt_strings_contain(&found.vulnerabilities, "retbleed") &&
        strstr(spectre_v2, "STIBP: always-on"))
        kt_strings_add(&found.overlaps, ALWAYS_STIBP);
    if (kt_strings_contain(&found.vulnerabilities, "spec_rstack_overflow") &&
        strstr(spectre_v2, "IBPB: always-on"))
        kt_strings_add(&found.overlaps, "part of " ALWAYS_IBPB);
    return found;
}

void host_overlaps(struct host_boot side, struct host_boot baseline, struct kt_strings *names)
{
    for (const struct defence *row = defences; row < defences + KT_LENGTH(defences); row++) {
        if (at_work(row, baseline.record) != HOST_YES || at_work(row, side.record) != HOST_NO ||
            lists_any(row->flags, side.flags))
            continue;
        char name[64];
        snprintf(name, sizeof name, "the mitigation of %s", row->vulnerability);
        kt_strings_add_once(names, row->name ? row->name : name);
    }
    if (kt_json_number(kt_json_get(side.record, "cpu"), "threads_per_core", NAN) >
        kt_json_number(kt_json_get(baseline.record, "cpu"), "threads_per_core", NAN))
        kt_strings_add_once(names, "the disabling of SMT");
}

/* mitigations=off spares what another flag asks for, and on Arm page-table isolation. */
static bool is_spared(const struct defence *defence, const struct kt_strings *flags)
{
    bool spared = defence->mechanism == PTI && strcmp(defence->architecture, ARM) == 0;
    for (const struct choice *row = choices; row < choices + KT_LENGTH(choices); row++)
        spared |=
            strcmp(row->vulnerability, defence->vulnerability) == 0 && lists_any(row->flags, flags);
    return spared;
}

/* A flag holds if all that it governs does. One that only the other architecture knows governs
 * nothing, and so it holds too. */
static void add_evidence(struct host_evidence *evidence, enum host_answer holds,
                         const char *vulnerability, const struct kt_json *record)
{
    const char *entry = kt_json_string(kt_json_get(record, "vulnerabilities"), vulnerability, NULL);
    evidence->unaffected &= !entry || matches(UNAFFECTED, entry);
    if (evidence->holds == HOST_NO || (holds == HOST_YES && *evidence->report))
        return;
    evidence->holds = holds;
    if (entry)
        snprintf(evidence->report, sizeof evidence->report, "%s as \"%s\"", vulnerability,
                 entry_of(record, vulnerability));
    else
        snprintf(evidence->report, sizeof evidence->report, "no %s", vulnerability);
}

struct host_evidence host_mitigation_evidence(const char *flag, struct host_boot boot)
{
    struct host_evidence evidence = {.unaffected = true};
    bool all_off = strcmp(flag, "mitigations=off") == 0, known = false;
    for (const struct defence *row = defences; row < defences + KT_LENGTH(defences); row++) {
        if (all_off ? is_spared(row, boot.flags) : !lists(row->flags, flag))
            continue;
        known = true;
        enum host_answer answer = at_work(row, boot.record);
        if (is_on(row->architecture, boot.record) && !(all_off && answer == HOST_UNREPORTED))
            add_evidence(&evidence,
                         answer == HOST_YES  ? HOST_NO
                         : answer == HOST_NO ? HOST_YES
                                             : answer,
                         row->vulnerability, boot.record);
    }
    for (const struct choice *row = choices; row < choices + KT_LENGTH(choices); row++) {
        if (!lists(row->flags, flag))
            continue;
        known = evidence.turns_on = true;
        const char *entry = entry_of(boot.record, row->vulnerability);
        enum host_answer holds = matches(row->pattern, entry) ? HOST_YES : HOST_NO;
        if (matches(UNAFFECTED, entry) || matches(EBPF, entry))
            holds = row->forces || matches(EBPF, entry) ? HOST_UNREPORTED : HOST_YES;
        if (is_on(row->architecture, boot.record))
            add_evidence(&evidence, holds, row->vulnerability, boot.record);
    }
    if (!known || !is_on("@(" X86 "|" ARM ")", boot.record))
        return (struct host_evidence){.holds = HOST_UNREPORTED};
    if (!kt_json_first(kt_json_get(boot.record, "vulnerabilities")))
        return (struct host_evidence){
            .holds = HOST_NO,
            .report = "nothing, since /sys/devices/system/cpu/vulnerabilities is missing"};
    if (!*evidence.report)
        return (struct host_evidence){.holds = HOST_YES,
                                      .turns_on = evidence.turns_on,
                                      .unaffected = true,
                                      .report = "an architecture without that flag"};
    if (all_off && evidence.holds == HOST_YES)
        snprintf(evidence.report, sizeof evidence.report, "no mitigation that ktoll knows");
    return evidence;
}
