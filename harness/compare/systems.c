/* Checks the experiment: what differs between the two sides, and what should not have. */
#include "harness/compare/contest.h"
#include "harness/compare/facts.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *key, *name;
} confounders[] = {
    {"cpu.model", "CPU"},
    {"architecture", "architecture"},
    {"cpu.microcode", "microcode"},
    {"cpu.governor", "CPU frequency governor"},
    {"cpu.boost", "CPU boost setting"},
    {"cpu.online", "CPU count"},
    {"cpu.quota", "CPU quota"},
    {"cpus", "set of CPUs used"},
    {"virtualization", "virtualization"},
    {"emulated", "emulation"},
    {"clock.source", "clock source"},
    {"scratch.file_system", "file system"},
    {"build.version", "version of ktoll's build"},
    {"build.compiler", "compiler of ktoll's build"},
    {"build.flags", "set of flags of ktoll's build"},
    {"build.libc", "glibc of ktoll's build"},
    {"build.lz4", "LZ4 of ktoll's build"},
    {"build.link", "link mode of ktoll's build"},
};

static const char *confounder_name(const char *key)
{
    for (size_t i = 0; i < KT_LENGTH(confounders); i++)
        if (strcmp(key, confounders[i].key) == 0)
            return confounders[i].name;
    return NULL;
}

static bool is_mitigation(const char *key)
{
    return kt_starts_with(key, "vulnerabilities.") || strcmp(key, "fsgsbase") == 0 ||
           strcmp(key, "cpu.smt") == 0;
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

static struct kt_strings words_of(const struct fact *fact)
{
    struct kt_strings words = {0};
    for (size_t i = 0; i < fact->values.count; i++)
        kt_strings_split(&words, fact->values.items[i], " ");
    return words;
}

/* The boot flags that only `own` has; "-" if there are none. */
static char *flags_apart(const struct fact *own, const struct fact *other)
{
    struct kt_strings words = words_of(own), others = words_of(other), apart = {0};
    struct name_index seen = {0};
    for (size_t i = 0; i < others.count; i++)
        name_index_add(&seen, others.items[i], words.count);
    for (size_t i = 0; i < words.count; i++)
        if (name_index_add(&seen, words.items[i], i) == i && !is_plumbing(words.items[i]))
            kt_strings_add(&apart, words.items[i]);
    char *text = apart.count ? kt_strings_join(&apart, " ") : kt_copy("-");
    name_index_free(&seen);
    kt_strings_free(&apart);
    kt_strings_free(&others);
    kt_strings_free(&words);
    return text;
}

static char *show(const struct fact *own, const struct fact *other)
{
    if (other && strcmp(own->key, FACTS_BOOT_FLAGS) == 0)
        return flags_apart(own, other);
    return kt_strings_join(&own->values, " / ");
}

static void compare_fact(struct contest *contest, const struct fact *baseline,
                         const struct fact *label)
{
    char *before = show(baseline, label), *after = show(label, baseline);
    bool differ = strcmp(before, after) != 0;
    const char *confounder = confounder_name(label->key);
    if (differ)
        contest_add_difference(contest, label->key, before, after, confounder != NULL);
    if (differ && confounder)
        kt_strings_printf(&contest->result->warnings,
                          "The %s differs (%s against %s), which can move scores by itself.",
                          confounder, after, before);
    free(before);
    free(after);
}

static void check_mitigations(struct contest *contest, size_t recorded)
{
    struct comparison_label *result = contest->result;
    const struct comparison_difference *flags = NULL;
    for (size_t i = 0; i < result->difference_count; i++) {
        if (is_mitigation(result->differences[i].key))
            return;
        if (strcmp(result->differences[i].key, FACTS_BOOT_FLAGS) == 0)
            flags = &result->differences[i];
    }
    if (flags && recorded)
        kt_strings_printf(&result->warnings,
                          "The boot flags differ (%s against %s), but no effective mitigation "
                          "does: the kernel reports the same state on both sides.",
                          strcmp(flags->value, "-") ? flags->value : "none",
                          strcmp(flags->baseline_value, "-") ? flags->baseline_value : "none");
}

/* Runs that share a label should be repeats of one thing. Hosts of a fleet may differ. */
static void check_pooling(struct contest *contest, const struct facts *facts, const char *label)
{
    for (size_t i = 0; i < facts->count && contest->result->host_count <= 1; i++) {
        const struct fact *fact = &facts->items[i];
        bool matters = is_mitigation(fact->key) || confounder_name(fact->key) ||
                       !strcmp(fact->key, "kernel.release") || !strcmp(fact->key, "changes") ||
                       !strcmp(fact->key, "wrap");
        if (!matters || fact->values.count < 2)
            continue;
        char *values = show(fact, NULL);
        kt_strings_printf(&contest->result->warnings,
                          "The runs pooled as %s are not alike: they differ in %s (%s).", label,
                          fact->key, values);
        free(values);
        return;
    }
}

void contest_compare_systems(struct contest *contest)
{
    struct facts facts[SIDE_COUNT] = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct pool_side *own = contest->sides[side];
        for (size_t i = 0; i < own->run_count; i++)
            if (contest_uses(contest, &own->runs[i]))
                facts_add_run(&facts[side], own->runs[i].run);
        check_pooling(contest, &facts[side], own->label);
    }
    size_t mitigations = 0;
    for (size_t i = 0; i < facts[LABEL_SIDE].count; i++) {
        const struct fact *fact = &facts[LABEL_SIDE].items[i];
        const struct fact *baseline = facts_find(&facts[BASELINE_SIDE], fact->key);
        if (!baseline)
            continue;
        compare_fact(contest, baseline, fact);
        mitigations += kt_starts_with(fact->key, "vulnerabilities.");
    }
    check_mitigations(contest, mitigations);
    facts_free(&facts[BASELINE_SIDE]);
    facts_free(&facts[LABEL_SIDE]);
}
