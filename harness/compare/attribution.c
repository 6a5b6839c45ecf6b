/* Splits the cost of all mitigations among them. A share is one side's log speed-up over that
 * of all-off. Both are measured against the same baseline boots, so their errors are related. */
#include "harness/compare/analysis.h"

#include <string.h>

/* Some of all-off's tests, whose mean is split. Every side has them. */
struct table {
    const struct comparison_side **sides; /* all-off, and then the mitigations */
    size_t side_count;
    const struct comparison_test **rows;
    size_t row_count;
};

static const struct measurement *cell_of(const struct table *table, size_t row, size_t side)
{
    return analysis_find_row(table->sides[side], table->rows[row])->measurement;
}

/* As the side's own comparison reports it. */
static struct comparison_effect mean_of_side(const struct table *table, size_t side)
{
    KT_SCOPED_MEMORY const struct measurement **cells =
        kt_allocate(table->row_count, sizeof(struct measurement *));
    for (size_t row = 0; row < table->row_count; row++)
        cells[row] = cell_of(table, row, side);
    return effect_of(cells, table->row_count);
}

/* One side's part in a sum. */
struct column {
    double weight;
    bool by_total; /* as its mean is */
};

/* The mean over the rows of a weighted sum of the sides. */
static struct stats_estimate blend(const struct table *table, const struct column *columns)
{
    KT_SCOPED_MEMORY struct measurement_term *terms = NULL;
    size_t count = 0;
    for (size_t side = 0; side < table->side_count; side++)
        for (size_t row = 0; columns[side].weight != 0 && row < table->row_count; row++) {
            const struct measurement *cell = cell_of(table, row, side);
            *KT_APPEND(terms, count) = (struct measurement_term){
                .measurement = cell,
                .kind = columns[side].by_total ? ESTIMATE_TOTAL : effect_kind(cell),
                .weight = columns[side].weight / (double)table->row_count};
        }
    return effect_sum(terms, count);
}

static struct comparison_share share_of(const struct table *table, struct column *columns,
                                        struct stats_estimate total)
{
    struct stats_estimate part = blend(table, columns);
    columns[0].weight -= 1;
    struct stats_estimate apart = blend(table, columns);
    columns[0].weight += 1;
    double covariance = (part.variance + total.variance - apart.variance) / 2;
    struct stats_interval interval = stats_ratio_interval(part, total, covariance);
    return (struct comparison_share){
        .share = part.value / total.value, .low = interval.low, .high = interval.high};
}

static struct comparison_split split_of(const struct table *table)
{
    struct comparison_split split = {.total = mean_of_side(table, 0).ratio};
    if (!(split.total.low > 1 || split.total.high < 1))
        return split;
    KT_SCOPED_MEMORY struct column *columns = kt_allocate(table->side_count, sizeof(*columns));
    for (size_t side = 0; side < table->side_count; side++)
        columns[side].by_total = mean_of_side(table, side).choice == STATS_TOTAL;
    columns[0].weight = 1;
    struct stats_estimate total = blend(table, columns);
    columns[0].weight = 0;
    split.shares = kt_allocate(table->side_count, sizeof(*split.shares));
    for (size_t side = 1; side < table->side_count; side++) {
        columns[side].weight = 1;
        split.shares[side - 1] = share_of(table, columns, total);
        columns[side].weight = 0;
    }
    for (size_t side = 0; side < table->side_count; side++)
        columns[side].weight = side ? -1 : 1;
    split.shares[table->side_count - 1] = share_of(table, columns, total);
    return split;
}

static void split_all(struct comparison_attribution *attribution,
                      const struct comparison_side **sides)
{
    struct table mean = {.sides = sides, .side_count = attribution->mitigation_count + 1};
    for (size_t i = 0; i < sides[0]->test_count; i++) {
        const struct comparison_test *row = &sides[0]->tests[i];
        size_t present = 1;
        while (present < mean.side_count && analysis_find_row(sides[present], row))
            present++;
        if (present < mean.side_count)
            continue;
        struct table alone = {.sides = sides, .side_count = present, .rows = &row, .row_count = 1};
        struct comparison_split *split = KT_APPEND(attribution->tests, attribution->test_count);
        *split = split_of(&alone);
        split->id = row->test->id;
        split->metric = row->metric->name;
        if (row->in_mean)
            *KT_APPEND(mean.rows, mean.row_count) = row;
    }
    attribution->overall = split_of(&mean);
    free(mean.rows);
}

static const struct comparison_side *find_side(const struct comparison *comparison,
                                               const char *label)
{
    for (size_t i = 0; i < comparison->side_count; i++)
        if (strcmp(comparison->sides[i].label, label) == 0)
            return &comparison->sides[i];
    return NULL;
}

void attribution_build(struct comparison *comparison)
{
    const struct plan *plan = comparison->set->plan;
    struct comparison_attribution *attribution = kt_allocate(1, sizeof(*attribution));
    KT_SCOPED_MEMORY const struct comparison_side **sides =
        kt_allocate(plan->side_count + 1, sizeof(struct comparison_side *));
    for (size_t i = 0; i < plan->side_count; i++) {
        const struct plan_side *planned = &plan->sides[i];
        const struct comparison_side *side = find_side(comparison, planned->label);
        if (planned->role == PLAN_ALL_OFF) {
            sides[0] = side;
        } else if (planned->role == PLAN_MITIGATION && side && side->test_count) {
            *KT_APPEND(attribution->mitigations, attribution->mitigation_count) = planned;
            sides[attribution->mitigation_count] = side;
        } else if (planned->role == PLAN_MITIGATION) {
            COMPARISON_WARN(&comparison->warnings, WARNING_SHARE_MISSING, .label = planned->label);
        }
    }
    if (sides[0] && attribution->mitigation_count) {
        split_all(attribution, sides);
        comparison->attribution = attribution;
    } else {
        COMPARISON_WARN(&comparison->warnings, WARNING_NO_SHARES);
        attribution_free(attribution);
    }
}

void attribution_free(struct comparison_attribution *attribution)
{
    if (!attribution)
        return;
    for (size_t i = 0; i < attribution->test_count; i++)
        free(attribution->tests[i].shares);
    free(attribution->overall.shares);
    free(attribution->tests);
    free(attribution->mitigations);
    free(attribution);
}
