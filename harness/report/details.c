/* What --details adds to the text and Markdown reports. */
#include "harness/compare/wording.h"
#include "harness/report/sections.h"

#include <math.h>

static bool has_usage(const struct comparison_test *row)
{
    return !isnan(row->baseline_usage[RESULT_USER_NS] + row->usage[RESULT_USER_NS]);
}

static struct kt_short_text amount(double value)
{
    if (!(value > 0 && value < 1))
        return kt_number(value);
    struct kt_short_text result;
    snprintf(result.text, sizeof(result.text), "%.2g", value);
    return result;
}

/* The sum of the kinds of usage from `first` to `last`. */
static void add_usage_cell(struct page *page, const struct comparison_test *row,
                           enum result_usage first, enum result_usage last)
{
    double before = 0, after = 0;
    for (enum result_usage usage = first; usage <= last; usage++) {
        before += row->baseline_usage[usage];
        after += row->usage[usage];
    }
    page_cell(page, KT_PLAIN, "%s to %s", amount(before).text, amount(after).text);
}

static void add_usage(struct page *page, const struct comparison *comparison,
                      const struct comparison_label *label)
{
    const struct result_test *previous = NULL;
    for (size_t i = 0; i < label->test_count; i++) {
        const struct comparison_test *row = &label->tests[i];
        if (!has_usage(row) || row->test == previous)
            continue;
        if (!previous) {
            page_paragraph(page, KT_BOLD,
                           "Where it went, per operation, from %s to %s:", comparison->baseline,
                           label->label);
            page_begin_table(page, "lllll");
            page_headings(page, "Test|User ns|System ns|Switches|Faults");
        }
        previous = row->test;
        page_cell(page, KT_PLAIN, "%s", row->test->id);
        add_usage_cell(page, row, RESULT_USER_NS, RESULT_USER_NS);
        add_usage_cell(page, row, RESULT_SYSTEM_NS, RESULT_SYSTEM_NS);
        add_usage_cell(page, row, RESULT_VOLUNTARY_SWITCHES, RESULT_INVOLUNTARY_SWITCHES);
        add_usage_cell(page, row, RESULT_MINOR_FAULTS, RESULT_MAJOR_FAULTS);
    }
    if (previous)
        page_end_table(page);
    else
        page_paragraph(page, KT_PLAIN, "These results do not record where the time went.");
}

static void add_estimates(struct page *page, const struct comparison_effect *effect)
{
    page_cell(page, KT_PLAIN, "%s", wording_change(effect->robust.speedup).text);
    page_cell(page, KT_PLAIN, "%s", wording_interval(effect->robust).text);
    page_cell(page, KT_PLAIN, "%s", wording_change(effect->total.speedup).text);
    page_cell(page, KT_PLAIN, "%s", wording_interval(effect->total).text);
    page_cell(page, KT_PLAIN, "%s", wording_lead(effect->lead));
}

void section_details(struct page *page, const struct comparison *comparison,
                     const struct comparison_label *label)
{
    add_usage(page, comparison, label);
    page_paragraph(page, KT_BOLD, "Without and with stalls and outlying rounds:");
    page_begin_table(page, "lrlrll");
    page_headings(page, "Test|Robust|95% interval|Total|95% interval|Reported");
    for (size_t i = 0; i < label->test_count; i++) {
        const struct comparison_test *row = &label->tests[i];
        section_test_cell(page, comparison, row->test->id, row->metric->name);
        add_estimates(page, &row->effect);
    }
    if (label->geomean.votes > 1) {
        page_cell(page, KT_BOLD, "Geometric mean");
        add_estimates(page, &label->geomean.effect);
    }
    page_end_table(page);
}
