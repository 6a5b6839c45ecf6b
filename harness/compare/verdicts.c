/* The means of each side's tests, and the verdicts. Holm's correction spans all the sides. */
#include "harness/compare/analysis.h"

struct members {
    const struct measurement **items;
    size_t count;
};

/* Without a verdict yet. Frees the members. */
static void take_mean(struct comparison_mean *mean, struct members *members)
{
    mean->test_count = members->count;
    mean->effect = effect_of(members->items, members->count);
    free(members->items);
}

/* The side's tests must have their verdicts. */
static void take_families(struct comparison_side *side, struct effects *to_judge)
{
    KT_SCOPED_MEMORY struct members *members = kt_allocate(side->test_count, sizeof(*members));
    KT_SCOPED(name_index_free) struct name_index index = {0};
    for (size_t i = 0; i < side->test_count; i++) {
        const struct comparison_test *row = &side->tests[i];
        if (!row->in_mean)
            continue;
        size_t place = name_index_add(&index, row->test->family, side->family_count);
        /* A family of one is that test, and must not get a second chance. */
        if (place == side->family_count)
            *KT_APPEND(side->families, side->family_count) = (struct comparison_mean){
                .family = row->test->family, .test_count = 1, .effect = row->effect};
        *KT_APPEND(members[place].items, members[place].count) = row->measurement;
    }
    for (size_t i = 0; i < side->family_count; i++) {
        if (members[i].count == 1) {
            free(members[i].items);
            continue;
        }
        take_mean(&side->families[i], &members[i]);
        *KT_APPEND(to_judge->items, to_judge->count) = &side->families[i].effect;
    }
}

static void take_geomean(struct comparison_side *side)
{
    struct members all = {0};
    for (size_t i = 0; i < side->test_count; i++)
        if (side->tests[i].in_mean)
            *KT_APPEND(all.items, all.count) = side->tests[i].measurement;
    take_mean(&side->geomean, &all);
}

/* A side in which a slow test crashed must not win for that. One that has no test at all cannot be
 * ranked, and is no reason to leave the others unranked. */
static void take_common_means(struct comparison_side *sides, size_t count)
{
    KT_SCOPED_MEMORY struct members *common = kt_allocate(count, sizeof(*common));
    const struct comparison_side *first = sides;
    while (!first->geomean.test_count && first + 1 < sides + count)
        first++;
    for (size_t i = 0; i < first->test_count; i++) {
        const struct comparison_test *row = &first->tests[i];
        bool in_all = row->in_mean;
        for (size_t s = 0; in_all && s < count; s++)
            in_all = !sides[s].geomean.test_count || analysis_find_row(&sides[s], row);
        for (size_t s = 0; in_all && s < count; s++)
            if (sides[s].geomean.test_count)
                *KT_APPEND(common[s].items, common[s].count) =
                    analysis_find_row(&sides[s], row)->measurement;
    }
    for (size_t s = 0; s < count; s++)
        take_mean(&sides[s].common, &common[s]);
}

void verdicts_give(struct comparison_side *sides, size_t count, double margin)
{
    struct effects tests = {0}, families = {0}, geomeans = {0}, common = {0};
    for (size_t s = 0; s < count; s++)
        for (size_t i = 0; i < sides[s].test_count; i++)
            *KT_APPEND(tests.items, tests.count) = &sides[s].tests[i].effect;
    effect_judge(&tests, margin);
    for (size_t s = 0; s < count; s++) {
        struct comparison_side *side = &sides[s];
        for (size_t i = 0; i < side->test_count; i++)
            side->verdict_counts[side->tests[i].effect.verdict]++;
        take_families(side, &families);
        take_geomean(side);
        *KT_APPEND(geomeans.items, geomeans.count) = &side->geomean.effect;
        *KT_APPEND(common.items, common.count) = &side->common.effect;
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sides[end].runs[BASELINE_SIDE] == sides[first].runs[BASELINE_SIDE])
            end++;
        take_common_means(sides + first, end - first);
    }
    effect_judge(&families, margin);
    effect_judge(&geomeans, margin);
    effect_judge(&common, margin);
}
