/* The verdicts of a label's tests, and their means. */
#include "harness/compare/contest.h"
#include "harness/compare/effect.h"

#include <math.h>
#include <stdlib.h>

struct voters {
    const char *family;
    const struct measurement **items;
    size_t count;
};

static void judge_tests(struct contest *contest)
{
    struct comparison_label *result = contest->result;
    double *p_values = kt_allocate(result->test_count + 1, sizeof(*p_values));
    size_t tested = 0;
    for (size_t i = 0; i < result->test_count; i++) {
        p_values[i] = result->tests[i].effect.p_value;
        tested += isnan(p_values[i]) ? 0 : 1;
    }
    stats_holm(p_values, result->test_count);
    for (size_t i = 0; i < result->test_count; i++) {
        struct comparison_effect *effect = &result->tests[i].effect;
        effect->corrected_p_value = p_values[i];
        effect_judge(effect, contest->settings->margin, tested, result->host_count);
        result->verdict_counts[effect->verdict]++;
    }
    free(p_values);
}

/* Frees the voters. */
static struct comparison_mean take_mean(const struct contest *contest, struct voters *voters)
{
    struct comparison_mean mean = {voters->family, voters->count, effect_none()};
    if (voters->count) {
        mean.effect = effect_of(voters->items, voters->count);
        effect_judge(&mean.effect, contest->settings->margin, 1, contest->result->host_count);
    }
    free(voters->items);
    return mean;
}

void contest_judge(struct contest *contest)
{
    struct comparison_label *result = contest->result;
    struct voters all = {0}, *families = NULL;
    struct name_index family_index = {0};
    size_t family_count = 0;
    judge_tests(contest);
    for (size_t i = 0; i < result->test_count; i++) {
        if (!result->tests[i].votes)
            continue;
        const char *name = result->tests[i].test->family;
        size_t place = name_index_add(&family_index, name, family_count);
        if (place >= family_count)
            KT_APPEND(families, family_count)->family = name;
        *KT_APPEND(families[place].items, families[place].count) = &contest->measurements[i];
        *KT_APPEND(all.items, all.count) = &contest->measurements[i];
    }
    result->geomean = take_mean(contest, &all);
    for (size_t i = 0; i < family_count; i++)
        *KT_APPEND(result->families, result->family_count) = take_mean(contest, &families[i]);
    free(families);
    name_index_free(&family_index);
}
