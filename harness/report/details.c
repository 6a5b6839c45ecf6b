/* What --details adds to the text and Markdown reports. */
#include "harness/report/sections.h"

#include <math.h>

static struct kt_short_text amount(double value)
{
    if (!(value > 0 && value < 1))
        return kt_number(value);
    return wording_short("%.2g", value);
}

/* The sum of the kinds of usage from `first` to `last`. */
static void add_usage_cell(struct page *page, const struct comparison_test *row,
                           enum result_usage first, enum result_usage last)
{
    double before = 0, after = 0;
    for (enum result_usage usage = first; usage <= last; usage++) {
        before += side_usage(row->runs[BASELINE_SIDE], usage);
        after += side_usage(row->runs[OTHER_SIDE], usage);
    }
    page_cell(page, KT_PLAIN,
              wording_short("%s to %s", amount(before).text, amount(after).text).text);
}

static void add_usage(struct page *page, const struct comparison_side *side)
{
    const struct result_test *previous = NULL;
    for (size_t i = 0; i < side->test_count; i++) {
        const struct comparison_test *row = &side->tests[i];
        if (row->test == previous || isnan(side_usage(row->runs[BASELINE_SIDE], RESULT_USER_NS) +
                                           side_usage(row->runs[OTHER_SIDE], RESULT_USER_NS)))
            continue;
        if (!previous) {
            page_paragraph(page, KT_BOLD,
                           "Where it went, per operation, from %s to %s:", side->baseline,
                           side->label);
            page_columns(page, "Test|User ns|System ns|Switches|Faults");
        }
        previous = row->test;
        page_cell(page, KT_PLAIN, row->test->id);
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

static void add_estimates(struct page *page, const struct comparison_effect *effect,
                          size_t set_aside)
{
    static const char *const choices[] = {"robust", "extended", "total"};
    page_cells(page, wording_change(effect->robust.speedup).text,
               wording_interval(effect->robust).text, wording_change(effect->total.speedup).text,
               wording_interval(effect->total).text, wording_short("%zu", set_aside).text,
               choices[effect->choice], NULL);
}

static void add_needs(struct page *page, const struct comparison_side *side)
{
    page_paragraph(page, KT_BOLD,
                   "Fresh experiments with an 80%% chance to settle the inconclusive tests:");
    page_columns(page, "Test|>Change to find|Size");
    for (const struct comparison_test *row = side->tests; row < side->tests + side->test_count;
         row++) {
        if (!row->effect.needed.count)
            continue;
        section_test_cell(page, row->test->id, row->metric->name);
        page_cells(page, wording_short("%.1f%%", 100 * row->effect.needed.change).text,
                   wording_needed(&row->effect).text, NULL);
    }
    page_end_table(page);
}

void section_details(struct page *page, const struct comparison_side *side)
{
    size_t set_aside = 0;
    add_usage(page, side);
    page_paragraph(page, KT_BOLD, "Without and with stalls and outliers:");
    page_columns(page, "Test|>Robust|>95% interval|>Total|>95% interval|>Outliers|Reported");
    for (const struct comparison_test *row = side->tests; row < side->tests + side->test_count;
         row++) {
        section_test_cell(page, row->test->id, row->metric->name);
        add_estimates(page, &row->effect, row->set_aside);
        set_aside += row->in_mean ? row->set_aside : 0;
    }
    if (side->geomean.test_count > 1) {
        page_cell(page, KT_BOLD, "Geometric mean");
        add_estimates(page, &side->geomean.effect, set_aside);
    }
    page_end_table(page);
    if (side->verdict_counts[STATS_INCONCLUSIVE])
        add_needs(page, side);
}
