/* Which runs share a label, and which label comes first. */
#include "loader.h"
#include "system_diff.h"

#include <string.h>
#include <strings.h>

/* Runs that differ in one of these are no repeats of each other; the first that differs names the
 * kinds. Hosts may differ in all but what was done to them. */
static const char *const unlike_keys[] = {"changes",
                                          "wrap",
                                          "cpu.model",
                                          "kernel.release",
                                          SYSTEM_BOOT_FLAGS,
                                          "emulated",
                                          "kernel.version",
                                          "memory.huge_pages",
                                          "cpu.governor",
                                          "cpu.boost",
                                          "cpu.smt",
                                          "fsgsbase",
                                          "cpus",
                                          "scratch.file_system"};

enum { ACROSS_HOSTS = 2, MAX_SPLITS = 4, ALIKE = KT_LENGTH(unlike_keys) + 1 };

struct label {
    size_t rank;             /* of the key that its runs differ in, or ALIKE */
    char *key, *first_kind;  /* the second is that of its first run */
    struct name_index flags; /* that only some of a host's runs have */
};

static size_t rank_of(const struct system_difference *difference)
{
    for (size_t i = 0; i < KT_LENGTH(unlike_keys); i++)
        if (strcmp(difference->key, unlike_keys[i]) == 0)
            return i;
    return difference->meaning->fixed == SYSTEM_FREE ? ALIKE : ALIKE - 1;
}

static void add_flags(struct label *label, const char *flags)
{
    KT_SCOPED(kt_strings_free) struct kt_strings words = {0};

    kt_strings_split(&words, flags, " ");
    for (size_t i = 0; i < words.count; i++)
        name_index_add(&label->flags, words.items[i], 0);
}

static void examine(struct label *label, const struct system_facts *first,
                    const struct system_facts *own, size_t rank_limit)
{
    KT_SCOPED(system_diff_free) struct system_diff diff = {0};

    system_diff_add(&diff, first, own);
    for (size_t i = 0; i < diff.count; i++) {
        size_t rank = rank_of(&diff.items[i]);

        if (rank < rank_limit && strcmp(diff.items[i].key, SYSTEM_BOOT_FLAGS) == 0) {
            add_flags(label, diff.items[i].before);
            add_flags(label, diff.items[i].after);
        }
        if (rank < rank_limit && rank < label->rank) {
            free(label->key);
            label->key = kt_copy(diff.items[i].key);
            label->rank = rank;
        }
    }
}

/* Compares each run with the first of its label, and the first of its label on its host. */
static void find_differences(const struct result_set *set, struct label *labels)
{
    KT_SCOPED_MEMORY struct system_facts *facts = kt_allocate(set->run_count + 1, sizeof *facts);
    KT_SCOPED(name_index_free) struct name_index firsts = {0};

    for (size_t i = 0; i < set->run_count; i++) {
        const struct result_run *run = &set->runs[i];
        struct label *label = &labels[name_index_find(&set->label_index, run->label)];

        if (name_index_find(&set->given_labels, run->label) != NAME_INDEX_ABSENT)
            continue;

        KT_SCOPED_MEMORY char *place = kt_format("%s\r%s", run->label, run->host_id);
        size_t of_label = name_index_add(&firsts, run->label, i);
        size_t of_host = name_index_add(&firsts, place, i);

        system_facts_add_run(&facts[i], run);
        if (of_label != of_host)
            examine(label, &facts[of_label], &facts[i], ACROSS_HOSTS);
        if (of_host != i) {
            examine(label, &facts[of_host], &facts[i], ALIKE);
            system_facts_free(&facts[i]);
        }
    }
    for (size_t i = 0; i < set->run_count; i++)
        system_facts_free(&facts[i]);
}

/* "seccomp", "preempt=full", "cpu.governor=powersave". */
static char *name_kind(const struct label *label, const struct result_run *run)
{
    KT_SCOPED(system_facts_free) struct system_facts facts = {0};
    KT_SCOPED(kt_strings_free) struct kt_strings words = {0}, own = {0};

    system_facts_add_run(&facts, run);

    const struct system_fact *fact = system_facts_find(&facts, label->key);
    const char *value = fact ? fact->values.items[0] : "unknown";

    if (!fact || strcmp(label->key, SYSTEM_BOOT_FLAGS) != 0)
        return label->rank == 0 || kt_starts_with(label->key, "kernel.")
                   ? kt_copy(value)
                   : kt_format("%s=%s", label->key, value);
    kt_strings_split(&words, value, " ");
    for (size_t i = 0; i < words.count; i++)
        if (name_index_find(&label->flags, words.items[i]) != NAME_INDEX_ABSENT)
            kt_strings_add(&own, words.items[i]);
    return own.count ? kt_strings_join(&own, " ") : kt_copy("no extra flag");
}

static void relabel(struct result_set *set, struct label *label, struct result_run *run)
{
    KT_SCOPED_MEMORY char *kind = name_kind(label, run);
    char *old = run->label;

    if (!label->first_kind) {
        label->first_kind = kt_copy(kind);
        kt_strings_printf(&set->warnings,
                          "The runs labelled \"%.100s\" differ in %.100s, so each kind has a label "
                          "of its own. To choose the labels yourself, use LABEL=FILE.",
                          old, label->key);
    }
    /* A plan finds its sides by their labels. */
    if (!run->plan_block || strcmp(kind, label->first_kind) != 0) {
        run->label = kt_format("%s (%.200s)", old, kind);
        free(old);
    }
}

void result_split_unlike(struct result_set *set)
{
    bool split = true;

    for (int pass = 0; split && pass < MAX_SPLITS; pass++) {
        size_t count = set->labels.count;
        KT_SCOPED_MEMORY struct label *labels = kt_allocate(count + 1, sizeof *labels);

        split = false;
        for (size_t i = 0; i < count; i++)
            labels[i].rank = ALIKE;
        find_differences(set, labels);
        for (size_t i = 0; i < set->run_count; i++) {
            struct label *label = &labels[name_index_find(&set->label_index, set->runs[i].label)];

            split |= label->key != NULL;
            if (label->key)
                relabel(set, label, &set->runs[i]);
        }
        for (size_t i = 0; i < count; i++) {
            free(labels[i].key);
            free(labels[i].first_kind);
            name_index_free(&labels[i].flags);
        }
        result_index_labels(set);
    }
}

struct timed_run {
    double seconds;
    size_t position;
    struct result_run run;
};

static int by_start(const void *left_item, const void *right_item)
{
    const struct timed_run *left = left_item, *right = right_item;

    if (left->seconds != right->seconds)
        return left->seconds < right->seconds ? -1 : 1;
    return (left->position > right->position) - (left->position < right->position);
}

void result_sort_by_start(struct result_set *set, size_t first)
{
    size_t count = set->run_count - first;
    KT_SCOPED_MEMORY struct timed_run *timed = kt_allocate(count + 1, sizeof *timed);

    for (size_t i = 0; i < count; i++) {
        const struct result_run *run = &set->runs[first + i];
        bool follows = i && run->origin == RESULT_FROM_AB && run->experiment == run[-1].experiment;
        double seconds = follows ? timed[i - 1].seconds : result_start_seconds(run);

        timed[i] = (struct timed_run){
            .seconds = isnan(seconds) ? INFINITY : seconds, .position = i, .run = *run};
    }
    qsort(timed, count, sizeof *timed, by_start);
    for (size_t i = 0; i < count; i++)
        set->runs[first + i] = timed[i].run;
    result_index_labels(set);
}

const char *result_earlier_label(const struct result_set *set)
{
    const struct result_run *first = set->runs, *earliest = first;

    if (set->plan || !set->run_count || first->experiment ||
        name_index_find(&set->given_labels, first->label) != NAME_INDEX_ABSENT)
        return NULL;
    for (size_t i = 1; i < set->run_count; i++)
        if (result_start_seconds(&set->runs[i]) < result_start_seconds(earliest))
            earliest = &set->runs[i];
    /* Shells sort a glob with or without regard to case, as the locale has it. */
    bool sorts_later =
        strcmp(earliest->path, first->path) > 0 || strcasecmp(earliest->path, first->path) > 0;

    return sorts_later && strcmp(earliest->label, first->label) != 0 ? earliest->label : NULL;
}
