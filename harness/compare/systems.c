/* Checks the experiment: what differs between the two sides, and what should not have. */
#include "harness/compare/contest.h"
#include "harness/results/system_diff.h"

#include <stdlib.h>
#include <string.h>

/* The systems of both sides are compared as wholes, and then on each host of a fleet, where one
 * host's change can hide among the values of the others. Each finding is reported once. */
struct survey {
    struct contest *contest;
    struct name_index reported; /* keys of differences */
    bool warned_of_flags, warned_of_pooling[SIDE_COUNT];
};

static void report_difference(struct survey *survey, const struct system_difference *difference)
{
    const char *confounder = difference->meaning->confounder;
    size_t count = survey->reported.count;
    if (name_index_add(&survey->reported, difference->key, count) != count)
        return;
    contest_add_difference(survey->contest, difference->key, difference->before, difference->after,
                           confounder != NULL);
    if (confounder)
        kt_strings_printf(&survey->contest->result->warnings,
                          "The %s differs (%s against %s), which can move scores by itself.",
                          confounder, difference->after, difference->before);
}

static void compare_facts(struct survey *survey, const struct system_facts facts[SIDE_COUNT],
                          bool one_host)
{
    struct system_diff diff = {0};
    const struct system_difference *flags = NULL;
    bool recorded = false, mitigation_differs = false;
    system_diff_add(&diff, &facts[BASELINE_SIDE], &facts[LABEL_SIDE]);
    for (size_t i = 0; i < diff.count; i++) {
        report_difference(survey, &diff.items[i]);
        mitigation_differs |= diff.items[i].meaning->mitigation;
        if (strcmp(diff.items[i].key, SYSTEM_BOOT_FLAGS) == 0)
            flags = &diff.items[i];
    }
    for (size_t i = 0; i < facts[LABEL_SIDE].count; i++)
        recorded |= kt_starts_with(facts[LABEL_SIDE].items[i].key, "vulnerabilities.") &&
                    system_facts_find(&facts[BASELINE_SIDE], facts[LABEL_SIDE].items[i].key);
    if (flags && one_host && recorded && !mitigation_differs && !survey->warned_of_flags) {
        survey->warned_of_flags = true;
        kt_strings_printf(&survey->contest->result->warnings,
                          "The boot flags differ (%s against %s), but no effective mitigation "
                          "does: the kernel reports the same state on both sides%s.",
                          strcmp(flags->after, "-") ? flags->after : "none",
                          strcmp(flags->before, "-") ? flags->before : "none",
                          survey->contest->result->host_count > 1 ? " of at least one host" : "");
    }
    system_diff_free(&diff);
}

/* Runs that share a label should be repeats of one thing, though hosts may differ from each other
 * in all but what was done to them. */
static void check_pooling(struct survey *survey, const struct system_facts *facts, int side,
                          bool one_host)
{
    for (size_t i = 0; i < facts->count && !survey->warned_of_pooling[side]; i++) {
        const struct system_fact *fact = &facts->items[i];
        const struct system_meaning *meaning = system_meaning(fact->key);
        bool of_machine =
            meaning->mitigation || meaning->confounder || !strcmp(fact->key, "kernel.release");
        bool of_experiment = !strcmp(fact->key, "changes") || !strcmp(fact->key, "wrap");
        if (fact->values.count < 2 || !(of_experiment || (of_machine && one_host)))
            continue;
        char *values = kt_strings_join(&fact->values, " / ");
        kt_strings_printf(&survey->contest->result->warnings,
                          "The runs pooled as %s are not alike: they differ in %s (%s).",
                          survey->contest->sides[side]->label, fact->key, values);
        free(values);
        survey->warned_of_pooling[side] = true;
    }
}

/* Frees the facts. */
static void examine(struct survey *survey, struct system_facts facts[SIDE_COUNT], bool one_host)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        check_pooling(survey, &facts[side], side, one_host);
    compare_facts(survey, facts, one_host);
    for (int side = 0; side < SIDE_COUNT; side++)
        system_facts_free(&facts[side]);
}

static void examine_each_host(struct survey *survey)
{
    const struct contest *contest = survey->contest;
    size_t next[SIDE_COUNT] = {0};
    for (size_t done = 0; done < contest->result->host_count; done++) {
        struct system_facts facts[SIDE_COUNT] = {0};
        for (int side = 0; side < SIDE_COUNT; side++) {
            const struct pool_side *own = contest->sides[side];
            while (!contest_uses(contest, &own->runs[next[side]]))
                next[side]++;
            size_t host = own->runs[next[side]].host;
            while (next[side] < own->run_count && own->runs[next[side]].host == host)
                system_facts_add_run(&facts[side], own->runs[next[side]++].run);
        }
        examine(survey, facts, true);
    }
}

void contest_compare_systems(struct contest *contest)
{
    struct survey survey = {contest};
    struct system_facts facts[SIDE_COUNT] = {0};
    bool fleet = contest->result->host_count > 1;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct pool_side *own = contest->sides[side];
        for (size_t i = 0; i < own->run_count; i++)
            if (contest_uses(contest, &own->runs[i]))
                system_facts_add_run(&facts[side], own->runs[i].run);
    }
    examine(&survey, facts, !fleet);
    if (fleet)
        examine_each_host(&survey);
    name_index_free(&survey.reported);
}
