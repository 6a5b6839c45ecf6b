/* The main tables of the text and Markdown reports. */
#include "harness/compare/wording.h"
#include "harness/report/sections.h"

#include <string.h>

enum { WIDEST_HEADING = 24, ROOM_FOR_NEEDS = 110 };

/* What the inconclusive results need: in a column where there is room, else in a list. */
struct needs {
    bool any, in_column;
    struct kt_text list;
};

static void add_effect(struct page *page, const struct comparison_effect *effect)
{
    static const enum kt_color colors[STATS_VERDICT_COUNT] = {
        [STATS_UNKNOWN] = KT_DIM,
        [STATS_FASTER] = KT_GREEN,
        [STATS_SLOWER] = KT_RED,
        [STATS_INCONCLUSIVE] = KT_DIM,
    };
    enum kt_color color = colors[effect->verdict];
    page_cell(page, color == KT_DIM ? KT_PLAIN : color, "%s",
              wording_change(effect->ratio.speedup).text);
    page_cell(page, KT_PLAIN, "%s", wording_interval(effect->ratio).text);
    page_cell(page, color, "%s%s", stats_verdict_name(effect->verdict),
              effect->lead == STATS_ROBUST_LEADS ? "" : " †");
}

static void add_need(struct page *page, struct needs *needs, const char *name,
                     const struct comparison_effect *effect)
{
    if (needs->in_column)
        page_cell(page, KT_PLAIN, "%s", wording_needed(effect).text);
    else if (effect->needed.count)
        kt_text_printf(&needs->list, "%s%s, %s", needs->list.length ? "; " : "", name,
                       wording_needed(effect).text);
}

static void add_label_headings(struct page *page, const char *baseline, const char *label,
                               size_t widest)
{
    bool fit = kt_display_width(baseline) <= widest && kt_display_width(label) <= widest;
    page_cell(page, KT_BOLD, "%s", fit ? baseline : "Baseline");
    page_cell(page, KT_BOLD, "%s", fit ? label : "Compared");
}

void section_test_cell(struct page *page, const struct comparison *comparison, const char *id,
                       const char *metric)
{
    if (comparison->weights == COMPARISON_BY_METRIC)
        page_cell(page, KT_PLAIN, "%s (%s)", id, metric);
    else
        page_cell(page, KT_PLAIN, "%s", id);
}

static void add_tests(struct page *page, const struct comparison *comparison,
                      const struct comparison_label *label, struct needs *needs, bool narrow)
{
    page_begin_table(page, needs->in_column ? "lrrlrlll" : "lrrlrll");
    page_headings(page, "Test");
    add_label_headings(page, comparison->baseline, label->label, narrow ? 8 : WIDEST_HEADING);
    page_headings(page, "Unit|Speed|95% interval|Verdict");
    page_headings(page, needs->in_column ? "Needs" : "");
    for (size_t i = 0; i < label->test_count; i++) {
        const struct comparison_test *row = &label->tests[i];
        section_test_cell(page, comparison, row->test->id, row->metric->name);
        page_cell(page, KT_PLAIN, "%s", kt_number(row->baseline_value).text);
        page_cell(page, KT_PLAIN, "%s", kt_number(row->value).text);
        page_cell(page, KT_PLAIN, "%s", row->metric->unit);
        add_effect(page, &row->effect);
        add_need(page, needs, row->test->id, &row->effect);
    }
    page_end_table(page);
}

static void add_mean(struct page *page, const struct comparison_mean *mean, struct needs *needs)
{
    const char *name = mean->family ? mean->family : "Geometric mean";
    page_cell(page, mean->family ? KT_PLAIN : KT_BOLD, "%s", name);
    page_cell(page, KT_PLAIN, "%zu", mean->votes);
    add_effect(page, &mean->effect);
    add_need(page, needs, name, &mean->effect);
}

static void add_means(struct page *page, const struct comparison_label *label, struct needs *needs)
{
    page_begin_table(page, needs->in_column ? "lrrlll" : "lrrll");
    page_headings(page, "Mean|Votes|Speed|95% interval|Verdict");
    page_headings(page, needs->in_column ? "Needs" : "");
    /* A lone family would repeat the last row, and families of one test the table above. */
    bool telling = label->family_count > 1 && label->family_count < label->geomean.votes;
    for (size_t i = 0; telling && i < label->family_count; i++)
        add_mean(page, &label->families[i], needs);
    add_mean(page, &label->geomean, needs);
    page_end_table(page);
}

static void add_notes(struct page *page, const struct comparison_label *label,
                      const struct needs *needs)
{
    bool stalled = label->geomean.effect.lead != STATS_ROBUST_LEADS, control = false;
    for (size_t i = 0; i < label->family_count; i++)
        stalled |= label->families[i].effect.lead != STATS_ROBUST_LEADS;
    for (size_t i = 0; i < label->test_count; i++) {
        stalled |= label->tests[i].effect.lead != STATS_ROBUST_LEADS;
        control |= !label->tests[i].votes;
    }
    page_paragraph(page, KT_PLAIN, "Speed is above zero where %s is the faster. %s%s", label->label,
                   label->method,
                   control && label->geomean.votes ? " " COMPARISON_CONTROL " has no vote." : "");
    if (stalled)
        page_paragraph(page, KT_PLAIN,
                       "† Stalls or outlying rounds fell mostly on one side, and are counted. "
                       "--details shows the result with and without them.");
    if (needs->any)
        page_paragraph(page, KT_PLAIN,
                       "%s a fresh experiment with an 80%% chance to find a change of the size "
                       "seen, or of the margin if that is larger%s%s.",
                       needs->in_column ? "\"Needs\" is the size of"
                                        : "An inconclusive result needs",
                       needs->in_column ? "" : ": ", needs->list.data ? needs->list.data : "");
}

void section_results(struct page *page, const struct comparison *comparison,
                     const struct comparison_label *label)
{
    size_t width = page->markdown ? 0 : kt_terminal_width(page->stream);
    bool narrow = width && width < ROOM_FOR_NEEDS;
    struct needs needs = {.any = label->verdict_counts[STATS_INCONCLUSIVE] ||
                                 label->geomean.effect.needed.count};
    for (size_t i = 0; i < label->family_count; i++)
        needs.any |= label->families[i].effect.needed.count > 0;
    needs.in_column = needs.any && !narrow;
    add_tests(page, comparison, label, &needs, narrow);
    if (label->geomean.votes > 1)
        add_means(page, label, &needs);
    add_notes(page, label, &needs);
    kt_text_free(&needs.list);
}

void section_overview(struct page *page, const struct comparison *comparison)
{
    page_heading(page, "Geometric means against %s", comparison->baseline);
    page_begin_table(page, "lrrll");
    page_headings(page, "Label|Votes|Speed|95% interval|Verdict");
    for (size_t i = 0; i < comparison->label_count; i++) {
        const struct comparison_label *label = &comparison->labels[i];
        page_cell(page, KT_PLAIN, "%s", label->label);
        page_cell(page, KT_PLAIN, "%zu", label->geomean.votes);
        add_effect(page, &label->geomean.effect);
    }
    page_end_table(page);
}

void section_differences(struct page *page, const struct comparison *comparison,
                         const struct comparison_label *label)
{
    if (!label->difference_count)
        return;
    page_begin_table(page, "lll");
    page_headings(page, "What differs");
    add_label_headings(page, comparison->baseline, label->label, WIDEST_HEADING);
    for (size_t i = 0; i < label->difference_count; i++) {
        const struct comparison_difference *difference = &label->differences[i];
        page_cell(page, difference->confounder ? KT_YELLOW : KT_PLAIN, "%s", difference->key);
        page_cell(page, KT_PLAIN, "%s", difference->baseline_value);
        page_cell(page, KT_PLAIN, "%s", difference->value);
    }
    page_end_table(page);
}
