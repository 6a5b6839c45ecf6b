#include "harness/results/system_diff.h"

#include <string.h>

/* The first match counts. */
static const struct system_meaning meanings[] = {
    {.key = "cpu.model", .confounder = "CPU", .fixed = SYSTEM_FIXED_ALWAYS},
    /* Another kernel may bring its own microcode, and lack a file system. */
    {.key = "cpu.microcode", .confounder = "microcode", .fixed = SYSTEM_FIXED_IN_KERNEL},
    {.key = "scratch.file_system", .confounder = "file system", .fixed = SYSTEM_FIXED_IN_KERNEL},
    {.key = "scratch.driver", .confounder = "disk driver"},
    {.key = "kernel.release", .fixed = SYSTEM_FIXED_IN_KERNEL},
    {.key = "kernel.version", .fixed = SYSTEM_FIXED_IN_KERNEL},
    /* These two change when KVM is loaded, or starts a guest. */
    {.key = "vulnerabilities.l1tf", .mitigation = true},
    {.key = "vulnerabilities.itlb_multihit", .mitigation = true},
    {.key = "vulnerabilities.", .mitigation = true, .fixed = SYSTEM_FIXED_IN_SIDE},
    {.key = "fsgsbase", .mitigation = true},
    {.key = "page_table_isolation", .mitigation = true},
    {.key = "cpu.smt", .mitigation = true},
    {.key = "architecture", .confounder = "architecture"},
    {.key = "cpu.governor", .confounder = "CPU frequency governor"},
    {.key = "cpu.boost", .confounder = "CPU boost setting"},
    {.key = "cpu.online", .confounder = "CPU count"},
    {.key = "cpu.allowed", .confounder = "set of usable CPUs"},
    {.key = "cpu.quota", .confounder = "CPU quota"},
    {.key = "cpus", .confounder = "set of CPUs used"},
    {.key = "memory.limit_bytes", .confounder = "memory limit"},
    {.key = "virtualization", .confounder = "virtualization"},
    {.key = "emulated", .confounder = "emulation"},
    {.key = "clock.source", .confounder = "clock source"},
    {.key = "build.version", .confounder = "version of ktoll's build"},
    {.key = "build.compiler", .confounder = "compiler of ktoll's build"},
    {.key = "build.flags", .confounder = "set of flags of ktoll's build"},
    {.key = "build.libc", .confounder = "glibc of ktoll's build"},
    {.key = "build.lz4", .confounder = "LZ4 of ktoll's build"},
    {.key = "build.link", .confounder = "link mode of ktoll's build"},
    {.key = "boot_id", .transient = true},
    {.key = "host_id", .transient = true},
    {.key = "anonymous", .transient = true},
    {.key = "load", .transient = true},
    {.key = "clock.cost_ns", .transient = true},
    {.key = "clock.resolution_ns", .transient = true},
    {.key = "scratch.path", .transient = true},
    {.key = "scratch.free_bytes", .transient = true},
    {.key = "task.cpus", .transient = true},
    {.key = "process.cpus", .transient = true},
    {.key = "process.huge_pages", .transient = true},
};

const struct system_meaning system_ordinary = {.key = ""};

const struct system_meaning *system_meaning(const char *key)
{
    for (size_t i = 0; i < KT_LENGTH(meanings); i++) {
        const char *known = meanings[i].key;
        if (*known == *key && kt_starts_with(key, known) &&
            (!key[strlen(known)] || known[strlen(known) - 1] == '.'))
            return &meanings[i];
    }
    return &system_ordinary;
}

/* Boot loaders and launchers add these of their own accord. */
static bool is_plumbing(const char *flag)
{
    static const char *const prefixes[] = {"BOOT_IMAGE=", "initrd=", "ktoll.", "ktoll_"};
    for (size_t i = 0; i < KT_LENGTH(prefixes); i++)
        if (kt_starts_with(flag, prefixes[i]))
            return true;
    return strcmp(flag, "none") == 0;
}

static struct kt_strings words_of(const struct system_fact *fact)
{
    struct kt_strings words = {0};
    for (size_t i = 0; i < fact->values.count; i++)
        kt_strings_split(&words, fact->values.items[i], " ");
    return words;
}

/* The boot flags that only `own` has; "-" if there are none. */
static char *flags_apart(const struct system_fact *own, const struct system_fact *other)
{
    KT_SCOPED(kt_strings_free) struct kt_strings words = words_of(own), others = words_of(other);
    KT_SCOPED(kt_strings_free) struct kt_strings apart = {0};
    KT_SCOPED(name_index_free) struct name_index seen = {0};
    for (size_t i = 0; i < others.count; i++)
        name_index_add(&seen, others.items[i], words.count);
    for (size_t i = 0; i < words.count; i++)
        if (name_index_add(&seen, words.items[i], i) == i && !is_plumbing(words.items[i]))
            kt_strings_add(&apart, words.items[i]);
    return apart.count ? kt_strings_join(&apart, " ") : kt_copy("-");
}

static char *show(const struct system_fact *own, const struct system_fact *other)
{
    if (strcmp(own->key, SYSTEM_BOOT_FLAGS) == 0)
        return flags_apart(own, other);
    return kt_strings_join(&own->values, " / ");
}

void system_diff_add_values(struct system_diff *diff, const char *key, char *before, char *after,
                            const struct system_meaning *(*meaning_of)(const char *key))
{
    if (strcmp(before, after) != 0) {
        *KT_APPEND(diff->items, diff->count) = (struct system_difference){
            .key = kt_copy(key), .before = before, .after = after, .meaning = meaning_of(key)};
    } else {
        free(before);
        free(after);
    }
}

void system_diff_add(struct system_diff *diff, const struct system_facts *before,
                     const struct system_facts *after)
{
    for (size_t i = 0; i < after->count; i++) {
        const struct system_fact *now = &after->items[i];
        const struct system_fact *then = system_facts_find(before, now->key);
        if (then)
            system_diff_add_values(diff, now->key, show(then, now), show(now, then),
                                   system_meaning);
    }
    system_diff_add_configs(diff, &before->configs, &after->configs);
}

void system_diff_free(struct system_diff *diff)
{
    for (size_t i = 0; i < diff->count; i++) {
        free(diff->items[i].key);
        free(diff->items[i].before);
        free(diff->items[i].after);
    }
    free(diff->items);
    *diff = (struct system_diff){0};
}
