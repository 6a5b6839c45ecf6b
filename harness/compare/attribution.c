/* Splits the cost of all mitigations among them. A share is one variant's log speed-up over that
 * of all-off. Both are measured against the same baseline boots, so their errors are related. */
#include "harness/compare/contest.h"
#include "harness/compare/effect.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One measurement of every variant for each test: a row starts with all-off's. */
struct grid {
    const struct measurement **cells;
    size_t width;
};

/* Some rows of the grid, whose mean is split. */
struct rows {
    const struct measurement **cells;
    size_t width, count;
    struct comparison_effect *means; /* of each variant, as its own comparison reports it */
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

/* The mean over the rows of a weighted sum of the variants. */
static struct stats_estimate blend(const struct rows *rows, const double *weights)
{
    struct effect_term *terms = NULL;
    size_t count = 0;
    for (size_t column = 0; column < rows->width; column++)
        for (size_t row = 0; weights[column] != 0 && row < rows->count; row++) {
            const struct measurement *cell = rows->cells[row * rows->width + column];
            bool total_leads = rows->means[column].lead == STATS_TOTAL_LEADS;
            *KT_APPEND(terms, count) = (struct effect_term){
                cell, total_leads ? MEASUREMENT_TOTAL : measurement_leading(cell),
                weights[column] / (double)rows->count};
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
    return (struct comparison_share){part.value / total.value, interval.low, interval.high};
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
    split->remainder = share_of(rows, weights, total);
    free(weights);
}

static struct comparison_split split_of(const struct grid *grid, size_t first_row, size_t row_count)
{
    struct rows rows = {grid->cells + first_row * grid->width, grid->width, row_count,
                        kt_allocate(grid->width, sizeof(*rows.means))};
    for (size_t column = 0; column < rows.width; column++)
        rows.means[column] = mean_of_column(&rows, column);
    struct comparison_split split = {.total = rows.means[0].ratio, .remainder = {NAN, NAN, NAN}};
    if (split.total.low > 1 || split.total.high < 1)
        share_out(&split, &rows);
    free(rows.means);
    return split;
}

static char *row_key(const struct comparison_test *row)
{
    return kt_format("%zu %s%s", strlen(row->test->id), row->test->id, row->metric->name);
}

/* A row for each of all-off's tests, with NULL where a variant lacks it. */
static void fill(struct grid *grid, const struct contest *const *columns)
{
    const struct comparison_label *all_off = columns[0]->result;
    struct name_index rows = {0};
    grid->cells = kt_allocate(all_off->test_count * grid->width + 1, sizeof(struct measurement *));
    for (size_t column = 0; column < grid->width; column++)
        for (size_t i = 0; i < columns[column]->result->test_count; i++) {
            char *key = row_key(&columns[column]->result->tests[i]);
            size_t row = column ? name_index_find(&rows, key) : name_index_add(&rows, key, i);
            if (row != NAME_INDEX_ABSENT)
                grid->cells[row * grid->width + column] = &columns[column]->measurements[i];
            free(key);
        }
    name_index_free(&rows);
}

static void split_all(struct comparison_attribution *attribution,
                      const struct contest *const *columns)
{
    const struct comparison_label *all_off = columns[0]->result;
    struct grid grid = {.width = attribution->mitigation_count + 1};
    size_t voters = 0;
    fill(&grid, columns);
    for (size_t row = 0; row < all_off->test_count; row++) {
        const struct measurement **cells = grid.cells + row * grid.width;
        size_t present = 0;
        while (present < grid.width && cells[present])
            present++;
        if (present < grid.width)
            continue;
        struct comparison_split *split = KT_APPEND(attribution->tests, attribution->test_count);
        *split = split_of(&grid, row, 1);
        split->id = all_off->tests[row].test->id;
        split->metric = all_off->tests[row].metric->name;
        if (all_off->tests[row].votes)
            memmove(grid.cells + voters++ * grid.width, cells,
                    grid.width * sizeof(struct measurement *));
    }
    attribution->overall =
        (struct comparison_split){.total = {NAN, NAN, NAN}, .remainder = {NAN, NAN, NAN}};
    if (voters)
        attribution->overall = split_of(&grid, 0, voters);
    free(grid.cells);
}

static const struct contest *find_contest(const struct contest *contests, size_t count,
                                          const char *label)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(contests[i].result->label, label) == 0)
            return &contests[i];
    return NULL;
}

struct comparison_attribution *attribution_build(const struct plan *plan,
                                                 const struct contest *contests, size_t count,
                                                 struct kt_strings *warnings)
{
    struct comparison_attribution *attribution = kt_allocate(1, sizeof(*attribution));
    const struct contest **columns = kt_allocate(plan->side_count + 1, sizeof(struct contest *));
    for (size_t i = 0; i < plan->side_count; i++) {
        const struct plan_side *variant = &plan->sides[i];
        const struct contest *contest = find_contest(contests, count, variant->label);
        if (variant->role == PLAN_ALL_OFF) {
            columns[0] = contest;
        } else if (variant->role == PLAN_MITIGATION && contest && contest->result->test_count) {
            *KT_APPEND(attribution->mitigations, attribution->mitigation_count) = variant;
            columns[attribution->mitigation_count] = contest;
        } else if (variant->role == PLAN_MITIGATION) {
            kt_strings_printf(warnings, "%s has no result, so its share is part of the remainder.",
                              variant->label);
        }
    }
    if (columns[0] && attribution->mitigation_count) {
        split_all(attribution, columns);
    } else {
        kt_strings_add(warnings, "Shares need boots with all mitigations off, and with one off.");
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
