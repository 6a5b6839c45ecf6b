/* The means of each side's tests, and the verdicts. Holm's correction spans all the sides. */
#include "harness/compare/analysis.h"
#include "harness/compare/effect.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Effects that are tested together. */
struct hypotheses {
    struct hypothesis {
        struct comparison_effect *effect;
        size_t host_count;
    } * items;
    size_t count;
};

static void add_hypothesis(struct hypotheses *list, struct comparison_effect *effect,
                           const struct comparison_side *side)
{
    *KT_APPEND(list->items, list->count) =
        (struct hypothesis){.effect = effect, .host_count = side->host_count};
}

/* Frees the list. */
static void judge(struct hypotheses *list, double margin)
{
    double *p_values = kt_allocate(list->count, sizeof(*p_values));
    size_t tested = 0;
    for (size_t i = 0; i < list->count; i++) {
        p_values[i] = list->items[i].effect->p_value;
        tested += isnan(p_values[i]) ? 0 : 1;
    }
    stats_holm(p_values, list->count);
    for (size_t i = 0; i < list->count; i++) {
        list->items[i].effect->corrected_p_value = p_values[i];
        effect_judge(list->items[i].effect, margin, tested, list->items[i].host_count);
    }
    free(p_values);
    free(list->items);
}

struct members {
    const char *family;
    const struct measurement **items;
    size_t count;
};

/* Without a verdict yet. Frees the members. */
static struct comparison_mean take_mean(struct members *members)
{
    struct comparison_mean mean = {.family = members->family,
                                   .test_count = members->count,
                                   .effect = effect_of(members->items, members->count)};
    free(members->items);
    return mean;
}

/* The side's tests must have their verdicts. */
static void take_families(const struct analysis *analysis, struct hypotheses *hypotheses)
{
    struct comparison_side *side = analysis->result;
    struct members *families = NULL;
    struct name_index index = {0};
    for (size_t i = 0; i < side->test_count; i++) {
        if (!side->tests[i].in_mean)
            continue;
        size_t place = name_index_add(&index, side->tests[i].test->family, side->family_count);
        if (!families || place >= side->family_count)
            KT_APPEND(families, side->family_count)->family = side->tests[i].test->family;
        *KT_APPEND(families[place].items, families[place].count) = &analysis->measurements[i];
    }
    side->families = kt_allocate(side->family_count, sizeof(*side->families));
    for (size_t i = 0; families && i < side->family_count; i++) {
        size_t first_test = (size_t)(families[i].items[0] - analysis->measurements);
        side->families[i] = take_mean(&families[i]);
        /* A family of one is that test, and must not get a second chance. */
        if (families[i].count == 1)
            side->families[i].effect = side->tests[first_test].effect;
        else
            add_hypothesis(hypotheses, &side->families[i].effect, side);
    }
    free(families);
    name_index_free(&index);
}

/* A side in which a slow test crashed must not win for that. One that has no test at all cannot be
 * ranked, and is no reason to leave the others unranked. */
static void take_geomeans(const struct analysis *analyses, size_t count)
{
    struct name_index index = {0};
    size_t *holders = NULL, key_count = 0, ranked = 0,
           **keys = kt_allocate(count, sizeof(size_t *));
    for (size_t s = 0; s < count; s++) {
        const struct comparison_side *side = analyses[s].result;
        bool any = false;
        keys[s] = kt_allocate(side->test_count, sizeof(size_t));
        for (size_t i = 0; i < side->test_count; i++) {
            char *key = kt_format("%zu %s", side->tests[i].runs[OTHER_SIDE]->position,
                                  side->tests[i].metric->name);
            keys[s][i] = name_index_add(&index, key, key_count);
            if (keys[s][i] >= key_count)
                KT_APPEND(holders, key_count);
            holders[keys[s][i]]++;
            any |= side->tests[i].in_mean;
            free(key);
        }
        ranked += any;
    }
    for (size_t s = 0; s < count; s++) {
        struct comparison_side *side = analyses[s].result;
        struct members all = {0}, common = {0};
        for (size_t i = 0; holders && i < side->test_count; i++) {
            if (side->tests[i].in_mean)
                *KT_APPEND(all.items, all.count) = &analyses[s].measurements[i];
            if (side->tests[i].in_mean && holders[keys[s][i]] == ranked)
                *KT_APPEND(common.items, common.count) = &analyses[s].measurements[i];
        }
        side->geomean = take_mean(&all);
        side->common = take_mean(&common);
        free(keys[s]);
    }
    free(keys);
    free(holders);
    name_index_free(&index);
}

void verdicts_give(struct analysis *analyses, size_t count)
{
    struct hypotheses tests = {0}, families = {0}, geomeans = {0}, common = {0};
    if (!count)
        return;
    double margin = analyses->settings->margin;
    for (size_t s = 0; s < count; s++)
        for (size_t i = 0; i < analyses[s].result->test_count; i++)
            add_hypothesis(&tests, &analyses[s].result->tests[i].effect, analyses[s].result);
    judge(&tests, margin);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && analyses[end].result->runs[BASELINE_SIDE] ==
                                  analyses[first].result->runs[BASELINE_SIDE])
            end++;
        take_geomeans(analyses + first, end - first);
    }
    for (size_t s = 0; s < count; s++) {
        struct comparison_side *side = analyses[s].result;
        for (size_t i = 0; i < side->test_count; i++)
            side->verdict_counts[side->tests[i].effect.verdict]++;
        take_families(&analyses[s], &families);
        add_hypothesis(&geomeans, &side->geomean.effect, side);
        add_hypothesis(&common, &side->common.effect, side);
    }
    judge(&families, margin);
    judge(&geomeans, margin);
    judge(&common, margin);
}
