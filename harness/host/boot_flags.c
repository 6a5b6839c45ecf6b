#include "boot_flags.h"
#include "tree.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* A pattern for their names. */
static const char speed_flags[] =
    /* Mitigations, and the CPU features that they lean on. */
    "@(mitigations|pti|nopti|kpti|nospectre_*|spectre_*|*spec_store_bypass_disable|ssbd|mds|tsx|"
    "tsx_async_abort|mmio_stale_data|reg_file_data_sampling|l1tf|l1d_flush|srbds|retbleed|tsa|"
    "gather_data_sampling|spec_rstack_overflow|indirect_target_selection|vmscape|kvm.*|kvm_*|"
    "noibrs|noibpb|nofsgsbase|nopcid|noinvpcid|nosmap|nosmep|noxsave*|nopku|clearcpuid|ibt|cfi|"
    "split_lock_detect|fred|arm64.*|no_*_flush|no_stf_barrier|nobp|"
    /* Hardening. */
    "nokaslr|kaslr|init_on_*|slab_*|slub_*|page_alloc.*|page_poison|debug_pagealloc|kfence.*|"
    "kasan*|randomize_kstack_offset|hardened_usercopy|vsyscall|vdso*|rodata|audit|selinux|apparmor|"
    "lsm|security|lockdown|"
    /* CPUs, scheduling, interrupts and time. */
    "nosmt|smt|nosmp|maxcpus|nr_cpus|isolcpus|nohz*|rcu*|irqaffinity|threadirqs|preempt|sched*|"
    "noautogroup|skew_tick|nowatchdog|nmi_watchdog|nosoftlockup|psi|cgroup_*|clocksource|tsc|notsc|"
    "hpet|highres|no_kvmclock*|no_steal_acc|nopv*|*x2apic|"
    /* Power, memory and I/O. */
    "idle|intel_idle.*|processor.*|cpuidle*|cpufreq.*|*_pstate*|pcie_aspm*|mem|numa*|"
    "transparent_hugepage*|thp_*|*hugepage*|zswap.*|*iommu*|swiotlb|mem_encrypt|elevator)";

void host_flags_split(const char *line, struct kt_strings *flags)
{
    while (*line) {
        size_t length = 0;
        for (bool quoted = false;
             line[length] && (quoted || !isspace((unsigned char)line[length]));)
            quoted ^= line[length++] == '"';
        if (length == 2 && kt_starts_with(line, "--"))
            return;
        if (length)
            kt_strings_printf(flags, "%.*s", (int)length, line);
        line += length ? length : 1;
    }
}

bool host_flags_read(const char *root, struct kt_strings *flags)
{
    KT_SCOPED_MEMORY char *line = host_read(root, "/proc/cmdline");
    if (line)
        host_flags_split(line, flags);
    return line != NULL;
}

char *host_flag_canonical(const char *flag)
{
    struct kt_text canonical = {0};
    for (bool in_name = true; *flag; flag++) {
        in_name &= *flag != '=';
        if (*flag != '"')
            kt_text_add_bytes(&canonical, in_name && *flag == '-' ? "_" : flag, 1);
    }
    return kt_text_take(&canonical);
}

bool host_flags_contain(const struct kt_strings *flags, const char *flag)
{
    KT_SCOPED_MEMORY char *wanted = host_flag_canonical(flag);
    for (size_t i = 0; i < flags->count; i++) {
        KT_SCOPED_MEMORY char *candidate = host_flag_canonical(flags->items[i]);
        if (strcmp(candidate, wanted) == 0)
            return true;
    }
    return false;
}

bool host_flag_affects_speed(const char *flag)
{
    KT_SCOPED_MEMORY char *name = host_flag_canonical(flag);
    name[strcspn(name, "=")] = '\0';
    return fnmatch(speed_flags, name, FNM_EXTMATCH) == 0;
}

int host_flags_check(const char *line, struct kt_error *error)
{
    enum { MAX_BYTES = 1024 }; /* half of the kernel's command line */
    KT_SCOPED_MEMORY char *shown = kt_printable(line);
    bool quoted = false;
    if (strlen(line) > MAX_BYTES)
        return kt_usage(error, "the flags are longer than %d bytes", MAX_BYTES);
    if (strcmp(shown, line) != 0)
        return kt_usage(error, "the flags hold a control character");
    for (const char *place = line; *place; place++) {
        quoted ^= *place == '"';
        if (!quoted && (place == line || place[-1] == ' ') && kt_starts_with(place, "--"))
            return kt_usage(error, "the flags hold --, which ends the kernel's");
    }
    return quoted ? kt_usage(error, "the flags have an unclosed quote") : 0;
}
