#include "sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_side(struct html_sheet *sheet, const struct pool_side *side, bool is_baseline)
{
    for (size_t t = 0; t < side->test_count; t++) {
        const struct pool_test *runs = &side->tests[t];
        struct html_row *row = &sheet->rows[runs->position];
        struct html_cell *cell = KT_APPEND(row->cells, row->cell_count);

        *cell = (struct html_cell){side->label, is_baseline, runs, runs->entries[0].test};
        for (size_t i = runs->entry_count; i-- > 0;)
            if (runs->entries[i].test->status == RESULT_OK)
                cell->record = runs->entries[i].test;
    }
}

/* The cell of the side that was added last, or NULL if it lacks the test. */
static struct html_cell *latest_cell(struct html_sheet *sheet, const struct pool_side *side,
                                     const char *id)
{
    size_t position = name_index_find(&sheet->comparison->set->test_id_index, id);
    struct html_row *row = position < sheet->row_count ? &sheet->rows[position] : NULL;

    if (!row || !row->cell_count || row->cells[row->cell_count - 1].label != side->label)
        return NULL;
    return &row->cells[row->cell_count - 1];
}

static void add_label(struct html_sheet *sheet, const struct comparison_label *label)
{
    const struct pool_side *side = pool_find_side(&sheet->pool, label->label);

    add_side(sheet, side, false);
    for (size_t i = 0; i < label->test_count; i++) {
        struct html_cell *cell = latest_cell(sheet, side, label->tests[i].test->id);

        if (cell && cell->compared_count++ == 0)
            cell->compared = &label->tests[i];
    }
    for (size_t i = 0; i < label->left_out_count; i++) {
        struct html_cell *cell = latest_cell(sheet, side, label->left_out[i].id);

        if (cell)
            cell->left_out = label->left_out[i].reason;
    }
}

void html_sheet_build(struct html_sheet *sheet, const struct comparison *comparison)
{
    *sheet = (struct html_sheet){comparison, .row_count = comparison->set->test_ids.count};
    sheet->rows = kt_allocate(sheet->row_count, sizeof *sheet->rows);
    pool_build(&sheet->pool, comparison->set);
    add_side(sheet, pool_find_side(&sheet->pool, comparison->baseline), true);
    for (size_t i = 0; i < comparison->label_count; i++)
        add_label(sheet, &comparison->labels[i]);
}

void html_sheet_free(struct html_sheet *sheet)
{
    for (size_t i = 0; i < sheet->row_count; i++)
        free(sheet->rows[i].cells);
    free(sheet->rows);
    pool_free(&sheet->pool);
}

const struct result_test *html_row_record(const struct html_row *row)
{
    for (size_t i = 0; i < row->cell_count; i++)
        if (row->cells[i].record->status == RESULT_OK)
            return row->cells[i].record;
    return row->cells[0].record;
}

const struct result_metric *html_shown_metric(const struct html_sheet *sheet,
                                              const struct result_test *record)
{
    const struct result_metric *chosen = result_find_metric(record, sheet->comparison->metric);

    if (record->status != RESULT_OK)
        return NULL;
    return chosen ? chosen : &record->metrics[0];
}

static bool same_metric(const struct result_metric *left, const struct result_metric *right)
{
    return strcmp(left->name, right->name) == 0 && strcmp(left->unit, right->unit) == 0;
}

static bool is_pooled(const struct html_cell *cell, const struct result_test *test)
{
    const struct result_test *model = cell->record;

    return test->status == RESULT_OK && test->revision == model->revision &&
           (!test->defining || !model->defining || kt_json_equal(test->defining, model->defining));
}

static int by_value(const void *left_item, const void *right_item)
{
    const double *left = left_item, *right = right_item;

    return (*left > *right) - (*left < *right);
}

static void summarize(struct html_samples *samples)
{
    size_t count = samples->count;
    double *sorted =
        memcpy(kt_allocate(count, sizeof *sorted), samples->values, count * sizeof *sorted);
    struct stats_estimate mean = stats_mean(sorted, count);

    qsort(sorted, count, sizeof *sorted, by_value);
    samples->least = sorted[0];
    samples->most = sorted[count - 1];
    samples->median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    samples->spread = sqrt(mean.variance * (double)count) / mean.value;
    samples->published &= count == 1;
    free(sorted);
}

struct html_samples html_cell_samples(const struct html_cell *cell,
                                      const struct result_metric *metric)
{
    struct html_samples samples = {.least = NAN, .most = NAN, .median = NAN, .spread = NAN};

    for (size_t r = 0; r < cell->runs->entry_count; r++) {
        const struct result_test *test = cell->runs->entries[r].test;
        const struct result_metric *own = result_find_metric(test, metric->name);

        if (!own || !same_metric(own, metric) || !is_pooled(cell, test)) {
            samples.unpooled++;
            continue;
        }
        samples.published = own->mean_only;
        for (size_t i = 0; i < own->sample_count; i++)
            if (!isnan(own->samples[i]))
                *KT_APPEND(samples.values, samples.count) = own->samples[i];
    }
    if (samples.count)
        summarize(&samples);
    return samples;
}

double html_cell_usage(const struct html_cell *cell, enum result_usage usage)
{
    double sum = 0, count = 0;

    for (size_t r = 0; r < cell->runs->entry_count; r++) {
        const struct pool_entry *entry = &cell->runs->entries[r];
        double median = is_pooled(cell, entry->test) ? pool_median_usage(entry, usage) : NAN;

        if (!isnan(median)) {
            sum += median;
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

const struct comparison_test *html_cell_compared(const struct html_cell *cell,
                                                 const struct result_metric *metric)
{
    for (size_t i = 0; i < cell->compared_count; i++)
        if (same_metric(cell->compared[i].metric, metric))
            return &cell->compared[i];
    return NULL;
}

void html_samples_thin(struct html_samples *samples)
{
    if (samples->count <= HTML_MAX_DOTS)
        return;
    qsort(samples->values, samples->count, sizeof *samples->values, by_value);
    for (size_t i = 0; i < HTML_MAX_DOTS; i++)
        samples->values[i] = samples->values[i * (samples->count - 1) / (HTML_MAX_DOTS - 1)];
    samples->count = HTML_MAX_DOTS;
}
