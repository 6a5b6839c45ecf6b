/* Checks the experiment: what differs between the two sides, and what should not have.
 *
 * The systems of both sides are compared as wholes, and then on each host of a fleet, where one
 * host's change can hide among the values of the others. Each finding is reported once. */
#include "harness/compare/analysis.h"

#include <string.h>

/* Where two builds differ in only a few options, those are the experiment. */
static void fold_differences(struct comparison_side *side)
{
    enum { FEW = 10 };
    struct system_diff *diff = &side->differences;
    for (size_t i = 0; i < diff->count; i++)
        side->folded_count += diff->items[i].meaning->folded;
    if (side->folded_count > FEW)
        return;
    side->folded_count = 0;
    for (size_t i = 0; i < diff->count; i++)
        if (diff->items[i].meaning->folded)
            diff->items[i].meaning = &system_ordinary;
}

static void compare_facts(struct analysis *analysis, const struct system_facts facts[BOTH_SIDES],
                          bool one_host)
{
    struct comparison_side *result = analysis->result;
    KT_SCOPED(system_diff_free) struct system_diff diff = {0};
    const struct system_difference *flags = NULL;
    bool recorded = false, mitigation_differs = false;
    system_diff_add(&diff, &facts[BASELINE_SIDE], &facts[OTHER_SIDE]);
    for (size_t i = 0; i < diff.count; i++) {
        const struct system_difference *item = &diff.items[i];
        const char *confounder = item->meaning->confounder;
        if (analysis_add_difference(analysis, *item) && confounder)
            COMPARISON_WARN(&result->warnings, WARNING_CONFOUNDER, .subject = confounder,
                            .before = item->before, .after = item->after);
        mitigation_differs |= item->meaning->mitigation;
        if (strcmp(item->key, SYSTEM_BOOT_FLAGS) == 0)
            flags = item;
    }
    for (size_t i = 0; i < facts[OTHER_SIDE].count; i++)
        recorded |= kt_starts_with(facts[OTHER_SIDE].items[i].key, "vulnerabilities.") &&
                    system_facts_find(&facts[BASELINE_SIDE], facts[OTHER_SIDE].items[i].key);
    if (flags && one_host && recorded && !mitigation_differs && !analysis->warned_of_flags) {
        analysis->warned_of_flags = true;
        COMPARISON_WARN(&result->warnings,
                        result->host_count > 1 ? WARNING_IDLE_FLAGS_ON_A_HOST : WARNING_IDLE_FLAGS,
                        .before = strcmp(flags->before, "-") ? flags->before : "none",
                        .after = strcmp(flags->after, "-") ? flags->after : "none");
    }
}

/* Runs that share a label should be repeats of one thing, though hosts may differ from each other
 * in all but what was done to them. */
static void check_pooling(struct analysis *analysis, const struct system_facts *facts, int side,
                          bool one_host)
{
    struct comparison_side *result = analysis->result;
    for (size_t i = 0; i < facts->count && !analysis->warned_of_pooling[side]; i++) {
        const struct system_fact *fact = &facts->items[i];
        if (fact->values.count < 2)
            continue;
        const struct system_meaning *meaning = system_meaning(fact->key);
        bool of_machine =
            meaning->mitigation || meaning->confounder || !strcmp(fact->key, "kernel.release");
        bool of_experiment = !strcmp(fact->key, "changes") || !strcmp(fact->key, "wrap");
        if (!of_experiment && !(of_machine && one_host))
            continue;
        KT_SCOPED_MEMORY char *values = kt_strings_join(&fact->values, " / ");
        COMPARISON_WARN(&result->warnings, WARNING_UNLIKE_RUNS, .label = result->runs[side]->label,
                        .subject = fact->key, .after = values);
        analysis->warned_of_pooling[side] = true;
    }
}

/* Takes the runs that take part from `next` on: all of them, or those of the next host. */
static void examine(struct analysis *analysis, size_t next[BOTH_SIDES], bool all)
{
    struct system_facts facts[BOTH_SIDES] = {0};
    bool one_host = !all || analysis->result->host_count < 2;
    for (int side = 0; side < BOTH_SIDES; side++) {
        const struct side_runs *own = analysis->result->runs[side];
        for (const struct side_run *first = NULL; next[side] < own->run_count; next[side]++) {
            const struct side_run *run = &own->runs[next[side]];
            if (!analysis_uses(analysis, run))
                continue;
            if (!all && first && run->host != first->host)
                break;
            first = run;
            system_facts_add_run(&facts[side], run->run);
        }
        check_pooling(analysis, &facts[side], side, one_host);
    }
    compare_facts(analysis, facts, one_host);
    for (int side = 0; side < BOTH_SIDES; side++)
        system_facts_free(&facts[side]);
}

void check_systems(struct analysis *analysis)
{
    size_t next[BOTH_SIDES] = {0}, host_count = analysis->result->host_count;
    examine(analysis, (size_t[BOTH_SIDES]){0}, true);
    for (size_t done = 0; host_count > 1 && done < host_count; done++)
        examine(analysis, next, false);
    fold_differences(analysis->result);
}
