/* Splits the cost of all mitigations among them. A share is one side's log speed-up over that
 * of all-off. Both are measured against the same baseline boots, so their errors are related. */
#include "harness/compare/analysis.h"
#include "harness/compare/effect.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One measurement of every side for each test: a row starts with all-off's. */
struct table {
    const struct measurement **cells;
    size_t width;
};

/* Some rows of the table, whose mean is split. */
struct rows {
    const struct measurement **cells;
    size_t width, count;
    struct comparison_effect *means; /* of each side, as its own comparison reports it */
};

static struct comparison_effect mean_of_column(const struct rows *rows, size_t column)
{
    const struct measurement **cells = kt_allocate(rows->count, sizeof(struct measurement *));
    for (size_t row = 0; row < rows->count; row++)
        cells[row] = rows->cells[row * rows->width + column];
    struct comparison_effect mean = effect_of(cells, rows->count);
    free(cells);
    return mean;
}

/* The mean over the rows of a weighted sum of the sides. */
static struct stats_estimate blend(const struct rows *rows, const double *weights)
{
    struct effect_term *terms = NULL;
    size_t count = 0;
    for (size_t column = 0; column < rows->width; column++)
        for (size_t row = 0; weights[column] != 0 && row < rows->count; row++) {
            const struct measurement *cell = rows->cells[row * rows->width + column];
            bool by_total = rows->means[column].choice == STATS_TOTAL;
            *KT_APPEND(terms, count) =
                (struct effect_term){.measurement = cell,
                                     .kind = by_total ? ESTIMATE_TOTAL : effect_kind(cell),
                                     .weight = weights[column] / (double)rows->count};
        }
    struct stats_estimate sum = effect_sum(terms, count);
    free(terms);
    return sum;
}

static struct comparison_share share_of(const struct rows *rows, double *weights,
                                        struct stats_estimate total)
{
    struct stats_estimate part = blend(rows, weights);
    weights[0] -= 1;
    struct stats_estimate apart = blend(rows, weights);
    weights[0] += 1;
    double covariance = (part.variance + total.variance - apart.variance) / 2;
    struct stats_interval interval = stats_ratio_interval(part, total, covariance);
    return (struct comparison_share){
        .share = part.value / total.value, .low = interval.low, .high = interval.high};
}

static void share_out(struct comparison_split *split, const struct rows *rows)
{
    double *weights = kt_allocate(rows->width, sizeof(*weights));
    weights[0] = 1;
    struct stats_estimate total = blend(rows, weights);
    weights[0] = 0;
    split->shares = kt_allocate(rows->width, sizeof(*split->shares));
    for (size_t column = 1; column < rows->width; column++) {
        weights[column] = 1;
        split->shares[column - 1] = share_of(rows, weights, total);
        weights[column] = 0;
    }
    for (size_t column = 0; column < rows->width; column++)
        weights[column] = column ? -1 : 1;
    split->shares[rows->width - 1] = share_of(rows, weights, total);
    free(weights);
}

static struct comparison_split split_of(const struct table *table, size_t first_row,
                                        size_t row_count)
{
    struct rows rows = {.cells = table->cells + first_row * table->width,
                        .width = table->width,
                        .count = row_count,
                        .means = kt_allocate(table->width, sizeof(*rows.means))};
    for (size_t column = 0; column < rows.width; column++)
        rows.means[column] = mean_of_column(&rows, column);
    struct comparison_split split = {.total = rows.means[0].ratio};
    if (split.total.low > 1 || split.total.high < 1)
        share_out(&split, &rows);
    free(rows.means);
    return split;
}

static char *row_key(const struct comparison_test *row)
{
    return kt_format("%zu %s%s", strlen(row->test->id), row->test->id, row->metric->name);
}

/* A row for each of all-off's tests, with NULL where a side lacks it. */
static void fill(struct table *table, const struct analysis *const *columns)
{
    const struct comparison_side *all_off = columns[0]->result;
    struct name_index rows = {0};
    table->cells = kt_allocate(all_off->test_count * table->width, sizeof(struct measurement *));
    for (size_t column = 0; column < table->width; column++)
        for (size_t i = 0; i < columns[column]->result->test_count; i++) {
            char *key = row_key(&columns[column]->result->tests[i]);
            size_t row = column ? name_index_find(&rows, key) : name_index_add(&rows, key, i);
            if (row != NAME_INDEX_ABSENT)
                table->cells[row * table->width + column] = &columns[column]->measurements[i];
            free(key);
        }
    name_index_free(&rows);
}

static void split_all(struct comparison_attribution *attribution,
                      const struct analysis *const *columns)
{
    const struct comparison_side *all_off = columns[0]->result;
    struct table table = {.width = attribution->mitigation_count + 1};
    size_t in_mean = 0;
    fill(&table, columns);
    for (size_t row = 0; row < all_off->test_count; row++) {
        const struct measurement **cells = table.cells + row * table.width;
        size_t present = 0;
        while (present < table.width && cells[present])
            present++;
        if (present < table.width)
            continue;
        struct comparison_split *split = KT_APPEND(attribution->tests, attribution->test_count);
        *split = split_of(&table, row, 1);
        split->id = all_off->tests[row].test->id;
        split->metric = all_off->tests[row].metric->name;
        if (all_off->tests[row].in_mean)
            memmove(table.cells + in_mean++ * table.width, cells,
                    table.width * sizeof(struct measurement *));
    }
    attribution->overall = (struct comparison_split){.total = effect_of(NULL, 0).ratio};
    if (in_mean)
        attribution->overall = split_of(&table, 0, in_mean);
    free(table.cells);
}

static const struct analysis *find_analysis(const struct analysis *analyses, size_t count,
                                            const char *label)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(analyses[i].result->label, label) == 0)
            return &analyses[i];
    return NULL;
}

struct comparison_attribution *attribution_build(const struct plan *plan,
                                                 const struct analysis *analyses, size_t count,
                                                 struct comparison_warnings *warnings)
{
    struct comparison_attribution *attribution = kt_allocate(1, sizeof(*attribution));
    const struct analysis **columns = kt_allocate(plan->side_count + 1, sizeof(struct analysis *));
    for (size_t i = 0; i < plan->side_count; i++) {
        const struct plan_side *side = &plan->sides[i];
        const struct analysis *analysis = find_analysis(analyses, count, side->label);
        if (side->role == PLAN_ALL_OFF) {
            columns[0] = analysis;
        } else if (side->role == PLAN_MITIGATION && analysis && analysis->result->test_count) {
            *KT_APPEND(attribution->mitigations, attribution->mitigation_count) = side;
            columns[attribution->mitigation_count] = analysis;
        } else if (side->role == PLAN_MITIGATION) {
            COMPARISON_WARN(warnings, WARNING_SHARE_MISSING, .label = side->label);
        }
    }
    if (columns[0] && attribution->mitigation_count) {
        split_all(attribution, columns);
    } else {
        COMPARISON_WARN(warnings, WARNING_NO_SHARES);
        attribution_free(attribution);
        attribution = NULL;
    }
    free(columns);
    return attribution;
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
