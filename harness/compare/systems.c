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

/* The systems of both sides are compared as wholes, and then on each host of a fleet, where one
 * host's change can hide among the values of the others. Each finding is reported once. */
struct survey {
    struct contest *contest;
    struct name_index reported; /* keys of differences */
    bool warned_of_flags, warned_of_pooling[SIDE_COUNT];
};

static void report_difference(struct survey *survey, const char *key, const char *before,
                              const char *after)
{
    const char *confounder = confounder_name(key);
    size_t count = survey->reported.count;
    if (name_index_add(&survey->reported, key, count) != count)
        return;
    contest_add_difference(survey->contest, key, before, after, confounder != NULL);
    if (confounder)
        kt_strings_printf(&survey->contest->result->warnings,
                          "The %s differs (%s against %s), which can move scores by itself.",
                          confounder, after, before);
}

static void check_flags(struct survey *survey, const struct facts facts[SIDE_COUNT])
{
    const struct fact *baseline = facts_find(&facts[BASELINE_SIDE], FACTS_BOOT_FLAGS);
    const struct fact *label = facts_find(&facts[LABEL_SIDE], FACTS_BOOT_FLAGS);
    if (!baseline || !label || survey->warned_of_flags)
        return;
    char *before = flags_apart(baseline, label), *after = flags_apart(label, baseline);
    survey->warned_of_flags = strcmp(before, after) != 0;
    if (survey->warned_of_flags)
        kt_strings_printf(&survey->contest->result->warnings,
                          "The boot flags differ (%s against %s), but no effective mitigation "
                          "does: the kernel reports the same state on both sides%s.",
                          strcmp(after, "-") ? after : "none",
                          strcmp(before, "-") ? before : "none",
                          survey->contest->result->host_count > 1 ? " of at least one host" : "");
    free(before);
    free(after);
}

/* Whether mitigations are recorded, and none of them differs. */
static bool compare_facts(struct survey *survey, const struct facts facts[SIDE_COUNT])
{
    bool recorded = false, mitigation_differs = false;
    for (size_t i = 0; i < facts[LABEL_SIDE].count; i++) {
        const struct fact *label = &facts[LABEL_SIDE].items[i];
        const struct fact *baseline = facts_find(&facts[BASELINE_SIDE], label->key);
        if (!baseline)
            continue;
        char *before = show(baseline, label), *after = show(label, baseline);
        if (strcmp(before, after) != 0) {
            report_difference(survey, label->key, before, after);
            mitigation_differs |= is_mitigation(label->key);
        }
        recorded |= kt_starts_with(label->key, "vulnerabilities.");
        free(before);
        free(after);
    }
    return recorded && !mitigation_differs;
}

/* Runs that share a label should be repeats of one thing, though hosts may differ from each other
 * in all but what was done to them. */
static void check_pooling(struct survey *survey, const struct facts *facts, int side, bool one_host)
{
    for (size_t i = 0; i < facts->count && !survey->warned_of_pooling[side]; i++) {
        const struct fact *fact = &facts->items[i];
        bool of_machine = is_mitigation(fact->key) || confounder_name(fact->key) ||
                          !strcmp(fact->key, "kernel.release");
        bool of_experiment = !strcmp(fact->key, "changes") || !strcmp(fact->key, "wrap");
        if (fact->values.count < 2 || !(of_experiment || (of_machine && one_host)))
            continue;
        char *values = show(fact, NULL);
        kt_strings_printf(&survey->contest->result->warnings,
                          "The runs pooled as %s are not alike: they differ in %s (%s).",
                          survey->contest->sides[side]->label, fact->key, values);
        free(values);
        survey->warned_of_pooling[side] = true;
    }
}

/* Frees the facts. */
static void examine(struct survey *survey, struct facts facts[SIDE_COUNT], bool one_host)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        check_pooling(survey, &facts[side], side, one_host);
    if (compare_facts(survey, facts) && one_host)
        check_flags(survey, facts);
    for (int side = 0; side < SIDE_COUNT; side++)
        facts_free(&facts[side]);
}

static void examine_each_host(struct survey *survey)
{
    const struct contest *contest = survey->contest;
    size_t next[SIDE_COUNT] = {0};
    for (size_t done = 0; done < contest->result->host_count; done++) {
        struct facts facts[SIDE_COUNT] = {0};
        for (int side = 0; side < SIDE_COUNT; side++) {
            const struct pool_side *own = contest->sides[side];
            while (!contest_uses(contest, &own->runs[next[side]]))
                next[side]++;
            size_t host = own->runs[next[side]].host;
            while (next[side] < own->run_count && own->runs[next[side]].host == host)
                facts_add_run(&facts[side], own->runs[next[side]++].run);
        }
        examine(survey, facts, true);
    }
}

void contest_compare_systems(struct contest *contest)
{
    struct survey survey = {contest};
    struct facts facts[SIDE_COUNT] = {0};
    bool fleet = contest->result->host_count > 1;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct pool_side *own = contest->sides[side];
        for (size_t i = 0; i < own->run_count; i++)
            if (contest_uses(contest, &own->runs[i]))
                facts_add_run(&facts[side], own->runs[i].run);
    }
    examine(&survey, facts, !fleet);
    if (fleet)
        examine_each_host(&survey);
    name_index_free(&survey.reported);
}
