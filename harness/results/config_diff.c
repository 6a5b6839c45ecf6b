/* The options in which kernels' configurations differ. */
#include "system_diff.h"

#include <fnmatch.h>
#include <string.h>

#define NOT_SET "not set"

/* Options known to move scores. The mitigations that a boot flag switches are not here, since the
 * kernel's own report of them is shown. */
static const char important[] =
    "CONFIG_@("
    /* Scheduling and time. */
    "HZ|NO_HZ_@(IDLE|FULL)|HZ_PERIODIC|PREEMPT|PREEMPT_@(NONE|VOLUNTARY|LAZY|RT|DYNAMIC)|SMP|"
    "SCHED_@(AUTOGROUP|CORE|CLUSTER|SMT|MC|CLASS_EXT)|SCHEDSTATS|@(FAIR|RT)_GROUP_SCHED|PSI|"
    "PSI_DEFAULT_DISABLED|IRQ_TIME_ACCOUNTING|VIRT_CPU_ACCOUNTING_GEN|RCU_@(NOCB_CPU|LAZY)|"
    "PARAVIRT?(_SPINLOCKS)|CPU_FREQ_DEFAULT_GOV_*|"
    /* Memory and I/O. */
    "SL[AOU]B|SLUB_@(TINY|CPU_PARTIAL)|MEMCG|NUMA_BALANCING*|TRANSPARENT_HUGEPAGE*|"
    "LRU_GEN?(_ENABLED)|PER_VMA_LOCK|ZSWAP_DEFAULT_ON|ARM64_*K_PAGES|PGTABLE_LEVELS|"
    "IOMMU_DEFAULT_*|INTEL_IOMMU_DEFAULT_ON|DEFAULT_@(TCP_CONG|NET_SCH)|BPF_JIT?(_ALWAYS_ON)|"
    /* Hardening. */
    "CPU_MITIGATIONS|MITIGATION_@(PAGE_TABLE_ISOLATION|RETPOLINE|RETHUNK|SLS|CALL_DEPTH_TRACKING)|"
    "UNMAP_KERNEL_AT_EL0|INIT_ON_*_DEFAULT_ON|INIT_STACK_ALL_*|ZERO_CALL_USED_REGS|"
    "HARDENED_USERCOPY|FORTIFY_SOURCE|STACKPROTECTOR?(_STRONG)|RANDOMIZE_KSTACK_OFFSET_DEFAULT|"
    "RANDOM_KMALLOC_CACHES|SLAB_@(FREELIST_*|BUCKETS)|LIST_HARDENED|*STACKLEAK|KSTACK_ERASE|"
    "CFI?(_CLANG)|FINEIBT|X86_KERNEL_IBT|SHADOW_CALL_STACK|ARM64_@(PTR_AUTH|BTI)_KERNEL|"
    "PAGE_TABLE_CHECK_ENFORCED|LSM|AUDITSYSCALL|"
    /* Debugging, and the compiler. */
    "K@(A|C|M)SAN|UBSAN|KFENCE|KCOV|GCOV_PROFILE_ALL|PROVE_LOCKING|LOCKDEP|LOCK_STAT|SLUB_DEBUG_ON|"
    "DEBUG_@(PREEMPT|SPINLOCK|MUTEXES|ATOMIC_SLEEP|LIST|VM|OBJECTS|PAGEALLOC|KMEMLEAK|SG|ENTRY)|"
    "MEM_ALLOC_PROFILING|FUNCTION_TRACER|TRACE_IRQFLAGS|FRAME_POINTER|JUMP_LABEL|"
    "@(GCC|CLANG)_VERSION|CC_OPTIMIZE_FOR_*|LTO_CLANG*|CALL_PADDING|X86_NATIVE_CPU)";

/* Linux 6.9 renamed these. */
static const char *const new_names[][2] = {
    {"SPECULATION_MITIGATIONS", "CPU_MITIGATIONS"},
    {"PAGE_TABLE_ISOLATION", "MITIGATION_PAGE_TABLE_ISOLATION"},
    {"RETPOLINE", "MITIGATION_RETPOLINE"},
    {"RETHUNK", "MITIGATION_RETHUNK"},
    {"SLS", "MITIGATION_SLS"},
    {"CALL_DEPTH_TRACKING", "MITIGATION_CALL_DEPTH_TRACKING"},
    {"CPU_UNRET_ENTRY", "MITIGATION_UNRET_ENTRY"},
    {"CPU_IBPB_ENTRY", "MITIGATION_IBPB_ENTRY"},
    {"CPU_IBRS_ENTRY", "MITIGATION_IBRS_ENTRY"},
    {"CPU_SRSO", "MITIGATION_SRSO"},
};

struct options {
    struct option {
        char *key;
        struct kt_strings values[2]; /* before and after: one for each configuration that sets it */
    } * items;
    size_t count;
    struct name_index index;
};

static void add_config(struct options *options, const char *config, size_t side, size_t most)
{
    KT_SCOPED_MEMORY char *copy = kt_copy(config);
    for (char *rest = copy, *value; (value = strsep(&rest, " "));) {
        const char *name = strsep(&value, "=");
        for (size_t i = 0; i < KT_LENGTH(new_names); i++)
            name = strcmp(name, new_names[i][0]) == 0 ? new_names[i][1] : name;
        size_t place = name_index_add(&options->index, name, options->count);
        if (place >= options->count)
            KT_APPEND(options->items, options->count)->key = kt_format("CONFIG_%s", name);
        if (*name && options->items[place].values[side].count < most)
            kt_strings_add(&options->items[place].values[side], value ? value : "y");
    }
}

/* Frees the values. */
static char *show(struct kt_strings *values, size_t config_count)
{
    struct kt_text text = {0};
    if (values->count < config_count)
        kt_strings_add(values, NOT_SET);
    kt_strings_sort(values);
    for (size_t i = 0; i < values->count; i++)
        if (!i || strcmp(values->items[i], values->items[i - 1]) != 0)
            kt_text_printf(&text, "%s%s", i ? " / " : "", values->items[i]);
    kt_strings_free(values);
    return kt_text_take(&text);
}

static int by_importance(const void *left, const void *right)
{
    const struct system_difference *one = left, *two = right;
    int order = one->meaning->folded - two->meaning->folded;
    return order ? order : strcmp(one->key, two->key);
}

static const struct system_meaning *meaning_of(const char *key)
{
    static const struct system_meaning shown = {.key = "CONFIG_"};
    static const struct system_meaning folded = {.key = "CONFIG_", .folded = true};
    return fnmatch(important, key, FNM_EXTMATCH) == 0 ? &shown : &folded;
}

void system_diff_add_configs(struct system_diff *diff, const struct kt_strings *before,
                             const struct kt_strings *after)
{
    if (!before->count || !after->count ||
        (before->count + after->count == 2 && strcmp(*before->items, *after->items) == 0))
        return;
    struct options options = {0};
    size_t first = diff->count;
    for (size_t i = 0; i < before->count; i++)
        add_config(&options, before->items[i], 0, i + 1);
    for (size_t i = 0; i < after->count; i++)
        add_config(&options, after->items[i], 1, i + 1);
    for (size_t i = 0; i < options.count; i++) {
        struct option *option = &options.items[i];
        system_diff_add_values(diff, option->key, show(&option->values[0], before->count),
                               show(&option->values[1], after->count), meaning_of);
        free(option->key);
    }
    if (diff->count > first)
        qsort(diff->items + first, diff->count - first, sizeof *diff->items, by_importance);
    free(options.items);
    name_index_free(&options.index);
}
