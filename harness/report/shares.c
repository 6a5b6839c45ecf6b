/* Each mitigation's share of the total cost, as tables and a stacked chart. */
#include "harness/report/sections.h"

#include <math.h>

/* Characters for the whole cost, and the most that one share may take. */
enum { BAR_WIDTH = 40, LONGEST_SEGMENT = 2 * BAR_WIDTH };
enum { SHARES_IN_A_TABLE = 3 };

/* Position `count` is the remainder. */
static struct kt_short_text mark_of(size_t position, size_t count)
{
    static const char marks[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    return wording_short("%c", position == count ? '.' : marks[position % (sizeof(marks) - 1)]);
}

static void add_overall(struct page *page, const struct comparison_attribution *attribution)
{
    const struct comparison_split *overall = &attribution->overall;
    size_t count = attribution->mitigation_count;
    if (isnan(overall->total.speedup))
        page_paragraph(page, KT_PLAIN, "No test of the mean ran on every side.");
    else
        page_paragraph(page, KT_BOLD,
                       "With all mitigations off, the geometric mean of speed changes by %s (95%% "
                       "interval %s)%s.",
                       wording_change(overall->total.speedup).text,
                       wording_interval(overall->total).text,
                       overall->shares ? "" : ", which may be no change, so it has no shares");
    page_columns(page, overall->shares ? "Key|Mitigation|>Share|95% interval" : "Key|Mitigation");
    for (size_t i = 0; i <= count; i++) {
        page_cells(page, mark_of(i, count).text,
                   i == count ? "unexplained remainder" : attribution->mitigations[i]->title, NULL);
        if (overall->shares)
            page_cells(page, wording_share(overall->shares[i].share).text,
                       wording_share_interval(overall->shares[i]).text, NULL);
    }
    page_end_table(page);
}

/* In tables of a few mitigations each, which fit the page. */
static void add_tests(struct page *page, size_t first)
{
    const struct comparison_attribution *attribution = page->comparison->attribution;
    size_t count = attribution->mitigation_count, end = first + SHARES_IN_A_TABLE;
    end = end > count ? count + 1 : end;
    page_columns(page, "Test|>All off");
    for (size_t i = first; i < end; i++)
        page_column(page, false, i == count ? "Remainder" : mark_of(i, count).text);
    for (size_t t = 0; t < attribution->test_count; t++) {
        const struct comparison_split *split = &attribution->tests[t];
        section_test_cell(page, split->id, split->metric);
        page_cell(page, KT_PLAIN, wording_change(split->total.speedup).text);
        for (size_t i = first; i < end; i++) {
            if (split->shares)
                page_cell(page, KT_PLAIN, wording_whole_share(split->shares[i]).text);
            else
                page_cell(page, KT_DIM, "-");
        }
    }
    page_end_table(page);
}

/* The shares of one sign, side by side. Rounding the running sum keeps the whole length true. */
static void add_segments(struct page *page, const struct comparison_split *split, size_t count,
                         double sign)
{
    KT_SCOPED(kt_text_free) struct kt_text bar = {0};
    double sum = 0;
    for (size_t i = 0; i <= count; i++) {
        sum += fmin(fmax(sign * split->shares[i].share * BAR_WIDTH, 0), LONGEST_SEGMENT);
        while ((double)bar.length < round(sum))
            kt_text_add(&bar, mark_of(i, count).text);
    }
    const char *nothing = sign > 0 ? "-" : "";
    page_code_cell(page, bar.length ? bar.data : nothing);
}

static void add_bar(struct page *page, const struct comparison_split *split, size_t count)
{
    add_segments(page, split, count, -1);
    add_segments(page, split, count, 1);
}

static void add_chart(struct page *page)
{
    const struct comparison_attribution *attribution = page->comparison->attribution;
    bool any = attribution->overall.shares != NULL;
    for (size_t i = 0; i < attribution->test_count; i++)
        any |= attribution->tests[i].shares != NULL;
    if (!any)
        return;
    page_columns(page, "Test|>Below 0");
    page_column(page, false, wording_short("Shares, stacked (%d marks are 100%%)", BAR_WIDTH).text);
    for (size_t i = 0; i < attribution->test_count; i++) {
        const struct comparison_split *split = &attribution->tests[i];
        if (!split->shares)
            continue;
        section_test_cell(page, split->id, split->metric);
        add_bar(page, split, attribution->mitigation_count);
    }
    if (attribution->overall.shares) {
        page_cell(page, KT_BOLD, "Geometric mean");
        add_bar(page, &attribution->overall, attribution->mitigation_count);
    }
    page_end_table(page);
}

void section_shares(struct page *page)
{
    page_heading(page, "Which mitigation costs what");
    add_overall(page, page->comparison->attribution);
    for (size_t first = 0; first <= page->comparison->attribution->mitigation_count;
         first += SHARES_IN_A_TABLE)
        add_tests(page, first);
    add_chart(page);
    page_paragraph(page, KT_PLAIN,
                   "A share is a side's log speed-up over that of all off, with its 95%% "
                   "interval. It may be negative or pass 100%%. There is none where the interval "
                   "of all off includes no change.");
}
