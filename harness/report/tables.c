/* The main tables of the text and Markdown reports. */
#include "harness/report/sections.h"

#include <math.h>
#include <string.h>

static void add_effect(struct page *page, const struct comparison_effect *effect)
{
    static const enum kt_color colors[STATS_VERDICT_COUNT] = {
        [STATS_UNKNOWN] = KT_DIM,
        [STATS_FASTER] = KT_GREEN,
        [STATS_SLOWER] = KT_RED,
        [STATS_INCONCLUSIVE] = KT_DIM,
    };
    enum kt_color color = colors[effect->verdict];
    page_cell(page, color == KT_DIM ? KT_PLAIN : color, wording_change(effect->ratio.speedup).text);
    page_cell(page, KT_PLAIN, wording_interval(effect->ratio).text);
    page_cell(page, color, wording_verdict(effect).text);
}

static void add_side_columns(struct page *page, const struct comparison_side *side, bool to_right,
                             size_t widest)
{
    bool fit = page->markdown || (kt_display_width(side->baseline) <= widest &&
                                  kt_display_width(side->label) <= widest);
    page_column(page, to_right, fit ? side->baseline : "Baseline");
    page_column(page, to_right, fit ? side->label : "Compared");
}

void section_test_cell(struct page *page, const char *id, const char *metric)
{
    KT_SCOPED_MEMORY char *with_metric = kt_format("%s (%s)", id, metric);
    page_cell(page, KT_PLAIN,
              page->comparison->settings->weights == COMPARISON_BY_METRIC ? with_metric : id);
}

/* Of tests that are all points of one sweep, or of none. */
static void add_tests(struct page *page, const struct comparison_side *side, size_t first,
                      size_t end)
{
    const struct result_test *model = side->tests[first].test;
    bool timed = false;
    for (size_t i = first; i < end; i++)
        timed |= !isnan(side->tests[i].added_ns);
    KT_SCOPED_MEMORY char *heading =
        model->sweep.test ? kt_format("%s by %s", model->sweep.test, model->sweep.option)
                          : kt_copy("Test");
    page_column(page, false, heading);
    add_side_columns(page, side, true, 8);
    page_columns(page, timed ? "Unit|>Time/op|" EFFECT_COLUMNS : "Unit|" EFFECT_COLUMNS);
    for (const struct comparison_test *row = side->tests + first; row < side->tests + end; row++) {
        section_test_cell(page,
                          model->sweep.test ? wording_option_value(row->test->sweep.value).text
                                            : row->test->id,
                          row->metric->name);
        page_cells(page, kt_number(row->baseline_value).text, kt_number(row->value).text,
                   row->metric->unit, NULL);
        if (timed)
            page_cell(page, KT_PLAIN, wording_added_time(row->added_ns).text);
        add_effect(page, &row->effect);
    }
    page_end_table(page);
}

void section_mean_cells(struct page *page, const struct comparison_mean *mean)
{
    page_cell(page, KT_PLAIN, wording_short("%zu", mean->test_count).text);
    add_effect(page, &mean->effect);
}

static void add_key(struct page *page, const struct comparison_side *side)
{
    const struct comparison_test *only = wording_only_test(side);
    const struct comparison_effect *headline =
        side->geomean.test_count > 1 ? &side->geomean.effect : &only->effect;
    struct kt_text text = {0};
    bool control = side->geomean.test_count && side->geomean.test_count < side->test_count;
    kt_text_printf(&text, "Speed is above zero where %s is the faster. ", side->label);
    wording_take(&text, sentence_method(page->comparison, side));
    kt_text_add(&text, control ? " " COMPARISON_CONTROL " is not in the mean." : "");
    if (wording_has_dagger(side))
        kt_text_add(&text, " " WORDING_DAGGER " --details shows the result with and without them.");
    if (headline->needed.count)
        kt_text_printf(&text, " To settle %s, run a fresh experiment with %s.",
                       side->geomean.test_count > 1 ? "the mean" : only->test->id,
                       wording_needed(headline).text);
    if (side->verdict_counts[STATS_INCONCLUSIVE] && side->test_count > 1)
        kt_text_add(&text, " --details shows what would settle each inconclusive test.");
    page_sentence(page, KT_PLAIN, kt_text_take(&text));
}

void section_results(struct page *page, const struct comparison_side *side)
{
    for (size_t first = 0, end = 0; first < side->test_count; first = end) {
        while (end < side->test_count &&
               wording_same_sweep(side->tests[first].test, side->tests[end].test))
            end++;
        add_tests(page, side, first, end);
    }
    if (side->geomean.test_count > 1) {
        page_columns(page, "Mean|" MEAN_COLUMNS);
        for (size_t i = 0; wording_shows_families(side) && i < side->family_count; i++) {
            page_cell(page, KT_PLAIN, side->families[i].family);
            section_mean_cells(page, &side->families[i]);
        }
        page_cell(page, KT_BOLD, "Geometric mean");
        section_mean_cells(page, &side->geomean);
        page_end_table(page);
    }
    add_key(page, side);
}

void section_ranking(struct page *page)
{
    const struct comparison_side *sides = page->comparison->sides;
    size_t count = page->comparison->side_count;
    KT_SCOPED_MEMORY size_t *order =
        wording_rank(&sides->common.effect.ratio.speedup, count, sizeof(*sides));
    page_columns(page, "Side|" MEAN_COLUMNS);
    for (size_t i = 0; i < count; i++) {
        page_cell(page, KT_PLAIN, sides[order[i]].label);
        section_mean_cells(page, &sides[order[i]].common);
    }
    page_end_table(page);
    page_sentence(page, KT_PLAIN, sentence_ranking(sides, count));
}

static void list_differences(struct page *page, const struct comparison_side *side, bool folded)
{
    page_columns(page, folded ? "Option" : "What differs");
    add_side_columns(page, side, false, 24);
    for (size_t i = 0; i < side->differences.count; i++) {
        const struct system_difference *difference = &side->differences.items[i];
        if (difference->meaning->folded != folded)
            continue;
        page_cell(page, difference->meaning->confounder ? KT_YELLOW : KT_PLAIN, difference->key);
        page_cells(page, difference->before, difference->after, NULL);
    }
    page_end_table(page);
}

void section_differences(struct page *page, const struct comparison_side *side)
{
    enum { MAX_MARKDOWN_ROWS = 600 }; /* it often goes into a comment, which holds 64 KiB */
    if (side->differences.count > side->folded_count)
        list_differences(page, side, false);
    if (!side->folded_count)
        return;
    if (!page->markdown || side->folded_count > MAX_MARKDOWN_ROWS) {
        page_paragraph(page, KT_PLAIN, FOLDED_WORDS "; a report and --format json list them.",
                       side->folded_count);
        return;
    }
    fprintf(page->stream, "\n<details><summary>" FOLDED_WORDS "</summary>\n", side->folded_count);
    list_differences(page, side, true);
    fputs("\n</details>\n", page->stream);
}
