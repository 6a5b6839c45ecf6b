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

/* With Holm's correction. */
static void judge_together(const struct contest *contest, struct comparison_effect **effects,
                           size_t count)
{
    double *p_values = kt_allocate(count + 1, sizeof(*p_values));
    size_t tested = 0;
    for (size_t i = 0; i < count; i++) {
        p_values[i] = effects[i]->p_value;
        tested += isnan(p_values[i]) ? 0 : 1;
    }
    stats_holm(p_values, count);
    for (size_t i = 0; i < count; i++) {
        effects[i]->corrected_p_value = p_values[i];
        effect_judge(effects[i], contest->settings->margin, tested, contest->result->host_count);
    }
    free(p_values);
}

static void judge_tests(struct contest *contest)
{
    struct comparison_label *result = contest->result;
    struct comparison_effect **effects =
        kt_allocate(result->test_count + 1, sizeof(struct comparison_effect *));
    for (size_t i = 0; i < result->test_count; i++)
        effects[i] = &result->tests[i].effect;
    judge_together(contest, effects, result->test_count);
    for (size_t i = 0; i < result->test_count; i++)
        result->verdict_counts[effects[i]->verdict]++;
    free(effects);
}

/* Without a verdict yet. Frees the voters. */
static struct comparison_mean take_mean(struct voters *voters)
{
    struct comparison_mean mean = {voters->family, voters->count, effect_none()};
    if (voters->count)
        mean.effect = effect_of(voters->items, voters->count);
    free(voters->items);
    return mean;
}

static void judge_families(struct contest *contest, struct voters *families, size_t count)
{
    struct comparison_label *result = contest->result;
    struct comparison_effect **effects = kt_allocate(count + 1, sizeof(struct comparison_effect *));
    size_t judged = 0;
    result->families = kt_allocate(count + 1, sizeof(*result->families));
    result->family_count = count;
    for (size_t i = 0; i < count; i++) {
        size_t first_test = (size_t)(families[i].items[0] - contest->measurements);
        result->families[i] = take_mean(&families[i]);
        /* A family of one is that test, and must not get a second chance. */
        if (families[i].count == 1)
            result->families[i].effect = result->tests[first_test].effect;
        else
            effects[judged++] = &result->families[i].effect;
    }
    judge_together(contest, effects, judged);
    free(effects);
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
    result->geomean = take_mean(&all);
    effect_judge(&result->geomean.effect, contest->settings->margin, 1, result->host_count);
    judge_families(contest, families, family_count);
    free(families);
    name_index_free(&family_index);
}
